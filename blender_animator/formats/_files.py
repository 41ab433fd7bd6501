"""Reading files within limits, and finding them whatever their letter case or slashes."""

import re
import unicodedata
from pathlib import Path

from ..model._errors import AnimatorError

MAX_BINARY_BYTES = 1 << 30
MAX_TEXT_BYTES = 32 << 20

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"


def read_bytes(path: Path, limit: int = MAX_BINARY_BYTES) -> bytes:
    """The whole of a regular file that is neither empty, oversized nor a Git LFS pointer."""
    try:
        if not path.is_file():
            cause = "it is not a regular file" if path.exists() else "there is no such file"
            raise AnimatorError(f"Can't read {path}: {cause}. Check the path.")
        size = path.stat().st_size
        if size > limit:
            raise AnimatorError(f"{path} is too large: {size:,} bytes, and the limit is {limit >> 20:,} MiB. Split it.")
        data = path.read_bytes()
    except OSError as error:
        raise AnimatorError(
            f"Can't read {path}: {error.strerror}. Check that it is readable and not in use."
        ) from error
    if not data:
        raise AnimatorError(f"{path} is empty. Export or download it again.")
    if data.startswith(_LFS_POINTER):
        raise AnimatorError(f"{path} is a Git LFS pointer, not the file itself. Run 'git lfs pull' in its repository.")
    return data


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for the same file."""
    return unicodedata.normalize("NFC", name).casefold()


def path_parts(text: str) -> list[str]:
    """The steps of a path written with either slash."""
    return [part for part in re.split(r"[\\/]", text.strip()) if part not in ("", ".")]


def entries(folder: Path) -> list[Path]:
    """What a folder holds, sorted. A place that is missing or closed to us holds nothing to find."""
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def files_in(folder: Path, ending: str) -> list[Path]:
    return [path for path in entries(folder) if folded(path.name).endswith(ending) and path.is_file()]


def find(folder: Path, relative: str) -> Path | None:
    """The file or folder at `relative` below `folder`, in any letter case. It never leads out of `folder`."""
    found = folder
    for part in path_parts(relative):
        matches = [path for path in entries(found) if folded(path.name) == folded(part)]
        if not matches:
            return None
        found = next((path for path in matches if path.name == part), matches[0])
    return found


def find_file(folder: Path, relative: str) -> Path | None:
    found = find(folder, relative)
    return found if found and found.is_file() else None
