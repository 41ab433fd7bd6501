"""Writes a character's files, all or nothing."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ..classic.clip_file import ClipDialect
from ..classic.mesh_file import MeshDialect
from ..files import folded
from ..folder.layout import RECORD, Game, Layout
from ..folder.locks import turn_at
from ..folder.record import Record, encode_record, played_files, read_record
from ..folder.transaction import Changes, transaction
from .game import GameEdits, game_edits
from .options import ExportOptions, Parts
from .parts import plan_animator_only, plan_clips_only, plan_everything
from .plan import Plan
from .previous import existing_clip_order, is_released_texture, require_own_folder, vanishing_bones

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

_KEEP_MATERIALS = "Turn on Keep Material File (--keep-materials) to leave it alone."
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
        record = read_record(layout, report)
        require_own_folder(layout, record)
        plan = _planned(character, layout, options, report)
        edits = GameEdits(record.placed)
        if options.game and options.runtime_only:
            report.warn("The game's descriptor and scene were left as they are, because Runtime Only is on.")
        elif game := options.game:
            if game.scene and game.scene.is_file():
                changes.held.enter_context(turn_at(game.scene.resolve(), report))
            edits = game_edits(plan, character, layout, game, record, report)
        changes.is_ours = partial(_is_ours, layout, record, edits)
        changes.files |= plan.files
        changes.removals += _stale_files(plan, record, report)
        if options.runtime_only:
            changes.removals += filter(Path.is_file, [layout.file(RECORD)])
        else:
            changes.files[layout.file(RECORD)] = _next_record(changes, plan, layout, record, edits.placed)
        changes.files |= edits.files
    changes.backups.tell(report, lambda path: _KEEP_MATERIALS if path.parent == layout.textures else "")
    return list(changes.files)


def _planned(character: Character, layout: Layout, options: ExportOptions, report: Report) -> Plan:
    if folded(layout.stem) != folded(character.name):
        report.note(f"'{character.name}' can't be a file name in every engine, so its files are called {layout.stem}.")
    plan = _PLANNERS[options.parts](character, layout, options, report)
    if len({folded(str(path)) for path in plan.files}) < len(plan.files):
        raise AnimatorError(f"Two files for {layout.models} would have the same name on Windows. Rename the model.")
    return plan


def _is_ours(layout: Layout, record: Record, edits: GameEdits, path: Path) -> bool:
    if path in edits.files:
        return edits.harmless.get(path) == path.read_bytes()
    if path == layout.file(".dds") and path not in record.files:
        return is_released_texture(layout, record)
    return record.is_ours(path)


def _next_record(changes: Changes, plan: Plan, layout: Layout, last: Record, placed: dict[str, str]) -> Iterator[bytes]:
    """It waits until it is staged, because the transform texture's checksum is known only then."""
    kept = {path: value for path, value in last.files.items() if not plan.replaces(path)}
    ours = {path: changes.checksums[path] for path in plan.files if last.claims(path, changes.checksums[path])}
    played = played_files(layout.models, dict.fromkeys(changes.removals) | plan.files, changes.checksums)
    yield encode_record(Record(layout.name, kept | ours, placed), played)


def _stale_files(plan: Plan, record: Record, report: Report) -> list[Path]:
    """Files that we wrote and no longer need. An edited one stays, unless it would mislead; then it is backed up."""
    certain = [path for path in plan.owned if path not in plan.files and path.is_file()]
    unused = [path for path in record.files if plan.replaces(path) and path not in plan.files and path not in certain]
    unused = [path for path in unused if not folded(path.name).endswith(RECORD)]
    unchanged = list(filter(record.is_ours, unused))
    if edited := [path.name for path in unused if path not in unchanged]:
        report.warn(f"{listed(edited)} no longer belong to the export. They were edited since, so they were kept.")
    if removed := [path.name for path in certain + unchanged]:
        report.note(f"Removed from the previous export: {listed(removed)}.")
    return certain + unchanged
