"""NAME.export.json: which files an export wrote, and which ones its runtime file was built with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ..files import entries, find_file, folded
from ..native.json import encode_document, read_document
from ..native.runtime_file import ENDING, read_runtime_file
from .checksums import checksum, is_unchanged
from .layout import ANIMATOR, DESCRIPTOR, GRAPH, LOCOMOTION, RECORD, Layout, beside

KIND, VERSION = "export", 1

_PLAYED_TEXT = (DESCRIPTOR, ANIMATOR, GRAPH, f"{LOCOMOTION}.json")
_PLAYED = (*_PLAYED_TEXT, ".mesh", ".clip", f"{LOCOMOTION}.bin", ENDING)
_TEXT = (".xml", ".json", ".hlsl", ".glsl")
_MEMBERS = {"format", "version", "model", "files", "played", "placed"}


@dataclass(frozen=True)
class Record:
    """What the last export wrote. Empty where there was none."""

    model: str = ""  # empty in version 0.1.0
    files: dict[Path, str] = field(default_factory=dict)  # checksums
    placed: dict[str, str] = field(default_factory=dict)  # those of what it put into a game's descriptor and scenes

    def is_ours(self, path: Path) -> bool:
        """Whether we wrote the file and it hasn't changed since, but for line ends, which Git changes."""
        if path not in self.files:
            return False
        if is_unchanged(path, self.files[path]):
            return True
        return path.suffix in _TEXT and checksum(path.read_bytes().replace(b"\r\n", b"\n")) == self.files[path]

    def claims(self, path: Path, written: str) -> bool:
        """A file that the user gave these bytes, such as the very image that Blender uses, stays the user's."""
        return self.files.get(path) == written or not is_unchanged(path, written)


def read_record(layout: Layout, report: Report) -> Record:
    path = find_file(layout.models, layout.stem + RECORD)
    if path is None:
        return _record_in_runtime_file(layout)
    try:
        document = read_document(path, KIND, VERSION)
    except AnimatorError as refusal:
        report.warn(f"Files left over from the previous export can't be told from yours, so they stay. {refusal}")
        return Record()
    files = _present(layout, _texts(document.get("files")))
    if document.keys() <= _MEMBERS:
        files[path] = checksum(path.read_bytes())
    return Record(str(document.get("model", "")), files, _texts(document.get("placed")))


def _record_in_runtime_file(layout: Layout) -> Record:
    """Runtime Only writes no other file, so this one lists the images. Its own checksum vouches for itself."""
    path = layout.file(ENDING)
    try:
        file = read_runtime_file(path)
    except AnimatorError:
        return Record()
    images = {key_of(layout.textures / image.name): image.checksum for image in file.written_images}
    return Record(file.name, _present(layout, images) | {path: checksum(path.read_bytes())})


def _texts(member: object) -> dict[str, str]:
    return {name: str(value) for name, value in member.items()} if isinstance(member, dict) else {}


def _present(layout: Layout, checksums: Mapping[str, str]) -> dict[Path, str]:
    """Only what lies in the model's own two folders, whatever the record claims."""
    in_any_case = {folded(key): value for key, value in checksums.items()}
    paths = [path for folder in (layout.models, layout.textures) for path in entries(folder) if path.is_file()]
    found = {path: checksums[key_of(path)] for path in paths if key_of(path) in checksums}
    for path in found:
        in_any_case.pop(folded(key_of(path)), None)
    return found | {path: in_any_case[key] for path in paths if (key := folded(key_of(path))) in in_any_case}


def key_of(path: Path) -> str:
    return f"{path.parent.parent.name}/{path.parent.name}/{path.name}"


def encode_record(record: Record, played: Mapping[str, str]) -> bytes:
    files = {key_of(path): value for path, value in record.files.items() if not folded(path.name).endswith(RECORD)}
    members = {"files": files, "played": played, "placed": record.placed}
    listed = {name: dict(sorted(member.items())) for name, member in members.items() if member}
    return encode_document(KIND, VERSION, {"model": record.model, **listed})


def played_files(folder: Path, changes: Mapping[Path, object], known: Mapping[Path, str]) -> dict[str, str]:
    """Checksums by name of the files that decide how a folder plays, after `changes`, in which None removes one."""
    found = {}
    for path in {folded(path.name): path for path in (*entries(folder), *changes) if path.parent == folder}.values():
        if path in known and folded(path.name).endswith(_PLAYED):
            found[folded(path.name)] = known[path]
        elif folded(path.name).endswith(_PLAYED):
            data = changes[path] if path in changes else path.is_file() and path.read_bytes()
            if isinstance(data, bytes):
                is_text = folded(path.name).endswith(_PLAYED_TEXT)  # whose line ends Git may change
                found[folded(path.name)] = checksum(data.replace(b"\r\n", b"\n") if is_text else data)
    return found


def is_as_exported(mesh: Path) -> bool:
    """Whether the runtime file beside `mesh` still stands for the other files there."""
    record = beside(mesh, RECORD)
    try:
        return record is not None and read_document(record, KIND, VERSION).get("played") == played_files(
            mesh.parent, {}, {}
        )
    except (AnimatorError, OSError):
        return False
