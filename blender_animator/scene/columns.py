"""Blender's collections as numpy arrays."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..model.arrays import Floats


def column(items: Any, attribute: str, *shape: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """One attribute of every item, shape (items, *shape). `dtype` must be Blender's own for the fast copy."""
    values = np.empty((len(items), *shape), dtype)
    items.foreach_get(attribute, values.ravel())
    return values


def matrices(items: Any, attribute: str) -> Floats:
    """Shape (items, 4, 4). Blender stores them column by column."""
    return column(items, attribute, 4, 4).transpose(0, 2, 1)
