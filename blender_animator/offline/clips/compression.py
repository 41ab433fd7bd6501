"""Compresses clips so that no vertex moves by more than a given distance.

Each channel's step is guessed from how far it moves the skin. The result is measured, and where it is too far off, the
steps shrink and the clip is quantised again.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ...model.arrays import Bools, Floats
from ...model.clip import Clip
from ...model.compressed_clip import ROTATION, TRANSLATION, CompressedClip, rest_channels
from ...model.errors import Report
from .quantisation import PLAIN, Motion, Tracks
from .skin_error import SkinError

Compressed = tuple[CompressedClip, float]  # with its worst error in metres

# Steps are given as the distance that one moves the skin, in units of the precision.
_FIRST_STEP = 1.25
_STEPS = np.repeat([1.0, 0.6, 0.5], [3, 3, 6])[:, None, None]  # children can't make up for a translation or a stretch
_STILL = 0.25  # of a step: a channel that varies less is constant
_AT_REST = 0.05
_LEAST_LEVER = 0.25  # of all that a bone carries: a layer's mask may part it from the children that make up for it
_BLAME = 0.6  # of a moving bone's excess, passed on to its parent
_BLAMELESS = 0.1  # a bone with steps this fine isn't the cause, and passes all of it on
_ROUNDING = float(np.finfo(np.float32).eps)  # that a runtime adds, as a share of the distance from the origin
_MOST_ROUNDS = 24
_BATCH_KEYS = 1 << 17


def compress_clips(clips: Sequence[Clip], skin: SkinError, precision: float, report: Report) -> list[Compressed]:
    """An error is past `precision` only where 32-bit floats can't hold that. No clip's result depends on the others."""
    results: dict[Clip, Compressed] = {}
    batches = np.cumsum([clip.frames for clip in clips]) * len(skin.skeleton) // _BATCH_KEYS
    for number in np.unique(batches):
        batch = [clip for clip, own in zip(clips, batches, strict=True) if own == number]
        report.progress(len(results) / len(clips), f"Compressing {batch[0].name}")
        results |= _compress(batch, skin, precision)
    return [results[clip] for clip in clips]


def _compress(clips: list[Clip], skin: SkinError, precision: float) -> Iterator[tuple[Clip, Compressed]]:
    motion, rest = Motion.of(clips, skin), rest_channels(skin.skeleton.rest)[..., None]
    reach = _reach(motion, skin)
    spans = (motion.high - motion.low) * reach / (_STEPS * precision)
    at_rest = np.maximum(motion.high - rest, rest - motion.low) * reach <= _AT_REST * precision
    steps = _STEPS * precision / _levers(motion, reach, spans <= _STILL, skin)
    rounding = _ROUNDING * (
        reach[0] / 4 + np.maximum(motion.high, -motion.low)[TRANSLATION].max(axis=0) * reach[3]
    ).max(axis=0)
    limits = np.maximum(precision, 2 * rounding)
    factors, left = np.full(motion.scales.shape, _FIRST_STEP), np.arange(len(clips))
    for attempt in range(1, _MOST_ROUNDS + 1):
        strict = np.minimum(2 * factors, 1)  # what is taken for constant shrinks with the steps
        still = spans[..., left] <= _STILL * strict
        tracks = Tracks(motion, steps[..., left] * factors, still, at_rest[..., left] & (strict == 1), skin)
        errors = motion.most(skin.distances(tracks.errors, 0.8 * precision)) + rounding[left]
        done = (errors.max(axis=0) <= limits[left]) | (attempt == _MOST_ROUNDS)
        for place in np.flatnonzero(done).tolist():
            clip = clips[left[place]]
            yield clip, (tracks.clip(clip, place), float(errors[:, place].max()))
        if done.all():
            return
        factors = _shrunk(factors, (tracks.step / steps[..., left]).max(axis=0), errors / limits[left], skin)
        motion, left, factors = motion.of_clips(~done), left[~done], factors[:, ~done]


def _reach(motion: Motion, skin: SkinError) -> Floats:
    """Metres that the skin moves for each unit of a channel, at most, shape (components, bones, clips)."""
    # A bone that stays shrunk away shows nothing, but it will in a blend with a clip in which it doesn't.
    parents, scales = skin.skeleton.parents, np.maximum(motion.scales, skin.bind_scales[:, None])
    above = np.where(parents[:, None] < 0, 1, scales[parents])
    carried = _carried(motion, skin, np.ones(scales.shape, bool), skin.radii[:, None] * scales)
    return np.repeat([4 * carried, above, carried * above / scales], [3, 3, 6], axis=0)


def _levers(motion: Motion, reach: Floats, still: Bools, skin: SkinError) -> Floats:
    """`reach`, less what moving children make up for."""
    own = np.maximum(skin.radii[:, None] * motion.scales, _LEAST_LEVER * reach[0] / 4)
    lever = 4 * _carried(motion, skin, still[ROTATION].sum(axis=0) > 1, own)
    # The projection magnifies turns that are far from the rest pose.
    nearest = np.maximum(np.maximum(motion.low[ROTATION], -motion.high[ROTATION]), 0)
    return np.concatenate([np.broadcast_to(lever / (1 + (nearest**2).sum(axis=0)), nearest.shape), reach[PLAIN]])


def _carried(motion: Motion, skin: SkinError, rigid: Bools, radii: Floats) -> Floats:
    """Metres from each joint to its furthest point, and to those of the `rigid` bones below it."""
    parents, radii = skin.skeleton.parents, radii + 1e-20
    offsets = np.linalg.norm(np.maximum(motion.high, -motion.low)[TRANSLATION], axis=0) * motion.scales[parents]
    for bones in skin.levels[:0:-1]:
        np.maximum.at(radii, parents[bones], offsets[bones] + radii[bones] * rigid[bones])
    return radii


def _shrunk(factors: Floats, coarsest: Floats, errors: Floats, skin: SkinError) -> Floats:
    """Each bone whose error is past 1 gains a bit on its coarsest track at least, and its parents may too."""
    shrink = np.where(errors > 1, 0.9 / np.maximum(errors, 1), 1)
    for bones in skin.levels[:0:-1]:
        passed = shrink[bones] ** np.where(coarsest[bones] > _BLAMELESS, _BLAME, 1)
        np.minimum.at(shrink, skin.skeleton.parents[bones], passed)
    return np.minimum(factors * shrink, np.where((errors > 1) & (coarsest > 0), 0.999 * coarsest, np.inf))
