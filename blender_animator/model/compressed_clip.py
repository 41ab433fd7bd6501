"""A clip as the runtime file holds it. docs/runtime-file.md specifies the bits."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from . import quaternions
from .arrays import Bools, Floats, Ints
from .columns import Column, Positive
from .curves import CurveTrack
from .pose import Pose

# A bone has 12 components, and the channel of one is component x bones + bone.
COMPONENTS = 12
ROTATION, TRANSLATION, STRETCH = slice(0, 3), slice(3, 6), slice(6, 12)
STRETCH_ROWS, STRETCH_COLUMNS = [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]
SYMMETRIC = np.array([[0, 3, 4], [3, 1, 5], [4, 5, 2]])  # the stretch component at each place of its matrix

MAX_BITS = 24  # an f32 holds such a code exactly, and one 32-bit load reaches it
PADDING = 7  # bytes after the last row, so that any code can be fetched with a 64-bit load
MAX_BONES = 4096
MAX_KEYS = 1 << 25  # frames x bones, over all clips


@dataclass(frozen=True, eq=False)
class CompressedClip:
    """A channel is at rest, constant, or a track with a code for each frame: its value is minimum + step x code."""

    name: str
    rate: Positive  # frames a second
    frames: Annotated[int, Column(least=2, most=MAX_KEYS)]
    constant_channels: Annotated[Ints, Column("u16")]
    constant_values: Annotated[Floats, Column("f32", per="constant_channels")]
    channels: Annotated[Ints, Column("u16")]  # of the tracks, rising
    key_bits: Annotated[Ints, Column("u8", per="channels", least=1, most=MAX_BITS)]
    residual_bits: Annotated[Ints, Column("u8", per="channels", most=MAX_BITS + 1)]
    minimum: Annotated[Floats, Column("f32", per="channels")]
    step: Annotated[Floats, Column("f32", per="channels")]
    data: Annotated[Ints, Column("u8")]  # a row of bits for each frame
    curve_tracks: tuple[CurveTrack, ...] = ()  # by rising curve

    @property
    def seconds(self) -> float:
        return (self.frames - 1) / self.rate

    @property
    def size(self) -> int:
        """Bytes in the file."""
        bones = 6 * len(self.constant_channels) + 12 * len(self.channels) + len(self.data)
        return 28 + len(self.name) + bones + sum(8 + 4 * len(track.values) for track in self.curve_tracks)

    def decoded(self, rest: Pose) -> Pose:
        """The keys, float32, shape (frames, bones)."""
        values = np.tile(rest_channels(rest).ravel(), (self.frames, 1))
        values[:, self.constant_channels] = self.constant_values
        values[:, self.channels] = self.minimum + self.step * self._codes().astype(np.float32)
        values = values.reshape(self.frames, COMPONENTS, -1).swapaxes(1, 2)
        rotation = quaternions.multiply(rest.rotation, from_stereographic(values[..., ROTATION]))
        return Pose(values[..., TRANSLATION], rotation, values[..., STRETCH][..., SYMMETRIC])

    def _codes(self) -> Ints:
        """Shape (frames, tracks)."""
        is_key = key_frames(self.frames)
        sizes = np.where(is_key, *row_sizes(self.key_bits, self.residual_bits))
        starts = np.cumsum(sizes) - sizes
        words: Ints = np.ndarray(len(self.data) - 3, "<u4", self.data.data, strides=(1,))
        codes = np.empty((self.frames, len(self.channels)), np.int64)
        for rows, widths in ((is_key, self.key_bits), (~is_key, self.residual_bits)):
            bits = widths.astype(np.int64)
            first = np.cumsum(bits) - bits
            codes[rows] = words[starts[rows, None] + (first >> 3)] >> (first & 7) & ((1 << bits) - 1)
        codes[1:-1:2] += predicted(codes) - residual_bias(self.residual_bits)
        return codes


def rest_channels(rest: Pose) -> Floats:
    """Every channel's value where a clip says nothing, shape (components, bones)."""
    stretch = rest.stretch[:, STRETCH_ROWS, STRETCH_COLUMNS]
    return np.concatenate([np.zeros((3, len(stretch))), rest.translation.T, stretch.T], dtype=np.float32)


def from_stereographic(points: Floats) -> Floats:
    """Unit quaternions from their projections, xyz / (1 + w), shape (..., 3). It takes no square root."""
    scale = 2 / (1 + quaternions.dot(points, points))
    return np.concatenate([points * scale, scale - 1], axis=-1)


def key_frames(frames: int) -> Bools:
    """Even frames and the last hold codes. The others hold residuals, which are smaller."""
    is_key = np.ones(frames, bool)
    is_key[1:-1:2] = False
    return is_key


def predicted(codes: Ints) -> Ints:
    """For each frame that holds residuals, the mean of its neighbours' codes."""
    return (codes[:-2:2] + codes[2::2]) >> 1


def residual_bias(bits: Ints) -> Ints:
    return (1 << bits.astype(np.int64)) >> 1


def row_sizes(key_bits: Ints, residual_bits: Ints) -> tuple[int, int]:
    """Bytes in a row of codes, and in one of residuals."""
    return (sum(key_bits.tolist()) + 7) // 8, (sum(residual_bits.tolist()) + 7) // 8
