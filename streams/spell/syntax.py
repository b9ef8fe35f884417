"""The codes of docs/format.md. Bits are strings of 0 and 1."""

import struct
import zlib

SURFACE, EXACT, REPEAT, RAW, JOINT, LABELS = range(6)
U8, U16, F32, I16, I32, U32 = range(6)
FLAT = b"\0\x80"  # an exact part with one level
ONES = 48 * b"\xff"


def u(count: int, value: int) -> str:
    return format(value, f"0{count}b") if count else ""


def g(order: int, value: int) -> str:
    if value >> order:
        return "1" + g(order + 1, value - (1 << order))
    return "0" + u(order, value)


def unsigned(value: int) -> str:
    return g(2, value.bit_length()) + format(value, "b")[1:]


def signed(value: int) -> str:
    return "1" + unsigned(~value) if value < 0 else "0" + unsigned(value)


def real(value: float) -> str:
    return "10" + u(64, int.from_bytes(struct.pack(">d", value), "big")) if value else "0"


def decimal(digits: int, places: int) -> str:
    return "11" + g(0, places) + signed(digits)


def side(pixels: int) -> str:
    return "0" + g(9, pixels - 1)


def sixteens(pixels: int) -> str:
    return "1" + g(6, pixels // 16 - 1)


def padded(bits: str, padding: str = "0") -> bytes:
    bits += padding * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def crc(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4, "little")


def framed(body: bytes, length_bytes: int = 0) -> bytes:
    count = length_bytes or max(1, (len(body).bit_length() + 6) // 7)
    length = bytes(len(body) >> 7 * i & 127 | (i + 1 < count) << 7 for i in range(count))
    packet = b"\xd7" + length + crc(b"\xd7" + length)[: count - 1] + body
    return packet + crc(packet)


def flipped(data: bytes, at: int) -> bytes:
    changed = bytearray(data)
    changed[at] ^= 1
    return bytes(changed)


def message(*choices: tuple[int, int]) -> bytes:
    """Arithmetic code for values, each uniform from 0 to its top. A top of 1 is a fresh bit."""
    low, width, size = 0, 1 << 48, 6
    for value, top in choices:
        share = width >> 16 << 15 if top == 1 else width // (top + 1)
        low += value * share
        width = width - share if top == value == 1 else share
        while width <= 1 << 40:
            low, width, size = low << 8, width << 8, size + 1
    return low.to_bytes(size, "big").rstrip(b"\0")


def number(value: int) -> list[tuple[int, int]]:
    """The exact coder's number under 8, with a fresh model."""
    bits = "1" * value.bit_length() + "0" + format(value, "b")[1:]
    return [(int(bit), 1) for bit in bits]


def levels(span: int, first: int, top: int, step: int, *rest: tuple[int, int]) -> bytes:
    return message((first, span), (top, span - first), *number(step), *rest)


def mark(stream: bytes) -> str:
    """That of its last packet."""
    return u(24, int.from_bytes(stream[-4:-1], "big"))


def camera(intrinsics: int = 0, meaning: int = 0, pose: str = "0", **reals: str) -> str:
    names = ("fx", "fy", "cx", "cy", "skew", "unit", "znear", "zfar", "baseline", "offset")
    assert reals.keys() <= set(names)
    return f"1{intrinsics}{u(2, meaning)}0" + "".join(reals.get(n, "0") for n in names) + pose


def tags(time: str = "0", pose: str = "0", name: bytes = b"", annex: bytes = b"") -> str:
    texts = (g(0, len(text)) + "".join(u(8, byte) for byte in text) for text in (name, annex))
    return "1" + time + pose + "".join(texts)


def timestamp(digits: int, zeros: int) -> str:
    return tags("1" + g(2, zeros) + signed(digits))


def linear(step: int = 1, exponent: int = 0, origin: int = 0, wide: int = 0) -> str:
    return f"1{wide}" + g(0, step - 1) + u(9, exponent + 255) + signed(origin)
