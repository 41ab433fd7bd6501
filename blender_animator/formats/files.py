"""Reading files within limits, and finding them whatever their letter case or slashes."""

import math
import os
import re
import unicodedata
from pathlib import Path

from ..model.errors import AnimatorError

MAX_BINARY_BYTES = 1 << 30
MAX_TEXT_BYTES = 32 << 20

_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_PLAIN_NAME = re.compile(r"[^:]*[^:. ]")  # neither a drive nor a parent, however Windows trims it


def read_bytes(path: Path, limit: int = MAX_BINARY_BYTES) -> bytes:
    """The whole of a regular file that is neither empty, oversized nor a Git LFS pointer."""
    return _read(path, limit, -1)


def read_start(path: Path) -> bytes:
    """The first bytes of what `read_bytes` would give, to tell the kind of file by."""
    return _read(path, MAX_BINARY_BYTES, len(_LFS_POINTER))


def require_content(path: Path) -> None:
    """Refuse what `read_bytes` would, whatever its size, for a file that Blender will read."""
    _read(path, math.inf, len(_LFS_POINTER))


def _read(path: Path, limit: float, count: int) -> bytes:
    try:
        if not path.is_file():
            cause = "it is not a regular file" if path.exists() else "there is no such file"
            raise AnimatorError(f"Can't read {path}: {cause}. Check the path.")
        size = path.stat().st_size
        if size > limit:
            raise AnimatorError(
                f"{path} is too large: {size:,} bytes, and the limit is {limit / 2**20:,.0f} MiB. Split it."
            )
        with path.open("rb") as file:
            data = file.read(count)
    except OSError as error:
        raise AnimatorError(
            f"Can't read {path}: {error.strerror}. Check that it is readable and not in use."
        ) from error
    if not data:
        raise AnimatorError(f"{path} is empty. Export or download it again.")
    if data.startswith(_LFS_POINTER):
        raise AnimatorError(f"{path} is a Git LFS pointer, not the file itself. Run 'git lfs pull' in its repository.")
    return data


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AnimatorError(
            f"Can't make the folder {folder}: {why_unwritable(folder, error)}. Choose another place."
        ) from error


def why_unwritable(folder: Path, error: OSError) -> str:
    """The system's words for a file that stands where a folder should, such as "File exists", only mislead."""
    in_the_way = next(filter(os.path.isfile, (folder, *folder.parents)), None)
    return f"{in_the_way} is a file, not a folder" if in_the_way else str(error.strerror or error)


def folded(name: str) -> str:
    """Equal for names that Windows or macOS take for the same file."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def path_parts(text: str) -> list[str]:
    """The steps of a path written with either slash."""
    return [part for part in re.split(r"[\\/]", text.strip()) if part not in ("", ".")]


def entries(folder: Path) -> list[Path]:
    return [folder / name for name in _names_in(folder)]


def files_in(folder: Path, ending: str) -> list[Path]:
    paths = (folder / name for name in _names_in(folder) if folded(name).endswith(ending))
    return [path for path in paths if path.is_file()]


def find(folder: Path, relative: str) -> Path | None:
    """The file or folder at `relative` below `folder`, in any letter case. It never leads out of `folder`."""
    for part in path_parts(relative):
        is_there = _PLAIN_NAME.fullmatch(part) and os.path.lexists(folder / part)
        # Windows and macOS open any spelling, so there only the listing tells the true one.
        if not is_there or os.path.lexists(folder / part.swapcase()):
            wanted = folded(part)
            matches = [name for name in _names_in(folder) if folded(name) == wanted]
            if not (matches or is_there):
                return None
            part = part if part in matches or not matches else matches[0]
        folder /= part
    return folder


def _names_in(folder: Path) -> list[str]:
    """Sorted. A place that is missing or closed to us holds nothing to find."""
    try:
        return sorted(os.listdir(folder))  # noqa: PTH208 (making and sorting paths takes ten times as long)
    except OSError:
        return []


def find_file(folder: Path, relative: str) -> Path | None:
    found = find(folder, relative)
    return found if found and found.is_file() else None
