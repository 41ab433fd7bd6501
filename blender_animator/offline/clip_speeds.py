"""How fast a clip moves its character over the ground."""

from collections.abc import Sequence

import numpy as np

from ..model.arrays import Floats
from ..model.clip import Clip
from ..model.errors import AnimatorError
from ..model.locomotion import LocomotionSet
from ..model.skeleton import Skeleton
from ..model.vectors import length
from .locomotion.biped import find_body

_TRAVEL = 0.05  # of the skeleton's size
_PLANTED = 0.15  # of the height through which a foot moves


def ground_velocities(skeleton: Skeleton, clips: Sequence[Clip], settings: LocomotionSet) -> Floats:
    """Metres a second to the left and forward, shape (clips, 2). On the spot, from how planted feet slide back."""
    try:
        toes = list(find_body(skeleton, clips, settings).toes)
    except AnimatorError:
        toes = []
    return np.array([_velocity(skeleton, clip, toes) for clip in clips]).reshape(-1, 2) * (1, -1)


def _velocity(skeleton: Skeleton, clip: Clip, toes: list[int]) -> Floats:
    places = skeleton.to_model(clip.keys.matrices())[..., :3, 3].astype(float)
    size, travel = length(np.ptp(places[0], axis=0)), np.median(places[-1] - places[0], axis=0)[:2]
    if length(travel) > _TRAVEL * size or not toes:
        return travel / clip.seconds
    heights = np.maximum(places[1:, toes, 2], places[:-1, toes, 2])
    planted = heights <= heights.min(axis=0) + _PLANTED * np.ptp(heights, axis=0)
    return -np.median(np.diff(places[:, toes, :2], axis=0)[planted], axis=0) * clip.rate
