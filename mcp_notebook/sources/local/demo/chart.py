"""A bar chart as a PNG, with no imaging library."""

import struct
import zlib

_BAR, _GAP, _WIDTH = 22, 8, 320
_COLOURS = (b"\x19\x76\xd2\xff", b"\xf5\x7c\x00\xff", b"\x38\x8e\x3c\xff", b"\x7b\x1f\xa2\xff")
_CLEAR = b"\0\0\0\0"


def bar_chart(values: list[int]) -> bytes:
    rows = [_CLEAR * _WIDTH] * _GAP
    for index, value in enumerate(values):
        length = _WIDTH * value // max(values)
        bar = _COLOURS[index % len(_COLOURS)] * length + _CLEAR * (_WIDTH - length)
        rows += [bar] * _BAR + [_CLEAR * _WIDTH] * _GAP
    header = struct.pack(">IIBBBBB", _WIDTH, len(rows), 8, 6, 0, 0, 0)  # 8-bit RGBA
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + _chunk(b"IHDR", header) + _chunk(b"IDAT", pixels) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
