"""Slide and facing at a steady speed, judged from the joints alone."""

from dataclasses import dataclass

import numpy as np

from blender_animator.model.arrays import Floats
from blender_animator.model.character import Character
from blender_animator.model.ground import facing_of, wrapped
from blender_animator.model.pose_database import BipedBones
from blender_animator.model.vectors import length
from blender_animator.offline.locomotion.stage import Stage
from blender_animator.runtime.locomotion import Locomotion
from blender_animator.runtime.locomotion.course import TICKS_A_SECOND, joints_of

WAYS = np.radians(np.arange(0, 360, 45))
_PLANTED = 0.02  # an adult's metres above the toe's lowest


@dataclass(frozen=True)
class Gaits:
    """One value for each input."""

    speeds: Floats
    slides: Floats  # the mean ground speed of planted toes, as a share of the body's
    facings: Floats  # degrees from the chest's mean heading to that of the first input


def planted_speeds(joints: Floats, body: BipedBones) -> Floats:
    """Of the toes in (ticks, bones, 3), wherever one stays at its lowest."""
    toes = joints[:, body.toes]
    low = toes[..., 2] < np.percentile(toes[..., 2], 3, axis=0) + _PLANTED * body.size
    return length(np.diff(toes[..., :2], axis=0))[low[1:] & low[:-1]] * TICKS_A_SECOND


def measure_gaits(character: Character, ways: Floats, sticks: Floats, seconds: float = 4.0, **gait: object) -> Gaits:
    """A character for each input faces ahead, and goes `ways` radians to the left. The first half settles."""
    ways, sticks = np.broadcast_arrays(ways, sticks)
    locomotion, body = Locomotion(character, len(ways)), character.asset.locomotion.database.body
    chest = Stage(character.skeleton, body, character.clips).spine[-1]
    across = np.linalg.solve(
        character.skeleton.bind[chest, :3, :3], character.skeleton.bind[body.hips, :3, :3] @ body.left
    )
    locomotion.controller.set_input(move=facing_of(ways) * sticks[:, None], face=(0, -1), **gait)
    joints, lefts = [], []
    for tick in range(round(seconds * TICKS_A_SECOND)):
        locomotion.step(1 / TICKS_A_SECOND)
        if tick >= seconds * TICKS_A_SECOND / 2:
            joints.append(joints_of(locomotion))
            lefts.append(
                (locomotion.animator.skin_matrices()[:, chest] @ character.skeleton.bind[chest])[:, :2, :3] @ across
            )
    speeds, left = locomotion.controller.snapshot.speeds, np.mean(lefts, axis=0)
    slides = [planted_speeds(each, body).mean() for each in np.stack(joints, axis=1)]
    headings = np.arctan2(left[:, 1], left[:, 0])
    return Gaits(speeds, slides / speeds, np.degrees(np.abs(wrapped(headings - headings[0]))))
