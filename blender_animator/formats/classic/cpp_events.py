"""Finds the event functions that a game's C++ source registers."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ..text import decode_text

MAX_ENTRIES = 100_000  # files and folders looked at, so that choosing a whole drive by mistake ends
MAX_SOURCE_BYTES = 4 << 20

_MACRO = "REGISTER_MONOBEHAVIOR_METHOD"
_ENDINGS = (".cpp", ".cc", ".cxx", ".h", ".hpp", ".hxx", ".inl", ".ixx")
_BUILD_FOLDERS = ("x64", "debug", "release", "intermediate", "node_modules")
_NOT_CODE = re.compile(
    r"""//(?:\\\n|[^\n])* | /\*.*?(?:\*/|\Z) | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])'
    | ^[ \t]*\#[ \t]*define\b(?:\\\n|[^\n])*""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_CALL = re.compile(rf"\b{_MACRO}\s*\(\s*(\w+(?:\s*::\s*\w+)*)\s*,\s*(\w+)\s*\)")


def registered_functions(folder: Path) -> list[str]:
    """Sorted `Script::Method` names from every source file below `folder`. Unreadable files are skipped."""
    sources = (path for path in islice(_walk(folder), MAX_ENTRIES) if path.suffix.lower() in _ENDINGS)
    calls = (call for path in sources for call in _CALL.findall(_NOT_CODE.sub(" ", _source_of(path))))
    return sorted({"".join(f"{script}::{method}".split()) for script, method in calls})


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name.lower() not in _BUILD_FOLDERS)
        yield from (Path(parent, name) for name in ("", *sorted(files)))


def _source_of(path: Path) -> str:
    """Empty unless the file mentions the macro."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_SOURCE_BYTES:
            return ""
        data = path.read_bytes()
        return decode_text(data)[0].replace("\r\n", "\n") if _MACRO.encode() in data.replace(b"\0", b"") else ""
    except (OSError, UnicodeDecodeError):
        return ""
