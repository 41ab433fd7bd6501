"""The whole export: read the scene, write the files, and check them."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

import bpy
from bpy.types import Object

from ..formats._export import ExportOptions, existing_clip_order, vanishing_bones, write_export
from ..formats._load import load_character
from ..model._character import Character
from ..model._detail import detail_levels_of
from ..model._errors import AnimatorError, Cancelled, Report
from ..nodes._character import with_graph
from ..runtime.locomotion._prepare import with_locomotion
from ..scene._character import reading_steps
from ..scene._check import Deviation, checking_steps
from ..scene._reading import Reading
from ..scene._rigs import actions_of, clip_name
from ..scene._settings import clip_settings, set_clip_order, settings_of
from ..scene._steps import Steps, T, finish, part_of
from ..shaders._game import game_shaders

_EXACT = 5e-5  # of the model's diagonal: 0.1 mm on 2 m


class BonesWouldVanish(AnimatorError):
    def __init__(self, name: str, bones: list[str]) -> None:
        super().__init__(
            f"Replacing the mesh of '{name}' would remove bones that the game may attach things to: "
            f"{', '.join(bones)}. Keep them as attachment points, or allow their loss."
        )
        self.bones = bones


def export_character(
    rig: Object, out: Path, name: str, report: Report, locomotion: bool = False, protect_bones: bool = False
) -> Character:
    """Export by the rig's saved settings.

    `locomotion` adds a set made from the clips. `protect_bones` refuses to replace a mesh that has other bones.
    """
    return finish(export_steps(rig, out, name, report, locomotion, protect_bones, responsive=False))


def export_steps(
    rig: Object,
    out: Path,
    name: str,
    report: Report,
    locomotion: bool = False,
    protect_bones: bool = False,
    responsive: bool = True,
) -> Steps[Character]:
    """`export_character` in steps. If `responsive`, a thread writes the files, and reports progress from there."""
    settings = settings_of(rig)
    options, detailed = _options(rig), settings.detail_levels and settings.parts == "EVERYTHING"
    reading = yield from reading_steps(rig, part_of(report, 0, 0.4 if settings.check else 0.7))
    character = replace(reading.character, name=name)
    if not settings.order_is_set:
        character = _in_order(character, existing_clip_order(out, name))
    if settings.parts == "EVERYTHING":
        if not character.meshes:
            raise AnimatorError(
                f"'{rig.name}' has no visible mesh with faces. Show its meshes, parent one to it, or export only clips."
            )
        if protect_bones and (bones := vanishing_bones(character, out)):
            raise BonesWouldVanish(name, bones)
    character = with_graph(rig, character, report)
    writing = part_of(report, *((0.4, 0.6) if settings.check else (0.7, 1)))

    def write() -> tuple[Character, list[Path]]:
        whole = with_locomotion(character, report) if locomotion else character
        if detailed:
            whole = replace(whole, detail_levels=detail_levels_of(whole))
        return whole, write_export(whole, out, options, writing)

    written, paths = (yield from _in_thread(write)) if responsive else write()
    folder = next(path.parent for path in paths if path.parent.parent.name.lower() == "models") if paths else out
    report.note(_summary(written, settings.parts, len(paths), folder))
    _save_order(rig, written)
    if settings.check and settings.parts != "ANIMATOR":
        yield from _check(rig, reading, folder, part_of(report, 0.6, 1))
    return written


def saved_target(rig: Object) -> tuple[Path | None, str]:
    """The folder, if one is set, and the model's name."""
    settings = settings_of(rig)
    if settings.directory.startswith("//") and not bpy.data.filepath:
        raise AnimatorError(f"The folder of '{rig.name}' is relative to the .blend file. Save it, or choose another.")
    folder = Path(bpy.path.abspath(settings.directory)).expanduser() if settings.directory else None
    return folder, settings.model_name or rig.name


def _options(rig: Object) -> ExportOptions:
    raise NotImplementedError


def _chosen_clips(rig: Object) -> Collection[str]:
    names = [clip_name(action) for action in actions_of(rig) if getattr(clip_settings(rig, action), "chosen", True)]
    if not names:
        raise AnimatorError(f"No clip of '{rig.name}' is chosen. Choose some in the Clips panel, or write everything.")
    return names


def _in_order(character: Character, earlier: list[str]) -> Character:
    """Clips that the game knows keep their order, and new ones go at the end."""
    places = {name: index for index, name in reversed(list(enumerate(earlier)))}
    return replace(character, clips=tuple(sorted(character.clips, key=lambda clip: places.get(clip.name, len(earlier)))))


def _save_order(rig: Object, character: Character) -> None:
    """Clips that are left out keep their place in the list."""
    actions = actions_of(rig, left_out=True)
    by_name = {clip_name(action): action for action in actions}
    exported = [by_name[clip.name] for clip in character.clips if clip.name in by_name]
    in_order = iter(exported)
    set_clip_order(rig, [next(in_order) if action in exported else action for action in actions])


def _in_thread(work: Callable[[], T]) -> Steps[T]:
    """For work that doesn't touch Blender."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        while not wait([future], timeout=0.02).done:
            yield
        return future.result()


def _summary(character: Character, parts: str, files: int, folder: Path) -> str:
    what = {"CLIPS": "the chosen clips of ", "ANIMATOR": "the Animator of "}.get(parts, "")
    triangles = sum(len(mesh.triangles) for mesh in character.meshes)
    counts = f"{len(character.skeleton)} bones, {triangles} triangles, {len(character.clips)} clips"
    return f"Exported {what}'{character.name}' ({counts}) to {folder}: {files} files."


def _check(rig: Object, reading: Reading, folder: Path, report: Report) -> Steps[None]:
    """The files are in place by now, so nothing here can fail the export."""
    try:
        worst = yield from checking_steps(rig, reading, load_character(folder), report)
    except Cancelled:
        report.note("The files are written, but the check was cancelled.")
    except AnimatorError as refusal:
        report.warn(f"The files are written, but they couldn't be checked: {refusal}")
    else:
        (report.note if worst.share <= _EXACT else report.warn)(_described(worst))


def _described(worst: Deviation) -> str:
    verdict = "The files match Blender" if worst.share <= _EXACT else "The files differ from Blender"
    when = f", in '{worst.clip}' at frame {worst.frame:g}" if worst.clip else ""
    return (
        f"{verdict}: the worst distance is {worst.distance * 1000:.3f} mm ({worst.share:.1e} of the model's size), "
        f"at vertex {worst.vertex} of '{worst.mesh}', near bone '{worst.bone}'{when}."
    )
