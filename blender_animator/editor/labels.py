"""Where arrows' labels go, so that they cover neither each other nor a node. Plain geometry in pixels."""

import numpy as np

from ..model.arrays import Floats
from .routes import inside

_ASIDE = np.arange(9, 40, 6)
_ALONG = np.array([0, *(sign * step for step in range(10, 50, 10) for sign in (1, -1))])
_TRIES = np.array(
    sorted(
        ((side * aside, along) for side in (1, -1) for aside in _ASIDE for along in _ALONG),
        key=lambda at: 2 * abs(at[0]) + abs(at[1]) + 12 * (at[0] < 0),  # the arrow back runs on the left
    )
)


class Labels:
    def __init__(self, boxes: Floats, heads: Floats, unit: float) -> None:
        """`boxes` (count, 4) and the arrows' `heads` (count, 2) are to stay in view."""
        self._taken, self._unit = np.vstack([boxes, np.hstack([heads - 6 * unit, heads + 6 * unit])]), unit

    def place(self, head: Floats, direction: Floats, half: Floats) -> Floats | None:
        """The free centre nearest to an arrow's head for a label of twice `half` pixels, if there is one."""
        right = np.array([direction[1], -direction[0]])
        aside = self._unit * _TRIES[:, :1] + np.sign(_TRIES[:, :1]) * (np.abs(right) @ half)
        centres = head + aside * right + self._unit * _TRIES[:, 1:] * direction
        grown = self._taken + np.concatenate([-half, half])
        near = ((grown[:, 2:] > centres.min(axis=0)) & (grown[:, :2] < centres.max(axis=0))).all(axis=1)
        free = centres[~inside(centres, grown[near])]
        if not len(free):
            return None
        self._taken = np.vstack([self._taken, np.concatenate([free[0] - half, free[0] + half])])
        return free[0]
