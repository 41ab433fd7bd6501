"""What an earlier export left in a folder: its clips, its bones and which files are ours."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ..classic.clip_reading import peek_clip_name
from ..classic.mesh_reading import read_mesh
from ..classic.shear import helpers_in
from ..files import entries, path_parts
from ..native.json import encode_document, read_document
from .layout import RECORD, Layout, exported_descriptor, find_model_file
from .options import Game

KIND, VERSION = "export", 1


@dataclass(frozen=True)
class ListedClip:
    name: str
    entry: str  # as the descriptor gives it
    path: Path | None  # None where the file is missing


def listed_clips(layout: Layout, report: Report) -> list[ListedClip]:
    """The clips of an export's descriptor, in animIndex order."""
    found = exported_descriptor(layout, report)
    return clips_listed_in(found[0], found[1].clips, layout.file(".mesh")) if found else []


def clips_listed_in(descriptor: Path, listing: tuple[str, ...], mesh: Path | None) -> list[ListedClip]:
    paths = {entry: find_model_file(descriptor, entry, ".clip", mesh) for entry in dict.fromkeys(listing)}
    names = {entry: peek_clip_name(path) if path else path_parts(entry)[-1] for entry, path in paths.items()}
    return [ListedClip(names[entry], entry, paths[entry]) for entry in listing]


def previous_clips(layout: Layout, report: Report) -> list[ListedClip]:
    """A damaged descriptor mustn't stop the export that replaces it."""
    try:
        return listed_clips(layout, report)
    except AnimatorError as refusal:
        report.warn(f"The previous clip order is unknown, so any animIndex may have changed. {refusal}")
        return []


def existing_clip_order(out: Path, name: str, ascii_names: bool = True, game: Game | None = None) -> list[str]:
    """Clip names in the animIndex order of the export in `out`; empty where there is none."""
    return [clip.name for clip in previous_clips(Layout.of(out, name, ascii_names, game), Report())]


def vanishing_bones(character: Character, out: Path, ascii_names: bool = True, game: Game | None = None) -> list[str]:
    """Bones of the .mesh in `out` that exporting would lose. A missing or unreadable mesh has none to lose."""
    try:
        skeleton, _ = read_mesh(Layout.of(out, character.name, ascii_names, game).file(".mesh"), Report())
    except AnimatorError:
        return []
    kept = set(character.skeleton.names)
    names = zip(skeleton.names, helpers_in(skeleton), strict=True)
    return [name for name, helper in names if not helper and name not in kept and name != "RootNode"]


def checksum(data: bytes) -> str:
    return f"{len(data)}:{zlib.crc32(data):08x}"


def read_record(layout: Layout, report: Report) -> dict[str, str]:
    """Checksums of the files that the last export wrote, by their paths below `out`."""
    path = layout.file(RECORD)
    if not path.is_file():
        return {}
    try:
        files = read_document(path, KIND, VERSION).get("files")
    except AnimatorError as refusal:
        report.warn(f"Files left over from the previous export can't be told from yours, so they stay. {refusal}")
        return {}
    return {name: str(value) for name, value in files.items()} if isinstance(files, dict) else {}


def encode_record(files: Mapping[str, str]) -> bytes:
    return encode_document(KIND, VERSION, {"files": dict(sorted(files.items()))})


def recorded_files(layout: Layout, record: Mapping[str, str]) -> dict[Path, str]:
    """Only what lies in the model's own two folders, whatever the record claims."""
    present = {key_of(path): path for folder in (layout.models, layout.textures) for path in entries(folder)}
    return {present[key]: value for key, value in record.items() if key in present and present[key].is_file()}


def is_unchanged(path: Path, recorded: str) -> bool:
    return path.is_file() and recorded.startswith(f"{path.stat().st_size}:") and checksum(path.read_bytes()) == recorded


def key_of(path: Path) -> str:
    return f"{path.parent.parent.name}/{path.parent.name}/{path.name}"
