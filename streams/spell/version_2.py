"""The unusual and the invalid streams of format version 2, and those with records in the annex."""

import math
import struct

import version_1
from syntax import EXACT, F32, FLAT, I16, I32, JOINT, LABELS, ONES, RAW, REPEAT, U8, U16, U32
from syntax import camera, framed, g, levels, linear, mark, number, padded, real, side, tags, u
from syntax import unsigned

DROPPED, PEAK, NODATA, EQUIRECTANGULAR, METADATA = (u(4, record) for record in range(1, 6))
INHERITED = "0000" + "1" + "0" + "1"  # later stream fields that state no number
RANKED = "0" + g(0, 0)


def stream_fields(kind: int = U8, maximum: int = 0, lens: str = "0") -> str:
    """Those of a 2x2 frame."""
    kind_bits = u(2, kind) if kind < I16 else "11" + g(0, kind - I16)
    limit = "1" + u(16, maximum) if maximum else "0"
    return 2 * side(2) + kind_bits + "0" + limit + lens + "0" + ("1" if kind == U8 else "0")


def packet(
    tool: int = RAW,
    fields: str = "",
    data: bytes = b"\1\2\3\4",
    *,
    stream: str = "",
    after: bytes = b"",
    frame: int = 0,
    view: tuple[int, int] = (0, 1),
    annex: str = "",
) -> bytes:
    """A key packet if it has `stream` fields. It quotes the last packet of `after`."""
    index, views = view
    header = g(0, 1) + "10" + "0" + g(0, tool) + str(int(bool(stream))) + unsigned(frame)
    header += g(0, views - 1) + (g(0, index) if views > 1 else "") + stream
    header += mark(after) if after else ""
    header += tags(annex=padded(annex)) if annex else "0"
    return framed(padded(header + fields) + data)


def key(
    tool: int = RAW, fields: str = "", data: bytes = b"\1\2\3\4", kind: int = U8, annex: str = ""
) -> bytes:
    return packet(tool, fields, data, stream=stream_fields(kind), annex=annex)


def repeat(before: bytes, annex: str = "", frame: int = 1) -> bytes:
    return before + packet(REPEAT, data=b"", after=before, frame=frame, annex=annex)


def first_views(count: int, views: int) -> bytes:
    """The key packets of the first `count` views, which are raw and all differ."""
    stream = packet(stream=stream_fields(), view=(0, views))
    for i in range(1, count):
        stream += packet(data=bytes([i, 9, 0, i]), stream=INHERITED, after=stream, view=(i, views))
    return stream


def second_view(
    first: bytes, tool: int = RAW, fields: str = "", data: bytes = b"\5\6\7\0", stream: str = ""
) -> bytes:
    return first + packet(tool, fields, data, stream=stream or INHERITED, after=first, view=(1, 2))


def repeat_view(after: bytes, frame: int, index: int, views: int = 2, annex: str = "") -> bytes:
    return packet(REPEAT, data=b"", after=after, frame=frame, view=(index, views), annex=annex)


def copy_of(base: int) -> str:
    """The fields of empty labels, which copy the prediction. A key packet codes `base` less 1."""
    return "1" + g(0, base) + "0" + g(0, 0) + "000"


def ranks(span: int, *values: int) -> bytes:
    """An exact part that gives each value, counted from the range's start."""
    return b"\0" + levels(span, 0, span, 1, *((value, span) for value in values))


def integers(kind: int, value_map: str, span: int = 2**20 - 1, fill: str = "0") -> bytes:
    """Both ends of the range, and two neighbours."""
    data = ranks(span, 0, span // 2, (span + 1) // 2, span) if span else FLAT
    return key(EXACT, value_map + "0" + fill + g(0, 0) + "00", data, kind)


def avoiding(*values: int, fill: int = 0, maximum: int = 9) -> bytes:
    """The samples 1, 2, maximum - 1 and maximum."""
    fields = g(0, len(values)) + "".join(u(16, value) for value in values) + "0" + g(0, fill)
    data = ranks(maximum - 1, 0, 1, maximum - 2, maximum - 1)
    return packet(EXACT, fields + "00", data, stream=stream_fields(maximum=maximum))


def avoiding_mapped(value: int) -> bytes:
    fields = linear(wide=1) + "00" + g(0, 1) + g(0, value) + "00"
    return key(EXACT, fields, ranks(2**30 - 1, 0, 1, 2**30 - 2, 2**30 - 1), I32)


def joint(data: bytes, slices: str = "0") -> bytes:
    return key(JOINT, g(0, 0) + slices, data)


def nodata(*values: float) -> str:
    return NODATA + g(1, len(values)) + "".join(map(real, values))


def sphere(*degrees: float) -> str:
    return EQUIRECTANGULAR + "".join(map(real, degrees))


def with_metadata(size: int, text: bytes, before: str = "") -> bytes:
    """A repeat whose metadata is said to have `size` bytes, and is padded to a byte of the body."""
    header = "00" + g(0, REPEAT) + "0" + unsigned(1) + mark(GOOD) + "1" + "00" + g(0, 0)
    annex = before + METADATA + g(4, size)
    length = len(annex) // 8 + 2 + len(text)
    header += g(0, length)
    annex += "0" * (-len(header + annex) % 8) + "".join(u(8, byte) for byte in text)
    return GOOD + framed(padded(header + annex.ljust(8 * length, "0")))


ONE = real(1)
GOOD = key()
LEFT, PAIR, THREE = first_views(1, 2), first_views(2, 2), first_views(3, 3)
LEFT_AGAIN = repeat_view(LEFT, 1, 0)
THREE_AGAIN = repeat_view(first_views(1, 3), 1, 0, 3)
ALL_BUT_ONE = first_views(31, 32)
NEW_PEAK = repeat_view(LEFT, 1, 0, annex=PEAK + real(77))
MARKED = key(annex=nodata(255, 3))
WITH_LENS = packet(stream=stream_fields(lens=camera(1, fx=ONE, fy=real(2))), view=(0, 2))
WIDE_LEFT = packet(RAW, "", bytes(range(16)), stream=stream_fields(I32), view=(0, 2))
NARROW_LEFT = packet(
    EXACT, linear() + "00" + g(0, 0) + "00", FLAT, stream=stream_fields(F32), view=(0, 2)
)


def mapped_copy(value_map: str) -> str:
    return "1" + g(0, 0) + "1" + value_map + "00" + g(0, 0) + "000"


def after_pair(fields: str) -> bytes:
    """The second view's second packet is empty labels."""
    return PAIR + LEFT_AGAIN + packet(LABELS, fields, b"", after=LEFT_AGAIN, frame=1, view=(1, 2))


UNUSUAL = {
    "version-2-for-nothing": GOOD,
    "versions-alternate": repeat(version_1.then(GOOD, REPEAT), frame=2),
    "raw-int16": key(data=struct.pack("<4h", -(2**15), -1, 0, 2**15 - 1), kind=I16),
    "raw-int32": key(data=struct.pack("<4i", -(2**31), -1, 0, 2**31 - 1), kind=I32),
    "raw-uint32": key(data=struct.pack("<4I", 0, 2**31 - 1, 2**31, 2**32 - 1), kind=U32),
    "ranked-int16": integers(I16, RANKED, 2**16 - 1),
    "ranked-int32": integers(I32, RANKED, 2**32 - 1),
    "ranked-uint32": integers(U32, RANKED, 2**32 - 1),
    "integers-cut-at-both-ends": integers(I16, linear(1, 2, -(2**14)), 2**14 - 1),
    "integers-coarsest": integers(I32, linear(1, 31, -1), 1),
    "integers-only-the-greatest": integers(U32, linear(origin=2**32 - 1), 0),
    "integers-only-the-least": integers(I32, linear(origin=-(2**31) - 2**20 + 1), 0),
    "integers-wide": integers(U32, linear(1, 2, 0, 1), 2**30 - 1),
    "integers-highest-fill": integers(I16, linear(), 2**15 - 1, "11" + u(32, 2**15 - 1)),
    "avoided-at-both-ends": avoiding(1, 9),
    "avoided-tie": avoiding(2, 8, fill=2),
    "avoided-seven": avoiding(2, 3, 4, 5, 6, 8, 9, fill=7),
    "avoided-everything": avoiding(1, 2, 3, maximum=3),
    "avoided-outside-the-range": avoiding(0, 10, 65535, 2, 2),
    "avoided-highest-mapped": avoiding_mapped(2**30 - 1),
    "labels-empty": key(LABELS, g(0, 0) + "00", b""),
    "labels-of-ones": key(LABELS, g(0, 0) + "00", ONES),
    "labels-are-never-sliced": key(LABELS, g(0, 0) + "1" + g(0, 5) + "001" + "0", ONES),
    "joint-without-body": joint(bytes(4)),
    "joint-body-of-ones": joint(struct.pack("<I", len(ONES)) + ONES),
    "joint-holes-are-not-sliced": joint(bytes(4), "1" + g(0, 5) + "110"),
    "views-two": PAIR,
    "views-most": ALL_BUT_ONE
    + packet(LABELS, copy_of(30), b"", stream=INHERITED, after=ALL_BUT_ONE, view=(31, 32)),
    "views-own-last-frame": after_pair(copy_of(0)),
    "views-other-view": after_pair(copy_of(1)),
    "views-warp-of-ones": second_view(
        LEFT, LABELS, "1" + g(0, 0) + "0" + g(0, 0) + "010" + g(7, len(ONES)), ONES
    ),
    "views-map-stays": second_view(NARROW_LEFT, LABELS, mapped_copy(linear()), b""),
    "views-lens-shared": second_view(WITH_LENS, stream="1000" + "1" + "1" + "11" + "1"),
    "views-all-stated": second_view(
        WITH_LENS, stream="1011" + "0" + 10 * ("0" + ONE) + "1" + "0" + 9 * ("0" + ONE)
        + "0" + "1" + "0" + real(5) + "1" + "0" + real(9)
    ),
    "spliced-views-left-out": PAIR + LEFT_AGAIN + repeat_view(LEFT_AGAIN, 2, 0),
    "spliced-view-starts-late": LEFT
    + NEW_PEAK
    + packet(stream=INHERITED, after=NEW_PEAK, frame=1, view=(1, 2)),
    "spliced-view-counts": THREE + GOOD + PAIR,
    "annex-dropped": repeat(repeat(GOOD, DROPPED), frame=2),
    "annex-peak": repeat(repeat(GOOD, PEAK + real(7)), frame=2),
    "annex-peak-in-key": key(annex=PEAK + real(7) + DROPPED),
    "annex-peaks-ignored": repeat(
        GOOD, "".join(PEAK + real(peak) for peak in (7, 0, -1, math.inf, math.nan)) + DROPPED
    ),
    "annex-nodata-lasts-to-the-key": repeat(repeat(MARKED, nodata(9)), frame=2) + GOOD,
    "annex-nodata-six": key(data=bytes(8), kind=U16, annex=nodata(1, 2, 3, 4, 5, 65535)),
    "annex-nodata-seven": key(annex=nodata(1, 2, 3, 4, 5, 6, 7) + DROPPED),
    "annex-nodata-none": repeat(MARKED, nodata()),
    "annex-nodata-not-of-the-type": repeat(repeat(MARKED, nodata(1, 256)), nodata(0.5), 2),
    "annex-nodata-of-floats": repeat(
        key(data=bytes(16), kind=F32, annex=nodata(0.1, -9999)), nodata(math.inf)
    ),
    "annex-nodata-twice": repeat(key(annex=nodata(1) + nodata(2)), nodata(3) + nodata(-1)),
    "annex-sphere": repeat(key(annex=sphere(-360, 0, -90, 90)), sphere(0, 1, 0, 1) + DROPPED),
    "annex-sphere-too-wide": key(annex=sphere(-181, 180, -90, 90) + DROPPED),
    "annex-sphere-too-tall": key(annex=sphere(0, 1, 0, 91) + DROPPED),
    "annex-sphere-empty": key(annex=sphere(1, 1, 0, 1) + DROPPED),
    "annex-metadata": with_metadata(3, b"a\0b", DROPPED),
    "annex-metadata-cut": with_metadata(9, b"ab", DROPPED),
    "annex-record-cut": repeat(GOOD, DROPPED + PEAK + real(7)[:56]),
    "annex-ends-at-zero": repeat(GOOD, u(4, 0) + DROPPED),
    "annex-ends-at-unknown-type": repeat(GOOD, PEAK + real(7) + u(4, 15) + DROPPED),
}

INVALID = {
    "unsupported-tool-of-version-2": key(32767),
    "unsupported-labels-in-version-1": version_1.key(LABELS),
    "damaged-type-of-version-2": key(data=bytes(16), kind=U32 + 1),
    "damaged-maximum-of-int16": packet(data=bytes(8), stream=stream_fields(I16, 9)),
    "damaged-raw-int16-long": key(data=bytes(16), kind=I16),
    "damaged-integers-dropped": integers(I32, "0" + g(0, 1)),
    "damaged-integers-step": integers(I32, linear(step=2)),
    "damaged-integers-exponent-low": integers(I32, linear(exponent=-1)),
    "damaged-integers-exponent-high": integers(I16, linear(1, 16, -1), 1),
    "damaged-integers-above-the-type": integers(U32, linear(origin=2**32), 0),
    "damaged-integers-below-the-type": integers(I32, linear(origin=-(2**31) - 2**20), 0),
    "damaged-integers-fill": integers(I16, linear(), 2**15 - 1, "11" + u(32, 2**15)),
    "damaged-avoided-count": avoiding(*range(1, 9)),
    "damaged-avoided-mapped": avoiding_mapped(2**30),
    "damaged-avoided-fill-index": avoiding(2, 8, fill=3),
    "damaged-avoided-fill-above-the-type": avoiding(256, fill=1),
    "damaged-joint-size-cut": joint(bytes(3)),
    "damaged-joint-body-too-long": joint(b"\2\0\0\0\0"),
    "damaged-joint-levels": joint(bytes(4) + levels(254, 0, 85, 3)),
    "damaged-joint-bits-too-long": joint(bytes(4) + levels(254, 0, 1, 1, *number(1))),
    "damaged-joint-slices-above-height": joint(bytes(4), "1" + g(0, 1) + "001"),
    "damaged-views-too-many": first_views(1, 33),
    "damaged-views-index": PAIR + packet(stream=INHERITED, after=PAIR, view=(2, 2)),
    "damaged-views-key-repeat": second_view(LEFT, REPEAT, data=b""),
    "damaged-views-base-of-key": second_view(LEFT, LABELS, copy_of(1), b""),
    "damaged-views-base": after_pair(copy_of(2)),
    "damaged-views-peak": second_view(LEFT, stream=INHERITED[:-1] + "0" + real(-1)),
    "damaged-views-shared-lens": second_view(LEFT, stream="1" + INHERITED[1:]),
    "damaged-views-mapped": second_view(NARROW_LEFT, LABELS, "00" + g(0, 0) + "00", b""),
    "damaged-views-map-changes": second_view(NARROW_LEFT, LABELS, mapped_copy(linear(2)), b""),
    "damaged-views-of-wide-plane": second_view(WIDE_LEFT, LABELS, mapped_copy(RANKED), b""),
    "missing-reference-views-first": PAIR[len(LEFT) :],
    "missing-reference-views-count": LEFT + packet(stream=INHERITED, after=LEFT, view=(1, 3)),
    "missing-reference-views-version-1": version_1.then(LEFT, REPEAT),
    "missing-reference-views-mark": WITH_LENS + PAIR[len(LEFT) :],
    "missing-reference-views-own-mark": PAIR + repeat_view(PAIR, 1, 0),
    "missing-reference-views-number": LEFT
    + packet(stream=INHERITED, after=LEFT, frame=1, view=(1, 2)),
    "missing-reference-views-key-twice": PAIR + PAIR[len(LEFT) :],
    "missing-reference-views-no-key": LEFT + LEFT_AGAIN + repeat_view(LEFT_AGAIN, 1, 1),
    "missing-reference-views-earlier-view": THREE
    + THREE_AGAIN
    + repeat_view(first_views(2, 3), 1, 2, 3),
    "missing-reference-views-resume": UNUSUAL["spliced-views-left-out"]
    + repeat_view(UNUSUAL["spliced-views-left-out"], 2, 1),
}
