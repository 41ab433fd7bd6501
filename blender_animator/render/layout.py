"""Where a crowd stands. Places are (count, 3) in metres from the character's own, and the first is beside it."""

import math

import numpy as np

from ..model.arrays import Floats

_JITTER = 0.3  # of the spacing, to either side


def spacing_for(box: Floats) -> float:
    """Metres between characters with this rest box (2, 3), so that they don't touch."""
    width, depth, height = box[1] - box[0]
    return float(max(1.1 * width, 1.1 * depth, 0.8 * height, 1e-3))


def grid(count: int, spacing: float, gap: float = 0.0) -> Floats:
    """A square that fills row by row away from the front, each row from its middle. None is within `gap` of zero."""
    columns = math.isqrt(count) + 1
    across = (np.arange(columns) + 1) // 2 * np.where(np.arange(columns) % 2, 1, -1)
    rows = -(-count // columns) + math.ceil(gap / spacing) + 1
    places = np.zeros((rows, columns, 3))
    places[..., 0], places[..., 1] = across * spacing, np.arange(rows)[:, None] * spacing
    return _clear_of_middle(places.reshape(-1, 3), gap)[:count]


def scatter(count: int, spacing: float, gap: float, seed: int) -> Floats:
    """A disc of uneven places that never coincide: a sunflower spiral, shaken."""
    gap += 2 * _JITTER * spacing * (gap > 0)
    turns = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(gap**2 + np.arange(count) * spacing**2 / 2)
    places = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), np.zeros(count)])
    places[1:, :2] += np.random.default_rng(seed).uniform(-_JITTER, _JITTER, (count - 1, 2)) * spacing
    return places


def turned(point: Floats, headings: Floats) -> Floats:
    """A point (3,) of the model under each heading, shape (count, 3)."""
    cos, sin = np.cos(headings), np.sin(headings)
    x, y, z = point
    return np.column_stack([cos * x - sin * y, sin * x + cos * y, np.full(len(headings), z)])


def _clear_of_middle(places: Floats, gap: float) -> Floats:
    return places[np.abs(places).max(axis=1) >= gap * (1 - 1e-9)]
