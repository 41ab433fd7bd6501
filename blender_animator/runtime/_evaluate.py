"""Samples to poses in numpy. The GPU's pose pass does the same maths."""

import numpy as np

from ..model import _quaternions as quaternions
from ..model._arrays import Floats, Ints
from ..model._bake import Bake, skin_matrices
from ..model._graph import Blending
from ..model._pose import Pose
from ._samples import LayerSamples, Samples


def skin_of(bake: Bake, samples: Samples, instances: Ints) -> Floats:
    """Skin matrices of the chosen instances, shape (instances, bones, 4, 4)."""
    if samples.blending is Blending.LOCAL:
        return skin_matrices(bake.skeleton, local_pose(bake, samples, instances))
    layer = samples.layers[0]
    rows, share = bake.rows_at(layer.clips[instances], layer.seconds[instances])
    weights = layer.weights[instances]
    skin = np.einsum("ns,nsbij->nbij", weights * (1 - share), bake.skin[rows])
    skin += np.einsum("ns,nsbij->nbij", weights * share, bake.skin[rows + 1])
    if explicit := _explicit(layer, instances):
        poses, weights = explicit
        skin += weights[:, None, None, None] * skin_matrices(bake.skeleton, poses)
    return skin


def local_pose(bake: Bake, samples: Samples, instances: Ints) -> Pose:
    """All layers blended bone by bone, shape (instances, bones)."""
    pose = layer_pose(bake, samples.layers[0], instances)
    for layer in samples.layers[1:]:
        share = layer.layer_weights[instances, None] * (1 if layer.mask is None else layer.mask)
        above = layer_pose(bake, layer, instances)
        pose = _added(pose, Pose.identity().blend(above, share)) if layer.additive else pose.blend(above, share)
    return pose


def layer_pose(bake: Bake, layer: LayerSamples, instances: Ints) -> Pose:
    """One layer's weighted sum, slot by slot and the explicit pose last, shape (instances, bones)."""
    terms = []
    for slot in range(layer.clips.shape[1]):
        clips = layer.clips[instances, slot]
        rows, share = bake.rows_at(clips, layer.seconds[instances, slot])
        pose = bake.keys[rows].blend(bake.keys[rows + 1], share[:, None])
        if layer.additive:
            pose = _change(bake.keys[bake.first_rows[clips]], pose)
        terms.append((pose, layer.weights[instances, slot]))
    if explicit := _explicit(layer, instances):
        terms.append(explicit)
    shape = len(instances), len(bake.skeleton)
    translation, rotation, stretch = np.zeros((*shape, 3)), np.zeros((*shape, 4)), np.zeros((*shape, 3, 3))
    for pose, weights in terms:
        weights = weights[:, None, None]
        translation += weights * pose.translation
        rotation += weights * quaternions.aligned(pose.rotation, rotation)
        stretch += weights[..., None] * pose.stretch
    return Pose(translation, quaternions.normalized(rotation), stretch)


def _explicit(layer: LayerSamples, instances: Ints) -> tuple[Pose, Floats] | None:
    """Explicit poses for all of `instances`, with weight 0 for those that have none."""
    if layer.explicit is None or not len(layer.explicit.instances):
        return None
    places = np.full(len(layer.clips), -1)
    places[layer.explicit.instances] = np.arange(len(layer.explicit.instances))
    places = places[instances]
    return layer.explicit.poses[places], np.where(places >= 0, layer.explicit.weights[places], 0)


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
