"""A rig's motion over its takes, by the quickest way that is exact."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...model.errors import AnimatorError, Report
from ...model.steps import Steps, part_of
from ..evaluator import RigEvaluator
from .action_ranges import ActionRange, Motion, rows_of
from .keyed_motion import AnyMotion
from .plain import PlainRig, is_plain


def sample_takes(
    stage: RigEvaluator, takes: Sequence[ActionRange], bones: Sequence[str], objects: Sequence[Object], report: Report
) -> Steps[AnyMotion]:
    """The takes end to end."""
    total, done = sum(len(take.frames) for take in takes), 0
    left = dict(zip(takes, rows_of(takes), strict=True))
    keyed = None
    if is_plain(stage.rig) and not objects:
        plain = PlainRig(stage.rig, bones, total)
        for take in takes:
            report.progress(done / total, take.name)
            yield
            if plain.read(take, left[take]):
                done += len(take.frames)
                del left[take]
        keyed = plain.motion() if done else None
    if keyed and not left and keyed.is_finite():
        return keyed

    whole = keyed.posed(len(bones)) if keyed else Motion.empty(total, len(bones), [obj.name_full for obj in objects])
    for take, rows in left.items():
        share = part_of(report, done / total, (done + len(take.frames)) / total)
        whole.fill(rows, (yield from step_through(stage, take, bones, objects, share)))
        done += len(take.frames)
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
