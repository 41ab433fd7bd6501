"""The keyframes of many F-curves as arrays.

Blender's API has no call for more than one curve, and `foreach_get` looks a key's place up anew for every key. Copying
each curve and its keyframes whole, from the address that Blender gives for it, takes a tenth as long.
"""

import ctypes
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import FCurve

from ...model.arrays import Floats, Ints

# Blender's FCurve and BezTriple. A test compares both ways of reading, so raise the version once a newer one passes.
_CURVE = np.dtype({"names": ["modifier", "keys", "count"], "formats": ["u8", "u8", "i4"], "offsets": [32, 48, 64]})
_KEYFRAME = np.dtype(
    {"names": ["x", "y", "kind"], "formats": ["f4", "f4", "u1"], "offsets": [12, 16, 48], "itemsize": 72}
)
LAYOUT_IS_KNOWN = bpy.app.version < (5, 3)


class Keyframes(NamedTuple):
    counts: Ints  # (curves,) and 0 for one with modifiers
    times: Floats  # float32, end to end
    heights: Floats  # float32
    kinds: Ints  # Keyframe.interpolation


def read_keyframes(curves: Sequence[FCurve]) -> Keyframes:
    return copied(curves) if LAYOUT_IS_KNOWN else asked_for(curves)


def copied(curves: Sequence[FCurve]) -> Keyframes:
    head = (ctypes.c_char * _CURVE.itemsize).from_address
    heads = _joined(map(head, map(bpy.types.bpy_struct.as_pointer, curves)), _CURVE)
    counts = heads["count"].astype(int) * ((heads["modifier"] == 0) & (heads["keys"] != 0))  # sampled ones have none
    sizes, addresses = (counts[counts > 0] * _KEYFRAME.itemsize).tolist(), heads["keys"][counts > 0].tolist()
    blocks = {size: (ctypes.c_char * size).from_address for size in set(sizes)}
    keys = _joined([blocks[size](address) for size, address in zip(sizes, addresses, strict=True)], _KEYFRAME)
    return Keyframes(counts, keys["x"].copy(), keys["y"].copy(), keys["kind"].copy())


def asked_for(curves: Sequence[FCurve]) -> Keyframes:
    counts = np.array([0 if curve.modifiers else len(curve.keyframe_points) for curve in curves], int)
    places, kinds = np.empty(2 * counts.sum(), np.float32), np.empty(counts.sum(), np.uint8)
    for curve, (start, end) in zip(curves, pairwise([0, *np.cumsum(counts).tolist()]), strict=True):
        if end > start:
            curve.keyframe_points.foreach_get("co", places[2 * start : 2 * end])
            curve.keyframe_points.foreach_get("interpolation", kinds[start:end])
    return Keyframes(counts, places[::2].copy(), places[1::2].copy(), kinds)


def _joined(blocks: Iterable[Any], record: np.dtype[np.void]) -> Any:
    return np.frombuffer(b"".join(blocks), record)
