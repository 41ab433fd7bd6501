"""Lists of different lengths as one array, which numpy can index for many instances at once."""

from collections.abc import Sequence

import numpy as np


def padded(columns: Sequence[Sequence[float]], filler: float) -> np.ndarray:
    """Shape (longest, columns), with one row at least."""
    table = np.full((max(1, *map(len, columns)), len(columns)), filler)
    for place, column in enumerate(columns):
        table[: len(column), place] = column
    return table
