"""Vectors along the last axis of an array."""

import numpy as np

from .arrays import Floats


def unit(vectors: Floats) -> Floats:
    """Length 1. Zero stays zero."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), 1e-30)[..., None]
