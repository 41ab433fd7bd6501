"""All that animation knows of the characters. Nothing in it ever changes, so any thread may read it."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ....model.arrays import Bools, Floats, Ints
from ....model.errors import AnimatorError
from ....model.ground import HAIR, heading_of, turned, wrapped
from ....model.locomotion import Thresholds
from ....model.vectors import length, unit
from ...ik.placement import GroundQuery
from .trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Tick:
    """The characters at one moment, in world space. Each array's first axis is the instance."""

    positions: Floats  # (count, 3)
    headings: Floats
    velocities: Floats  # (count, 3)
    input_accelerations: Floats  # (count, 2)
    acceleration_shares: Floats  # of the maximum
    accelerations: Floats  # (count, 3) as measured
    speeds: Floats  # over the ground
    wanted_headings: Floats
    in_air: Bools
    moving: Bools
    gaits: Ints  # 0 walk, 1 run, 2 sprint
    crouching: Bools


@dataclass(frozen=True, eq=False)
class Snapshot(Tick):
    """This tick, the last, and what follows from them. `value` reads what conditions and choosers read."""

    last: Tick
    trajectory: Trajectory
    stop_positions: Floats  # (count, 3) where each will stop or pivot; its position when it will do neither
    stop_distances: Floats  # metres to go until then
    landing_velocities: Floats  # (count, 3) at the latest landing
    just_landed: Bools
    just_traversed: Bools
    # The rest are for this package alone.
    thresholds: Thresholds
    braking_distances: Floats  # metres that each would need to stop if its input ended now
    continuous_positions: Floats  # (count, 3) all movement so far, without teleports
    ground: GroundQuery | None  # the collision triangles, if there are any

    def __post_init__(self) -> None:
        for owner in (self, self.last, self.trajectory):
            for field in fields(owner):
                if isinstance(array := getattr(owner, field.name), np.ndarray):
                    _frozen(array)

    @cached_property
    def past_velocities(self) -> Floats:
        return _frozen(self.trajectory.velocity(-0.3, -0.2))

    @cached_property
    def current_velocities(self) -> Floats:
        return _frozen(self.trajectory.velocity(0.0, 0.2))

    @cached_property
    def future_velocities(self) -> Floats:
        return _frozen(self.trajectory.velocity(0.4, 0.5))

    def value(self, name: str) -> np.ndarray:
        """One of the locomotion values, such as "is_starting", for each instance."""
        if name not in _VALUES:
            raise AnimatorError(f"There is no locomotion value called {name!r}. Choose from: {', '.join(_VALUES)}.")
        values = _VALUES[name](self)
        # To nine places, so that a value that should be a round number is one.
        return np.floor(values * 1e9 + 0.5) / 1e9 if values.dtype == float else values


def _frozen(array: Floats) -> Floats:
    array.flags.writeable = False
    return array


def _future_speed(now: Snapshot) -> Floats:
    return length(now.future_velocities[:, :2])


def _is_moving(now: Snapshot) -> Bools:
    return now.moving & (now.acceleration_shares > 0) & (_future_speed(now) > now.thresholds.moving_speed)


def _turn_angle(now: Snapshot) -> Floats:
    """Toward the input while there is any, because a fast character needs more than half a second to reverse."""
    future = now.future_velocities[:, :2]
    reverses = (unit(now.input_accelerations) * future).sum(axis=1) * now.acceleration_shares < -HAIR
    future = np.where(reverses[:, None], now.input_accelerations, future)
    known = now.moving & (reverses | (_future_speed(now) > now.thresholds.moving_speed))
    return np.where(known, wrapped(heading_of(future) - heading_of(now.velocities)), 0)


def _is_pivoting(now: Snapshot) -> Bools:
    return ~now.in_air & (np.abs(_turn_angle(now)) >= now.thresholds.pivot_angle - HAIR) & (now.acceleration_shares > 0)


def _is_starting(now: Snapshot) -> Bools:
    gains = _future_speed(now) >= now.speeds + now.thresholds.starting_gain - HAIR
    return gains & ~now.in_air & ~_is_pivoting(now)


def _direction(now: Snapshot) -> Floats:
    return np.where(now.moving, wrapped(heading_of(now.velocities) - now.headings), 0)


def _facing_error(now: Snapshot) -> Floats:
    return wrapped(now.wanted_headings - now.headings)


def _should_turn_in_place(now: Snapshot) -> Bools:
    idle = ~now.moving & ~now.in_air & (now.acceleration_shares == 0)
    return idle & (np.abs(_facing_error(now)) >= now.thresholds.turn_in_place_angle - HAIR)


def _heavy(now: Snapshot) -> Bools:
    return -now.landing_velocities[:, 2] >= now.thresholds.heavy_landing_speed - HAIR


_VALUES: dict[str, Callable[[Snapshot], np.ndarray]] = {
    "movement_mode": lambda now: now.in_air.astype(int),
    "movement_state": lambda now: now.moving.astype(int),
    "gait": lambda now: now.gaits,
    "stance": lambda now: now.crouching.astype(int),
    "last_movement_mode": lambda now: now.last.in_air.astype(int),
    "last_movement_state": lambda now: now.last.moving.astype(int),
    "last_gait": lambda now: now.last.gaits,
    "last_stance": lambda now: now.last.crouching.astype(int),
    "speed": lambda now: now.speeds,
    "vertical_speed": lambda now: now.velocities[:, 2],
    "past_speed": lambda now: length(now.past_velocities[:, :2]),
    "current_speed": lambda now: length(now.current_velocities[:, :2]),
    "future_speed": _future_speed,
    "direction": lambda now: np.degrees(_direction(now)),
    "has_input": lambda now: now.acceleration_shares > 0,
    "acceleration_share": lambda now: now.acceleration_shares,
    "acceleration": lambda now: length(now.accelerations[:, :2]),
    "is_moving": _is_moving,
    "is_starting": _is_starting,
    "is_stopping": lambda now: now.moving & ~now.in_air & (now.acceleration_shares == 0),
    "is_pivoting": _is_pivoting,
    "should_turn_in_place": _should_turn_in_place,
    "should_spin": lambda now: now.moving & (np.abs(_direction(now)) >= now.thresholds.spin_angle - HAIR),
    "just_traversed": lambda now: now.just_traversed,
    "just_landed_light": lambda now: now.just_landed & ~_heavy(now),
    "just_landed_heavy": lambda now: now.just_landed & _heavy(now),
    "turn_angle": lambda now: np.degrees(_turn_angle(now)),
    "facing_error": lambda now: np.degrees(_facing_error(now)),
    "stop_distance": lambda now: now.stop_distances,
    "forward_speed": lambda now: -turned(now.velocities, -now.headings)[:, 1],
    "sideways_speed": lambda now: turned(now.velocities, -now.headings)[:, 0],
}
