"""Where the legs are, and two-bone IK that moves the ankles. It only rotates, so no bone changes length."""

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.pose import Pose
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, lineage
from ...model.vectors import length, unit

_STRAIGHTEST = 0.995  # of a leg's length: nearer to straight, the knee snaps


def _cross(a: Floats, b: Floats) -> Floats:
    """np.cross, without its large cost on small arrays."""
    return a[..., [1, 2, 0]] * b[..., [2, 0, 1]] - a[..., [2, 0, 1]] * b[..., [1, 2, 0]]


class Legs:
    def __init__(self, skeleton: Skeleton, body: BipedBones) -> None:
        assert body.thighs and body.knees
        self._bones = sorted({bone for end in body.toes + body.feet for bone in lineage(skeleton, end)})
        place = {bone: at for at, bone in enumerate(self._bones)}
        self._links = [(place[b], place[int(skeleton.parents[b])]) for b in self._bones if skeleton.parents[b] >= 0]
        self._joints = np.array([body.thighs, body.knees, body.feet])
        self._points = [[place[bone] for bone in pair] for pair in (body.thighs, body.knees, body.feet, body.toes)]
        self._above = [[place[parent] for parent in pair] for pair in skeleton.parents[self._joints].tolist()]

    def place(self, pose: Pose) -> Floats:
        """Model matrices of the bones that lead to the toes, for the two methods below."""
        model = pose[:, self._bones].matrices()
        for bone, parent in self._links:
            model[:, bone] = model[:, parent] @ model[:, bone]
        return model

    def toes(self, model: Floats) -> Floats:
        """Shape (count, 2, 3)."""
        return model[..., :3, 3][:, self._points[3]]

    def shift_ankles(self, pose: Pose, model: Floats, shifts: Floats) -> None:
        """Edits `pose` to move the feet by `shifts` (count, 2, 3) without turning them.

        A foot that the leg can't reach rises rather than slides, which is far less visible.
        """
        hip, knee, ankle, toe = model[..., :3, 3][:, self._points].transpose(1, 0, 2, 3)
        upper, lower, leg = knee - hip, ankle - knee, ankle - hip
        thigh, shin, reach = length(upper), length(lower), length(leg)
        wanted = leg + shifts
        room = np.maximum(_STRAIGHTEST * (thigh + shin) - reach, 1e-9)
        more = length(wanted) - reach
        new_reach = reach + np.where(more > 0, room * np.tanh(more / room), more)
        flat = wanted[..., 0] ** 2 + wanted[..., 1] ** 2
        wanted[..., 2] = np.copysign(np.sqrt(np.maximum(new_reach**2 - flat, 0.25 * wanted[..., 2] ** 2)), leg[..., 2])
        # A straight leg has no plane of its own; its knee then bends toward the toes.
        hinge = unit(_cross(upper, lower) + 1e-3 * _cross(toe - ankle - (0, 1e-3, 0), leg))
        both, product = thigh**2 + shin**2, np.maximum(2 * thigh * shin, 1e-12)
        bends = np.arccos(np.clip((np.stack([new_reach, reach]) ** 2 - both) / product, -1, 1))
        bend = (bends[0] - bends[1])[..., None]
        bent = upper + lower * np.cos(bend) + _cross(hinge, lower) * np.sin(bend)
        bent, wanted = unit(bent), unit(wanted)
        swing = quaternions.normalized(np.concatenate([_cross(bent, wanted), 1 + quaternions.dot(bent, wanted)], -1))
        flex = np.concatenate([hinge * np.sin(bend / 2), np.cos(bend / 2)], axis=-1)
        turns = np.stack([swing, flex, quaternions.conjugate(quaternions.multiply(swing, flex))], axis=1)
        # Each turn is about model axes as they were before any; a local rotation needs it in its parent's axes.
        parents = model[..., :3, :3][:, self._above]
        parents = parents / np.cbrt(np.linalg.det(parents) + 1e-300)[..., None, None]
        turns[..., :3] = np.einsum("...ij,...i->...j", parents, turns[..., :3])
        turned = quaternions.multiply(turns, pose.rotation[:, self._joints])
        pose.rotation[:, self._joints] = quaternions.normalized(turned)
