"""What an earlier export left in a folder: its clips and its bones."""

from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ..classic.mesh_reading import read_mesh
from ..classic.shear import helpers_in
from ..files import find_file
from ..folder.clip_list import ListedClip, listed_clips
from ..folder.layout import Game, Layout
from ..native.runtime_file import ENDING, read_runtime_file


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
