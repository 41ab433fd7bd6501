"""Packs what the pose pass reads into tables: lists of RGBA32F texels, laid out as table.glsl expects."""

from dataclasses import dataclass

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable
from ..model.pose import Pose
from ..model.skeleton import Skeleton
from ..runtime.samples import Samples

SIDE = 1024
MAX_TEXELS = 2**31 - 1  # shaders index with 32-bit integers


@dataclass(frozen=True, eq=False)
class Playhead:
    """Where one layer's slots stand in the bake, shape (instances, slots) each."""

    rows: Ints
    shares: Floats


def playheads_of(bake: ClipTable, samples: Samples) -> list[Playhead]:
    return [Playhead(*bake.rows_at(layer.clips, layer.seconds)) for layer in samples.layers]


def table_shape(texels: int) -> tuple[int, int, int]:
    """Layers, height and width."""
    rows = max(-(-texels // SIDE), 1)
    return -(-rows // SIDE), min(rows, SIDE), SIDE


def blank_table(*shape: int) -> tuple[Floats, Floats]:
    """A table of zeros, and a view of its first texels with shape (*shape, 4) to fill it through."""
    texels = int(np.prod(shape))
    table = np.zeros((*table_shape(texels), 4), np.float32)
    return table, table.reshape(-1, 4)[:texels].reshape(*shape, 4)


def skin_table(bake: ClipTable) -> Floats:
    """Three texels for each frame and bone: the top rows of the skin matrix."""
    table, texels = blank_table(*bake.skin().shape[:2], 3)
    texels[:] = bake.skin()[:, :, :3]
    return table


def key_table(keys: Pose) -> Floats:
    """Four texels for each pose and bone: translation, rotation, scale and shear."""
    table, texels = blank_table(*keys.shape, 4)
    _write_keys(texels, keys)
    return table


def _write_keys(texels: Floats, keys: Pose) -> None:
    texels[..., 0, :3] = keys.translation
    texels[..., 1, :] = keys.rotation
    texels[..., 2, :3] = np.diagonal(keys.stretch, axis1=-2, axis2=-1)
    texels[..., 3, :2] = keys.stretch[..., 0, 1:]
    texels[..., 3, 2] = keys.stretch[..., 1, 2]


def skeleton_table(skeleton: Skeleton) -> Floats:
    """Four texels a bone: the top rows of the inverse bind matrix, then the parent."""
    table, texels = blank_table(len(skeleton), 4)
    texels[:, :3] = skeleton.inverse_bind[:, :3]
    texels[:, 3, 0] = skeleton.parents
    return table


def layer_table(samples: Samples, bones: int) -> Floats:
    """A texel for each layer and bone: its mask, and whether the layer is additive."""
    table, texels = blank_table(len(samples.layers), bones)
    for row, layer in zip(texels, samples.layers, strict=True):
        row[:, 0] = 1 if layer.mask is None else layer.mask
        row[:, 1] = layer.additive
    return table


@dataclass(frozen=True, eq=False)
class PackedInstances:
    records: Floats  # a table, `stride` texels an instance
    stride: int
    explicit: Floats | None  # a key table, where any of them has an explicit pose


def pack_instances(
    bake: ClipTable, samples: Samples, playheads: list[Playhead], positions: Floats, headings: Floats, chosen: Ints
) -> PackedInstances:
    """A record for each of `chosen`, in that order.

    A record is the position, the heading's cosine and sine, and for each layer a header (slots, layer weight, explicit
    pose, its weight) followed by a texel a slot (row, share of the next row, weight, the clip's first row).
    """
    stride = 2 + sum(1 + layer.clips.shape[1] for layer in samples.layers)
    table, records = blank_table(len(chosen), stride)
    records[:, 0, :3] = positions.take(chosen, axis=0)
    # A GPU's own sine is too coarse, and so is float32 for a heading that has wound up many turns.
    turned = headings.take(chosen)
    records[:, 1, 0], records[:, 1, 1] = np.cos(turned), np.sin(turned)
    explicit: list[Pose] = []
    start = 2
    for layer, playhead in zip(samples.layers, playheads, strict=True):
        slots = layer.clips.shape[1]
        header, plays = records[:, start], records[:, start + 1 : start + 1 + slots]
        header[:, 0] = slots
        header[:, 1] = layer.layer_weights[chosen]
        values = [playhead.rows, playhead.shares, layer.weights]
        if layer.additive:
            values.append(bake.first_rows[layer.clips])
        # A column at a time is several times faster, since the runtime keeps each slot's values together.
        for slot, part in np.ndindex(slots, len(values)):
            plays[:, slot, part] = values[part][:, slot][chosen]
        if own := layer.explicit_of(chosen):
            header[own.instances, 2] = sum(poses.shape[0] for poses in explicit) + np.arange(len(own.instances))
            header[own.instances, 3] = own.weights
            explicit.append(own.poses)
        start += 1 + slots
    return PackedInstances(table, stride, _explicit_table(explicit, len(bake.skeleton)) if explicit else None)


def _explicit_table(explicit: list[Pose], bones: int) -> Floats:
    ends = np.cumsum([poses.shape[0] for poses in explicit])
    table, texels = blank_table(int(ends[-1]), bones, 4)
    for part, poses in zip(np.split(texels, ends[:-1]), explicit, strict=True):
        _write_keys(part, poses)
    return table
