"""Packs what the pose pass reads into tables: lists of RGBA32F texels, laid out as table.glsl expects."""

import numpy as np

from ..model.arrays import Floats
from ..model.clip_table import ClipTable
from ..model.pose import Pose
from ..model.skeleton import Skeleton

SIDE = 1024
MAX_TEXELS = 2**31 - 1  # shaders index with 32-bit integers


def table_shape(texels: int) -> tuple[int, int, int]:
    """Layers, height and width."""
    rows = max(-(-texels // SIDE), 1)
    return -(-rows // SIDE), min(rows, SIDE), SIDE


def blank_table(*shape: int) -> tuple[Floats, Floats]:
    """A table of zeros, and a view of its first texels with shape (*shape, 4) to fill it through."""
    texels = int(np.prod(shape))
    table = np.zeros((*table_shape(texels), 4), np.float32)
    return table, table.reshape(-1, 4)[:texels].reshape(*shape, 4)


def skin_table(clips: ClipTable) -> Floats:
    """Three texels for each frame and bone: the top rows of the skin matrix."""
    table, texels = blank_table(*clips.skin().shape[:2], 3)
    texels[:] = clips.skin()[:, :, :3]
    return table


def key_table(*keys: Pose) -> Floats:
    """Four texels for each pose and bone: translation, rotation, scale and shear. Several arrays go end to end."""
    ends = np.cumsum([poses.shape[0] for poses in keys])
    table, texels = blank_table(int(ends[-1]), keys[0].shape[1], 4)
    for part, poses in zip(np.split(texels, ends[:-1]), keys, strict=True):
        _write_keys(part, poses)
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


def clip_table(clips: ClipTable) -> Floats:
    """A texel a clip: its first row, its frames and its rate."""
    table, texels = blank_table(len(clips.clips))
    texels[:, :3] = np.column_stack([clips.first_rows, clips.frames, clips.rates])
    return table
