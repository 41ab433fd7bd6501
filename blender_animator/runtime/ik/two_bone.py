"""Where the legs are, and two-bone IK that moves the ankles. No bone of a leg changes length."""

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.pose import Pose
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, lineage
from ...model.vectors import length, unit
from .chain import Chain

_STRAIGHTEST = 0.995  # of a leg's length: nearer to straight, the knee snaps


def _cross(a: Floats, b: Floats) -> Floats:
    """np.cross, without its large cost on small arrays."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


def headroom(hips: Floats, knees: Floats, ankles: Floats, shifts: Floats) -> Floats:
    """How far each hip may rise, or must sink, for its ankle to reach `shifts` with the knee still a little bent."""
    whole, reach, wanted = length(knees - hips) + length(ankles - knees), length(ankles - hips), ankles + shifts - hips
    longest = np.maximum((reach + _STRAIGHTEST * whole) / 2, reach)
    return wanted[..., 2] + np.sqrt(np.maximum(longest**2 - length(wanted[..., :2]) ** 2, 0.25 * wanted[..., 2] ** 2))


class Legs:
    """Where a foot hangs from an IK control instead of its shin, it is carried along as if it did."""

    def __init__(self, skeleton: Skeleton, body: BipedBones) -> None:
        assert body.thighs and body.knees
        self._chain = Chain(skeleton, body.toes + body.feet + body.knees)
        self._joints = np.array([body.thighs, body.knees, body.feet])
        self._points = self._chain.places[[body.thighs, body.knees, body.feet, body.toes]]
        self._loose = np.array([body.knees[side] not in lineage(skeleton, body.feet[side]) for side in (0, 1)])

    def place(self, pose: Pose) -> Floats:
        """Model matrices of the bones that lead to the toes, for the methods below."""
        return self._chain.model(pose)

    def toes(self, model: Floats) -> Floats:
        """Shape (count, 2, 3)."""
        return model[..., :3, 3][:, self._points[3]]

    def joints(self, model: Floats) -> Floats:
        """Hips, knees, ankles and toes, shape (4, count, 2, 3)."""
        return model[..., :3, 3][:, self._points].transpose(1, 0, 2, 3)

    def frames(self, model: Floats) -> Floats:
        """The matrices of the knees, feet and toes, shape (count, 3, 2 sides, 3, 4)."""
        return model[:, self._points[1:], :3]

    def shift_ankles(self, pose: Pose, model: Floats, shifts: Floats, tilts: Floats | None = None) -> None:
        """Edits `pose` to move the feet by `shifts` (count, 2, 3), turning them only by `tilts` (count, 2, 4).

        A foot that the leg can't reach rises rather than slides, which is far less visible.
        """
        hip, knee, ankle, toe = self.joints(model)
        upper, lower, leg = knee - hip, ankle - knee, ankle - hip
        thigh, shin, reach = length(upper), length(lower), length(leg)
        wanted = leg + shifts
        room = np.maximum(_STRAIGHTEST * (thigh + shin) - reach, 1e-9)
        more = length(wanted) - reach
        new_reach = reach + np.where(more > 0, room * np.tanh(more / room), more)
        flat, drop = wanted[..., 0] ** 2 + wanted[..., 1] ** 2, wanted[..., 2]
        wanted[..., 2] = np.copysign(np.sqrt(np.maximum(new_reach**2 - flat, 0.25 * drop**2)), drop)
        # A straight leg has no plane of its own; its knee then bends toward the toes.
        hinge = unit(_cross(upper, lower) + 1e-3 * _cross(toe - ankle - (0, 1e-3, 0), leg))
        both, product = thigh**2 + shin**2, np.maximum(2 * thigh * shin, 1e-12)
        bends = np.arccos(np.clip((np.stack([new_reach, reach]) ** 2 - both) / product, -1, 1))
        bend = (bends[0] - bends[1])[..., None]
        bent = upper + lower * np.cos(bend) + _cross(hinge, lower) * np.sin(bend)
        bent, wanted = unit(bent), unit(wanted)
        swing = quaternions.normalized(np.concatenate([_cross(bent, wanted), 1 + quaternions.dot(bent, wanted)], -1))
        flex = np.concatenate([hinge * np.sin(bend / 2), np.cos(bend / 2)], axis=-1)
        back = quaternions.conjugate(quaternions.multiply(swing, flex))
        if self._loose.any():
            back[:, self._loose] = quaternions.IDENTITY
            moves = wanted * new_reach[..., None] - leg
            self._chain.move(pose, model, self._joints[2, self._loose], moves[:, self._loose])
        foot = back if tilts is None else quaternions.multiply(back, tilts)
        self._chain.turn(pose, model, self._joints, np.stack([swing, flex, foot], axis=1))
