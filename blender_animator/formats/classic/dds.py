"""The transform texture: an RGBA32F array with a layer a clip, a row a frame and four texels a bone."""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.pose import scaled_matrices
from ...model.skeleton import Skeleton, compose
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
    inverse_bind = np.linalg.inv(bind).swapaxes(1, 2)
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
    """From (frames, bones, 11) to float32 (frames, bones, 4, 4) on row vectors. `inverse_bind` is on column vectors."""
    keys = keys.astype(float, order="F")
    poses = scaled_matrices(keys[..., TRANSLATION], keys[..., ROTATION], keys[..., SCALE])
    for bone, parent in enumerate(parents):
        if parent >= 0:
            poses[:, bone] = compose(poses[:, parent], poses[:, bone])
    return compose(poses, inverse_bind).swapaxes(2, 3).astype("<f4", order="C")


def _dds_header(width: int, height: int, layers: int) -> bytes:
    has_caps_size_pitch_format_mips, has_four_cc, texture_caps = 0x2100F, 0x4, 0x1000
    return b"".join(
        [
            struct.pack("<4s7I44x", b"DDS ", 124, has_caps_size_pitch_format_mips, height, width, 16 * width, 0, 1),
            struct.pack("<2I4s20xI16x", 32, has_four_cc, b"DX10", texture_caps),
            struct.pack("<5I", _RGBA32_FLOAT, _TEXTURE_2D, 0, layers, 0),
        ]
    )
