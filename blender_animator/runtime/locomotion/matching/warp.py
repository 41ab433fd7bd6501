"""Strafing in a direction that no take goes: the legs turn to one that does, and the trunk turns back."""

import numpy as np

from ....model import quaternions
from ....model.arrays import Floats
from ....model.ground import wrapped
from ....model.pose import Pose
from ....model.pose_database import PoseDatabase
from ....model.vectors import unit
from .search import first_of_least

_LEEWAY = np.radians(8)  # drift correction absorbs this much
_SIDESTEP = np.radians(25)  # of two ways about as near, forward or backward looks better
MOST_TWIST = np.radians(45)


def warp_for(directions: Floats, covered: Floats) -> Floats:
    """How far to turn the body so that travel at `directions` from the facing becomes nearly one of `covered`."""
    if not len(covered):
        return np.zeros_like(directions)
    misses = wrapped(directions[:, None] - covered)
    miss = misses[np.arange(len(directions)), first_of_least(np.abs(misses) + _SIDESTEP * np.abs(np.sin(covered)))]
    return miss * np.clip(np.abs(miss) / _LEEWAY - 1, 0, 1)


def twist_trunk(database: PoseDatabase, pose: Pose, angles: Floats) -> None:
    """Edits `pose` to turn what the hips carry, except the legs, about the vertical."""
    skeleton, hips = database.skeleton, database.body.hips
    trunk = [bone for bone in np.flatnonzero(skeleton.parents == hips).tolist() if bone not in database.body.legs]
    # Bones above the hips are at rest in every take.
    above = skeleton.bind[skeleton.parents[hips], 2, :3] if skeleton.parents[hips] >= 0 else np.array([0.0, 0.0, 1.0])
    up = quaternions.rotate(quaternions.conjugate(pose.rotation[:, hips]), unit(above))
    twist = quaternions.from_rotation_vector(up * np.clip(angles, -MOST_TWIST, MOST_TWIST)[:, None])
    pose.rotation[:, trunk] = quaternions.multiply(twist[:, None], pose.rotation[:, trunk])
