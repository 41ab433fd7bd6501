"""A controller and an animator, joined."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.arrays import Floats
from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.graph import ParameterKind
from ...model.ground import extended, turned
from ...model.locomotion import LOCOMOTION_VALUES, LocomotionSet
from ...offline.locomotion.database import locomotion_motions
from ...offline.locomotion.setup import matching_graph
from ..animator import Animator
from ..events import PlaybackEvents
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


class Locomotion:
    """Moves and animates `count` instances of a character. Give input to `controller`; read poses from `animator`."""

    def __init__(self, character: Character, count: int = 1) -> None:
        character = _with_state(character)
        self.controller = Controller(character, count)
        self.animator = Animator(replace(character, graph=None), count)
        self._snapshot = self.controller.snapshot
        self._drivers: Drivers | None = None
        self._attach(character)

    @property
    def warnings(self) -> list[str]:
        """What was wrong with the setup but could be worked around."""
        return list(self._report.warnings)

    def step(self, dt: float) -> PlaybackEvents:
        """Move the controller, then animate from its snapshot."""
        return self.animate(self.controller.step(dt), dt)

    def animate(self, snapshot: Snapshot, dt: float) -> PlaybackEvents:
        """Step the animator alone. It reads nothing but `snapshot`, so the controller may run on another thread."""
        animator = self.animator
        if len(snapshot.speeds) != animator.count:
            raise AnimatorError(f"The snapshot has {len(snapshot.speeds)} instances, not {animator.count}.")
        self._snapshot = snapshot
        for parameter in self._sourced:
            values = snapshot.value(parameter.source)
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
        assert self._drivers
        instances = self.controller._chosen(instance)[:1]
        _, driver = self._drivers.by_state.get(self.animator._status(int(instances[0]))[0], (None, None))
        if driver is None:
            return None
        driver.adopt(instances)
        database, player, snapshot = driver.database, driver.player, self._snapshot
        take, frame = database.takes[player.takes[instances[0]]], float(player.frames[instances[0]])
        times = snapshot.trajectory.times
        reach = int(np.abs(times).max() * take.rate) + 2
        path = extended(take.root, reach, take.loop)
        path = path[np.rint(frame + times * take.rate).astype(int) + reach] - path[round(frame) + reach]
        x, y, heading = player.roots[instances[0]]
        place = snapshot.positions[instances[0]] + ((x, y, 0) - snapshot.continuous_positions[instances[0]]) * (1, 1, 0)
        positions: Floats = turned(path * (1, 1, 0), heading - take.root[round(frame), 2]) + place
        seconds, trajectory = max(take.take.start, 0) + frame / take.rate, path[None, :, 2] + heading
        match = Match(
            take.take.clip, seconds, take.take.mirror, None, (), {}, Trajectory(times, positions[None], trajectory)
        )
        if not isinstance(driver, MatchingDriver) or not database.features:
            return match
        features, row = database.features, int(driver.chosen[instances[0]])
        squares = driver.costs(instances)[0]
        costs = dict.fromkeys(features.labels, 0.0)
        for label, columns in zip(features.labels, features.columns, strict=True):
            costs[label] += float(squares[columns].sum())
        databases = driver.search_sets.by_row[row].databases
        return replace(match, row=None if row < 0 else row, databases=databases, costs=costs)

    def _reload(self, character: Character) -> None:
        """Carry on with an edited character. Takes are prepared again only if the edit touches them."""
        character = _with_state(character)
        self._attach(character)
        self.controller._configure(character.locomotion or LocomotionSet())

    def _attach(self, character: Character) -> None:
        report = Report()
        self._drivers = Drivers(character, lambda: self._snapshot, report, self._drivers)
        self._report, self._raised = report, dict[str, np.ndarray]()
        self.animator._drivers = self._drivers
        self.animator._reload(character)
        known = {value.name for value in LOCOMOTION_VALUES}
        parameters = [p for p in character.graph.parameters if p.source] if character.graph else []
        self._sourced = [parameter for parameter in parameters if parameter.source in known]
        for parameter in parameters:
            if parameter.source not in known:
                report.warn(
                    f"The parameter '{parameter.name}' reads '{parameter.source}', which is not a locomotion value."
                )


def _with_state(character: Character) -> Character:
    """A character with databases whose graph pays locomotion no heed gets one motion-matching state instead."""
    if not isinstance(character, Character):
        raise AnimatorError(f"Locomotion moves a character, not {character!r}. Get one from load_character().")
    listens = character.graph and any(parameter.source for parameter in character.graph.parameters)
    if listens or locomotion_motions(character):
        return character
    if not character.locomotion or not character.locomotion.databases:
        raise AnimatorError(
            f"'{character.name}' has no locomotion: no pose database, and no state or parameter that uses it. "
            "Set it up in the Locomotion panel, or export with --locomotion."
        )
    return replace(character, graph=matching_graph())
