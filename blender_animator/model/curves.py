"""Animated numbers that aren't bones: shape keys, custom properties and the visibility of meshes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

import numpy as np

from .arrays import Floats, Ints
from .columns import Column

MAX_CURVES = 4096
ON_FRAME = 1e-4  # frames; visibility steps this much early, so that rounding can't delay it


class CurveKind(StrEnum):
    VALUE = "value"  # a shape key or a custom property
    VISIBILITY = "visibility"  # named after its mesh: 1 shown, 0 hidden, and nothing between frames


CurveKey = tuple[CurveKind, str]
CurveValues = Mapping[CurveKey, Floats]  # (frames,) for each curve that a clip animates


@dataclass(frozen=True)
class Curve:
    name: str
    kind: CurveKind
    default: float  # where nothing animates it. Meshes are stored with their shape keys at this value.
    bone: Annotated[int, Column(index="skeleton.names", least=-1)] = -1  # that drives it; layer masks go by it

    @property
    def key(self) -> CurveKey:
        return self.kind, self.name


@dataclass(frozen=True, eq=False)
class CurveTrack:
    curve: Annotated[int, Column(index="named_curves")]
    values: Annotated[Floats, Column("f32", fewest=1)]  # one for each frame, or one for them all


def tracks_of(values: CurveValues, curves: Sequence[Curve]) -> tuple[CurveTrack, ...]:
    """In the order of `curves`. Values of any other curve are left out."""
    found = ((place, values[curve.key].astype(np.float32)) for place, curve in enumerate(curves) if curve.key in values)
    return tuple(CurveTrack(place, own if np.ptp(own) else own[:1]) for place, own in found)


def values_of(tracks: Sequence[CurveTrack], curves: Sequence[Curve], frames: int) -> CurveValues:
    return {curves[track.curve].key: np.broadcast_to(track.values, frames) for track in tracks}


def resampled(values: CurveValues, frames: Floats) -> CurveValues:
    """At these frame numbers, which needn't be whole. Clamps at both ends."""
    stepped = np.floor(frames + ON_FRAME)
    return {
        (kind, name): np.interp(stepped if kind is CurveKind.VISIBILITY else frames, np.arange(len(own)), own)
        for (kind, name), own in values.items()
    }


class CurveTable:
    """The tracks of a table's clips, for looking up many at once.

    A *mix* has shape (instances, 2, curves): a weighted sum of values, and the sum of those weights. A clip adds to
    neither for a curve that it doesn't animate.
    """

    def __init__(self, curves: Sequence[Curve], clips: Sequence[Sequence[CurveTrack]]) -> None:
        self.places = {curve.key: place for place, curve in enumerate(curves)}
        self.all = np.arange(len(curves))
        self.defaults = np.array([curve.default for curve in curves], float)
        self.bones = np.array([curve.bone for curve in curves], int)
        self.is_visibility = np.array([curve.kind is CurveKind.VISIBILITY for curve in curves], bool)
        self._starts, self._strides = np.zeros((2, len(clips), len(curves)), np.int32)
        parts, start = [np.zeros(1, np.float32)], 1  # the zero stands for every missing track
        for clip, tracks in enumerate(clips):
            for track in tracks:
                self._starts[clip, track.curve], self._strides[clip, track.curve] = start, len(track.values) > 1
                parts.append(track.values)
                start += len(track.values)
        self._values = np.concatenate(parts, dtype=float)
        self.animated = self._starts.any(axis=0)  # (curves,)
        self.any_animated = len(parts) > 1

    def mix(self, clips: Ints, frames: Ints, shares: Floats, columns: Ints) -> Floats:
        """One sample for each instance, at `shares` of the way from `frames` to the next, with weight 1."""
        starts, strides = self._starts[:, columns][clips], self._strides[:, columns][clips]
        at, shares = starts + frames[:, None] * strides, shares[:, None]
        shares = np.where(self.is_visibility[columns], shares >= 1 - ON_FRAME, shares)
        before = self._values[at]
        return np.stack([before + (self._values[at + strides] - before) * shares, starts > 0], axis=1)


def switched_meshes(curves: Sequence[Curve]) -> list[str]:
    """The names of the meshes that don't always show."""
    return [curve.name for curve in curves if curve.kind is CurveKind.VISIBILITY]
