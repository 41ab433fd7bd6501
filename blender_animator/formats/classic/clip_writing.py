"""Clips to engine keys and .clip bytes."""

from collections.abc import Sequence

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import AnimatorError
from . import space
from .binary import encode_name
from .clip_file import (
    KEY_FLOATS,
    ROTATION,
    SCALE,
    TIME,
    TRANSLATION,
    ClipDialect,
    ClipFile,
    ClipRecord,
    TrackRecord,
    encode_clip,
)
from .mesh_reading import sane
from .shear import Unfolded


def engine_keys(clip: Clip, rig: Unfolded) -> Floats:
    """Float32 of shape (frames, file bones, 11)."""
    with np.errstate(invalid="ignore", over="ignore"):
        if not (np.isfinite(clip.keys.stretch).all() and np.isfinite(clip.keys.rotation).all()):
            raise _not_finite(clip)
        translation, rotation, scale = rig.keys(clip.keys)
        keys = np.empty((clip.frames, len(rig.skeleton), KEY_FLOATS), np.float32)
        keys[..., TIME] = np.arange(clip.frames)[:, None]
        keys[..., SCALE] = space.swap_axes(scale)
        keys[..., ROTATION] = quaternions.continuous(quaternions.normalized(space.swap_rotations(rotation)))
        keys[..., TRANSLATION] = space.points_to_engine(translation)
    if not sane(keys).all() or not 0 < clip.rate < 1e15:
        raise _not_finite(clip)
    return keys if clip.frames > 1 else np.concatenate([keys, keys + np.eye(1, KEY_FLOATS, dtype=np.float32)])


def _not_finite(clip: Clip) -> AnimatorError:
    return AnimatorError(f"Clip '{clip.name}' has a NaN, infinite or huge key or rate. Check its curves and drivers.")


def clip_bytes(clip: Clip, keys: Floats, bones: Sequence[bytes], dialect: ClipDialect) -> bytes:
    tracks = tuple(map(TrackRecord, bones, np.ascontiguousarray(keys.transpose(1, 0, 2))))
    record = ClipRecord(encode_name(clip.name), np.float32(len(keys) - 1), np.float32(clip.rate), len(keys), tracks)
    return encode_clip(ClipFile(dialect, (record,)))
