"""Small maths on the ground plane and on signals over frames. A heading turns about Z; at 0 a character faces -Y."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Bools, Floats


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats) -> Floats:
    """Zero stays zero."""
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def limited(vectors: Floats, most: Floats | float) -> Floats:
    """Shortened to `most` where longer."""
    return vectors * np.minimum(most / np.maximum(length(vectors), 1e-12), 1)[..., None]


def turned(vectors: Floats, angles: Floats) -> Floats:
    """(..., 2) or (..., 3) vectors turned about Z. A third component is kept, be it a height or a heading."""
    cos, sin = np.cos(angles), np.sin(angles)
    x = cos * vectors[..., 0] - sin * vectors[..., 1]
    result = np.empty((*x.shape, vectors.shape[-1]))
    result[..., 0], result[..., 1] = x, sin * vectors[..., 0] + cos * vectors[..., 1]
    result[..., 2:] = vectors[..., 2:]
    return result


def facing_of(headings: Floats) -> Floats:
    """Unit vectors, shape (..., 2)."""
    return np.stack([np.sin(headings), -np.cos(headings)], axis=-1)


def heading_of(directions: Floats) -> Floats:
    return np.arctan2(directions[..., 0], -directions[..., 1])


def wrapped(angles: Floats) -> Floats:
    """The same angles, within half a turn of 0."""
    return (angles + np.pi) % (2 * np.pi) - np.pi


def ramp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """0 below `low`, 1 above `high`, and smooth between."""
    share = np.minimum(np.maximum((values - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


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


def extended(path: Floats, reach: int, loop: bool) -> Floats:
    """A path of x, y and heading (frames, 3) with `reach` more frames each side: further cycles, or straight on."""
    period = len(path) - 1
    frames = np.arange(-reach, len(path) + reach)
    if not loop:
        inside = np.clip(frames, 0, period)
        step = np.where(frames[:, None] < 0, path[1] - path[0], path[-1] - path[-2]) * (1, 1, 0)
        return path[inside] + step * (frames - inside)[:, None]
    cycles, frames = np.divmod(frames[:-1], period)
    steps = np.cumsum(turned(np.diff(path, axis=0)[frames], cycles * (path[-1, 2] - path[0, 2])), axis=0)
    steps = np.concatenate([np.zeros((1, 3)), steps])
    return steps - steps[reach] + path[0]
