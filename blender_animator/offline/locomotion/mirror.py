"""Mirror images of takes, for skeletons with any bone axes and with no need for a symmetric rest pose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats, Ints
from ...model.pose import Pose
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, lineage
from ...model.vectors import length, unit
from .biped import branch_sizes, name_parts
from .takes import PreparedTake

_FLIP = np.array([-1.0, 1.0, 1.0])
# A reflection is minus a rotation. Every one here is kept as that rotation; for _FLIP it is a half turn about X.
_HALF_TURN = np.array([1.0, 0.0, 0.0, 0.0])
_OFFSET_WEIGHT = 20.0  # bones must point at their children; the typical pose only settles their twist


@dataclass(frozen=True, eq=False)
class Mirror:
    twins: Ints  # (bones,) a bone on the middle line is its own
    axes: Floats  # (bones, 4) a bone's axes reflected into its twin's
    offsets: Floats  # (bones, 3) typical local translations, which each bone keeps so that no length changes

    @classmethod
    def of(cls, skeleton: Skeleton, body: BipedBones, takes: Sequence[PreparedTake]) -> "Mirror":
        stride = max(sum(take.frames for take in takes) // 1000, 1)
        local = np.concatenate([take.keys[::stride].matrices() for take in takes]).astype(float)
        model = skeleton.to_model(local).mean(axis=0)
        offsets = local[..., :3, 3].mean(axis=0)
        twins = twins_of(skeleton, model[:, :3, 3])
        rest = skeleton.bind[:, :3, 3] - skeleton.bind[body.hips, :3, 3]
        symmetric = length(rest[twins] * _FLIP - rest).mean() < 0.01 * body.size
        turns = (skeleton.bind if symmetric else model)[:, :3, :3]
        rigid = local[..., :3, 3].std(axis=0).max(axis=-1) < 0.05 * length(offsets)
        free = np.isin(skeleton.parents, [-1, *lineage(skeleton, body.hips)[:-1]])  # these have no length to keep
        axes = fitted_axes(skeleton, twins, turns, offsets, np.flatnonzero(rigid & ~free))
        return cls(twins, axes, offsets * ~free[:, None])

    def reflect(self, skeleton: Skeleton, take: PreparedTake) -> PreparedTake:
        back = quaternions.conjugate(np.concatenate([self.axes, [_HALF_TURN]])[skeleton.parents])
        twin = take.keys[:, self.twins]
        keys = Pose(
            (self.offsets - quaternions.rotate(back, twin.translation - self.offsets[self.twins])).astype(np.float32),
            quaternions.multiply(quaternions.multiply(back, twin.rotation), self.axes).astype(np.float32),
            take.keys.stretch,
        )
        return replace(
            take,
            take=replace(take.take, mirror=True),
            keys=keys,
            places=skeleton.to_model(keys.matrices())[..., :3, 3].copy(),
            root=take.root * (-1, 1, -1),
            contacts=take.contacts[:, ::-1],
        )


def fitted_axes(
    skeleton: Skeleton, twins: Ints, turns: Floats, offsets: Floats, children: Ints, weight: float = _OFFSET_WEIGHT
) -> Floats:
    """Each bone's axes reflected into its twin's, from their typical `turns` and the `offsets` of `children`."""
    fits = -turns[twins].transpose(0, 2, 1) @ (_FLIP[:, None] * turns)
    fits /= np.maximum(np.linalg.norm(fits, axis=(1, 2), keepdims=True), 1e-30)
    pairs = np.einsum("ni,nj->nij", unit(offsets[twins[children]]), unit(offsets[children]))
    np.add.at(fits, skeleton.parents[children], -weight * pairs)
    left, _, right = np.linalg.svd(fits)
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return quaternions.from_matrix(left @ right)


def twins_of(skeleton: Skeleton, places: Floats) -> Ints:
    """Pairs the children of twins: by name, or else by where they and their branches typically are."""
    sizes, centres = branch_sizes(skeleton), places.copy()
    for bone in np.flatnonzero(skeleton.parents >= 0)[::-1]:
        centres[skeleton.parents[bone]] += centres[bone]
    centres /= sizes[:, None]
    names = [name_parts(name) for name in skeleton.names]

    def mismatch(bone: int, other: int) -> tuple[bool, bool, bool, float]:
        (side, words), (other_side, other_words) = names[bone], names[other]
        by_name = words == other_words and {side, other_side} == {0, 1}
        opposite = length(places[bone] * _FLIP - places[other]) < 1e-3 * length(places[bone] - places[other])
        return (
            not by_name,
            not opposite,
            sizes[bone] != sizes[other],
            float(length(centres[bone] * _FLIP - centres[other])),
        )

    twins = np.full(len(skeleton), -1)
    for parent in range(-1, len(skeleton)):
        ours = np.flatnonzero(skeleton.parents == parent).tolist()
        theirs = np.flatnonzero(skeleton.parents == (twins[parent] if parent >= 0 else -1)).tolist()
        for _, bone, other in sorted((mismatch(bone, other), bone, other) for bone in ours for other in theirs):
            if twins[bone] < 0 and twins[other] < 0:
                twins[bone], twins[other] = other, bone
        twins[ours] = np.where(twins[ours] < 0, ours, twins[ours])
    return twins
