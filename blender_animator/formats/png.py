"""PNG files, with the standard library alone."""

import struct
import zlib

import numpy as np
from numpy.typing import NDArray

_FILTER_UP = 2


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
    return b"\x89PNG\r\n\x1a\n" + b"".join(_chunk(kind, body) for kind, body in chunks)


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(body, zlib.crc32(kind)))
