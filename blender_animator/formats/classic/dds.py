"""The transform texture: an RGBA32F array with a layer a clip, a row a frame and four texels a bone."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.skeleton import Skeleton, invert
from ..files import read_bytes
from . import space
from .binary import u32
from .clip_file import ROTATION, SCALE, TRANSLATION

MAX_TEXTURE_SIDE, MAX_TEXTURE_LAYERS = 16_384, 2048  # Direct3D 11's

_HEADER_BYTES = 148
_RGBA32_FLOAT, _TEXTURE_2D = 2, 3
_BATCH_KEYS = 16_384  # enough that numpy's calls are cheap, few enough to stay in the cache


def is_texture(path: Path) -> bool:
    """Whether there is a transform texture at `path`, rather than nothing or some other image."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(_HEADER_BYTES)
    return (head[:4], head[84:88], head[128:136]) == (b"DDS ", b"DX10", u32(_RGBA32_FLOAT, _TEXTURE_2D))


def read_texture_size(path: Path) -> tuple[int, int, int]:
    """Width, height and layers."""
    data = read_bytes(path)
    if not is_texture(path):
        raise AnimatorError(f"{path} is not a transform texture: a DX10 DDS of 2D RGBA32F layers. Check the path.")
    height, width, layers = struct.unpack_from("<12x2I120xI", data.ljust(_HEADER_BYTES, b"\0"))
    if len(data) != _HEADER_BYTES + 16 * width * height * layers:
        raise AnimatorError(f"{path} is cut off, or its size doesn't match its header. Export it again.")
    return width, height, layers


def texture_pieces(skeleton: Skeleton, clips: Sequence[Floats]) -> Iterator[bytes]:
    """The DDS, a piece at a time. It is baked from the keys and bind matrices as stored, as an engine would."""
    height = max(map(len, clips))
    yield _dds_header(4 * len(skeleton), height, len(clips))
    bind = space.matrices_to_engine(skeleton.bind).astype(np.float32).astype(float)
    inverse_bind = invert(bind.swapaxes(1, 2)).swapaxes(1, 2)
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
    """From (frames, bones, 11) to float32 (frames, bones, 4, 4). That and `inverse_bind` are on row vectors."""
    # Frames are the last axis, so that numpy runs along them. Matrices go column by column, without their last row.
    keys = keys.transpose(1, 2, 0).astype(float, order="C")
    poses = np.empty((len(parents), 4, 3, keys.shape[-1]))
    turns = quaternions.matrix_elements(keys[:, ROTATION].swapaxes(1, 2))
    np.multiply(turns.transpose(2, 1, 0, 3), keys[:, SCALE, None], out=poses[:, :3])
    poses[:, 3] = keys[:, TRANSLATION]
    for bone, parent in enumerate(parents):
        if parent >= 0:
            poses[bone] = np.einsum("jif,kjf->kif", poses[parent, :3], poses[bone])
            poses[bone, 3] += poses[parent, 3]
    columns = (inverse_bind @ poses.reshape(len(parents), 4, -1)).reshape(poses.shape)
    skin = np.empty((keys.shape[-1], len(parents), 4, 4), "<f4")
    skin[..., 3] = 0, 0, 0, 1
    for axis in range(3):
        skin[..., axis] = columns[:, :, axis].transpose(2, 0, 1)
    return skin


def _dds_header(width: int, height: int, layers: int) -> bytes:
    has_caps_size_pitch_format_mips, has_four_cc, texture_caps = 0x2100F, 0x4, 0x1000
    return b"".join(
        [
            struct.pack("<4s7I44x", b"DDS ", 124, has_caps_size_pitch_format_mips, height, width, 16 * width, 0, 1),
            struct.pack("<2I4s20xI16x", 32, has_four_cc, b"DX10", texture_caps),
            struct.pack("<5I", _RGBA32_FLOAT, _TEXTURE_2D, 0, layers, 0),
        ]
    )
