"""The unusual and the invalid streams of format version 1."""

import hashlib
import math

from syntax import EXACT, F32, FLAT, ONES, RAW, REPEAT, SURFACE, U8, U16
from syntax import camera, crc, decimal, flipped, framed, g, levels, linear, mark, number, padded
from syntax import real, side, sixteens, tags, timestamp, u, unsigned


def key(
    tool: int = RAW, fields: str = "", data: bytes = b"\1\2\3\4", kind: int = U8, **parts: str
) -> bytes:
    """A 2x2 key frame. `fields` follow the tags, and `parts` replace what comes before them."""
    header = {
        "version": "0",
        "model": "0",
        "tool_and_key": g(0, tool) + "1",
        "number": unsigned(0),
        "width": side(2),
        "height": side(2),
        "type_and_holes": u(2, kind) + "0",
        "maximum": "0",
        "camera": "0",
        "rate": "0",
        "peak": "1" if kind == U8 else "0",
        "tags": "0",
    }
    padding = parts.pop("padding", "0")
    assert parts.keys() <= header.keys()
    return framed(padded("".join((header | parts).values()) + fields, padding) + data)


def then(stream: bytes, tool: int, fields: str = "", data: bytes = b"", number: int = 1) -> bytes:
    """The stream, and a packet that quotes its last."""
    header = "00" + g(0, tool) + "0" + unsigned(number) + mark(stream) + "0" + fields
    return stream + framed(padded(header) + data)


def floats(float_map: str, span: int = 2**20 - 1) -> bytes:
    """An exact frame of floats with no holes: both ends of the range, and two neighbours."""
    ranks = ((rank, span) for rank in (0, span // 2, span // 2 + 1, span))
    return key(EXACT, float_map + "00" + "00", b"\0" + levels(span, 0, span, 1, *ranks), F32)


def floats_listed(top: int) -> bytes:
    return key(EXACT, linear() + "0000", b"\0" + levels(2**20 - 1, 0, top, 0), F32)


def wild(mode: int, body: bytes, ones: int) -> bytes:
    """Floats whose every value is a level, then so many answers that are all yes."""
    span = 2 * 0x7F7FFFFF + 1
    start = bytes([mode]) + (len(body).to_bytes(4, "little") + body if body else b"")
    rest = number(0) * bool(body) + [(1, 1)] * ones
    data = start + levels(span, 0, span, 1, *rest)
    return key(EXACT, "00" + "0000", data, F32, width=side(48), height=side(24))


def exact(data: bytes) -> bytes:
    return key(EXACT, "00", data)


def banded(band_bits: int, which: str, data: bytes, height: int = 2) -> bytes:
    return key(EXACT, "1" + g(0, band_bits - 1) + which + "0", data, height=side(height))


def flat(width: str, height: str) -> bytes:
    return key(EXACT, "00", FLAT, width=width, height=height)


def residual(layout: str, data: bytes = b"\0", **parts: str) -> bytes:
    """A surface with a residual. A zero byte is an empty packet of JPEG2000."""
    return key(SURFACE, "00010" + g(7, 0), padded(layout) + data, U8, **parts)


NOISE = hashlib.shake_128().digest(800)
GOOD = key()
LONG = key(data=bytes(range(200)), width=side(100))  # its length takes two bytes
INF, NAN, ONE = real(math.inf), real(math.nan), real(1)
NARROW, WIDE = floats(linear()), floats(linear(wide=1), 2**30 - 1)
RANKED = floats("0" + g(0, 0), 2 * 0x7F7FFFFF + 1)

UNUSUAL = {
    "plain": GOOD,
    "length-of-two-bytes": LONG,
    "length-of-three-bytes": key(tags=tags(annex=bytes(1 << 14))),
    "padding-of-ones": key(number=unsigned(0), maximum="1" + u(16, 4), padding="1"),
    "sides-spelt-long": flat(side(16), side(32)),
    "widest": flat(side(65535), side(1)),
    "tallest": flat(side(1), sixteens(65520)),
    "flags-for-nothing": key(
        maximum="1" + u(16, 0), camera=camera(), rate="1" + 2 * unsigned(0), tags=tags()
    ),
    "reals": key(
        camera=camera(
            fx=decimal(0, 3),
            fy=decimal(2**63 - 1, 22),
            cx=decimal(-(2**63), 0),
            cy=decimal(2**53 + 1, 1),
            skew="10" + u(64, 0),
            unit=decimal(2**53 + 3, 0),
            znear="10" + u(64, 1),
            zfar=real(-math.inf),
        ),
        peak="010" + u(64, 1 << 63),
    ),
    "earliest-timestamp": key(tags=timestamp(-(2**63), 0)),
    "roundest-timestamp": key(tags=timestamp(9, 18)),
    "name-with-a-zero": key(tags=tags(name=b"ab\0cd", annex=b"\xff\xd7later")),
    "longest-name": key(tags=tags(name=bytes(range(1, 256)))),
    "repeats": then(then(GOOD, REPEAT), REPEAT, number=2),
    "spliced-number-wraps": then(key(number=unsigned(2**64 - 1)), REPEAT, number=0),
    "empty-surface": key(SURFACE, "00000", b""),
    "empty-sections": then(GOOD, SURFACE, "100" + "111111" + 5 * g(7, 0)),
    "empty-residual-packet": residual(u(4, 15) + u(3, 0) + g(4, 2**25 - 1)),
    "bands-for-nothing": banded(6, "010", FLAT),
    "empty-bands": key(SURFACE, "10110" + "0000", b""),
    "two-bands": banded(1, "101", padded(unsigned(2)) + FLAT + b"\0\x40"),
    "most-levels": floats_listed(2**16 + 3),
    "levels-to-the-top": exact(b"\0" + levels(254, 2, 84, 3, (84, 84))),
    "fast-without-body": exact(b"\1\0\0\0\0" + levels(254, 0, 1, 1)),
    "exact-of-ones": exact(b"\0" + ONES),
    "sections-of-ones": then(LONG, SURFACE, "100" + "111011" + 4 * g(7, len(ONES)), 5 * ONES),
    "odds-saturate": key(
        SURFACE,
        "00100" + g(7, 401),
        b"\xbf" + 400 * b"\xff" + b"\xdf" + 1200 * b"\xff",
        width=side(140),
        height=side(140),
    ),
    "spliced-types": GOOD + key(kind=U16, data=bytes(range(8))) + NARROW + exact(FLAT),
    "spliced-maximum": exact(FLAT) + key(EXACT, "00", FLAT, maximum="1" + u(16, 9)),
    "fast-odds-of-ones": wild(1, NOISE, 2400),
    "fast-odds-of-ones-regression": wild(5, NOISE, 2400),
    "tiny-of-ones": wild(2, b"", 8000),
    "small-of-ones": wild(22, b"", 8000),
    "large-of-ones": wild(23, b"", 8000),
    "narrow-floats": NARROW,
    "wide-floats": WIDE,
    "ranked-floats": RANKED,
    "floats-overflow": floats(linear(4096, 256, -(2**19))),
    "floats-underflow": floats(linear(1, -255, -(2**19))),
    "floats-tie": floats(linear(1, 0, 2**23)),
    "floats-lowest-origin": floats(linear(4095, -9, -(2**38), 1), 2**30 - 1),
    "floats-highest-origin": floats(linear(4095, -9, 2**38 - 1, 1), 2**30 - 1),
    "floats-without-mantissa": floats("0" + g(0, 23), 509),
    "wide-floats-empty-motion": then(
        WIDE, EXACT, "11" + linear(wide=1) + "00" + "010" + g(7, 0), FLAT
    ),
}

INVALID = {
    "not-a-stream-sync": flipped(GOOD, 0),
    "not-a-stream-trailing-byte": GOOD + b"\0",
    "not-a-stream-length-zero": framed(b""),
    "not-a-stream-length-padded": framed(GOOD[2:-4], 2),
    "not-a-stream-length-endless": framed(GOOD[2:-4], 6),
    "not-a-stream-length-check": flipped(LONG, 3),
    "not-a-stream-length-check-cut": flipped(framed(bytes(1 << 14)), 4)[:5],
    "truncated-after-sync": GOOD + GOOD[:1],
    "truncated-in-length": LONG[:2],
    "truncated-before-length-check": LONG[:3],
    "truncated-in-body": then(GOOD, REPEAT)[:-6],
    "truncated-in-crc": GOOD[:-1],
    "truncated-longest-length": b"\xd7\xff\xff\xff\xff\x7f" + crc(b"\xd7\xff\xff\xff\xff\x7f"),
    "damaged-crc": flipped(GOOD, -1),
    "damaged-body": flipped(then(GOOD, REPEAT), -5),
    "damaged-crc-of-later-version": flipped(key(version=g(0, 1)), -4),
    "unsupported-version": key(version=g(0, 1)),
    "unsupported-version-alone": framed(padded(g(0, 1), "1")),
    "unsupported-last-version": key(version=g(0, 32767)),
    "unsupported-model": key(model=g(0, 1)),
    "unsupported-tool": key(4),
    "unsupported-tool-after-a-frame": then(GOOD, 4),
    "damaged-version-too-high": key(version=g(0, 32768)),
    "damaged-version-cut": framed(b"\xfc"),
    "damaged-header-cut": framed(GOOD[2:5]),
    "damaged-number-too-long": key(number=unsigned(2**64)),
    "damaged-key-repeat": key(REPEAT, data=b""),
    "damaged-repeat-with-data": then(GOOD, REPEAT, data=b"\0"),
    "damaged-side": flat(side(65536), side(1)),
    "damaged-side-in-sixteens": flat(side(1), sixteens(65552)),
    "damaged-type": key(kind=3, data=bytes(16)),
    "damaged-maximum-of-bytes": key(maximum="1" + u(16, 256)),
    "damaged-maximum-of-floats": key(kind=F32, data=bytes(16), maximum="1" + u(16, 1)),
    "damaged-camera-infinite": key(camera=camera(offset=INF)),
    "damaged-camera-zfar-nan": key(camera=camera(zfar=NAN)),
    "damaged-camera-pose": key(camera=camera(pose="1" + INF + 11 * "0")),
    "damaged-camera-fx": key(camera=camera(1, fy=ONE)),
    "damaged-camera-fy": key(camera=camera(1, fx=ONE)),
    "damaged-camera-znear": key(camera=camera(0, 2, zfar=ONE)),
    "damaged-camera-zfar": key(camera=camera(0, 2, znear=ONE)),
    "damaged-camera-equal-planes": key(camera=camera(0, 2, znear=ONE, zfar=decimal(10, 1))),
    "damaged-decimal-places": key(camera=camera(cx=decimal(1, 23))),
    "damaged-signed": key(camera=camera(cx=decimal(2**63, 0))),
    "damaged-rate-numerator": key(rate="1" + unsigned(0) + unsigned(1)),
    "damaged-rate-denominator": key(rate="1" + unsigned(30) + unsigned(0)),
    "damaged-rate-too-high": key(rate="1" + unsigned(2**32 + 1) + unsigned(1)),
    "damaged-peak-negative": key(peak="0" + real(-1)),
    "damaged-peak-infinite": key(peak="0" + INF),
    "damaged-peak-nan": key(peak="0" + NAN),
    "damaged-timestamp-zeros": key(tags=timestamp(0, 19)),
    "damaged-timestamp-too-late": key(tags=timestamp(10, 18)),
    "damaged-pose": key(tags=tags(pose="1" + 11 * "0" + NAN)),
    "damaged-name-too-long": key(tags=tags(name=256 * b"a")),
    "damaged-annex-cut": key(tags="1000" + g(0, 2**24)),
    "damaged-floats-dropped": floats("0" + g(0, 24)),
    "damaged-floats-step": floats(linear(step=4097)),
    "damaged-floats-origin-high": floats(linear(origin=2**38)),
    "damaged-floats-origin-low": floats(linear(origin=-(2**38) - 1)),
    "damaged-band-count": banded(7, "000", FLAT),
    "damaged-section-too-long": key(EXACT, "01" + g(7, 3), FLAT),
    "damaged-header-before-limit": key(width=sixteens(65536), peak="0" + NAN),
    "limit-width": flat(sixteens(65536), side(1)),
    "limit-height": flat(side(1), sixteens(65536)),
    "limit-pixels": flat(side(16000), side(8001)),
    "limit-of-the-format": flat(side(65535), side(65535)),
    "missing-reference-first": then(GOOD, REPEAT)[len(GOOD) :],
    "missing-reference-number": then(GOOD, REPEAT, number=2),
    "missing-reference-mark": LONG + then(GOOD, REPEAT)[len(GOOD) :],
    "missing-reference-of-raw": then(GOOD, RAW, data=bytes(4), number=2),
    "damaged-raw-short": key(data=bytes(3)),
    "damaged-raw-long": key(kind=U16, data=bytes(9)),
    "damaged-raw-above-maximum": key(maximum="1" + u(16, 3)),
    "damaged-floats-for-integers": then(GOOD, EXACT, "01" + linear() + "0000", FLAT),
    "damaged-integers-for-floats": then(NARROW, EXACT, "0000", FLAT),
    "damaged-motion-of-wide-floats": then(
        WIDE, EXACT, "11" + linear(wide=1) + "00" + "010" + g(7, 1), b"\0" + FLAT
    ),
    "damaged-bands-above-height": banded(2, "100", FLAT, height=3),
    "damaged-band-too-long": banded(1, "001", padded(unsigned(5)) + 2 * FLAT),
    "damaged-band-sizes-cut": key(SURFACE, "10010" + "0000", b"\xf0"),
    "damaged-region-band-too-long": key(
        SURFACE, "10010" + "0100" + g(7, 1), padded(unsigned(1))
    ),
    "damaged-residual-cut": residual(u(4, 0) + u(3, 0) + "1", b""),
    "damaged-residual-empty": residual(u(4, 0) + u(3, 0) + g(4, 0), b""),
    "damaged-residual-step": residual(u(4, 0) + u(3, 0) + g(4, 2**25)),
    "damaged-residual-narrow": residual(u(4, 0) + u(3, 2) + g(4, 0), bytes(3), height=side(4)),
    "damaged-residual-low": residual(u(4, 0) + u(3, 2) + g(4, 0), bytes(3), width=side(4)),
    "damaged-fills-empty": key(EXACT, linear() + "1" + "00" + g(7, 0), FLAT, F32),
    "damaged-corrections-empty": key(SURFACE, "000010" + g(7, 0), b""),
    "damaged-exact-empty": exact(b""),
    "unsupported-exact-mode": exact(b"\x40\x80"),
    "unsupported-exact-mode-high": exact(b"\x80\x80"),
    "damaged-exact-corrects-nothing": exact(b"\x20\x80"),
    "damaged-levels-step": exact(b"\0" + levels(254, 0, 85, 3)),
    "damaged-levels-above-range": exact(b"\0" + levels(254, 253, 1, 0, (1, 1), (1, 1))),
    "damaged-levels-gap-of-zero": exact(b"\0" + levels(254, 0, 1, 0, (1, 1), (0, 1), *number(1))),
    "damaged-levels-too-many": floats_listed(2**16 + 4),
    "damaged-fast-size-cut": exact(b"\1\0\0\0"),
    "damaged-fast-body-too-long": exact(b"\1\2\0\0\0\0"),
    "damaged-fast-levels": exact(b"\1\0\0\0\0" + levels(254, 0, 85, 3)),
    "damaged-fast-bits-too-long": exact(b"\1\0\0\0\0" + levels(254, 0, 1, 1, *number(1))),
}

for what, other_map in {
    "kind": "0" + g(0, 0),
    "width": linear(wide=1),
    "step": linear(step=2),
    "exponent": linear(exponent=1),
    "origin": linear(origin=1),
}.items():
    INVALID[f"damaged-map-{what}-changes"] = then(NARROW, EXACT, f"11{other_map}00000", FLAT)
INVALID["damaged-map-dropped-changes"] = then(RANKED, EXACT, "110" + g(0, 1) + "00000", FLAT)
UNUSUAL["map-stays"] = then(NARROW, EXACT, f"11{linear()}00000", FLAT)
