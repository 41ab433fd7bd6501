"""The characters' changing state, and the physics that turns their input into movement."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ....model.arrays import Floats, Ints
from ....model.ground import HAIR, facing_of, heading_of, wrapped
from ....model.locomotion import Gait, LocomotionSet, Movement
from ....model.vectors import length, limited, unit
from ...arguments import numbers_of
from ...spring import settle
from .approach import closing, closing_seconds
from .collision import World
from .replication import ReplicatedState
from .snapshot import Tick


@dataclass(frozen=True, eq=False)
class Approach:
    """Velocities that go straight to the wanted ones. Vectors have shape (count, 2), the rest (count,)."""

    wanted: Floats
    gaps: Floats  # the velocity less the wanted one
    acceleration: Floats
    friction: Floats

    def after(self, seconds: Floats) -> tuple[Floats, Floats]:
        """Shifts and velocities at `seconds` (times,) or (count, times), shape (count, times, 2) each."""
        left, lag = closing(length(self.gaps)[:, None], self.acceleration[:, None], self.friction[:, None], seconds)
        wanted, along = self.wanted[:, None], unit(self.gaps)[:, None]
        shifts: Floats = np.multiply(wanted, seconds[..., None]) + along * lag[..., None]
        return shifts, wanted + along * left[..., None]

    def until_stop(self) -> Floats:
        """Seconds until each stops, or until it no longer moves against its wanted velocity. 0 for the others."""
        gap, speed = length(self.gaps), length(self.wanted)
        against = -(unit(self.gaps) * unit(self.wanted)).sum(axis=1)
        left = np.where(speed > 0, np.minimum(speed / np.maximum(against, 1e-12), gap), 0)
        return closing_seconds(gap, left, self.acceleration, self.friction)


class Motor:
    """Arrays over instances, in world space."""

    def __init__(self, count: int) -> None:
        self.move, self.face = np.zeros((2, count, 2))
        self.walk, self.sprint, self.crouch, self.jump, self.in_air = np.zeros((5, count), bool)
        self.positions, self.velocities, self.accelerations, self.landing_velocities = np.zeros((4, count, 3))
        self.headings, self.turn_rates, self.wanted_headings = np.zeros((3, count))
        self.since_landed, self.since_traversed = np.full((2, count), np.inf)
        self.travel = np.zeros((count, 4))  # x, y, z and heading, summed over every step
        self.speed_scales = np.ones(count)  # a game's own speeds over the set's
        self._stepped_headings = np.zeros(count)

    @property
    def gaits(self) -> Ints:
        return np.where(self.sprint, Gait.SPRINT, np.where(self.walk, Gait.WALK, Gait.RUN))

    def aim(self) -> None:
        """Want to face where asked, else where going. A heading that the game has set stays as set."""
        moved = self.headings != self._stepped_headings
        self.wanted_headings[moved] = self._stepped_headings[moved] = self.headings[moved]
        toward = np.where(self.face.any(axis=1, keepdims=True), self.face, self.move)
        self.wanted_headings[:] = np.where(toward.any(axis=1), heading_of(toward), self.wanted_headings)

    def face_toward(self, headings: Floats, turn_rates: Floats) -> None:
        self.headings[:] = self._stepped_headings[:] = headings
        self.turn_rates[:] = turn_rates

    def set_input(self, instances: Ints, inputs: Mapping[str, ArrayLike | None]) -> None:
        """Those of move, face, walk, sprint, crouch and jump that are given."""
        for name, value in inputs.items():
            if value is not None:
                held = getattr(self, name)
                numbers = numbers_of(value, (len(instances), *held.shape[1:]), f"{name} input")
                held[instances] = numbers != 0 if held.dtype == bool else limited(numbers, 1.0)
        self.walk &= ~self.sprint

    def state(self, at: int, sequence: int, landed_seconds: float) -> ReplicatedState:
        return ReplicatedState(
            sequence,
            tuple(self.positions[at].tolist()),
            tuple(self.velocities[at].tolist()),
            float(self.headings[at]),
            float(self.turn_rates[at]),
            float(self.wanted_headings[at]),
            tuple(self.move[at].tolist()),
            tuple(self.landing_velocities[at].tolist()),
            int(self.gaits[at]),
            bool(self.crouch[at]),
            bool(self.in_air[at]),
            bool(self.since_landed[at] <= landed_seconds),
        )

    def place(self, at: int, state: ReplicatedState) -> None:
        # A correction counts as travel, so that the animated body catches up instead of jumping.
        self.travel[at, :3] += state.position - self.positions[at]
        self.positions[at], self.velocities[at], self.in_air[at] = state.position, state.velocity, state.in_air
        self.headings[at] = self._stepped_headings[at] = state.heading
        self.turn_rates[at], self.wanted_headings[at] = state.turn_rate, state.wanted_heading

    def approach(self, movement: Movement, speed_scale: Floats | float = 1, push_scale: Floats | float = 1) -> Approach:
        speeds = np.array([movement.walk_speed, movement.run_speed, movement.sprint_speed])[self.gaits]
        ahead = (unit(self.move) * facing_of(self.wanted_headings)).sum(axis=1)
        share = np.interp(ahead, (-1, 0, 1), (movement.backward_share, movement.sideways_share, 1))
        share = share * self.speed_scales
        wanted = self.move * (np.where(self.crouch, movement.crouch_speed, speeds) * share * speed_scale)[:, None]
        pushed = self.move.any(axis=1)
        wanted = np.where((self.in_air & ~pushed)[:, None], self.velocities[:, :2], wanted)
        grip = np.where(self.in_air, max(movement.air_control, 1e-9), 1) * push_scale
        acceleration = np.where(pushed, movement.acceleration, movement.braking) * grip
        friction = np.where(pushed, movement.friction, movement.braking_friction) * grip
        return Approach(wanted, self.velocities[:, :2] - wanted, acceleration, friction)

    def turning(self, settling: Floats | float, seconds: Floats) -> tuple[Floats, Floats]:
        """Turns and turn rates after `seconds` (times,), shape (count, times) each."""
        error = (wrapped(self.headings) + wrapped(-self.wanted_headings))[:, None]
        error = np.where(np.abs(error) > np.pi + HAIR, wrapped(error), error)  # a reversal goes by way of heading 0
        left, rates = settle(error, self.turn_rates[:, None], settling, seconds)
        return left - error, rates

    def step(self, movement: Movement, world: World, seconds: float) -> None:
        self.aim()
        before = self.velocities.copy()
        jumps = self.jump & ~self.in_air
        rising = np.where(jumps, movement.jump_speed, np.where(self.in_air, before[:, 2], 0))
        self.in_air |= jumps
        self.jump[:] = False
        shifts, velocities = (values[:, 0] for values in self.approach(movement).after(np.array([seconds])))
        places, rising, self.in_air[:], landing = world.move(self.positions, shifts, rising, self.in_air, seconds)
        pushed = places[:, :2] - self.positions[:, :2] - shifts
        walls = unit(pushed) * (length(pushed) > 1e-7)[:, None]
        velocities = velocities - walls * np.minimum((velocities * walls).sum(axis=1, keepdims=True), 0)
        turns, self.turn_rates[:] = (
            values[:, 0] for values in self.turning(movement.turn_seconds, np.array([seconds]))
        )
        self.travel += np.column_stack([places - self.positions, turns])
        self.positions[:], self.velocities[:] = places, np.column_stack([velocities, rising])
        self.headings[:] = self._stepped_headings[:] = wrapped(self.headings + turns)
        self.accelerations[:] = (self.velocities - before) / seconds
        self.since_landed += seconds
        self.since_traversed += seconds
        landed = ~np.isnan(landing)
        self.since_landed[landed] = 0
        self.landing_velocities[landed] = np.column_stack([velocities, landing])[landed]

    def tick(self, settings: LocomotionSet) -> Tick:
        speeds = length(self.velocities[:, :2])
        return Tick(
            self.positions.copy(),
            self.headings.copy(),
            self.velocities.copy(),
            self.move * settings.movement.acceleration,
            length(self.move),
            self.accelerations.copy(),
            speeds,
            self.wanted_headings.copy(),
            self.in_air.copy(),
            speeds > settings.thresholds.moving_speed,
            self.gaits,
            self.crouch.copy(),
        )
