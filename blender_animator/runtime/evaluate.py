"""Samples to poses in numpy. The GPU's pose pass does the same maths."""

from collections.abc import Iterator

import numpy as np

from ..model import quaternions
from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable, skin_matrices
from ..model.graph import Blending
from ..model.pose import Pose
from .samples import LayerSamples, Samples

Rows = Ints | slice

_BATCH_BONES, _FEWEST_IN_A_BATCH = 4096, 64


def batches(table: ClipTable, instances: Ints) -> list[Ints]:
    """Few enough at a time that the work stays in the processor's cache, and its memory bounded."""
    size = max(_BATCH_BONES // len(table.skeleton), _FEWEST_IN_A_BATCH)
    return np.split(instances, range(size, len(instances), size))


def skin_of(table: ClipTable, samples: Samples, instances: Ints) -> Floats:
    """Skin matrices of the chosen instances, shape (instances, bones, 4, 4)."""
    return np.concatenate([_skin(table, samples, batch) for batch in batches(table, instances)])


def _skin(table: ClipTable, samples: Samples, instances: Ints) -> Floats:
    if samples.blending is Blending.LOCAL:
        return skin_matrices(table.skeleton, local_pose(table, samples, instances))
    layer = samples.layers[0]
    skin = np.zeros((len(instances), len(table.skeleton), 4, 4))
    for users, clips, seconds, weights in slots_in_use(layer, instances):
        (rows, share), matrices = table.rows_at(clips, seconds), table.skin(clips)
        for frames, part in ((rows, 1 - share), (rows + 1, share)):
            skin[users] += matrices.take(frames, axis=0) * (weights * part)[:, None, None, None]
    if explicit := layer.explicit_of(instances):
        skin[explicit.instances] += explicit.weights[:, None, None, None] * skin_matrices(
            table.skeleton, explicit.poses
        )
    return skin


def local_pose(table: ClipTable, samples: Samples, instances: Ints) -> Pose:
    """All layers blended bone by bone, shape (instances, bones)."""
    pose = layer_pose(table, samples.layers[0], instances)
    for layer in samples.layers[1:]:
        share = layer.layer_weights[instances, None] * (1 if layer.mask is None else layer.mask)
        above = layer_pose(table, layer, instances)
        pose = _added(pose, Pose.identity().blend(above, share)) if layer.additive else pose.blend(above, share)
    return pose


def layer_pose(table: ClipTable, layer: LayerSamples, instances: Ints) -> Pose:
    """One layer's weighted sum, slot by slot and the explicit pose last, shape (instances, bones)."""
    terms: list[tuple[Rows, Pose, Floats]] = []
    for users, clips, seconds, weights in slots_in_use(layer, instances):
        (rows, share), keys = table.rows_at(clips, seconds), table.keys(clips)
        pose = keys[rows].blend(keys[rows + 1], share[:, None])
        terms.append((users, _change(keys[table.first_rows[clips]], pose) if layer.additive else pose, weights))
    if explicit := layer.explicit_of(instances):
        terms.append((explicit.instances, explicit.poses, explicit.weights))
    total = Pose.zeros(len(instances), len(table.skeleton))
    translation, rotation, stretch = total.translation, total.rotation, total.stretch
    for users, pose, weights in terms:
        weights = weights[:, None, None]
        translation[users] += weights * pose.translation
        rotation[users] += weights * quaternions.aligned(pose.rotation, rotation[users])
        stretch[users] += weights[..., None] * pose.stretch
    return Pose(translation, quaternions.normalized(rotation), stretch)


def slots_in_use(layer: LayerSamples, instances: Ints) -> Iterator[tuple[Rows, Ints, Floats, Floats]]:
    """For each slot in use: which of `instances` use it, and their clips, seconds and weights."""
    for clips, seconds, weights in zip(layer.clips.T, layer.seconds.T, layer.weights.T, strict=True):
        used = weights[instances] != 0
        if used.any():
            users: Rows = slice(None) if used.all() else used.nonzero()[0]
            yield users, clips[instances[users]], seconds[instances[users]], weights[instances[users]]


def _change(start: Pose, pose: Pose) -> Pose:
    return Pose(
        pose.translation - start.translation,
        quaternions.multiply(quaternions.conjugate(start.rotation), pose.rotation),
        pose.stretch - start.stretch + np.eye(3),
    )


def _added(pose: Pose, change: Pose) -> Pose:
    return Pose(
        pose.translation + change.translation,
        quaternions.multiply(pose.rotation, change.rotation),
        pose.stretch + change.stretch - np.eye(3),
    )
