"""The keyframes of many F-curves as arrays.

Blender's API has no call for more than one curve, and `foreach_get` looks a key's place up anew for every key. Copying
each curve's keyframes whole, from the address that Blender gives for them, takes less than half as long.
"""

import ctypes
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...model.arrays import Floats, Ints

# Blender's BezTriple. A test compares both ways of reading, so raise the version once it passes on a newer one.
_KEYFRAME = np.dtype(
    {"names": ["x", "y", "kind"], "formats": ["f4", "f4", "u1"], "offsets": [12, 16, 48], "itemsize": 72}
)
LAYOUT_IS_KNOWN = bpy.app.version < (5, 3)


class Keyframes(NamedTuple):
    """End to end, shape (keys,) each."""

    times: Floats  # float32
    heights: Floats  # float32
    kinds: Ints  # Keyframe.interpolation


def read_keyframes(points: Sequence[Any], counts: Ints) -> Keyframes:
    """`points` holds each curve's `keyframe_points`, and `counts` their lengths, none of which is zero."""
    return copied(points, counts) if LAYOUT_IS_KNOWN else asked_for(points, counts)


def copied(points: Sequence[Any], counts: Ints) -> Keyframes:
    address_of, sizes = bpy.types.bpy_struct.as_pointer, (counts * _KEYFRAME.itemsize).tolist()
    blocks = {size: (ctypes.c_char * size).from_address for size in set(sizes)}
    data = b"".join([blocks[size](address_of(each[0])) for each, size in zip(points, sizes, strict=True)])
    keys: Any = np.frombuffer(data, _KEYFRAME)
    return Keyframes(keys["x"].copy(), keys["y"].copy(), keys["kind"].copy())


def asked_for(points: Sequence[Any], counts: Ints) -> Keyframes:
    places, kinds = np.empty(2 * counts.sum(), np.float32), np.empty(counts.sum(), np.uint8)
    for each, (start, end) in zip(points, pairwise([0, *np.cumsum(counts).tolist()]), strict=True):
        each.foreach_get("co", places[2 * start : 2 * end])
        each.foreach_get("interpolation", kinds[start:end])
    return Keyframes(places[::2].copy(), places[1::2].copy(), kinds)
