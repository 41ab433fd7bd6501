"""The sample's animations."""

import numpy as np

from ..model.arrays import Floats
from ..model.clip import Clip
from ..offline.clips.root_motion import in_place
from .gait import RUN, SPRINT, WALK, Course, cycle_seconds, stride
from .puppet import RATE, Controls, eased, solve
from .skeleton import SKELETON


def basic_clips() -> tuple[Clip, ...]:
    """On the spot, for the graph's states."""
    walk, run = (
        in_place(SKELETON, stride(name, cycle_seconds(speed), _straight(speed)))
        for name, speed in (("Walk", WALK), ("Run", RUN))
    )
    return _idle(), walk, run, _jump(), _attack()


def travelling_clips() -> tuple[Clip, ...]:
    """Over the ground, for distance matching and motion matching."""
    clips = [stride("SprintForward", 3.0, _straight(SPRINT))]
    for gait, speed, ramp in (("Walk", WALK, 0.7), ("Run", RUN, 0.9)):
        clips += [
            stride(f"{gait}Forward", 4.0, _straight(speed)),
            stride(f"{gait}Start", 3.0, _changing_speed((0.5, 0), (0.5 + ramp, speed))),
            stride(f"{gait}Stop", 3.5, _changing_speed((1.3, speed), (1.3 + ramp, 0))),
            stride(f"{gait}Pivot", 4.0, _pivoting(speed, ramp)),
            stride(f"{gait}TurnLeft", 6.0, _turning(speed, 1)),
            stride(f"{gait}TurnRight", 6.0, _turning(speed, -1)),
        ]
    return tuple(clips)


def _straight(speed: float) -> Course:
    return _changing_speed((0, speed), (1, speed))


def _changing_speed(*keys: tuple[float, float]) -> Course:
    return lambda times: (eased(times, *keys), 0 * times, 0 * times)


def _pivoting(speed: float, ramp: float) -> Course:
    def course(times: Floats) -> tuple[Floats, Floats, Floats]:
        forward = eased(times, (1.8 - ramp, speed), (1.8 + ramp, -speed))
        return np.abs(forward), np.where(forward < 0, 180.0, 0.0), eased(times, (1.4, 0), (2.3, 180))

    return course


def _turning(speed: float, sign: float) -> Course:
    """A 45 degree turn, then a 100 degree one that it slows down for."""

    def course(times: Floats) -> tuple[Floats, Floats, Floats]:
        way = sign * eased(times, (1.0, 0), (1.8, 45), (3.3, 45), (4.4, 145))
        return speed * eased(times, (3.1, 1), (3.85, 0.7), (4.6, 1)), way, way

    return course


def _standing(seconds: float) -> tuple[Floats, Controls]:
    times = np.arange(round(seconds * RATE) + 1) / RATE
    return times, Controls.standing(len(times))


def _idle() -> Clip:
    times, controls = _standing(4.0)
    sway, breath = np.sin(np.pi * times / 2)[:, None], (1 - np.cos(np.pi * times))[:, None] / 2
    controls.shift += sway * (0.014, 0, 0) + breath * (0, 0, -0.008)
    controls.hips += sway * (0, -1.5, 0)
    controls.chest += sway * (0, 2.5, 2) + breath * (2.5, 0, 0)
    controls.head += sway * (0, -1, 12) + breath * (-1.5, 0, 0)
    controls.arms += breath[:, None] * (-2, 2, 0, 5, 0)
    return solve("Idle", controls)


def _jump() -> Clip:
    times, controls = _standing(1.2)
    take_off, landing = 0.35, 0.85
    flight = np.clip((times - take_off) / (landing - take_off), 0, 1)
    height = 4 * 0.42 * flight * (1 - flight)
    crouch = eased(times, (0, 0), (0.2, 1), (0.38, 0), (0.82, 0), (0.95, 0.9), (1.2, 0))[:, None]
    tuck = np.sin(np.pi * flight)[:, None] ** 2
    controls.shift += crouch * (0, 0.07, -0.22) + height[:, None] * (0, 0, 1)
    controls.hips += crouch * (24, 0, 0)
    controls.chest += crouch * (14, 0, 0) + tuck * (-6, 0, 0)
    controls.head += crouch * (-24, 0, 0)
    controls.ankles[..., 2] += height[:, None]
    controls.ankles += tuck[:, None] * ((0, -0.14, 0.3), (0, 0.14, 0.18))
    controls.feet[..., 0] += 35 * np.sin(np.pi * flight)[:, None]
    rest = 0, 0, 0, 0, 0
    back, up, out = (35, 8, 0, 10, 0), (-75, 28, -10, 35, 0), (-30, 30, -10, 25, 0)
    controls.arms += eased(times, (0, rest), (0.2, back), (0.5, up), (0.9, out), (1.2, rest))[:, None]
    return solve("Jump", controls)


def _attack() -> Clip:
    times, controls = _standing(1.0)

    def swing(raised: tuple[float, ...], struck: tuple[float, ...]) -> Floats:
        rest = np.zeros(len(raised))
        return eased(times, (0, rest), (0.3, raised), (0.46, struck), (0.6, 1.06 * np.array(struck)), (1, rest))

    controls.shift += swing((-0.02, 0.04, -0.03), (0.01, -0.17, -0.12))
    controls.hips += swing((-3, 0, -18), (10, 0, 14))
    controls.chest += swing((-10, 0, -26), (16, 0, 24))
    controls.head += swing((8, 0, 38), (-18, 0, -32))
    controls.arms[:, 0] += swing((-45, 15, 10, 45, 0), (25, 22, 0, 45, 0))
    controls.arms[:, 1] += swing((-140, 22, -15, 45, -40), (-72, 0, -8, -8, 18))
    controls.ankles[:, 0, 1] += eased(times, (0.22, 0), (0.44, -0.38), (0.68, -0.38), (0.96, 0))
    controls.ankles[:, 0, 2] += eased(times, (0.18, 0), (0.32, 0.1), (0.46, 0), (0.66, 0), (0.82, 0.07), (0.98, 0))
    return solve("Attack", controls)
