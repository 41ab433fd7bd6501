"""Reads the two files that go to the GPU, as an engine in any language would. MIT licence."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO


def read_meshes(path: Path) -> Iterator[tuple[str, bytes, bytes]]:
    """For each mesh in a standard .mesh: its material's name, its 76-byte vertices and its 32-bit indices."""
    with path.open("rb") as file:
        for _bone in range(read_count(file)):  # the transform texture already holds all we need of the bones
            file.read(4)  # index
            read_list(file, 1)  # name
            file.read(4 + 64)  # parent, bind matrix
        for _mesh in range(read_count(file)):
            read_list(file, 1)  # name
            file.read(4)  # bone
            yield read_list(file, 1).decode(), read_list(file, 76), read_list(file, 4)


def read_transforms(path: Path) -> tuple[tuple[int, int, int], bytes]:
    """The .dds file's width, height and layers, and its RGBA32F texels."""
    data = path.read_bytes()
    height, width = struct.unpack_from("<2I", data, 12)
    (layers,) = struct.unpack_from("<I", data, 140)
    return (width, height, layers), data[148:]


def read_count(file: BinaryIO) -> int:
    return int.from_bytes(file.read(4), "little")


def read_list(file: BinaryIO, item_size: int) -> bytes:
    return file.read(read_count(file) * item_size)
