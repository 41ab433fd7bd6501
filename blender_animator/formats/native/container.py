"""The runtime file's container: a header, a directory of named arrays, a string table, and the arrays."""

import struct
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

MAGIC = b"\x89CHR\r\n\x1a\n"  # as in PNG, this also shows a transfer that took the file for text
TYPES = {"u8": "u1", "u16": "<u2", "i32": "<i4", "u32": "<u4", "f32": "<f4", "f64": "<f8"}  # numbered from 0

_HEADER = struct.Struct("<8s6I")  # magic, version, file size, checksum, arrays, strings, bytes of text
_SUMMED_FROM = 20
_ENTRY = struct.Struct("<5I")  # name, type, offset, rows, columns
_ALIGNMENT = 16
_DTYPES = [np.dtype(code) for code in TYPES.values()]


class Damage(Exception):
    """What is wrong with the bytes, to follow "FILE is damaged:"."""


@dataclass(frozen=True, eq=False)
class Contents:
    arrays: dict[str, np.ndarray]  # shape (rows, columns) each
    strings: list[str]


def encode_container(version: int, arrays: Mapping[str, np.ndarray], strings: Iterable[str]) -> bytes:
    """Arrays have shape (rows, columns). One without rows is left out. The strings keep their numbers."""
    arrays, strings = {name: array for name, array in arrays.items() if len(array)}, list(strings)
    texts = [text.encode("utf-8", "replace") + b"\0" for text in (*strings, *arrays)]
    starts = np.cumsum([0, *map(len, texts)]).astype("<u4")
    offset = _HEADER.size + _ENTRY.size * len(arrays) + starts.nbytes + int(starts[-1])
    entries, pieces = [], []
    for place, array in enumerate(arrays.values()):
        pieces += [bytes(-offset % _ALIGNMENT), array.tobytes()]
        offset += len(pieces[-2])
        entries.append(_ENTRY.pack(len(strings) + place, _DTYPES.index(array.dtype), offset, *array.shape))
        offset += array.nbytes
    counts = len(arrays), len(texts), int(starts[-1])
    body = b"".join([*entries, starts.tobytes(), *texts, *pieces])
    checksum = zlib.crc32(body, zlib.crc32(struct.pack("<3I", *counts)))
    return _HEADER.pack(MAGIC, version, offset, checksum, *counts) + body


def version_of(data: bytes) -> int | None:
    """None for another kind of file. The start of the file is enough."""
    if not (data.startswith(MAGIC) or MAGIC.startswith(data)):
        return None
    if len(data) < _HEADER.size:
        raise Damage(f"it is cut off after {len(data)} bytes")
    return int(_HEADER.unpack_from(data)[1])


def decode_container(data: bytes) -> Contents:
    """The arrays are views of `data`. Those of a type that this version doesn't know are skipped."""
    _, _, size, checksum, count, string_count, text_bytes = _HEADER.unpack_from(data)
    if len(data) != size:
        what = "it is cut off" if len(data) < size else "something follows its end"
        raise Damage(f"{what}: it has {len(data):,} bytes, and its header says {size:,}")
    if zlib.crc32(memoryview(data)[_SUMMED_FROM:]) != checksum:
        raise Damage("its checksum doesn't match its bytes")
    table = _HEADER.size + _ENTRY.size * count
    text = table + 4 * (string_count + 1)
    if text + text_bytes > size:
        raise Damage("its directory and strings are larger than the file")
    starts = np.frombuffer(data, "<u4", string_count + 1, table).tolist()
    strings = _strings(data[text : text + text_bytes], starts)
    arrays: dict[str, np.ndarray] = {}
    for name, kind, offset, rows, columns in _ENTRY.iter_unpack(data[_HEADER.size : table]):
        if name >= string_count or strings[name] in arrays:
            raise Damage("an array has no name of its own")
        if kind >= len(_DTYPES):
            continue
        end = offset + rows * columns * _DTYPES[kind].itemsize
        if offset % _ALIGNMENT or not text + text_bytes <= offset <= end <= size or not columns:
            raise Damage(f"the array '{strings[name]}' lies outside the file's data")
        arrays[strings[name]] = np.ndarray((rows, columns), _DTYPES[kind], data, offset)
    return Contents(arrays, strings)


def _strings(text: bytes, starts: list[int]) -> list[str]:
    spans = list(pairwise(starts))
    if starts[0] or starts[-1] != len(text) or any(not a < b <= len(text) or text[b - 1] for a, b in spans):
        raise Damage("its string table is out of order")
    try:
        return [text[start : end - 1].decode() for start, end in spans]
    except UnicodeDecodeError as error:
        raise Damage("a string isn't UTF-8") from error
