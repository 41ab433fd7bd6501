"""A rig's motion over its takes, by the quickest way that is exact."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...model.errors import AnimatorError, Report
from ...model.steps import Steps, part_of
from ..columns import matrices
from .action_ranges import ActionRange, Motion, rows_of, tracks_of
from .evaluator import RigEvaluator
from .keyed_motion import AnyMotion
from .plain import PlainRig, is_plain


def sample_takes(
    stage: RigEvaluator, takes: Sequence[ActionRange], bones: Sequence[str], objects: Sequence[Object], report: Report
) -> Steps[AnyMotion]:
    """The takes end to end."""
    total, done = sum(len(take.frames) for take in takes), 0
    left = dict(zip(takes, rows_of(takes), strict=True))
    keyed = None
    if not objects and is_plain(stage.rig, stage.driven):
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

    whole = keyed.posed(len(bones)) if keyed else Motion.empty(total, len(bones), tracks_of(objects))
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
    places = {name: index for index, name in enumerate(stage.rig.pose.bones.keys() if stage.rig.pose else ())}
    chosen = np.array([places[name] for name in bones], int)
    watched = [stage.rig, *objects]
    posed = np.empty((len(take.frames), len(bones), 4, 4), np.float32)
    every = np.empty((len(places), 4, 4), np.float32)
    flat = every.ravel()
    placed: list[float] = []
    joined = [np.zeros((0, 4, 4))]  # the bones of other armatures
    stage.show(objects)
    stage.play(take.action)
    for row, frame in enumerate(take.frames.tolist()):
        report.progress(row / len(take.frames), take.name)
        graph = stage.at(frame)
        evaluated = [obj.evaluated_get(graph) for obj in watched]
        if bones:
            evaluated[0].pose.bones.foreach_get("matrix", flat)
            every.take(chosen, axis=0, out=posed[row], mode="clip")
        for obj in (obj for obj in evaluated[1:] if obj.pose):
            joined.append(np.array(obj.matrix_world, float) @ matrices(obj.pose.bones, "matrix"))
        placed += [value for obj in evaluated for line in obj.matrix_world[:] for value in line[:]]
        yield
    posed = posed.swapaxes(2, 3)  # Blender stores them column by column
    worlds = np.array(placed).reshape(len(take.frames), len(watched), 4, 4).swapaxes(0, 1)
    posed[..., 3, 3] = 1  # the IK solver zeroes the whole matrix of a bone whose parent is scaled to nothing
    others = np.concatenate(joined).reshape(len(take.frames), -1, 4, 4).swapaxes(0, 1)
    others[..., 3, 3] = 1
    return Motion(worlds[0], posed, dict(zip(tracks_of(objects), [*worlds[1:], *others], strict=True)))


def _require_finite(motion: Motion, takes: Sequence[ActionRange], bones: Sequence[str]) -> None:
    named = {it if isinstance(it, str) else it[1]: track for it, track in motion.objects.items()}
    worlds = {"the armature": motion.rig, **named}
    finite = np.column_stack([np.isfinite(part).all(axis=(-2, -1)) for part in (motion.bones, *worlds.values())])
    if not finite.all():
        row, owner = np.argwhere(~finite)[0]
        take = next(take for take, rows in zip(takes, rows_of(takes), strict=True) if row < rows.stop)
        raise AnimatorError(
            f"In '{take.action.name}', the transform of '{[*bones, *worlds][owner]}' is infinite or not a number. "
            "Correct its keys, drivers or constraints, or leave the clip out."
        )
