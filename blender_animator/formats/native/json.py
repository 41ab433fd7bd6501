"""The JSON files that we define: each names its format and version."""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...model.errors import AnimatorError
from ..files import MAX_TEXT_BYTES, read_bytes
from ..text import decode_text


def encode_document(kind: str, version: int, body: Mapping[str, Any]) -> bytes:
    document = {"format": f"blender-animator/{kind}", "version": version, **body}
    try:
        return (json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode("utf-8", "replace")
    except ValueError as error:
        raise AnimatorError(f"The {kind} data holds a NaN or an infinite number. Correct that value.") from error


def read_json(path: Path) -> Any:
    return decode_json(read_bytes(path, MAX_TEXT_BYTES), str(path))


def decode_json(data: bytes, source: str) -> Any:
    """Any JSON, in any encoding that editors save. Every number in it is finite."""
    try:
        text = decode_text(data)[0].lstrip("\ufeff")
        return json.loads(text, parse_float=_finite, parse_constant=_finite, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise AnimatorError(f"{source} is not valid JSON: {error}. Correct it, or export it again.") from error


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    return decode_document(read_bytes(path, MAX_TEXT_BYTES), str(path), kind, version)


def decode_document(data: bytes, source: str, kind: str, version: int) -> dict[str, Any]:
    """A document of this kind, of `version` or older."""
    document = decode_json(data, source)
    if not isinstance(document, dict) or document.get("format") != f"blender-animator/{kind}":
        raise AnimatorError(
            f"{source} is not a {kind} file: its 'format' isn't 'blender-animator/{kind}'. Check the path."
        )
    stored = document.get("version")
    if type(stored) not in (int, float) or stored < 1:  # type: ignore[operator]
        raise AnimatorError(f"{source} has no valid 'version'. Export it again.")
    if document["version"] > version:
        raise AnimatorError(
            f"{source} has version {stored}, and this release reads up to version {version}. Update Blender Animator."
        )
    return document


def _finite(number: str) -> float:
    if not math.isfinite(value := float(number)):
        raise ValueError(f"{number} is not a finite number")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if members.setdefault(key, value) != value:
            raise ValueError(f"'{key}' is given twice, with different values")
    return members
