"""What an earlier export left in a folder: whose it is, its clips and its bones."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ..classic.clip_reading import read_clips
from ..classic.clip_writing import engine_keys
from ..classic.dds import texture_pieces
from ..classic.descriptor import read_descriptor
from ..classic.mesh_reading import read_mesh
from ..classic.shear import Unfolded, helpers_in
from ..files import entries, find_file, folded
from ..folder.clip_list import ListedClip, listed_clips
from ..folder.layout import DESCRIPTOR, Game, Layout
from ..folder.record import Record, read_record
from ..names import safe_stem
from ..native.runtime_file import ENDING, read_runtime_file

_SAME_TEXEL = 1e-5  # of the largest value; the keys went through Blender's axes and back


def require_own_folder(layout: Layout, record: Record) -> None:
    """Different names can become one file name. Letter case counts on Linux too, as the game may run on Windows."""
    for folder in entries(layout.models.parent):
        if folded(folder.name) != folded(layout.stem):
            continue
        there = replace(layout, stem=folder.name, models=folder)
        owner = _owner(there, record if folder == layout.models else read_record(there, Report())).strip()
        stems = [folded(safe_stem(owner, ascii_only)) for ascii_only in (True, False)]
        if owner and owner != layout.name.strip() and folded(layout.stem) in stems:
            raise AnimatorError(
                f"'{layout.name}' would be written over the export of '{owner}' in {folder}, because both names give "
                "the same file name. Give this model another name, or delete that folder."
            )


def _owner(layout: Layout, record: Record) -> str:
    if not record.model and record.is_ours(layout.file(DESCRIPTOR)):
        return read_descriptor(layout.file(DESCRIPTOR)).name
    return record.model


def is_released_texture(layout: Layout, record: Record) -> bool:
    """Version 0.1.0 didn't record its transform texture, so it is baked again from the files beside it."""
    with suppress(AnimatorError):
        paths = [clip.path for clip in listed_clips(layout, Report()) if clip.path]
        if record.files and paths:
            skeleton, _ = read_mesh(layout.file(".mesh"), Report())
            rig = Unfolded.of(skeleton, np.zeros(len(skeleton), bool))
            keys = [engine_keys(read_clips(path, skeleton, Report())[0], rig) for path in paths]
            return _holds(layout.file(".dds"), texture_pieces(skeleton, keys))
    return False


def _holds(texture: Path, pieces: Iterator[bytes]) -> bool:
    with texture.open("rb") as file:
        header = next(pieces)
        if file.read(len(header)) != header:
            return False
        for piece in filter(None, pieces):
            if len(stored := file.read(len(piece))) != len(piece):
                return False
            ours, theirs = np.frombuffer(piece, "<f4"), np.frombuffer(stored, "<f4")
            if not np.allclose(ours, theirs, 0, _SAME_TEXEL * np.abs(ours).max()):
                return False
        return not file.read(1)


def previous_clips(layout: Layout, report: Report) -> list[ListedClip]:
    """A damaged file mustn't stop the export that replaces it."""
    try:
        if _is_runtime_only(layout):
            file = read_runtime_file(layout.file(ENDING))
            return [ListedClip(clip.name, "?", None) for clip in file.animation.clips[: file.named_clips]]
        return listed_clips(layout, report)
    except AnimatorError as refusal:
        report.warn(f"The previous clip order is unknown, so any animIndex may have changed. {refusal}")
        return []


def existing_clip_order(out: Path, name: str, ascii_names: bool = True, game: Game | None = None) -> list[str]:
    """Clip names in the animIndex order of the export in `out`; empty where there is none."""
    return [clip.name for clip in previous_clips(Layout.of(out, name, ascii_names, game), Report())]


def vanishing_bones(character: Character, out: Path, ascii_names: bool = True, game: Game | None = None) -> list[str]:
    """Bones of the export in `out` that exporting would lose. A missing or unreadable one has none to lose."""
    layout = Layout.of(out, character.name, ascii_names, game)
    try:
        is_alone = _is_runtime_only(layout)
        skeleton = (
            read_runtime_file(layout.file(ENDING)).skeleton
            if is_alone
            else read_mesh(layout.file(".mesh"), Report())[0]
        )
    except AnimatorError:
        return []
    kept = set(character.skeleton.names)
    names = zip(skeleton.names, helpers_in(skeleton), strict=True)
    return [name for name, helper in names if not helper and name not in kept and name != "RootNode"]


def _is_runtime_only(layout: Layout) -> bool:
    return bool(find_file(layout.models, layout.stem + ENDING)) and not layout.file(".mesh").is_file()
