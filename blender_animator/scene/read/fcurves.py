"""Many F-curves evaluated at once. Most of the time goes to asking Blender, so it is asked as little as possible."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FCurve

from ...model.arrays import Bools, Floats, Ints
from .keyframes import read_keyframes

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
        counts, self._times, self.heights, self._kinds = read_keyframes(curves)
        self.rows = np.flatnonzero(counts)
        self._ends = counts[self.rows].cumsum()
        self.starts = self._ends - counts[self.rows]
        # How a curve goes on past its keys matters only where they don't span the frames.
        self._holds = (self._times[self.starts] <= first) & (self._times[self._ends - 1] >= last)
        short = ~self._holds
        self._holds[short] = [curves[row].extrapolation == "CONSTANT" for row in self.rows[short].tolist()]

    def still(self) -> Bools:
        """Which curves are one key, or a level line. That is how files store a channel that never moves."""
        moves = self._kinds > _LINEAR  # on the way to the next key
        moves[:-1] |= self.heights[:-1] != self.heights[1:]
        moves[self._ends - 1] = False
        return self._holds & ~np.logical_or.reduceat(moves, self.starts)

    def sample(self, curves: Ints, frames: Floats) -> tuple[Floats, Bools]:
        """The values, shape (curves, frames), and for which of the curves they are right."""
        # Curves are mostly keyed together, so the frames are looked up once for each set of times.
        starts, times, places = self.starts[curves], self._times.data, dict[bytes, int]()
        bounds = zip(starts.tolist(), self._ends[curves].tolist(), strict=True)
        which = np.array([places.setdefault(bytes(times[start:end]), len(places)) for start, end in bounds])
        spans = _Spans([np.frombuffer(each, np.float32) for each in places], frames)
        right = spans.orderly[which] & (self._holds[curves] | spans.covered[which])
        before, share = spans.before[which] + starts[:, None], spans.share[which]

        kind = self._kinds[before]
        if not (straight := kind == _LINEAR).all():
            right &= (straight | (share == 0) | (kind == _CONSTANT) & spans.clear[which]).all(axis=1)
            share *= straight
        height = self.heights[before].astype(float)
        return height + (self.heights[before + (share > 0)] - height) * share, right


class _Spans:
    """Where the frames fall among each of several sets of key times. Shapes are (sets, frames) or (sets,)."""

    def __init__(self, sets: Sequence[Floats], frames: Floats) -> None:
        times, counts = np.concatenate(sets, dtype=float), np.array(list(map(len, sets)))
        ends = np.cumsum(counts)
        starts = ends - counts
        # One search serves all the sets once each is moved to a stretch of time of its own.
        reach = 2 * max(np.abs(times).max(), np.abs(frames).max()) + 2
        shifts = np.arange(len(sets)) * float(reach)
        shifted = times + np.repeat(shifts, counts)
        found = np.searchsorted(shifted, shifts[:, None] + frames + _ON_KEY / 2) - 1
        before = np.minimum(np.maximum(found, starts[:, None]), ends[:, None] - 1)
        after = np.minimum(before + 1, ends[:, None] - 1)
        earlier, later = times[before], times[after]
        elapsed = frames - earlier
        on_key = np.abs(elapsed) < _ON_KEY / 2
        outside = ~on_key & ((elapsed < 0) | (before == after))

        self.before = before - starts[:, None]  # the key at or before the frame, or else the first
        self.share = np.divide(elapsed, later - earlier, out=np.zeros(elapsed.shape), where=~(on_key | outside))
        self.clear = later - frames > 2 * _ON_KEY  # just short of a key, Blender may or may not have stepped already
        self.covered = ~outside.any(axis=1)
        self.orderly = np.ones(len(sets), bool)  # no keys out of order, or on top of each other
        self.orderly[np.searchsorted(ends, np.flatnonzero(np.diff(shifted) < 2 * _ON_KEY), "right")] = False
