"""The character model: input in, an immutable snapshot out."""

import math
from collections.abc import Iterable
from dataclasses import astuple

import numpy as np
from numpy.typing import ArrayLike

from ....model.arrays import Floats, Ints
from ....model.character import Character
from ....model.errors import AnimatorError, ArgumentError, Report
from ....model.locomotion import Gait, LocomotionSet
from ....model.locomotion_checks import check_settings
from ....model.vectors import length
from ...arguments import Instances, all_instances, array_of, chosen_of, number_of, numbers_of, of_type, step_of
from .approach import stop_distance
from .collision import World
from .motor import Motor
from .observation import observe
from .replication import MoveInput, ReplicatedState
from .snapshot import Snapshot, Tick
from .trajectory import History, Trajectory, sample_times, swept

_INPUTS = ("move", "face", "walk", "sprint", "crouch", "jump")
_STOP_SHARES = np.linspace(0, 1, 9)  # a pivot's way is curved, so its length is summed in pieces


class Controller:
    """Moves `count` characters. It needs no clips, so a server can run it alone; without a character, on defaults."""

    def __init__(self, character: Character | None = None, count: int = 1) -> None:
        self._everyone, self._motor, self._history = all_instances(count), Motor(count), History(count)
        self._sequences, self._time = np.zeros(count, np.int64), 0.0
        self._world = World(np.zeros((0, 3, 3)), 0.0, LocomotionSet().movement)
        self.reload(character)
        self._snapshot = self._look(self._motor.tick(self._settings))

    @property
    def positions(self) -> Floats:
        """Of the feet, in world metres, shape (count, 3). Writing to them teleports."""
        return self._motor.positions

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._motor.positions[:] = numbers_of(values, self.positions.shape, "positions")

    @property
    def headings(self) -> Floats:
        """Radians about Z, shape (count,); at 0 a character faces -Y. They can be written."""
        return self._motor.headings

    @headings.setter
    def headings(self, values: ArrayLike) -> None:
        self._motor.headings[:] = numbers_of(values, self.headings.shape, "headings")

    @property
    def snapshot(self) -> Snapshot:
        """What the latest step returned."""
        return self._snapshot

    def set_input(
        self,
        instances: Instances = None,
        *,
        move: ArrayLike | None = None,
        face: ArrayLike | None = None,
        walk: ArrayLike | None = None,
        sprint: ArrayLike | None = None,
        crouch: ArrayLike | None = None,
        jump: ArrayLike | None = None,
    ) -> None:
        """Change the inputs given; the others hold. Each takes one value, or one for each of `instances`.

        `move` is a world x and y no longer than 1. `face` is a direction, or (0, 0) to face the way of travel.
        Sprinting cancels walking, and `walk` is ignored meanwhile. A jump is used up by the next step.
        """
        inputs = move, face, walk, sprint, crouch, jump
        self._motor.set_input(self._chosen(instances), dict(zip(_INPUTS, inputs, strict=True)))

    def toggle_walk(self, instances: Instances = None) -> None:
        """Switch between walking and running. Does nothing while sprinting."""
        self.set_input(instances, walk=~self._motor.walk[self._chosen(instances)])

    def signal_traversed(self, instances: Instances = None) -> None:
        """Say that a vault or climb, which the game moves itself, has just ended."""
        self._motor.since_traversed[self._chosen(instances)] = -np.inf

    def set_collision(self, triangles: ArrayLike = (), floor: float | None = 0.0) -> None:
        """What the characters meet: world triangles (count, 3, 3), over an endless floor at that height, or none."""
        corners, floor = array_of(triangles, "triangles"), None if floor is None else number_of(floor, "floor")
        if (corners.size and corners.shape[1:] != (3, 3)) or not math.isfinite(floor or 0):
            raise AnimatorError(f"Collision takes triangles of shape (count, 3, 3), not {corners.shape}, and a floor.")
        if not np.isfinite(corners).all():
            raise AnimatorError("A collision triangle has a corner that is NaN or infinite. Check its object.")
        self._world = World(corners.reshape(-1, 3, 3), -np.inf if floor is None else floor, self._settings.movement)

    def ground(self, points: ArrayLike, instances: ArrayLike | None = None) -> tuple[Floats, Floats]:
        """The collision as a ground query: the height (NaN for none) and the normal below each point (count, 3)."""
        points = array_of(points, "points")
        return self._world.ground(numbers_of(points, (*points.shape[:1], 3), "points"))

    def step(self, dt: float) -> Snapshot:
        """Let `dt` seconds pass."""
        dt = step_of(dt)
        motor = self._motor
        if not (np.isfinite(motor.positions).all() and np.isfinite(motor.headings).all()):
            raise AnimatorError("A position or heading is NaN or infinite. Check what was written to the controller.")
        motor.speed_scales[:] = 1
        if dt > 0:
            motor.step(self._settings.movement, self._world, dt)
        return self._passed(dt)

    def observe(
        self, dt: float, positions: ArrayLike, velocities: ArrayLike, headings: ArrayLike | None, in_air: ArrayLike
    ) -> Snapshot:
        """In place of `step`, for Locomotion.follow: take what a game's own physics did in `dt` seconds."""
        dt = step_of(dt)
        count = len(self._everyone)
        observe(
            self._motor,
            self._settings.movement,
            dt,
            numbers_of(positions, (count, 3), "positions"),
            numbers_of(velocities, (count, 3), "velocities"),
            None if headings is None else numbers_of(headings, (count,), "headings"),
            numbers_of(in_air, (count,), "in_air flags") != 0,
        )
        return self._passed(dt)

    def _passed(self, dt: float) -> Snapshot:
        motor = self._motor
        if dt > 0:
            self._time += dt
            self._history.record(self._time, motor.travel, -self._past[0])
        motor.aim()
        np.maximum(motor.since_traversed, 0, out=motor.since_traversed)
        self._snapshot = self._look(Tick(*(getattr(self._snapshot, name) for name in Tick.__dataclass_fields__)))
        return self._snapshot

    def move_input(self, instance: int = 0) -> MoveInput:
        """On the owner, before each step: the input to send, and to keep until the authority has applied it."""
        motor, at = self._motor, int(self._chosen(instance)[0])
        self._sequences[at] += 1
        flags = (bool(flag[at]) for flag in (motor.walk, motor.sprint, motor.crouch, motor.jump))
        move, face = (tuple(vector[at].astype(np.float32).tolist()) for vector in (motor.move, motor.face))
        return MoveInput(int(self._sequences[at]), move, face, *flags)

    def apply_move_input(self, wishes: MoveInput, instance: int = 0) -> None:
        """On the authority, before each step. Gait and speed follow from this side's own settings."""
        self._motor.set_input(self._chosen(instance), _inputs_of(wishes))
        self._sequences[instance] = wishes.sequence

    wishes, apply_wishes = move_input, apply_move_input  # their first names

    def replicated_state(self, instance: int = 0) -> ReplicatedState:
        """On the authority, after a step: what to send to the owner and the observers."""
        at = int(self._chosen(instance)[0])
        return self._motor.state(at, int(self._sequences[at]), self._settings.thresholds.landed_seconds)

    def follow(self, state: ReplicatedState, instance: int = 0) -> None:
        """On an observer: take the authority's state. Steps carry on from it until the next arrives."""
        motor, at = self._motor, int(self._chosen(instance)[0])
        of_type(state, ReplicatedState, "state")
        gait = {"walk": state.gait == Gait.WALK, "sprint": state.gait == Gait.SPRINT}
        face = (math.sin(state.wanted_heading), -math.cos(state.wanted_heading))
        self.set_input(at, move=state.move, face=face, crouch=state.crouching, **gait)
        motor.place(at, state)
        motor.landing_velocities[at] = state.landing_velocity
        if state.landed != (motor.since_landed[at] <= self._settings.thresholds.landed_seconds):
            motor.since_landed[at] = 0 if state.landed else np.inf

    def reconcile(self, state: ReplicatedState, sent: Iterable[tuple[MoveInput, float]], instance: int = 0) -> None:
        """On the owner: take the authority's state, and replay the (wishes, dt) that it hasn't applied yet."""
        replay = Motor(1)
        replay.place(0, of_type(state, ReplicatedState, "state"))
        try:
            pairs = [(wishes, dt) for wishes, dt in sent]
        except (TypeError, ValueError):
            raise ArgumentError(f"What was sent is a list of (MoveInput, dt), not {sent!r:.80}.") from None
        for wishes, dt in pairs:
            if of_type(wishes, MoveInput, "input").sequence > state.sequence and step_of(dt) > 0:
                replay.set_input(np.zeros(1, int), _inputs_of(wishes))
                replay.step(self._settings.movement, self._world, dt)
        self._motor.place(int(self._chosen(instance)[0]), replay.state(0, 0, 0))

    def reload(self, character: Character | None) -> None:
        """Take the settings of another version of the character, and carry on."""
        own = None if character is None else of_type(character, Character, "character").locomotion
        settings = own or LocomotionSet()
        check_settings(settings, Report())
        self._settings = settings
        self._past, self._future = sample_times(settings)
        self._predictions = np.array([astuple(settings.trajectory.idle), astuple(settings.trajectory.moving)])
        self._world = World(self._world.triangles, self._world.floor, settings.movement)

    def _look(self, last: Tick) -> Snapshot:
        motor, settings, movement = self._motor, self._settings, self._settings.movement
        now = motor.tick(settings)
        approach = motor.approach(movement)
        way, _ = approach.after(np.where(now.in_air, 0, approach.until_stop())[:, None] * _STOP_SHARES)
        return Snapshot(
            **vars(now),
            last=last,
            trajectory=self._trajectory(now),
            stop_positions=now.positions + np.pad(way[:, -1], ((0, 0), (0, 1))),
            stop_distances=length(np.diff(way, axis=1)).sum(axis=1),
            landing_velocities=motor.landing_velocities.copy(),
            just_landed=motor.since_landed <= settings.thresholds.landed_seconds,
            just_traversed=motor.since_traversed <= settings.thresholds.traversed_seconds,
            thresholds=settings.thresholds,
            braking_distances=stop_distance(now.speeds, *np.array([movement.braking, movement.braking_friction])),
            continuous_positions=motor.travel[:, :3].copy(),
            ground=self._world.ground if len(self._world.triangles) else None,
        )

    def _trajectory(self, now: Tick) -> Trajectory:
        motor, movement = self._motor, self._settings.movement
        speed_scale, push_scale, turn_scale = self._predictions[now.moving.astype(int)].T
        shifts, _ = motor.approach(movement, speed_scale, push_scale).after(self._future)
        turns, _ = motor.turning(movement.turn_seconds / turn_scale[:, None], self._future)
        ahead = swept(self._world, now.positions, shifts, now.velocities[:, 2], now.in_air, self._future)
        behind = self._history.before_now(self._past)
        positions = np.concatenate([behind[..., :3] + now.positions[:, None], ahead], axis=1)
        headings = np.concatenate([behind[..., 3], turns], axis=1) + now.headings[:, None]
        return Trajectory(np.concatenate([self._past, self._future]), positions, headings)

    def _chosen(self, instances: Instances) -> Ints:
        return chosen_of(self._everyone, instances).reshape(-1)


def _inputs_of(wishes: MoveInput) -> dict[str, ArrayLike]:
    of_type(wishes, MoveInput, "input")
    return {name: getattr(wishes, name) for name in _INPUTS}
