"""Clips to engine keys, .clip bytes and the transform texture."""

import struct
from collections.abc import Iterator, Sequence

import numpy as np

from ..model import _quaternions as quaternions
from ..model._arrays import Floats
from ..model._clip import Clip
from ..model._errors import AnimatorError
from ..model._skeleton import Skeleton
from . import _space as space
from ._binary import encode_name
from ._clip_file import (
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
from ._mesh_reading import sane
from ._shear import Unfolded

MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS = 16_384, 2048  # Direct3D 11's

_BATCH_KEYS = 16_384  # enough that numpy's calls are cheap, few enough to stay in the cache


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


def texture_pieces(skeleton: Skeleton, clips: Sequence[Floats]) -> Iterator[bytes]:
    """The DDS, a piece at a time. It is baked from the keys and bind matrices as stored, as an engine would."""
    height = max(map(len, clips))
    yield _dds_header(4 * len(skeleton), height, len(clips))
    bind = space.matrices_to_engine(skeleton.bind).astype(np.float32).astype(float)
    inverse_bind = np.linalg.inv(bind)
    for batch in _batches(clips, max(_BATCH_KEYS // len(skeleton), 1)):
        skin = _skin_matrices(np.concatenate(batch), skeleton.parents.tolist(), inverse_bind)
        for layer in np.split(skin, np.cumsum([len(keys) for keys in batch])[:-1]):
            yield layer.tobytes()
            yield layer[-1].tobytes() * (height - len(layer))


def _batches(clips: Sequence[Floats], frames: int) -> Iterator[list[Floats]]:
    batch: list[Floats] = []
    for keys in clips:
        if sum(map(len, batch)) >= frames:
            yield batch
            batch = []
        batch.append(keys)
    yield batch


def _skin_matrices(keys: Floats, parents: list[int], inverse_bind: Floats) -> Floats:
    """From (frames, bones, 11) to float32 (frames, bones, 4, 4), on row vectors."""
    keys = keys.transpose(1, 0, 2).astype(float, order="C")
    poses = np.zeros((*keys.shape[:2], 4, 4))
    poses[..., :3, :3] = keys[..., SCALE, None] * quaternions.to_matrix(keys[..., ROTATION]).swapaxes(-1, -2)
    poses[..., 3, :3], poses[..., 3, 3] = keys[..., TRANSLATION], 1
    for bone, parent in enumerate(parents):
        if parent >= 0:
            poses[bone] = poses[bone] @ poses[parent]
    return (inverse_bind[:, None] @ poses).transpose(1, 0, 2, 3).astype("<f4", order="C")


def _dds_header(width: int, height: int, layers: int) -> bytes:
    has_caps_size_pitch_format_mips, has_four_cc, is_texture = 0x2100F, 0x4, 0x1000
    rgba32_float, texture_2d = 2, 3
    return b"".join(
        [
            struct.pack("<4s7I44x", b"DDS ", 124, has_caps_size_pitch_format_mips, height, width, 16 * width, 0, 1),
            struct.pack("<2I4s20xI16x", 32, has_four_cc, b"DX10", is_texture),
            struct.pack("<5I", rgba32_float, texture_2d, 0, layers, 0),
        ]
    )
