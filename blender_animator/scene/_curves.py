"""Many F-curves evaluated at once."""

from collections.abc import Sequence

import numpy as np
from bpy.types import FCurve

from ..model._arrays import Bools, Floats

_CONSTANT, _LINEAR = 0, 1  # Keyframe.interpolation
_ON_KEY = 1e-4  # frames; Blender gives a key's own value this close to it


def sample_curves(curves: Sequence[FCurve], frames: Floats) -> Floats:
    """Shape (curves, frames). numpy does keys, holds and straight lines; Blender does all the rest."""
    values = np.empty((len(curves), len(frames)))
    known = np.zeros(values.shape, bool)
    simple = [row for row, curve in enumerate(curves) if not curve.modifiers and curve.keyframe_points]
    if simple:
        values[simple], known[simple] = _sample_keys([curves[row] for row in simple], frames.astype(np.float32))
    for row in np.flatnonzero(~known.all(axis=1)).tolist():
        values[row] = list(map(curves[row].evaluate, frames.tolist()))
    return values


def _sample_keys(curves: Sequence[FCurve], frames: Floats) -> tuple[Floats, Bools]:
    """The values, and which of them are right, shape (curves, frames) each."""
    points = [curve.keyframe_points for curve in curves]
    counts = np.array([len(each) for each in points])
    ends = np.cumsum(counts)
    starts = ends - counts
    spans = list(zip(points, starts.tolist(), ends.tolist(), strict=True))
    keys = np.empty(2 * ends[-1], np.float32)
    for each, start, end in spans:
        each.foreach_get("co", keys[2 * start : 2 * end])
    times, heights = keys[::2].astype(float), keys[1::2].astype(float)

    # One search serves all the curves once each is moved to a stretch of time of its own.
    reach = 2 * max(np.abs(times).max(), np.abs(frames).max()) + 2
    shifts = np.arange(len(curves)) * float(reach)
    shifted = times + np.repeat(shifts, counts)
    found = np.searchsorted(shifted, shifts[:, None] + frames + _ON_KEY / 2) - 1
    before = np.clip(found, starts[:, None], ends[:, None] - 1)
    after = np.minimum(before + 1, ends[:, None] - 1)
    elapsed = frames - times[before]
    known = np.abs(elapsed) < _ON_KEY / 2
    outside = ~known & ((elapsed < 0) | (before == after))
    between = ~known & ~outside

    for row in np.flatnonzero(outside.any(axis=1)).tolist():
        if curves[row].extrapolation == "CONSTANT":
            known[row] |= outside[row]
    kinds = np.empty(ends[-1], np.int32)
    for row in np.flatnonzero(between.any(axis=1)).tolist():
        each, start, end = spans[row]
        each.foreach_get("interpolation", kinds[start:end])
    straight = between & (kinds[before] == _LINEAR)
    # Just short of a key, Blender may or may not have stepped already.
    known |= straight | (between & (kinds[before] == _CONSTANT) & (times[after] - frames > 2 * _ON_KEY))
    share = np.divide(elapsed, times[after] - times[before], out=np.zeros(elapsed.shape), where=straight)

    crowded = np.flatnonzero(np.diff(shifted) < 2 * _ON_KEY)  # keys out of order, or on top of each other
    known[np.searchsorted(ends, crowded, "right")] = False
    return heights[before] + (heights[after] - heights[before]) * share, known
