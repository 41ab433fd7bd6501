"""PNG files, and colour tags in image files, with the standard library alone."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

_FILTER_UP = 2
_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8"


def encode_png(rgba: NDArray[np.uint8]) -> bytes:
    """From 8-bit pixels of shape (height, width, 4), top row first."""
    height, width, _ = rgba.shape
    pixels = rgba.reshape(height, 4 * width)
    rows = np.full((height, 1 + 4 * width), _FILTER_UP, np.uint8)
    rows[:, 1:] = pixels
    rows[1:, 1:] -= pixels[:-1]
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    # Higher levels take several times as long and save about a tenth.
    chunks = [(b"IHDR", header), (b"IDAT", zlib.compress(rows.data, 3)), (b"IEND", b"")]
    return _PNG + b"".join(_chunk(kind, body) for kind, body in chunks)


def untagged(data: bytes) -> bytes:
    """An image file without the sRGB tag, by which the classic engine draws it too dark. No pixel changes."""
    kept, at = [], 0
    if data.startswith(_PNG):
        kept, at = [_PNG], len(_PNG)
        while (kind := data[at + 4 : at + 8]) not in (b"IDAT", b""):
            end = at + 12 + int.from_bytes(data[at : at + 4])
            kept += [] if kind in (b"sRGB", b"gAMA") else [data[at:end]]
            at = end
    elif data.startswith(_JPEG):
        kept, at = [_JPEG], len(_JPEG)
        while data[at : at + 1] == b"\xff" and b"\xe0" <= data[at + 1 : at + 2] <= b"\xef":
            end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
            kept += [] if data[at + 4 : at + 9] == b"Exif\0" else [data[at:end]]
            at = end
    return b"".join([*kept, data[at:]])


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(kind)))
