"""Many F-curves evaluated at once. Most of the time goes to asking Blender, so it is asked as little as possible."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from bpy.types import FCurve

from ...model.arrays import Bools, Floats, Ints

_CONSTANT, _LINEAR = 0, 1  # Keyframe.interpolation
_ON_KEY = 1e-4  # frames; Blender gives a key's own value this close to it
_BATCH_VALUES = 32_768  # few enough to stay in the cache


def sample_curves(curves: Sequence[FCurve], frames: Floats) -> Floats:
    """Shape (curves, frames). numpy does keys, holds and straight lines; Blender does all the rest."""
    values = np.empty((len(curves), len(frames)))
    known = np.zeros(len(curves), bool)
    keys = _Keys(curves, frames.min(), frames.max())
    if len(keys.rows):
        still = keys.still()
        values[keys.rows[still]], known[keys.rows[still]] = keys.heights[keys.starts[still], None], True
        moving, step = np.flatnonzero(~still), max(_BATCH_VALUES // len(frames), 1)
        for start in range(0, len(moving), step):
            some = moving[start : start + step]
            values[keys.rows[some]], known[keys.rows[some]] = keys.sample(some, frames.astype(np.float32))
    for row in np.flatnonzero(~known).tolist():
        values[row] = list(map(curves[row].evaluate, frames.tolist()))
    return values


class _Keys:
    """The keys of those curves that have some and no modifiers, end to end."""

    def __init__(self, curves: Sequence[FCurve], first: float, last: float) -> None:
        points = [curve.keyframe_points for curve in curves]
        counts = np.array(list(map(len, points)), int)
        simple = (counts > 0) & (np.array([len(curve.modifiers) for curve in curves], int) == 0)
        self.rows = np.flatnonzero(simple)
        self._points = list(compress(points, simple.tolist()))
        self._counts = counts[simple]
        self.starts = np.cumsum(self._counts) - self._counts
        keys = np.empty(2 * self._counts.sum(), np.float32)
        bounds = [*(2 * self.starts).tolist(), len(keys)]
        for each, start, end in zip(self._points, bounds, bounds[1:], strict=False):
            each.foreach_get("co", keys[start:end])
        self._times, self.heights = keys[::2].astype(float), keys[1::2].astype(float)
        # How a curve goes on past its keys matters only where they don't span the frames.
        self._holds = (self._times[self.starts] <= first) & (self._times[self.starts + self._counts - 1] >= last)
        short = ~self._holds
        self._holds[short] = [curves[row].extrapolation == "CONSTANT" for row in self.rows[short].tolist()]

    def still(self) -> Bools:
        """Which curves are one key, or a level line between two. That is how files store a channel that never moves."""
        level = self.heights[self.starts] == self.heights[self.starts + self._counts - 1]
        still = level & self._holds & (self._counts <= 2)
        pairs = np.flatnonzero(still & (self._counts == 2)).tolist()
        still[pairs] = [self._points[curve][0].interpolation in ("LINEAR", "CONSTANT") for curve in pairs]
        return still

    def sample(self, curves: Ints, frames: Floats) -> tuple[Floats, Bools]:
        """The values, shape (curves, frames), and for which of the curves they are right."""
        counts = self._counts[curves]
        ends = np.cumsum(counts)
        starts = ends - counts
        taken = np.arange(ends[-1]) + np.repeat(self.starts[curves] - starts, counts)
        times, heights = self._times[taken], self.heights[taken]

        # One search serves all the curves once each is moved to a stretch of time of its own.
        reach = 2 * max(np.abs(times).max(), np.abs(frames).max()) + 2
        shifts = np.arange(len(curves)) * float(reach)
        shifted = times + np.repeat(shifts, counts)
        found = np.searchsorted(shifted, shifts[:, None] + frames + _ON_KEY / 2) - 1
        before = np.clip(found, starts[:, None], ends[:, None] - 1)
        after = np.minimum(before + 1, ends[:, None] - 1)
        earlier, later, height = times[before], times[after], heights[before]
        elapsed = frames - earlier
        known = np.abs(elapsed) < _ON_KEY / 2
        outside = (elapsed < 0) | (before == after)
        between = ~(known | outside)

        kinds = np.empty(ends[-1], np.uint8)
        wanted = between.any(axis=1)
        for curve, start, end in zip(*(part[wanted].tolist() for part in (curves, starts, ends)), strict=True):
            self._points[curve].foreach_get("interpolation", kinds[start:end])
        kind = kinds[before]
        straight = between & (kind == _LINEAR)
        # Just short of a key, Blender may or may not have stepped already.
        stepped = between & (kind == _CONSTANT) & (later - frames > 2 * _ON_KEY)
        right = (known | straight | stepped | (outside & self._holds[curves, None])).all(axis=1)
        share = np.divide(elapsed, later - earlier, out=np.zeros(elapsed.shape), where=straight)

        crowded = np.flatnonzero(np.diff(shifted) < 2 * _ON_KEY)  # keys out of order, or on top of each other
        right[np.searchsorted(ends, crowded, "right")] = False
        return height + (heights[after] - height) * share, right
