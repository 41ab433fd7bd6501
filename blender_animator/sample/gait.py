"""Walking and running along any path, with feet that stay where they are put."""

from collections.abc import Callable

import numpy as np

from ..model.arrays import Floats
from ..model.clip import Clip
from .puppet import LEG_LENGTH, RATE, Controls, about, apply, smoothstep, solve
from .skeleton import SIDES, joint

WALK, RUN, SPRINT = 1.4, 4.0, 6.0  # metres a second
_MARGIN = 60  # frames planned before and after the clip, so that its first and last steps are whole
_HEEL, _BALL = np.array([0, 0.07, 0]), joint("Toe.L") * (0, 1, 1)

Course = Callable[[Floats], tuple[Floats, Floats, Floats]]  # seconds to speed, way of travel and facing in degrees


def cycle_seconds(speed: float) -> float:
    return float(1 / _cadence(np.array(speed)))


def stride(name: str, seconds: float, course: Course) -> Clip:
    """A clip that starts at the origin and follows `course`."""
    frames = round(seconds * RATE) + 1
    times = np.arange(-_MARGIN, frames + _MARGIN) / RATE
    speed, way, facing = np.broadcast_arrays(*course(times), times)[:3]
    velocity = apply(about(2, way), speed[:, None] * (0, -1, 0))
    controls = Controls.standing(len(times))
    controls.root = _integral(velocity) + facing[:, None] * (0, 0, 1)
    phase = _integral(_cadence(speed))
    for index, (_, sign) in enumerate(SIDES):
        _step(controls, index, sign, phase + index / 2, speed)
    acceleration = apply(about(2, -facing), _smoothed(np.gradient(velocity, axis=0) * RATE, 8))
    _carry_body(controls, phase, speed, acceleration)
    _keep_feet_in_reach(controls)
    return solve(name, controls, slice(_MARGIN, -_MARGIN))


def _by_speed(speed: Floats, standing: float, walk: float, run: float, sprint: float) -> Floats:
    return np.interp(speed, (0, WALK, RUN, SPRINT), (standing, walk, run, sprint))


def _cadence(speed: Floats) -> Floats:
    """Cycles a second; each gait's cycle is a whole number of frames."""
    return _by_speed(speed, RATE / 28, RATE / 30, RATE / 20, RATE / 18)


def _integral(rates: Floats) -> Floats:
    total = (np.cumsum(rates, axis=0) - rates / 2) / RATE
    return total - total[_MARGIN]


def _smoothed(values: Floats, reach: int) -> Floats:
    window = np.hanning(2 * reach + 1)
    return np.apply_along_axis(np.convolve, 0, values, window / window.sum(), "same")


def _step(controls: Controls, index: int, sign: float, phase: Floats, speed: Floats) -> None:
    """Plants the foot beside wherever the root is at each whole phase, and swings it from there to the next."""
    last = np.floor(phase)
    here, there = (np.column_stack([np.interp(last + k, phase, c) for c in controls.root.T]) for k in (0, 1))
    leaving, landing = (np.interp(last + k, phase, speed) for k in (0, 1))
    lift_off, touch_down = _by_speed(leaving, 0.33, 0.35, 0.165, 0.125), _by_speed(landing, 0.27, 0.22, 0.09, 0.07)
    into, left = phase - last, last + 1 - phase
    swing = np.clip((into - lift_off) / (1 - lift_off - touch_down), 0, 1)
    share = smoothstep(swing)
    x, y, heading = (here + (there - here) * share[:, None]).T

    push = _by_speed(leaving, 0, 52, 58, 60) * np.clip(1.25 * into / lift_off - 0.25, 0, 1) ** 1.6
    strike = _by_speed(landing, 0, -18, -10, -4) * smoothstep(2 * left / touch_down - 1)
    kick = _by_speed(leaving, 0, 14, 45, 50) * np.sin(np.pi * swing**0.7)
    pitch = push * (1 - share) + strike * share + kick
    ankle = joint("Foot.L") * (0, 1, 1)
    pivot = np.where(pitch[:, None] > 0, _BALL, _HEEL)
    rolled = pivot + apply(about(0, pitch), ankle - pivot) + (sign * joint("Foot.L")[0], 0, 0)

    length = np.linalg.norm((there - here) * (1, 1, 0.005), axis=1)
    height = np.minimum(length / 6, _by_speed(np.maximum(leaving, landing), 0.05, 0.045, 0.26, 0.34))
    lift = height * np.sin(np.pi * swing**0.85) ** 1.5
    controls.ankles[:, index] = np.column_stack([x, y, lift]) + apply(about(2, heading), rolled)
    controls.feet[:, index] = np.column_stack([pitch, np.maximum(pitch, 0) * (1 - smoothstep(3 * swing)), heading])


def _carry_body(controls: Controls, phase: Floats, speed: Floats, acceleration: Floats) -> None:
    """At phase 0 the left foot is underneath. `acceleration` (frames, 3) is in the root's space."""
    over_left, left_back, bounce = np.cos(2 * np.pi * phase), np.sin(2 * np.pi * phase), np.cos(4 * np.pi * phase)
    twist, lean = _by_speed(speed, 0, 6, 9, 10) * left_back, _by_speed(speed, 0, 2, 8, 13)
    controls.shift[:, 0] += _by_speed(speed, 0, 0.018, 0.008, 0.005) * over_left
    controls.shift[:, 2] += _by_speed(speed, 0, 0.018, -0.028, -0.024) * bounce
    controls.shift[:, 2] += _by_speed(speed, 0, -0.016, -0.05, -0.06)
    tilt = np.clip(1.8 * acceleration, -14, 14)
    controls.hips += np.column_stack([lean - tilt[:, 1], tilt[:, 0], twist])
    controls.chest += np.column_stack([lean / 2, 0 * lean, -2.2 * twist])
    controls.head += np.column_stack([-lean, -tilt[:, 0] / 2, 1.1 * twist])
    for index, (_, sign) in enumerate(SIDES):
        calm = 1 if sign > 0 else 0.6  # the sword arm swings less
        back = -sign * calm * left_back
        controls.arms[:, index, 0] += _by_speed(speed, 0, 24, 44, 58) * back + lean
        controls.arms[:, index, 1] += _by_speed(speed, 0, 0, 6, 6)
        controls.arms[:, index, 3] += _by_speed(speed, 0, 8, 62, 70) - _by_speed(speed, 0, 10, 14, 16) * back


def _keep_feet_in_reach(controls: Controls) -> None:
    """Lowers the hips, gently, wherever a leg would have to stretch."""
    sockets = np.array([joint(f"Thigh.{side}") for side, _ in SIDES]) + controls.shift[:, None]
    spans = controls.ankles - apply(about(2, controls.root[:, None, 2]), sockets) - controls.root[:, None] * (1, 1, 0)
    level = np.einsum("fsi,fsi->fs", spans[..., :2], spans[..., :2])
    drop = np.clip(-spans[..., 2] - np.sqrt(np.maximum((0.99 * LEG_LENGTH) ** 2 - level, 0)), 0, 0.15).max(axis=1)
    widened = np.maximum.reduce([np.roll(drop, frames) for frames in range(-2, 3)])
    controls.shift[:, 2] -= _smoothed(widened, 3)
