"""Just enough protobuf to write reports."""

import struct


def varint(value: int) -> bytes:
    value &= (1 << 64) - 1
    out = bytearray()
    while value > 0x7F:
        out.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*out, value])


def field(number: int, value: object) -> bytes:
    """One field; a list repeats it, and None leaves it out."""
    if value is None:
        return b""
    if isinstance(value, list):
        return b"".join(field(number, item) for item in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 1) + struct.pack("<d", value)
    if isinstance(value, dict):
        value = message(value)
    if isinstance(value, str):
        value = value.encode()
    assert isinstance(value, bytes)
    return varint(number << 3 | 2) + varint(len(value)) + value


def message(fields: dict[int, object]) -> bytes:
    return b"".join(field(number, value) for number, value in sorted(fields.items()))
