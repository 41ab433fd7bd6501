"""Writes a character's files, all or nothing."""

from dataclasses import replace
from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ..classic.clip_file import ClipDialect
from ..classic.mesh_file import MeshDialect
from ..files import folded
from ..folder.layout import RECORD, Game, Layout
from ..folder.record import checksum, encode_record, is_unchanged, key_of, played_files, read_record, recorded_files
from ..folder.transaction import Changes, Content, transaction
from .game import game_files
from .options import ExportOptions, Parts
from .parts import plan_animator_only, plan_clips_only, plan_everything
from .plan import Plan
from .previous import existing_clip_order, vanishing_bones

__all__ = [
    "ClipDialect",
    "ExportOptions",
    "Game",
    "MeshDialect",
    "Parts",
    "existing_clip_order",
    "model_folder",
    "vanishing_bones",
    "write_export",
]

_PLANNERS = {Parts.EVERYTHING: plan_everything, Parts.CLIPS: plan_clips_only, Parts.ANIMATOR: plan_animator_only}


def model_folder(out: Path, name: str, ascii_names: bool = True, game: Game | None = None) -> Path:
    """Where `write_export` puts the model called `name`."""
    return Layout.of(out, name, ascii_names, game).models


def write_export(character: Character, out: Path, options: ExportOptions, report: Report) -> list[Path]:
    """Returns the files that this export holds. After a refusal or a cancel, `out` is as it was."""
    if options.runtime_only and options.parts is not Parts.EVERYTHING:
        raise AnimatorError(
            "A part can only be exported into a folder that has the classic files. "
            "Export everything, or turn off Runtime Only (--runtime-only)."
        )
    clips = (replace(clip, keys=clip.keys[[0, 0]]) if clip.frames == 1 else clip for clip in character.clips)
    character = replace(character, clips=tuple(clips))
    layout = Layout.of(out, character.name, options.ascii_names, options.game)
    with transaction(out, layout.stem, report) as changes:
        plan = _add_export(changes, character, layout, options, report)
        if options.game and options.runtime_only:
            report.warn("The game's descriptor and scene were left as they are, because Runtime Only is on.")
        elif options.game:
            changes.files |= game_files(plan, character, layout, options.game, report)
    return list(changes.files)


def _add_export(changes: Changes, character: Character, layout: Layout, options: ExportOptions, report: Report) -> Plan:
    if folded(layout.stem) != folded(character.name):
        report.note(f"'{character.name}' can't be a file name in every engine, so its files are called {layout.stem}.")
    plan = _PLANNERS[options.parts](character, layout, options, report)
    if len({folded(str(path)) for path in plan.files}) < len(plan.files):
        raise AnimatorError(f"Two files for {layout.models} would have the same name on Windows. Rename the model.")
    known = recorded_files(layout, read_record(layout, report))
    stale = _stale_files(plan, known, report)
    written = {path: checksum(data) for path, data in plan.files.items() if isinstance(data, bytes)}
    # A file that was there already, such as the very image that Blender uses, stays the user's.
    ours = {path: value for path, value in written.items() if path in known or not is_unchanged(path, value)}
    record = {path: value for path, value in known.items() if not plan.replaces(path)} | ours
    changes.files |= _saved_edits(layout.materials, written, known, report) | plan.files
    changes.removals += stale
    if options.runtime_only:
        changes.removals += filter(Path.is_file, [layout.file(RECORD)])
    else:
        played = played_files(layout.models, dict.fromkeys(stale) | plan.files)
        changes.files[layout.file(RECORD)] = encode_record({key_of(path): v for path, v in record.items()}, played)
    return plan


def _saved_edits(path: Path, written: dict[Path, str], known: dict[Path, str], report: Report) -> dict[Path, Content]:
    """People tune the material file by hand, so one that we didn't write is kept beside its replacement."""
    if path not in written or not path.is_file():
        return {}
    if is_unchanged(path, known.get(path, "")) or is_unchanged(path, written[path]):
        return {}
    copy = path.with_name(f"{path.name}.bak")
    report.warn(
        f"{path.name} was edited or written elsewhere. It was replaced, and the old one is now {copy.name}. "
        "Turn on Keep Material File (--keep-materials) to leave it alone."
    )
    return {copy: path.read_bytes()}


def _stale_files(plan: Plan, known: dict[Path, str], report: Report) -> list[Path]:
    """Files that we wrote and no longer need. One that was edited since is the user's."""
    certain = [path for path in plan.owned if path not in plan.files and path.is_file()]
    unused = [path for path in known if plan.replaces(path) and path not in plan.files and path not in certain]
    unchanged = [path for path in unused if is_unchanged(path, known[path])]
    if edited := [path.name for path in unused if path not in unchanged]:
        report.warn(f"{listed(edited)} no longer belong to the export. They were edited since, so they were kept.")
    if removed := [path.name for path in certain + unchanged]:
        report.note(f"Removed from the previous export: {listed(removed)}.")
    return certain + unchanged
