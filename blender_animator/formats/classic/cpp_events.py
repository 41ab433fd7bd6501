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
# The name may follow an export macro.
_STRUCT = re.compile(r"\bstruct\s+(?:[A-Z_][A-Z0-9_]*\s+)?(?!final\b)(\w+)\s*(?:final\s*)?:(?!:)")


def registered_functions(folder: Path) -> list[str]:
    """Sorted `Script::Method` names from every source file below `folder`. Unreadable files are skipped."""
    calls = (call for code in _code_with(folder, _MACRO) for call in _CALL.findall(code))
    return sorted({"".join(f"{script}::{method}".split()) for script, method in calls})


def declared_structs(folder: Path) -> set[str]:
    """The types that are defined with `struct` and a base, as a script has, without their namespaces."""
    return {name for code in _code_with(folder, "struct") for name in _STRUCT.findall(code)}


def _code_with(folder: Path, word: str) -> Iterator[str]:
    sources = (path for path in islice(_walk(folder), MAX_ENTRIES) if path.suffix.lower() in _ENDINGS)
    return (_NOT_CODE.sub(" ", _source_of(path, word)) for path in sources)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name.lower() not in _BUILD_FOLDERS)
        yield from (Path(parent, name) for name in ("", *sorted(files)))


def _source_of(path: Path, word: str) -> str:
    """Empty unless the file mentions the word."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_SOURCE_BYTES:
            return ""
        data = path.read_bytes()
        return decode_text(data)[0].replace("\r\n", "\n") if word.encode() in data.replace(b"\0", b"") else ""
    except (OSError, UnicodeDecodeError):
        return ""
