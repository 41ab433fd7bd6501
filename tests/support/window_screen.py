"""Pixels of the virtual screen. Blender's own screenshots come out black there, and its Python has no Pillow."""

import struct
import zlib

import numpy as np


def read_xwd(path):
    """The 24-bit X window dump that Xvfb keeps up to date, as (height, width, 3) uint8 RGB, top row first."""
    data = path.read_bytes()
    header = struct.unpack_from(">25I", data)
    header_size, width, height, row_bytes, colours = (header[i] for i in (0, 4, 5, 12, 19))
    rows = np.frombuffer(data, np.uint8, height * row_bytes, header_size + 12 * colours)
    return rows.reshape(height, -1, 4)[:, :width, 2::-1].copy()


def write_png(path, pixels):
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each row starts with filter 0
    header = struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND")
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def changed_share(before, after):
    """The share of pixels, 0 to 1, that differ visibly between two screenshots."""
    return float((np.abs(before.astype(int) - after).max(axis=-1) > 12).mean())
