"""A rig's motion over its takes, by the quickest way that is exact."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...model.arrays import Floats
from ...model.errors import AnimatorError, Report
from ...model.steps import Steps, part_of
from ..evaluator import RigEvaluator
from .action_ranges import ActionRange, Motion, rows_of
from .plain import PlainRig, is_plain

_BATCH_FRAMES = 200


def sample_takes(
    stage: RigEvaluator, takes: Sequence[ActionRange], bones: Sequence[str], objects: Sequence[Object], report: Report
) -> Steps[Motion]:
    """The takes end to end."""
    plain = PlainRig(stage.rig, bones) if is_plain(stage.rig) and not objects else None
    total = sum(len(take.frames) for take in takes)
    whole = Motion.empty(total, len(bones), [obj.name_full for obj in objects])
    waiting: list[Floats] = []  # the channels of the latest takes: short ones are quicker to pose together

    def pose_waiting(end: int, at_least: int = 1) -> None:
        if (frames := sum(channels.shape[1] for channels in waiting)) >= at_least:
            whole.fill(slice(end - frames, end), plain.motion(waiting))
            waiting.clear()

    for take, rows in zip(takes, rows_of(takes), strict=True):
        report.progress(rows.start / total, take.name)
        yield
        if plain and (channels := plain.channels(take)) is not None:
            waiting.append(channels)
            pose_waiting(rows.stop, _BATCH_FRAMES)
        else:
            pose_waiting(rows.start)
            share = part_of(report, rows.start / total, rows.stop / total)
            whole.fill(rows, (yield from step_through(stage, take, bones, objects, share)))
    pose_waiting(total)
    _require_finite(whole, takes, bones)
    return whole


def step_through(
    stage: RigEvaluator, take: ActionRange, bones: Sequence[str], objects: Sequence[Object], report: Report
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


def _require_finite(motion: Motion, takes: Sequence[ActionRange], bones: Sequence[str]) -> None:
    worlds = {"the armature": motion.rig, **motion.objects}
    finite = np.column_stack([np.isfinite(part).all(axis=(-2, -1)) for part in (motion.bones, *worlds.values())])
    if not finite.all():
        row, owner = np.argwhere(~finite)[0]
        take = next(take for take, rows in zip(takes, rows_of(takes), strict=True) if row < rows.stop)
        raise AnimatorError(
            f"In '{take.action.name}', the transform of '{[*bones, *worlds][owner]}' is infinite or not a number. "
            "Correct its keys, drivers or constraints, or leave the clip out."
        )
