"""Side files that hold arrays: STEM.json describes them, and STEM.bin is their raw little-endian bytes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...model.errors import AnimatorError
from ..files import find_file, read_bytes
from .json import encode_document, read_document

_TYPES = {"u8": "|u1", "u16": "<u2", "i32": "<i4", "u32": "<u4", "i64": "<i8", "f32": "<f4", "f64": "<f8"}
_TYPE_NAMES = {np.dtype(code): name for name, code in _TYPES.items()}
_ALIGNMENT = 16


@dataclass(frozen=True, eq=False)
class ArrayFile:
    path: Path
    version: int
    data: dict[str, Any]
    arrays: dict[str, NDArray[Any]]  # read-only; every float is finite

    def array(self, name: str, *shape: int | None) -> NDArray[Any]:
        """The array called `name`, refused unless it has this shape. None stands for any length."""
        found = self.arrays.get(name)
        if found is None:
            raise self.damaged(f"it has no array '{name}'")
        if found.ndim != len(shape) or any(
            want not in (None, got) for want, got in zip(shape, found.shape, strict=True)
        ):
            raise self.damaged(f"array '{name}' has shape {found.shape}, not {shape}")
        return found

    def damaged(self, cause: str) -> AnimatorError:
        return AnimatorError(f"{self.path} is damaged: {cause}. Export it again.")


def array_files(
    stem: str, kind: str, version: int, data: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> dict[str, bytes]:
    """The two files by name. Arrays keep their type, except that booleans become u8."""
    table, pieces, offset = {}, [], 0
    for name, array in arrays.items():
        dtype = np.dtype("u1") if array.dtype == bool else array.dtype.newbyteorder("<")
        raw = array.astype(dtype, copy=False).tobytes()
        table[name] = {"type": _TYPE_NAMES[dtype], "shape": list(array.shape), "offset": offset}
        pieces += [raw, bytes(-len(raw) % _ALIGNMENT)]
        offset += len(raw) + len(pieces[-1])
    body = {"data": data, "bytes": offset, "arrays": table}
    return {f"{stem}.json": encode_document(kind, version, body), f"{stem}.bin": b"".join(pieces)}


def read_array_file(path: Path, kind: str, version: int) -> ArrayFile:
    """Read STEM.json, of `version` or older, and STEM.bin beside it."""
    document = read_document(path, kind, version)
    file = ArrayFile(path, int(document["version"]), document.get("data", {}), {})
    if not isinstance(file.data, dict) or not isinstance(document.get("arrays"), dict):
        raise file.damaged("'data' and 'arrays' must be objects")
    name = f"{path.stem}.bin"
    raw = read_bytes(find_file(path.parent, name) or path.with_name(name)) if document.get("bytes") else b""
    if len(raw) != document.get("bytes"):
        raise file.damaged(f"{name} has {len(raw):,} bytes instead of {document.get('bytes')}")
    for name, entry in document["arrays"].items():
        try:
            file.arrays[name] = _view(raw, entry)
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise file.damaged(f"array '{name}' is described wrongly ({error})") from error
        if file.arrays[name].dtype.kind == "f" and not np.isfinite(file.arrays[name]).all():
            raise file.damaged(f"array '{name}' holds NaN or infinite values")
    return file


def _view(raw: bytes, entry: dict[str, Any]) -> NDArray[Any]:
    shape = entry["shape"]
    if not all(type(length) is int and length >= 0 for length in shape):
        raise ValueError(f"shape {shape}")
    return np.frombuffer(raw, _TYPES[entry["type"]], math.prod(shape), entry["offset"]).reshape(shape)
