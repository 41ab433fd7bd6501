"""Copies the C++ runtime's sources into a game."""

from pathlib import Path

from ...model.errors import AnimatorError, Report
from ...model.names import counted
from ..folder.checksums import checksum
from ..folder.transaction import transaction
from ..native.json import encode_document, read_document

FOLDER, RECORD = "BlenderAnimator", "copied.json"
KIND, VERSION = "cpp-library", 1

_PARTS = ("CMakeLists.txt", "LICENSE.txt", "include/**/*", "src/*", "tools/*", "samples/**/*")


def library_files() -> dict[str, Path]:
    """By their paths in the library. An installed package holds them, and in a checkout they lie beside it."""
    package = Path(__file__).parents[2]
    root = package / "cpp" if (package / "cpp").is_dir() else package.parent / "cpp"
    paths = sorted(path for part in _PARTS for path in root.glob(part) if path.is_file() and path.name[0] != ".")
    if not paths:
        raise AnimatorError(f"The C++ library is missing from {package}. Install Blender Animator again.")
    return {path.relative_to(root).as_posix(): path for path in paths}


def copy_cpp_library(game: Path, report: Report) -> Path:
    """Makes or updates `game`/BlenderAnimator, which `game` may be itself. Edited files are backed up first."""
    folder = game if (game / RECORD).is_file() else game / FOLDER
    contents = {name: path.read_bytes() for name, path in library_files().items()}
    record = encode_document(KIND, VERSION, {"files": {name: _checksum(data) for name, data in contents.items()}})
    wanted = {folder / name: data for name, data in (contents | {RECORD: record}).items()}
    with transaction(folder, FOLDER, report) as changes:
        known = _copied_before(folder, report)
        present = {path: _checksum(path.read_bytes()) for path in {*wanted, *known} if path.is_file()}
        # An untouched file keeps its date, so that the game doesn't build it again.
        changes.files = {path: data for path, data in wanted.items() if present.get(path) != _checksum(data)}
        changes.removals = sorted(present.keys() - wanted.keys())
        changes.is_ours = lambda path: path in known and known[path] == present.get(path)
    changes.backups.tell(report)
    if changed := len({*changes.files, *changes.removals} - {folder / RECORD}):
        report.conclude(f"Copied the C++ library to {folder}: {counted(changed, 'file')} changed.")
    else:
        report.conclude(f"The C++ library in {folder} is up to date.")
    return folder


def _checksum(data: bytes) -> str:
    """Git changes line ends."""
    return checksum(data.replace(b"\r\n", b"\n"))


def _copied_before(folder: Path, report: Report) -> dict[Path, str]:
    """Only what lies in the folder, whatever its record claims."""
    if not (folder / RECORD).is_file():
        return {}
    try:
        listed = read_document(folder / RECORD, KIND, VERSION).get("files")
    except AnimatorError as refusal:
        report.warn(f"Files left over from the previous copy can't be told from yours, so they stay. {refusal}")
        return {}
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    known = {found[name]: own for name, own in listed.items() if name in found} if isinstance(listed, dict) else {}
    return known | {folder / RECORD: _checksum((folder / RECORD).read_bytes())}
