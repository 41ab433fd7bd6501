"""Turns clips into codes with given steps, and measures the result.

Bones are quantised from the root down. Each is first turned to make up for its parents' errors, so that errors don't
add up along a limb.

Arrays here are float32 with shape (components..., bones, rows), the rows being several clips' frames end to end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats, Ints
from ...model.clip import Clip
from ...model.compressed_clip import (
    COMPONENTS,
    MAX_BITS,
    ROTATION,
    STRETCH_COLUMNS,
    STRETCH_ROWS,
    SYMMETRIC,
    TRANSLATION,
    CompressedClip,
    rest_channels,
)
from .packing import packed
from .skin_error import SkinError

PLAIN = slice(TRANSLATION.start, COMPONENTS)  # translation and stretch, which are stored as they are

Where = tuple[slice | Ints, slice | Ints]  # components and bones


@dataclass(frozen=True, eq=False)
class Motion:
    """Exact clips."""

    frames: Ints  # (clips,)
    low: Floats  # (components, bones, clips)
    high: Floats
    turns: Floats  # (4, bones, rows) from the rest rotation
    plain: Floats  # (9, bones, rows)
    local: Floats  # (3, 3, bones, rows) rotation x stretch
    model: Floats  # the same in model space

    @classmethod
    def of(cls, clips: Sequence[Clip], skin: SkinError) -> "Motion":
        frames, rest = np.array([clip.frames for clip in clips]), skin.skeleton.rest
        first = np.cumsum(frames) - frames
        values = np.empty((13, len(skin.skeleton), frames.sum()), np.float32)
        rotation, plain = values[:4], values[4:]
        for clip, start in zip(clips, first.tolist(), strict=True):
            own, keys = values[..., start : start + clip.frames], clip.keys
            own[:4], own[4:7] = keys.rotation.T, keys.translation.T
            own[7:] = keys.stretch.T[STRETCH_COLUMNS, STRETCH_ROWS]
        turns = _near_identity(_times(quaternions.conjugate(rest.rotation).T[..., None], rotation), first, frames)
        local = _product(_matrix(rotation), plain[3:][SYMMETRIC])
        model = local.copy()
        for bones in skin.levels[1:]:
            model[:, :, bones] = _product(model[:, :, skin.skeleton.parents[bones]], local[:, :, bones])
        channels = _projected(turns), plain
        low, high = (
            np.concatenate([bound.reduceat(part, first, axis=-1) for part in channels], dtype=float)
            for bound in (np.minimum, np.maximum)
        )
        return cls(frames, low, high, turns, plain, local, model)

    @cached_property
    def first(self) -> Ints:
        return np.cumsum(self.frames) - self.frames

    @cached_property
    def scales(self) -> Floats:
        """The longest that each bone's axes get in model space, shape (bones, clips)."""
        return np.sqrt(self.most(np.einsum("ijbr,ijbr->jbr", self.model, self.model).max(axis=0)), dtype=float)

    def of_clips(self, chosen: Bools) -> "Motion":
        spans = [
            slice(start, start + count) for start, count in zip(self.first[chosen], self.frames[chosen], strict=True)
        ]
        by_row = (self.turns, self.plain, self.local, self.model)
        parts = (np.concatenate([array[..., span] for span in spans], axis=-1) for array in by_row)
        return Motion(self.frames[chosen], self.low[..., chosen], self.high[..., chosen], *parts)

    def spread(self, values: Floats) -> Floats:
        """From a value a clip to a value a row."""
        return values.repeat(self.frames, axis=-1)

    def most(self, values: Floats) -> Floats:
        """From a value a row to the greatest of each clip."""
        return np.maximum.reduceat(values, self.first, axis=-1)


class Tracks:
    """A constant channel has no bits and no step. Arrays but the codes have shape (components, bones, clips)."""

    def __init__(self, motion: Motion, steps: Floats, still: Bools, at_rest: Bools, skin: SkinError) -> None:
        """No step is larger than in `steps`. `still` channels become constant, at their rest value if `at_rest`."""
        self._motion, self._steps, self._still, self._skin = motion, steps, still, skin
        self._rest = rest_channels(skin.skeleton.rest)
        self._constants = np.where(at_rest, self._rest[..., None], (motion.low + motion.high) / 2)
        self._bits = np.zeros(steps.shape, np.uint8)
        self._minimum, self.step = self._constants.astype(np.float32), np.zeros(steps.shape, np.float32)
        self._codes = np.empty((COMPONENTS, *motion.turns.shape[1:]), np.float32)
        self.errors = np.empty((3, 4, *motion.turns.shape[1:]), np.float32)  # decoded model matrices less the exact

        plain = motion.spread(self._minimum[PLAIN])
        components, bones = (~still[PLAIN]).any(axis=-1).nonzero()  # few of them move
        plain[components, bones] = self._encode((components + PLAIN.start, bones), motion.plain[components, bones])
        for bones in skin.levels:
            self._encode_rotations(bones, plain[:3, bones], plain[3:, bones][SYMMETRIC])

    def clip(self, clip: Clip, place: int) -> CompressedClip:
        bits, first = self._bits[..., place].ravel(), self._motion.first[place]
        minimum, step = self._minimum[..., place].ravel(), self.step[..., place].ravel()
        moving, constant = np.flatnonzero(bits), np.flatnonzero((bits == 0) & (minimum != self._rest.ravel()))
        codes = self._codes.reshape(len(bits), -1)[moving, first : first + clip.frames].T.astype(np.int32, order="C")
        residual_bits, data = packed(codes, bits[moving])
        tracks = moving, bits[moving], residual_bits, minimum[moving], step[moving], data
        return CompressedClip(clip.name, float(clip.rate), clip.frames, constant, minimum[constant], *tracks)

    def _encode_rotations(self, bones: Ints, translation: Floats, stretch: Floats) -> None:
        """For bones of one depth, whose parents are done."""
        motion, skeleton = self._motion, self._skin.skeleton
        parents, exact = skeleton.parents[bones], motion.model[:, :, bones]
        errors, slip = np.zeros((3, 4, *exact.shape[2:]), np.float32), translation - motion.plain[:3, bones]
        if parents[0] < 0:
            errors[:, 3], above = slip, np.eye(3, dtype=np.float32)[..., None, None]
        else:
            inherited, above = self.errors[:, :, parents], motion.model[:, :, parents]
            errors[:, :3] = _product(inherited[:, :3], motion.local[:, :, bones])
            errors[:, 3] = _applied(inherited[:, :3], translation) + inherited[:, 3] + _applied(above, slip)
            above += inherited[:, :3]
        half = self._skin.best_turns(bones, exact, errors) / 2
        points = _projected(_times(motion.turns[:, bones], np.concatenate([half, np.ones_like(half[:1])])))
        turns = _unprojected(self._encode((ROTATION, bones), points))
        rotation = _times(skeleton.rest.rotation[bones].T[..., None], turns)
        errors[:, :3] = _product(above, _product(_matrix(rotation), stretch)) - exact
        self.errors[:, :, bones] = errors

    def _encode(self, where: Where, values: Floats) -> Floats:
        """With as few bits as will do, and then the finest steps that those allow. Returns what decoding will give."""
        motion = self._motion
        low, high = np.minimum.reduceat(values, motion.first, axis=-1), motion.most(values)
        bits = np.minimum(np.ceil(np.log2((high - low) / self._steps[where] + 1)), MAX_BITS) * ~self._still[where]
        last = np.exp2(bits, dtype=np.float32) - 1
        self._bits[where] = bits
        self._minimum[where] = minimum = np.where(self._still[where], self._minimum[where], low)
        self.step[where] = step = (high - low) / np.where(bits > 0, last, np.float32(np.inf))
        minimum = motion.spread(minimum)
        codes = np.rint((values - minimum) / motion.spread(np.where(step > 0, step, np.float32(np.inf))))
        self._codes[where] = np.minimum(codes, motion.spread(last), out=codes)
        return minimum + motion.spread(step) * codes


def _near_identity(turns: Floats, first: Ints, frames: Ints) -> Floats:
    """With signs that keep each track's projection short and, unless the bone spins right round, unbroken."""
    breaks = np.zeros(turns.shape[1:], bool)
    breaks[:, 1:] = np.einsum("ibr,ibr->br", turns[..., 1:], turns[..., :-1]) < 0
    turns = np.where(np.logical_xor.accumulate(breaks, axis=-1), -turns, turns)
    low, high = (bound.reduceat(turns[3], first, axis=-1) for bound in (np.minimum, np.maximum))
    spins = (np.maximum(low, -high) < -0.5).repeat(frames, axis=-1)
    return np.where(np.where(spins, turns[3] < 0, (-high > low).repeat(frames, axis=-1)), -turns, turns)


def _projected(turns: Floats) -> Floats:
    return turns[:3] / (np.sqrt(np.einsum("ibr,ibr->br", turns, turns)) + turns[3])


def _unprojected(points: Floats) -> Floats:
    scale = 2 / (1 + np.einsum("ibr,ibr->br", points, points))
    return np.concatenate([points * scale, scale[None] - 1])


def _times(a: Floats, b: Floats) -> Floats:
    return np.array(quaternions.product_elements(a, b))


def _matrix(rotations: Floats) -> Floats:
    return quaternions.matrix_elements(np.moveaxis(rotations, 0, -1))


def _product(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij...,jk...->ik...", a, b)


def _applied(matrices: Floats, vectors: Floats) -> Floats:
    return np.einsum("ij...,j...->i...", matrices, vectors)
