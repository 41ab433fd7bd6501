"""Maths on the ground plane. A heading turns about Z; at 0 a character faces -Y."""

import numpy as np

from .arrays import Floats

HAIR = 1e-9  # moves a threshold off the round numbers that rounding would put on either side of it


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
    """The same angles, within half a turn of 0. Half a turn itself is negative."""
    return (angles + (np.pi + HAIR)) % (2 * np.pi) - (np.pi + HAIR)


def ramp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """0 below `low`, 1 above `high`, and smooth between."""
    share = np.minimum(np.maximum((values - low) / (high - low), 0), 1)
    return share * share * (3 - 2 * share)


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
