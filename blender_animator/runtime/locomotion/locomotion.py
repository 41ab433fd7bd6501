"""A controller and an animator, joined."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ...model.arrays import Floats, Ints
from ...model.character import Character
from ...model.errors import AnimatorError
from ...model.graph import ParameterKind
from ...model.ground import extended, turned
from ...model.locomotion import LOCOMOTION_VALUES
from ..animator import Animator
from ..arguments import asset_of, chosen_of, of_type, step_of
from ..events import PlaybackEvents
from ..ik.placement import Placement
from ..rules import Rules
from ..stepper import Stepper
from .matching.drivers import Drivers
from .matching.motion_matching import MatchingDriver
from .movement.controller import Controller
from .movement.snapshot import Snapshot
from .movement.trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class Match:
    """What one instance's matching state is playing, and why."""

    clip: str
    seconds: float  # into the clip
    mirrored: bool
    row: int | None  # of the chooser; None for the fallback, or where no chooser is asked
    databases: tuple[str, ...]
    costs: dict[str, float]  # by feature: the path's now, the pose's at the latest jump; none for distance matching
    trajectory: Trajectory  # the clip's own path from where the body is, for this one instance


class DrivenAnimator(Animator):
    """Plays the graph that locomotion uses, with drivers that read `snapshot`."""

    def __init__(self, character: Character, count: int, snapshot: Callable[[], Snapshot]) -> None:
        self._snapshot = snapshot
        self._travel = snapshot().continuous_positions
        super().__init__(character, count)

    def _step_ik(self, dt: float) -> tuple[Ints, Floats, Ints] | None:
        now = self._snapshot()
        for phase in self.drivers.phases if dt > 0 else ():
            assert isinstance(self.stepper, Stepper)
            phase.watch(self.stepper.clips, self.stepper.blended(), dt)
        moves, self._travel, ground = now.continuous_positions - self._travel, now.continuous_positions, self._ground
        if not self.ik or self.ik.is_idle(ground := ground or now.ground):
            return None
        at = Placement(now.positions, now.headings, moves, now.velocities[:, :2], now.in_air | self.in_air)
        return self.ik.step(at, ground, dt)

    def _new_stepper(self, character: Character, old: Rules | None) -> Rules:
        asset = asset_of(character)
        if not asset.locomotion or asset.locomotion.graph < 0:
            raise AnimatorError(
                f"'{character.name}' has no locomotion: no pose database, and no state or parameter that uses it. "
                "Set it up in the Locomotion panel, or export with --locomotion."
            )
        self.drivers: Drivers = Drivers(asset.locomotion, self._snapshot, self.drivers if old else None)
        return Stepper(asset, self.count, asset.locomotion.graph, self.drivers, old)


class Locomotion:
    """Moves and animates `count` instances of a character. Give input to `controller`; read poses from `animator`."""

    def __init__(self, character: Character, count: int = 1) -> None:
        asset_of(character)
        self.controller = Controller(character, count)
        self._snapshot = self.controller.snapshot
        self.animator = DrivenAnimator(character, count, lambda: self._snapshot)
        self._raised: dict[str, np.ndarray] = {}  # whether each trigger's source was on at the last tick

    @property
    def warnings(self) -> list[str]:
        """What was wrong with the setup but could be worked around."""
        locomotion = self.animator.stepper.asset.locomotion
        return list(locomotion.warnings if locomotion else ())

    def step(self, dt: float) -> PlaybackEvents:
        """Move the controller, then animate from its snapshot."""
        return self.animate(self.controller.step(dt), dt)

    def follow(
        self,
        dt: float,
        positions: ArrayLike,
        velocities: ArrayLike,
        *,
        move: ArrayLike = (0, 0),
        face: ArrayLike = (0, 0),
        headings: ArrayLike | None = None,
        in_air: ArrayLike = False,
        walk: ArrayLike = False,
        sprint: ArrayLike = False,
        crouch: ArrayLike = False,
    ) -> PlaybackEvents:
        """In place of `step`: animate characters that the game's own physics has moved during the last `dt` seconds.

        The inputs are those of Controller.set_input. Without `headings`, the characters turn as it would turn them.
        """
        self.controller.set_input(move=move, face=face, walk=walk, sprint=sprint, crouch=crouch)
        return self.animate(self.controller.observe(dt, positions, velocities, headings, in_air), dt)

    def animate(self, snapshot: Snapshot, dt: float) -> PlaybackEvents:
        """Step the animator alone. It reads nothing but `snapshot`, so the controller may run on another thread."""
        animator = self.animator
        dt = step_of(dt)
        if len(of_type(snapshot, Snapshot, "snapshot").speeds) != animator.count:
            raise AnimatorError(f"The snapshot has {len(snapshot.speeds)} instances, not {animator.count}.")
        self._snapshot = snapshot
        for parameter in (known for known in animator.stepper.graph.parameters if known.source >= 0):
            values = snapshot.value(LOCOMOTION_VALUES[parameter.source].name)
            if parameter.kind != ParameterKind.TRIGGER:
                animator.set(parameter.name, np.rint(values) if parameter.kind == ParameterKind.INT else values)
                continue
            rises = (values != 0) & ~self._raised.get(parameter.id, np.False_)
            self._raised[parameter.id] = values != 0
            animator.set(parameter.name, True, rises)
        # Before the step for the event handlers, and after it to undo root motion: the controller alone moves them.
        animator.positions, animator.headings = snapshot.positions, snapshot.headings
        events = animator.step(dt)
        animator.positions, animator.headings = snapshot.positions, snapshot.headings
        return events

    def match(self, instance: int = 0) -> Match | None:
        """None unless the instance's base layer is in a distance-matching or motion-matching state."""
        animator, snapshot = self.animator, self._snapshot
        instances = chosen_of(np.arange(animator.count), instance).reshape(-1)[:1]
        at = int(instances[0])
        _, driver = animator.drivers.by_state.get(animator.stepper.status(0, at).state, (None, None))
        if driver is None:
            return None
        driver.adopt(instances)
        database, player = driver.database, driver.player
        number, frame, times = int(player.takes[at]), float(player.frames[at]), snapshot.trajectory.times
        take, root = database.takes[number], database.root_of(number)
        rate = database.rate * (float(driver.paces(instances)[0]) if isinstance(driver, MatchingDriver) else 1)
        reach = int(np.abs(times).max() * rate) + 2
        path = extended(root, reach, take.loop)
        path = path[np.rint(frame + times * rate).astype(int) + reach] - path[round(frame) + reach]
        x, y, heading = player.roots[at]
        place = snapshot.positions[at] + ((x, y, 0) - snapshot.continuous_positions[at]) * (1, 1, 0)
        positions: Floats = turned(path * (1, 1, 0), heading - root[round(frame), 2]) + place
        seconds, trajectory = take.start + frame / (database.rate * take.pace), path[None, :, 2] + heading
        match = Match(
            database.poses.clips[number].name,
            seconds,
            take.mirrored,
            None,
            (),
            {},
            Trajectory(times, positions[None], trajectory),
        )
        if not isinstance(driver, MatchingDriver) or not database.features:
            return match
        features, row = database.features, int(driver.chosen[at])
        squares = driver.costs(instances)[0]
        costs = dict.fromkeys(features.labels, 0.0)
        for label, columns in zip(features.labels, features.columns, strict=True):
            costs[label] += float(squares[columns].sum())
        databases = driver.chooser.by_row[row].set.databases
        return replace(match, row=None if row < 0 else row, databases=databases, costs=costs)

    def reload(self, character: Character) -> None:
        """Carry on with another version of the character, such as a new export."""
        self.animator.reload(character)
        self.controller.reload(character)
