"""A file's size and CRC-32, as text."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_BLOCK = 1 << 20


class Checksum:
    """Of all the pieces that have passed through it."""

    def __init__(self) -> None:
        self._size = self._crc = 0

    def add(self, piece: bytes) -> bytes:
        self._size, self._crc = self._size + len(piece), zlib.crc32(piece, self._crc)
        return piece

    def __str__(self) -> str:
        return f"{self._size}:{self._crc:08x}"


def checksum(content: bytes | Iterable[bytes]) -> str:
    total = Checksum()
    for piece in [content] if isinstance(content, bytes) else content:
        total.add(piece)
    return str(total)


def is_unchanged(path: Path, recorded: str) -> bool:
    return path.is_file() and recorded.startswith(f"{path.stat().st_size}:") and checksum(_blocks(path)) == recorded


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(_BLOCK), b"")
