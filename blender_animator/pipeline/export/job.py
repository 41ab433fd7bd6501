"""The whole export: read the scene, write the files, and check them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bpy.types import Object

from ...formats.export.writing import (
    ClipDialect,
    ExportOptions,
    Game,
    MeshDialect,
    Parts,
    existing_clip_order,
    model_folder,
    vanishing_bones,
    write_export,
)
from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.names import counted
from ...model.steps import Steps, T, finish, part_of
from ...nodes.character import with_graph
from ...offline.locomotion.setup import LocomotionChoices, with_foot_ik, with_locomotion
from ...offline.mesh.detail_levels import detail_levels_of
from ...offline.used_clips import with_used_clips
from ...scene.properties.clip_offers import refresh_stand_ins
from ...scene.properties.export import set_clip_order, settings_of
from ...scene.properties.rigs import actions_of, clip_name, drawn_of
from ...scene.properties.saved import saved_path
from ...scene.read.character import capture_steps
from ...shaders.game import game_shaders
from .check import check_export
from .limits import require_short_clips
from .namesakes import name_of, note_export
from .size import settle_size


@dataclass(frozen=True)
class Extras:
    """What one export does beyond the saved settings."""

    locomotion: bool = False  # add a set made from the clips
    protect_bones: bool = False  # refuse to replace a mesh that has bones which the new one lacks
    game: Game | None = None
    foot_ik: bool = False  # turn foot lock and footsteps on, with or without a set
    locomotion_choices: LocomotionChoices | None = None


_NO_EXTRAS = Extras()


class BonesWouldVanish(AnimatorError):
    def __init__(self, name: str, bones: list[str]) -> None:
        super().__init__(
            f"Replacing the mesh of '{name}' would remove bones that the game may attach things to: "
            f"{', '.join(bones)}. Keep them as attachment points, or allow their loss."
        )
        self.bones = bones


def export_character(rig: Object, out: Path, name: str, report: Report, extras: Extras = _NO_EXTRAS) -> Character:
    """Export by the rig's saved settings. Returns what was written."""
    return finish(export_steps(rig, out, name, report, extras, responsive=False))


def export_steps(
    rig: Object, out: Path, name: str, report: Report, extras: Extras = _NO_EXTRAS, responsive: bool = True
) -> Steps[Character]:
    """`export_character` in steps. If `responsive`, a thread writes the files, and reports progress from there."""
    settings, options = settings_of(rig), _options(rig, extras.game)
    whole, checked = options.parts == Parts.EVERYTHING, settings.check and options.parts != Parts.ANIMATOR
    detailed, only_used = whole and settings.detail_levels, settings.only_used_clips
    read_by, written_by = (0.4, 0.5) if checked else (0.85, 1)
    folder = model_folder(out, name, options.ascii_names, extras.game)
    refresh_stand_ins(rig)
    vet = partial(require_short_clips, rig, options, extras.locomotion)
    reading = yield from capture_steps(rig, part_of(report, 0, read_by), vet)
    if not settle_size(rig, reading.character, folder):
        reading = yield from capture_steps(rig, part_of(report, 0, read_by))
    character = replace(reading.character, name=name)
    options = replace(options, root_options={clip.name: clip.root for clip in character.clips})
    if not settings.order_is_set:
        character = _in_order(character, existing_clip_order(out, name, options.ascii_names, extras.game))
    order = [clip.name for clip in character.clips]
    lost = _lost_bones(rig, character, out, extras) if whole else []
    character = _only_chosen(rig, character) if options.parts == Parts.CLIPS else with_graph(rig, character, report)

    def write() -> tuple[Character, list[Path]]:
        full = with_locomotion(character, report, extras.locomotion_choices) if extras.locomotion else character
        full = with_foot_ik(full, report) if extras.foot_ik else full
        full = with_used_clips(full, only_used, report) if whole else full
        full = replace(full, detail_levels=detail_levels_of(full)) if detailed else full
        return full, write_export(full, out, options, part_of(report, read_by, written_by))

    written, paths = (yield from _in_thread(write)) if responsive else write()
    report.conclude(_summary(written, options.parts, len(paths), folder))
    if lost:
        report.warn(f"The new mesh lacks bones that the game may attach things to: {', '.join(lost)}.")
    _save_order(rig, order)
    note_export(rig, name)
    if checked:
        takes = [take for take in reading.takes if take.name in {clip.name for clip in written.clips}]
        yield from check_export(rig, replace(reading, takes=takes), folder, part_of(report, written_by, 1))
    return written


def saved_target(rig: Object) -> tuple[Path | None, str]:
    """The folder, if one is set, and the model's name."""
    return saved_path(settings_of(rig).directory), name_of(rig)


def _options(rig: Object, game: Game | None) -> ExportOptions:
    settings = settings_of(rig)
    return ExportOptions(
        mesh_dialect=MeshDialect(settings.mesh_dialect),
        clip_dialect=ClipDialect(settings.clip_dialect),
        max_bones=settings.max_bones,
        max_frames=settings.max_frames,
        parts=Parts[settings.parts],
        ascii_names=settings.ascii_names,
        keep_materials=settings.keep_materials,
        extra_files=game_shaders() if actions_of(rig) else {},
        game=game,
        precision=settings.precision,
        runtime_only=settings.runtime_only,
        transform_texture=settings.transform_texture,
    )


def _lost_bones(rig: Object, character: Character, out: Path, extras: Extras) -> list[str]:
    if not character.meshes or not drawn_of(rig):
        raise AnimatorError(
            f"'{rig.name}' has no visible mesh with faces. Show its meshes, parent one to it, or export only clips."
        )
    bones = vanishing_bones(character, out, settings_of(rig).ascii_names, extras.game)
    if bones and extras.protect_bones:
        raise BonesWouldVanish(character.name, bones)
    return bones


def _only_chosen(rig: Object, character: Character) -> Character:
    passed_over = {clip_name(clip.action) for clip in settings_of(rig).clips if clip.action and not clip.chosen}
    return replace(character, clips=tuple(clip for clip in character.clips if clip.name not in passed_over))


def _in_order(character: Character, earlier: list[str]) -> Character:
    """Clips that the game knows keep their order, and new ones go at the end."""
    places = {name: index for index, name in reversed(list(enumerate(earlier)))}
    return replace(
        character, clips=tuple(sorted(character.clips, key=lambda clip: places.get(clip.name, len(earlier))))
    )


def _save_order(rig: Object, names: list[str]) -> None:
    """Clips that are left out keep their place in the list."""
    actions = actions_of(rig, left_out=True)
    by_name = {clip_name(action): action for action in actions}
    exported = [by_name[name] for name in names]
    in_order = iter(exported)
    set_clip_order(rig, [next(in_order) if action in exported else action for action in actions])


def _in_thread(work: Callable[[], T]) -> Steps[T]:
    """For work that doesn't touch Blender."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not wait([future], timeout=0.02).done:
            yield
        return future.result()


def _summary(character: Character, parts: Parts, files: int, folder: Path) -> str:
    what = {Parts.CLIPS: "the chosen clips of ", Parts.ANIMATOR: "the Animator of "}.get(parts, "")
    triangles = sum(len(mesh.triangles) for mesh in character.meshes)
    counts = ", ".join(
        map(counted, (len(character.skeleton), triangles, len(character.clips)), ("bone", "triangle", "clip"))
    )
    return f"Exported {what}'{character.name}' ({counts}) to {folder}: {counted(files, 'file')}."
