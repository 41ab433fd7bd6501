"""Reads a walk or run cycle: its speed, its direction, and when each foot is down."""

from dataclasses import dataclass, replace

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats, Ints
from ...model.clip import Clip
from ...model.ground import heading_of, turned, wrapped
from ...model.locomotion import ClipRange, TakeOverride
from ...model.pose import Pose
from ...model.vectors import length, unit
from .signals import stretches
from .stage import Stage

FRAMES = 32  # in one cycle of two steps, however long it lasts
PHASES = np.arange(FRAMES) / FRAMES

# Distances and speeds are an adult's; BipedBones.size scales them.
_FINE = 128  # samples in which a cycle is measured
_LOW = 0.03  # a foot this near its lowest may be planted
_SLOWEST = 0.12
_DUTIES = 0.13, 0.68  # of a cycle, for which a foot is planted
_SNAP = np.radians(8)  # from an eighth of a turn


@dataclass(frozen=True, eq=False)
class Loop:
    """On the spot, facing -Y. At its first frame the left foot is half way through its stance."""

    source: ClipRange
    keys: Pose  # (FRAMES, bones)
    feet: Floats  # (FRAMES, 2, 3) the toes' x and y, and the soles' height
    centres: Floats  # (2,) the phase of the middle of each foot's stance
    duties: Floats  # (2,) the share of the cycle that it lasts
    seconds: float
    speed: float
    direction: float  # of travel, from the facing; left is positive
    times: Floats  # (FRAMES,) seconds into the clip

    @property
    def evenness(self) -> float:
        """The share of the feet's swing past each other that is one smooth wave; near 1 in a gait."""
        power = (np.abs(np.fft.rfft(self.feet[:, 0, :2] - self.feet[:, 1, :2], axis=0)[1:]) ** 2).sum(axis=1)
        return float(power[0] / power.sum())


def closes(stage: Stage, model: Floats) -> bool:
    """Whether it ends on its first pose, or a frame short of it."""
    body, headings = stage.body, stage.headings(model)
    places = model[..., :3, 3] - model[:, body.hips, None, :3, 3] * (1, 1, 0)
    places = places[:, length(places).max(axis=0) < length(places[0, body.hips]) + 3 * body.size]
    places = places[:, length(places[-1] - places[0] + _travel(stage, model)) > 1e-6]  # not a root left behind
    if not places.size:
        return True
    gap, step = length(places[-1] - places[0]).max(), length(places[[1, -1]] - places[[0, -2]]).max()
    return bool(gap < 1.5 * step + 0.02 * body.size and abs(wrapped(headings[-1] - headings[0])) < 0.3)


def _travel(stage: Stage, model: Floats) -> Floats:
    return (model[-1, stage.body.hips, :3, 3] - model[0, stage.body.hips, :3, 3]) * np.array([1.0, 1.0, 0.0])


def closed(stage: Stage, model: Floats) -> Pose:
    """Keys whose last frame repeats the first. That adds a frame to a loop that leaves the repeat out."""
    keys, places = stage.keys(model), model[..., :3, 3][:, [stage.body.hips, *stage.body.feet]]
    ahead = 2 * places[-1] - places[-2]
    if length(ahead - places[0]).sum() < 0.7 * length(places[-1] - places[0]).sum():
        return keys[[*range(len(model)), 0]]
    shares = np.linspace(0, 1, len(model))[:, None, None]
    gap = quaternions.to_rotation_vector(
        quaternions.multiply(keys.rotation[0], quaternions.conjugate(keys.rotation[-1]))
    )
    return Pose(
        keys.translation + shares * (keys.translation[0] - keys.translation[-1]),
        quaternions.multiply(quaternions.from_rotation_vector(shares * gap), keys.rotation),
        keys.stretch,
    )


def read_loop(stage: Stage, clip: Clip, take: ClipRange, override: TakeOverride | None = None) -> Loop | None:
    """None unless the feet take turns to carry the body. Of a clip that holds several cycles, the first."""
    body = stage.body
    model, seconds = stage.model(clip, take, clip.rate)
    if len(model) < 5:
        return None
    model, travel = stage.centred(model, authored=seconds > clip.seconds - 1e-3)
    rate, velocity = (len(model) - 1) / seconds, travel / seconds
    model[..., 2, 3] += body.sole - model[:, body.toes, 2, 3].min()
    apart = model[:-1, body.feet[0], :2, 3] - model[:-1, body.feet[1], :2, 3]
    cycles = 1 + int((np.abs(np.fft.rfft(apart, axis=0)[1:]) ** 2).sum(axis=1).argmax())
    cycle = Clip("", rate, closed(stage, model[: max(round((len(model) - 1) / cycles), 4) + 1]))
    seconds = cycle.seconds
    feet = _feet(stage, cycle.sample(np.arange(_FINE) / _FINE * seconds))
    steps = (np.roll(feet, -1, axis=0) - np.roll(feet, 1, axis=0))[..., :2] * (_FINE / 2 / seconds)
    lifts = feet[..., 2].max(axis=0)
    low = feet[..., 2] < np.maximum(_LOW * body.size, 0.12 * lifts)
    if not travel.any():
        velocity = -np.median(steps[low & (feet[..., 2] <= feet[:, ::-1, 2])], axis=0)
    stances = [_longest(mask) for mask in (low & (steps @ -velocity > 0.25 * velocity @ velocity)).T]
    if not all(map(len, stances)) or lifts.min() < 0.01 * body.size:
        return None
    if not travel.any():
        velocity = -np.median(np.concatenate([steps[at % _FINE, foot] for foot, at in enumerate(stances)]), axis=0)
    centres, duties = np.array([(at.mean(), len(at)) for at in stances]).T / _FINE
    strides = np.ptp(feet[..., :2] @ unit(velocity), axis=0)
    alternates = abs((centres[1] - centres[0]) % 1 - 0.5) < 0.2 and strides.min() > 0.5 * strides.max()
    if not alternates or length(velocity) < _SLOWEST * body.size or strides.min() < 0.12 * body.size:
        return None
    times = (PHASES + centres[0]) % 1 * seconds
    keys = cycle.sample(times)
    direction = float(heading_of(velocity))
    eighth = round(direction / (np.pi / 4)) * np.pi / 4
    loop = Loop(
        replace(take, mirror=False),
        keys,
        _feet(stage, keys),
        (centres - centres[0]) % 1,
        np.clip(duties, *_DUTIES),
        seconds,
        float(length(velocity)),
        eighth if abs(direction - eighth) < _SNAP else direction,
        max(take.start, 0.0) + times,
    )
    return _overridden(loop, override) if override else loop


def _overridden(loop: Loop, override: TakeOverride) -> Loop:
    loop = replace(loop, speed=override.speed or loop.speed)
    return loop if override.direction is None else steered(loop, override.direction)


def steered(loop: Loop, direction: float) -> Loop:
    """With each foot's path turned about its own middle, to travel another way."""
    feet, middles = loop.feet.copy(), loop.feet[..., :2].mean(axis=0)
    feet[..., :2] = middles + turned(feet[..., :2] - middles, np.array(direction - loop.direction))
    return replace(loop, feet=feet, direction=direction)


def reversed_loop(loop: Loop) -> Loop:
    back = -np.arange(FRAMES)
    loop = replace(loop, keys=loop.keys[back], feet=loop.feet[back], times=loop.times[back])
    return replace(loop, centres=-loop.centres % 1, direction=loop.direction + np.pi)


def mirrored_loop(loop: Loop, keys: Pose) -> Loop:
    """`keys` are the mirror images of the loop's."""
    order = (np.arange(FRAMES) + round(loop.centres[1] * FRAMES)) % FRAMES
    return replace(
        loop,
        source=replace(loop.source, mirror=True),
        keys=keys[order],
        times=loop.times[order],
        feet=loop.feet[order, ::-1] * (-1, 1, 1),
        centres=-loop.centres % 1,
        duties=loop.duties[::-1],
        direction=-loop.direction,
    )


def _feet(stage: Stage, keys: Pose) -> Floats:
    """A sole is as high as the lower of its heel and its toe, each counted from its own lowest."""
    places = stage.skeleton.to_model(keys.matrices())[..., :3, 3]
    toes, ankles = places[:, stage.body.toes], places[:, stage.body.feet, 2]
    toes[..., 2] = np.minimum(toes[..., 2] - toes[..., 2].min(axis=0), ankles - ankles.min(axis=0))
    return toes


def _longest(mask: Bools) -> Ints:
    """The samples of its longest run, which may count on past the end."""
    first, end = max(stretches(np.tile(mask, 2)), key=lambda run: run[1] - run[0], default=(0, 0))
    return np.arange(first, end)
