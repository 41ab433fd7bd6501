"""Vectors along the last axis of an array."""

from itertools import permutations, product

import numpy as np

from .arrays import Floats

_SIGNED = np.array(
    [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
)
AXIS_SWAPS = _SIGNED[np.linalg.det(_SIGNED) > 0]  # the 24 rotations that only rename axes


def length(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def unit(vectors: Floats, shortest: float = 1e-18) -> Floats:
    """Length 1, or zero where no longer than `shortest`."""
    lengths = length(vectors)[..., None]
    return vectors / np.where(lengths > shortest, lengths, np.inf)


def limited(vectors: Floats, most: Floats | float) -> Floats:
    """Shortened to `most` where longer."""
    return vectors * np.minimum(most / np.maximum(length(vectors), 1e-12), 1)[..., None]
