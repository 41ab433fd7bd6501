"""Takes that play through once: taking off, falling, landing and turning on the spot."""

from dataclasses import replace

import numpy as np

from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.ground import ramp
from ...model.locomotion import ClipRange, Role
from .loops import closed, closes
from .signals import stretches
from .stage import Stage
from .takes import PreparedTake, prepare_take

# Distances are an adult's; BipedBones.size scales them.
_OFF_THE_GROUND = 0.05
_TURNS = np.radians(35)
_LIGHT_DIP = 0.8  # of a landing's, where it has to stand in for a light one too
_RUNNING_DIP = 0.6  # of a light landing's, on the move


def prepare_one_shot(stage: Stage, clip: Clip, take: ClipRange, rate: float, loop: bool | None) -> PreparedTake:
    """It stands where the pack's loops do, and a jump's height is left to the controller."""
    body = stage.body
    model, seconds = stage.model(clip, take, rate)
    headings = np.unwrap(stage.headings(model))
    if abs(headings[-1] - headings[0]) > _TURNS:
        return replace(prepare_take(stage.skeleton, body, clip, take, rate), loop=False)
    if loop is None:
        steady = np.ptp(model[:, body.hips, 2, 3]) < 0.25 * body.size
        loop = bool(steady and seconds > clip.seconds - 1e-3 and closes(stage, model))
    model, _ = stage.centred(model, authored=True)
    heights = model[:, body.toes, 2, 3] - stage.floor
    lowest, rise = heights.min(axis=1), model[:, body.hips, 2, 3] - stage.floor - stage.hips_height
    lift = np.where(lowest < _OFF_THE_GROUND * body.size, lowest, np.clip(rise, 0, np.maximum(lowest, 0)))
    model[..., 2, 3] += (body.sole - stage.floor - lift)[:, None]
    if loop and len(model) > 2:
        model = stage.skeleton.to_model(closed(stage, model).matrices())
    contacts = 1 - ramp((model[:, body.toes, 2, 3] - body.sole) / (_OFF_THE_GROUND * body.size), 0.5, 1)
    times = max(take.start, 0.0) + np.linspace(0, seconds, len(model))
    return replace(stage.take(take, model, rate, contacts, times), loop=loop)


def landing_posture(stage: Stage, clip: Clip, take: ClipRange, heavy: bool) -> ClipRange:
    """The frame that loops lean toward in a landing on the move: the deepest, or for a light one part way up again."""
    hips = stage.model(clip, take, clip.rate)[0][:, stage.body.hips, 2, 3]
    dips = np.maximum(hips[-1] - hips, 0)
    frame = int(dips.argmax())
    frame += 0 if heavy else int(np.argmax(dips[frame:] <= _RUNNING_DIP * dips[frame]))
    start = take.start + min(frame, len(hips) - 2) / clip.rate
    return ClipRange(clip.name, round(start, 4), round(start + 1 / clip.rate, 4))


def air_parts(stage: Stage, clip: Clip, role: Role, model: Floats) -> dict[Role, ClipRange]:
    """The stretches of a clip that has `role`. The controller leaves the ground at once, so a wind-up is cut."""
    body, last = stage.body, len(model) - 1
    hips, lowest = model[:, body.hips, 2, 3], model[:, body.toes + body.feet, 2, 3].min(axis=1) - stage.floor
    flights = stretches(lowest > _OFF_THE_GROUND * body.size)
    first, end = max(flights, key=lambda run: lowest[run[0] : run[1]].max(), default=(0, 0))

    def frames(start: int, stop: int) -> ClipRange:
        start = max(min(start, last - 1), 0)
        stop = max(stop, start + 1)
        return ClipRange(clip.name, round(start / clip.rate, 4), round(stop / clip.rate, 4) if stop < last else np.inf)

    def landings(touch: int) -> dict[Role, ClipRange]:
        dips = hips[-1] - hips
        deepest = touch + int(dips[touch:].argmax())
        light = deepest + int(np.argmax(dips[deepest:] <= _LIGHT_DIP * dips[deepest]))
        deep = dips[deepest] > 0.1 * body.size
        return {Role.HEAVY_LAND: frames(touch, last), Role.LAND: frames(light if deep else touch, last)}

    if role is Role.FALL:
        return {role: ClipRange(clip.name)}
    if role in (Role.LAND, Role.HEAVY_LAND):
        return landings(end) if end < last else landings(0)
    if not flights:  # a jump made on the spot, which only dips and stretches
        first = int(hips[: max(last // 2, 1)].argmin())
        first += int(np.argmax(hips[first:] >= (hips[first] + hips[first:].max()) / 2))
        return {Role.TAKE_OFF: frames(first, last if role is Role.TAKE_OFF else first + int(hips[first:].argmax()))}
    if role is Role.TAKE_OFF and end > last:
        return {role: frames(first - 1, last)}
    top = first + int(hips[first:end].argmax())
    parts = {Role.TAKE_OFF: frames(first - 1, top), Role.FALL: frames(top, max(end - 2, top))}
    return parts | (landings(end) if end < last - 1 else {})
