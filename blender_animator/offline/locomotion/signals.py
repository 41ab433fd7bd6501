"""Filters on signals that have a value a frame."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...model.arrays import Bools, Floats


def smoothed(values: Floats, sigma: float) -> Floats:
    """Gaussian smoothing along the first axis, `sigma` in frames. It fits lines, so the ends keep their trend."""
    reach = max(int(3 * sigma), 1)
    offsets = np.arange(-reach, reach + 1)
    weights = np.exp(-0.5 * (offsets / max(sigma, 0.3)) ** 2)

    def summed(signal: Floats, power: int) -> Floats:
        padded = np.pad(signal, ((reach, reach), (0, 0)))
        return sliding_window_view(padded, len(offsets), axis=0) @ (weights * offsets**power)

    flat = values.reshape(len(values), -1)
    count, first, second = (summed(np.ones((len(flat), 1)), power) for power in range(3))
    return ((second * summed(flat, 0) - first * summed(flat, 1)) / (count * second - first**2)).reshape(values.shape)


def rolling_minimum(values: Floats, reach: int) -> Floats:
    """The least within `reach` frames of each frame, shape (frames,)."""
    return sliding_window_view(np.pad(values, reach, mode="edge"), 2 * reach + 1).min(axis=1)


def stretches(mask: Bools) -> list[tuple[int, int]]:
    """The first frame of each run of true values, and the frame after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return list(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True))


def lasting(mask: Bools, frames: float) -> Bools:
    """`mask` without its runs of fewer than `frames`."""
    kept = np.zeros_like(mask)
    for first, end in stretches(mask):
        kept[first:end] = end - first >= frames
    return kept
