"""Moves a take onto a skeleton with the same bones but another rest pose, other bone axes or another size.

Each bone gets one fixed turn from the take's axes to its own. The take's limbs then point where they did in the file,
whatever pose either skeleton rests in.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats, Ints
from ...model.pose import Pose
from ...model.skeleton import Skeleton, invert
from ...model.vectors import AXIS_SWAPS, unit
from .source import SourceAnimation


def retarget(take: SourceAnimation, target: Skeleton, pairs: Ints) -> SourceAnimation:
    """`pairs` gives the take's bone for each of the target's, or -1. Those without one ride on their parent."""
    fit = _Fit(take, target, pairs)
    source = take.joints[:, pairs]
    own_scale = Pose.from_matrices(target.bind).stretch
    their_scale = Pose.from_matrices(take.skeleton.bind[pairs]).stretch
    linear = source[..., :3, :3] @ (np.linalg.pinv(their_scale) @ fit.turns() @ own_scale)
    positions = source[..., :3, 3] * fit.scale

    rest = target.to_local(target.bind)
    joints = np.zeros((len(take.joints), len(target), 4, 4))
    for bone, parent in enumerate(target.parents.tolist()):
        joint = joints[:, bone]
        joint[:] = joints[:, parent] @ rest[bone] if parent >= 0 else rest[bone]
        if pairs[bone] < 0:
            continue
        joint[:, :3, :3] = linear[:, bone]
        above = fit.above[bone]
        if fit.same_build or fit.trunk[bone]:
            joint[:, :3, 3] = positions[:, bone]
        elif fit.slides[bone]:
            joint[:, :3, 3] = joints[:, above, :3, 3] + positions[:, bone] - positions[:, above]
    return SourceAnimation(take.name, take.rate, target, joints)


@dataclass(frozen=True, eq=False)
class _Fit:
    """How the two skeletons relate. Arrays run over the target's bones."""

    take: SourceAnimation
    target: Skeleton
    pairs: Ints

    @cached_property
    def above(self) -> Ints:
        """The nearest paired ancestor, or -1."""
        above = np.full(len(self.target), -1)
        for bone, parent in enumerate(self.target.parents.tolist()):
            if parent >= 0:
                above[bone] = parent if self.pairs[parent] >= 0 else above[parent]
        return above

    @cached_property
    def trunk(self) -> Bools:
        """The bones that carry the body about: roots, and those down to the hips, where the skeleton first forks."""
        paired = self.pairs >= 0
        carried = paired.astype(int)
        for bone, parent in reversed(list(enumerate(self.target.parents.tolist()))):
            if parent >= 0:
                carried[parent] += carried[bone]
        return paired & ((self.above < 0) | (carried > 0.85 * paired.sum()))

    @cached_property
    def _rest(self) -> tuple[Floats, Floats]:
        """The limb from the paired ancestor to each bone, in model space at rest: ours and theirs, shape (bones, 3)."""
        ours, theirs = self.target.bind[:, :3, 3], self.take.skeleton.bind[self.pairs, :3, 3]
        return ours - ours[self.above], theirs - theirs[self.above]

    @cached_property
    def slides(self) -> Bools:
        """The bones that the take moves away from their parent, such as IK feet."""
        joints, rest = self.take.joints, self.take.skeleton.bind
        frames = np.concatenate([rest[None], joints[:: max(len(joints) // 64, 1)]])
        offsets = (invert(frames[:, self.pairs[self.above]]) @ frames[:, self.pairs])[..., :3, 3]
        return np.ptp(offsets, axis=0).max(axis=1) > 0.02 * np.abs(offsets).max(axis=(0, 2)) + 1e-9

    @cached_property
    def limbs(self) -> Ints:
        """The bones whose offset from their parent tells of the build, and not of the pose."""
        ours, theirs = (np.linalg.norm(limbs, axis=1) for limbs in self._rest)
        usable = (self.pairs >= 0) & ~self.trunk
        if usable.any():
            usable &= (ours > 0.01 * ours[usable].max()) & (theirs > 0.01 * theirs[usable].max())
        steady = usable & ~self.slides
        return np.flatnonzero(steady if steady.any() else usable)

    @cached_property
    def _ratios(self) -> Floats:
        ours, theirs = (np.linalg.norm(limbs[self.limbs], axis=1) for limbs in self._rest)
        return ours / theirs

    @cached_property
    def same_build(self) -> bool:
        """Whether one scale makes the limbs equal, so that joints can go exactly where the take has them."""
        return not len(self.limbs) or bool(np.mean(np.abs(self._ratios / np.median(self._ratios) - 1) < 0.005) > 0.9)

    @cached_property
    def scale(self) -> float:
        """From the take's size to the target's. Between different builds the legs decide, so that feet don't slide."""
        if not len(self.limbs):
            return 1.0
        if self.same_build:
            ratio = float(np.median(self._ratios))
            return 1.0 if abs(ratio - 1) < 1e-4 else ratio
        leg = [int(self.limbs[self.target.bind[self.limbs, 2, 3].argmin()])]
        while self.above[leg[-1]] in self.limbs:
            leg.append(int(self.above[leg[-1]]))
        ours, theirs = (np.linalg.norm(limbs[leg], axis=1).sum() for limbs in self._rest)
        return float(ours / theirs)

    def turns(self) -> Floats:
        """For each bone, its axes in the axes of the take's bone, shape (bones, 3, 3)."""
        our_axes = quaternions.to_matrix(Pose.from_matrices(self.target.bind).rotation)
        their_axes = quaternions.to_matrix(Pose.from_matrices(self.take.skeleton.bind[self.pairs]).rotation)
        ours, theirs = (unit(limbs[self.limbs]) for limbs in self._rest)
        owners = self.above[self.limbs]

        # The same skeleton from the same or another program: one swap of axes explains every limb.
        our_local = np.einsum("lij,li->lj", our_axes[owners], ours)
        their_local = np.einsum("lij,li->lj", their_axes[owners], theirs)
        swapped = _angles(np.einsum("sij,lj->sli", AXIS_SWAPS, our_local), their_local)
        same_pose = _angles(ours, theirs).max(initial=0) < 0.5
        if not same_pose:
            best = int((swapped.mean(axis=1) - 1e-3 * np.einsum("sii->s", AXIS_SWAPS)).argmin())
            if swapped[best].max() < (3 if self.same_build else 45) and swapped[best].mean() < 12:
                return np.broadcast_to(AXIS_SWAPS[best], our_axes.shape)

        # Otherwise pose the target like the take's rest, limb by limb, twisting no more than the parent did.
        posing = np.tile(np.eye(3), (len(self.target), 1, 1))
        for bone, above in enumerate(self.above.tolist()):
            inherited = posing[above] if above >= 0 else np.eye(3)
            own = owners == bone
            posing[bone] = _aligning(ours[own] @ inherited.T, theirs[own]) @ inherited if own.any() else inherited
        return their_axes.transpose(0, 2, 1) @ posing @ our_axes


def _angles(a: Floats, b: Floats) -> Floats:
    """Degrees between unit vectors."""
    return np.degrees(np.arccos(np.clip((a * b).sum(axis=-1), -1, 1)))


def _aligning(ours: Floats, theirs: Floats) -> Floats:
    """The rotation that best takes unit vectors (count, 3) to others; the smallest one where that leaves a choice."""
    left, spread, right = np.linalg.svd(theirs.T @ ours)
    if spread[1] > 0.01 * spread[0]:
        return left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    start, end = right[0], left[:, 0]
    swing = np.array([*np.cross(start, end), 1 + start @ end])
    return quaternions.to_matrix(quaternions.normalized(swing if swing[3] > 1e-9 else np.array([*right[1], 0])))
