"""The pieces that .mesh and .clip files are made of, and telling their dialects apart."""

import math
import struct
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...model.errors import AnimatorError
from ..files import MAX_BINARY_BYTES

MAX_RECORDS = 65_536  # bones, meshes, parts, tracks or clips in one list
MAX_NAME_BYTES = 4096

_U32: Callable[[bytes, int], tuple[int, ...]] = struct.Struct("<I").unpack_from

Dialect = TypeVar("Dialect")
Record = TypeVar("Record")


class Misfit(Exception):
    """The bytes don't follow the layout being tried."""


class Cursor:
    """Reads little-endian values. Arrays are views of the data, so a wrong count allocates nothing."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0
        self.wanted_more = False  # it ran out, asking for an amount that a file could hold

    def u32(self) -> int:
        start = self.at
        if start + 4 > len(self.data):
            raise self._cut_off(4, "a count")
        self.at += 4
        return _U32(self.data, start)[0]

    def i32(self) -> int:
        return int(struct.unpack_from("<i", self.data, self._skip(4, "an index"))[0])

    def f32(self) -> np.float32:
        """A numpy scalar, since a Python float would change the bits of some NaNs."""
        return self.array("<f4", 1, what="number")[0]

    def text(self) -> bytes:
        size = self.u32()
        if size > MAX_NAME_BYTES:
            raise Misfit(f"at byte {self.at - 4:,} a name claims {size:,} bytes, and the limit is {MAX_NAME_BYTES:,}")
        start = self._skip(size, "a name")
        return self.data[start : self.at]

    def records(self, what: str, least_bytes: int) -> range:
        """Read a count of records that each take `least_bytes` or more."""
        count = self.u32()
        if count * least_bytes > len(self.data) - self.at:
            raise self._cut_off(count * least_bytes, f"{count:,} {what}")
        if count > MAX_RECORDS:
            raise Misfit(f"it counts {count:,} {what}, and the limit is {MAX_RECORDS:,}")
        return range(count)

    def array(self, dtype: str, *shape: int, what: str) -> NDArray[Any]:
        """Values of four bytes each."""
        size = 4 * math.prod(shape)
        if size > len(self.data) - self.at:
            raise self._cut_off(size, f"{shape[0]:,} {what}")
        self.at += size
        return np.ndarray(shape, dtype, self.data, self.at - size)

    def _cut_off(self, size: int, what: str) -> Misfit:
        self.wanted_more = size <= MAX_BINARY_BYTES
        return Misfit(
            f"it is cut off, or a count is larger than the file: at byte {self.at:,} "
            f"it needs {size:,} bytes for {what}, and {len(self.data) - self.at:,} are left"
        )

    def _skip(self, size: int, what: str) -> int:
        if size > len(self.data) - self.at:
            raise self._cut_off(size, what)
        self.at += size
        return self.at - size


def parse_any(
    data: bytes, dialects: Iterable[Dialect], parse: Callable[[Cursor, Dialect], Record], label: str, kind: str
) -> Record:
    """The reading of the first dialect that ends exactly where the data does."""
    failures = []
    for dialect in dialects:
        cursor = Cursor(data)
        try:
            record = parse(cursor, dialect)
        except Misfit as misfit:
            # A cut-off array stops the right dialect early, while a wrong one stumbles a little way into it.
            reached = max(cursor.at, len(data) // 2) if cursor.wanted_more else cursor.at
            failures.append((reached, f"Read as '{dialect}', {misfit}"))
            continue
        if cursor.at == len(data):
            return record
        failures.append((cursor.at, f"Read as '{dialect}', {len(data) - cursor.at:,} bytes are left over"))
    if foreign := _foreign_kind(data):
        raise AnimatorError(f"{label} is {foreign}, not a binary {kind} file. Import the model's source file instead.")
    nearest = max(failures, key=lambda failure: failure[0])[1]
    raise AnimatorError(
        f"{label} fits no known {kind} dialect: it is damaged or has another engine's layout. {nearest}. "
        "Export or download it again, or import the model's source file instead."
    )


def _foreign_kind(data: bytes) -> str:
    start = data[:64].removeprefix(b"\xef\xbb\xbf").lstrip()
    if b"\0" not in start[:8] and start[:1] in (b"{", b"[", b"<"):
        return "XML text" if start[:1] == b"<" else "JSON text"
    marks = {b"Kaydara FBX": "an FBX file", b"glTF": "a glTF file", b"BLENDER": "a .blend file", b"PK\3\4": "a zip"}
    return next((kind for mark, kind in marks.items() if data.startswith(mark)), "")


def u32(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def i32(value: int) -> bytes:
    return struct.pack("<i", value)


def f32(values: Any) -> bytes:
    return np.asarray(values, "<f4").tobytes()


def text(name: bytes) -> bytes:
    return u32(len(name)) + name


def decode_name(name: bytes) -> str:
    """UTF-8, else what Korean Windows writes, else one character a byte so that distinct names stay distinct."""
    for encoding in ("utf-8", "cp949"):
        try:
            return name.decode(encoding)
        except UnicodeDecodeError:
            continue
    return name.decode("latin-1")


def encode_name(name: str) -> bytes:
    encoded = name.encode("utf-8", "replace")
    if len(encoded) > MAX_NAME_BYTES:
        raise AnimatorError(f"The name '{name[:40]}...' is longer than {MAX_NAME_BYTES:,} bytes. Shorten it.")
    return encoded
