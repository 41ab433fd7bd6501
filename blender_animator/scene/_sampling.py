"""A rig's motion over its takes, by the quickest way that is exact."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ..model._errors import AnimatorError, Report
from ._plain import PlainRig, is_plain
from ._stage import Stage
from ._steps import Steps, part_of
from ._takes import Motion, Take, rows_of


def sample_takes(
    stage: Stage, takes: Sequence[Take], bones: Sequence[str], objects: Sequence[Object], report: Report
) -> Steps[Motion]:
    """The takes end to end."""
    plain = PlainRig(stage.rig, bones) if is_plain(stage.rig) and not objects else None
    total = sum(len(take.frames) for take in takes)
    whole = Motion.empty(total, len(bones), [obj.name_full for obj in objects])
    for take, rows in zip(takes, rows_of(takes), strict=True):
        report.progress(rows.start / total, take.name)
        yield
        motion = plain.motion(take) if plain else None
        if motion is None:
            share = part_of(report, rows.start / total, rows.stop / total)
            motion = yield from step_through(stage, take, bones, objects, share)
        _require_finite(motion, take, bones)
        whole.fill(rows, motion)
    return whole


def step_through(
    stage: Stage, take: Take, bones: Sequence[str], objects: Sequence[Object], report: Report
) -> Steps[Motion]:
    """Let the dependency graph evaluate every frame."""
    places = {name: index for index, name in enumerate(stage.rig.pose.bones.keys())}
    chosen = np.array([places[name] for name in bones], int)
    watched = [stage.rig, *objects]
    posed = np.empty((len(take.frames), len(bones), 4, 4), np.float32)
    every = np.empty((len(places), 4, 4), np.float32)
    flat = every.ravel()
    placed: list[float] = []
    stage.show(objects)
    stage.play(take.action)
    for row, frame in enumerate(take.frames.tolist()):
        report.progress(row / len(take.frames), take.name)
        graph = stage.at(frame)
        evaluated = [obj.evaluated_get(graph) for obj in watched]
        evaluated[0].pose.bones.foreach_get("matrix", flat)
        every.take(chosen, axis=0, out=posed[row], mode="clip")
        placed += [value for obj in evaluated for line in obj.matrix_world[:] for value in line[:]]
        yield
    posed = posed.swapaxes(2, 3)  # Blender stores them column by column
    worlds = np.array(placed).reshape(len(take.frames), len(watched), 4, 4).swapaxes(0, 1)
    posed[..., 3, 3] = 1  # the IK solver zeroes the whole matrix of a bone whose parent is scaled to nothing
    return Motion(worlds[0], posed, {obj.name_full: world for obj, world in zip(objects, worlds[1:], strict=True)})


def _require_finite(motion: Motion, take: Take, bones: Sequence[str]) -> None:
    whole = np.isfinite(motion.bones).all(axis=(0, 2, 3))
    broken = [name for name, finite in zip(bones, whole, strict=True) if not finite]
    broken += [
        name for name, world in {"the armature": motion.rig, **motion.objects}.items() if not np.isfinite(world).all()
    ]
    if broken:
        raise AnimatorError(
            f"In '{take.action.name}', the transform of '{broken[0]}' is infinite or not a number. "
            "Correct its keys, drivers or constraints, or leave the clip out."
        )
