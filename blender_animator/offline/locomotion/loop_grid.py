"""Bakes a few loops into one for every speed and direction, so that playing only has to pick one and pace it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import remainder, tau

import numpy as np

from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import AnimatorError
from ...model.ground import facing_of
from ...model.locomotion import ClipRange, Role, TakeOverride
from ...model.pose_database import DIRECTIONS
from .loops import FRAMES, Loop, closed, closes, mirrored_loop, read_loop, reversed_loop
from .mirror import Mirror
from .stage import Stage
from .takes import PreparedTake
from .warping import Warper, blended

_SLOW_SHARES = (0.15, 0.3, 0.58)  # of the slowest loop's speed
_WIDEST = 1.55  # ratio between neighbouring speeds above that
_SAME_SPEED = 1.12
_STRIDE_POWER, _LONGEST_STRIDE = 0.4, 1.2  # beyond the fastest loop; the rate makes up the rest
_SLOW_POWER = 0.8  # below the slowest
_STEP_SECONDS, _STEP_DUTY = 0.62, 0.6  # an adult's cycle of steps on the spot
_REVERSED = 0.9  # radians: what playing a loop backward costs, beside turning one
_IDLE_SECONDS = 3.0
_POSTURE_SHARE = 0.65
_SHUT = [*range(FRAMES), 0]


@dataclass(frozen=True, eq=False)
class BakedLoops:
    speeds: Floats  # rising, without the 0 of stepping on the spot
    takes: tuple[PreparedTake, ...]  # the idle, the steps on the spot, and then DIRECTIONS for each speed


def bake_loops(
    stage: Stage, name: str, takes: Sequence[ClipRange], overrides: Mapping[str, TakeOverride], rate: float
) -> BakedLoops:
    """The first take that goes nowhere is the idle. Without one, a stand is made from the slowest loop.

    A take that is trimmed to one frame is a posture, which all the loops lean toward.
    """
    clips, warper = {clip.name: clip for clip in stage.clips}, Warper(stage)
    postures = [take for take in takes if (take.end - take.start) * clips[take.clip].rate < 1.5]
    loops, idles = [], []
    for take in (take for take in takes if not take.mirror and take not in postures):
        override = overrides.get(take.clip, TakeOverride(take.clip))
        stands = override.speed == 0 or override.role in (Role.IDLE, Role.CROUCH_IDLE)
        if loop := None if stands else read_loop(stage, clips[take.clip], take, override):
            loops.append(loop)
        else:
            idles.append(take)
    if not loops:
        raise AnimatorError(
            f"The database '{name}' blends loops, but none of its takes walks or runs. Add one, or have it searched."
        )
    loops += _mirrored(stage, [loop for loop in loops if replace(loop.source, mirror=True) in takes], loops)
    ahead = sorted([loop for loop in loops if np.cos(loop.direction) > 0.65] or loops, key=lambda loop: loop.speed)
    tiers = [fast for slow, fast in pairwise([0.0, *(loop.speed for loop in ahead)]) if fast > _SAME_SPEED * slow]
    source = idles[0] if idles else ahead[0].source
    made_up = None if idles else (warper.standing(ahead[0])[[0, 0, 0]], ahead[0].times[[0, 0, 0]])
    model, times = made_up or _idle(stage, clips[source.clip], source, rate)
    idle = stage.take(source, model, rate, np.ones((len(model), 2)), times)
    ankles, still = model[0, stage.body.feet, 2, 3], _on_the_spot(stage, idle)
    leans = [(take, stage.keys(_idle(stage, clips[take.clip], take, rate)[0][:1])) for take in postures[:1]]

    def baked(loop: Loop) -> PreparedTake:
        for posture, pose in leans:
            keys = loop.keys.blend(pose[np.zeros(FRAMES, int)], np.array([[_POSTURE_SHARE]]))
            loop = replace(loop, source=posture, keys=keys, times=np.full(FRAMES, posture.start))
        model, contacts = warper.planted(loop, ankles)
        take = stage.take(loop.source, model[_SHUT], FRAMES / loop.seconds, contacts[_SHUT], loop.times[_SHUT])
        velocity = np.append(facing_of(np.array(loop.direction)) * loop.speed, 0)
        return replace(take, root=np.outer(np.linspace(0, loop.seconds, FRAMES + 1), velocity))

    angles = np.arange(DIRECTIONS) * (2 * np.pi / DIRECTIONS)
    ways = [[warper.oriented(loop, angle, ahead[0]) for loop in _sources(loops, tiers, angle)] for angle in angles]
    speeds = _speeds(tiers)[1::2] if postures else _speeds(tiers)  # a posture is held only for a moment
    slowest = warper.squared(still, ahead[0])
    grid = (baked(_at_speed(slowest, way, speed)) for speed in speeds for way in ways)
    return BakedLoops(speeds, (idle, baked(still), *grid))


def _speeds(tiers: list[float]) -> Floats:
    speeds = [share * tiers[0] for share in _SLOW_SHARES] + tiers[:1]
    for slow, fast in pairwise([*tiers, 1.4 * tiers[-1]]):
        speeds += np.geomspace(slow, fast, int(np.ceil(np.log(fast / slow) / np.log(_WIDEST))) + 1)[1:].tolist()
    return np.array(speeds)


def _sources(loops: list[Loop], tiers: list[float], direction: float) -> list[Loop]:
    """The loop that needs the least change for each gait, slowest first."""
    options = [(loop, 0.05 * loop.source.mirror - 0.1 * np.cos(loop.direction)) for loop in loops]
    options += [(reversed_loop(loop), _REVERSED) for loop in loops]

    def best(speed: float) -> Loop:
        def cost(option: tuple[Loop, float]) -> float:
            apart = abs(np.log(option[0].speed / speed))
            return option[1] + abs(remainder(direction - option[0].direction, tau)) + max(apart - 0.4, 0) + 0.2 * apart

        return min(options, key=cost)[0]

    return list({loop.speed: loop for loop in sorted(map(best, tiers), key=lambda loop: loop.speed)}.values())


def _at_speed(still: Loop, loops: list[Loop], speed: float) -> Loop:
    """A share of the change goes into the stride, and the rest into the rate."""
    slow, fast = loops[0], loops[-1]
    if speed <= slow.speed:
        share = (speed / slow.speed) ** _SLOW_POWER
        loop, stance = blended(still, slow, share), share * _stance(slow)
        seconds = slow.seconds * share * slow.speed / speed
    elif speed >= fast.speed:
        loop, seconds = fast, fast.seconds
        stance = _stance(fast) * min((speed / fast.speed) ** _STRIDE_POWER, _LONGEST_STRIDE)
    else:
        slow, fast = next(pair for pair in pairwise(loops) if speed <= pair[1].speed)
        share = float(np.log(speed / slow.speed) / np.log(fast.speed / slow.speed))
        loop, seconds = blended(slow, fast, share), slow.seconds + (fast.seconds - slow.seconds) * share
        stance = 1.1 * (_stance(slow) + (_stance(fast) - _stance(slow)) * share)
    return replace(loop, speed=speed, seconds=min(seconds, stance / (speed * float(loop.duties.mean()))))


def _stance(loop: Loop) -> float:
    """Metres that the body goes over a planted foot, but little more than the loop's feet do."""
    reach = np.ptp(loop.feet[..., :2] @ facing_of(np.array(loop.direction)), axis=0).mean()
    return float(min(loop.speed * loop.seconds * loop.duties.mean(), _LONGEST_STRIDE * reach))


def _idle(stage: Stage, clip: Clip, take: ClipRange, rate: float) -> tuple[Floats, Floats]:
    """Model matrices, and their times in the clip. One that doesn't end as it began plays there and back."""
    model, seconds = stage.model(clip, take, rate)
    loops = closes(stage, model)
    model, _ = stage.centred(
        model if loops else model[: round(_IDLE_SECONDS * rate)], loops and seconds >= clip.seconds
    )
    model[..., 2, 3] += stage.body.sole - np.median(model[:, stage.body.toes, 2, 3].min(axis=1))
    if loops and len(model) > 2:
        model = stage.skeleton.to_model(closed(stage, model).matrices())
        frames = np.arange(len(model))
    else:
        frames = np.append(np.arange(len(model)), np.arange(len(model) - 1)[::-1])
    return model[frames], max(take.start, 0.0) + frames / rate


def _on_the_spot(stage: Stage, idle: PreparedTake) -> Loop:
    first = np.zeros(FRAMES, int)
    feet = idle.places[first][:, stage.body.toes] * np.array([1.0, 1.0, 0.0])
    seconds = _STEP_SECONDS * float(np.clip(stage.body.size**0.5, 0.7, 1.3))
    keys = stage.keys(stage.skeleton.to_model(idle.keys[first].matrices().astype(float)))
    times = np.full(FRAMES, max(idle.take.start, 0.0))
    return Loop(idle.take, keys, feet, np.array([0.0, 0.5]), np.full(2, _STEP_DUTY), seconds, 0.0, 0.0, times)


def _mirrored(stage: Stage, wanted: list[Loop], loops: list[Loop]) -> list[Loop]:
    if not wanted:
        return []
    skeleton, contacts = stage.skeleton, np.zeros((FRAMES, 2))
    takes = {
        loop: stage.take(loop.source, skeleton.to_model(loop.keys.matrices()), FRAMES, contacts, loop.times)
        for loop in loops
    }
    mirror = Mirror.of(skeleton, stage.body, list(takes.values()))
    return [mirrored_loop(loop, mirror.reflect(skeleton, takes[loop]).keys) for loop in wanted]
