"""A preview that locomotion moves: by the user's keys, along a curve, or at random."""

import math
from enum import Enum, auto

import numpy as np
from bpy.types import Object

from ...model.arrays import Floats
from ...model.character import Character
from ...model.clip import Clip
from ...model.errors import AnimatorError, Report
from ...model.ground import heading_of
from ...model.locomotion import LocomotionSet, Movement
from ...model.vectors import length, unit
from ...offline.locomotion.compiler import tell_warnings
from ...runtime.events import PlaybackEvents
from ...runtime.locomotion.locomotion import Locomotion, Match
from ...runtime.locomotion.movement.steering import PathFollower, Wanderer
from ...scene.properties.locomotion.settings import locomotion_settings
from ...scene.properties.units import model_unit
from ...scene.read.world import obstacle_triangles, path_of
from .. import playback as previews
from ..player import Playback
from .drawing import draw_trajectories
from .pilot import Pilot
from .recorder import PoseRecorder

_LONGEST_TICK = 1 / 30  # seconds; a slow viewport gets several ticks a frame
_MOST_TICKED = 200  # instances times ticks in a frame, or a crowd would fall further behind with every one
_LONGEST_FALL = 50.0  # metres


class Steering(Enum):
    KEYS = auto()  # the watched instance; the others wander
    CURVE = auto()
    WANDER = auto()


class Run:
    """A Playback's controller. Like it, it holds no Blender data: `follow` copies what it needs."""

    _matched: tuple[int, Match | None]  # the instance that was last asked about, or -1
    _follower: PathFollower

    def __init__(self, playback: Playback, rig: Object, steering: Steering) -> None:
        self.steering = steering
        self.pilot: Pilot | None = None
        self.problem = ""  # why the curve or the collision objects aren't as the scene has them
        self._triangles: Floats = np.zeros((0, 3, 3))
        self._warnings: list[str] = []
        self._floor: float | None = 0.0
        self._path: tuple[Floats, bool] | None = None
        self._read(rig)
        self._begin(playback)

    @property
    def movement(self) -> Movement:
        return self._settings.movement

    def match(self, instance: int) -> Match | None:
        """Worked out once for all that show one moment."""
        if self._matched[0] != instance:
            self._matched = instance, self.locomotion.match(instance)
        return self._matched[1]

    @property
    def sets_graph_aside(self) -> bool:
        """Whether motion matching plays alone, because the rig's graph pays locomotion no heed."""
        stepper = self.locomotion.animator.stepper
        return stepper.graph is not stepper.asset.graphs[0]

    def row_name(self, match: Match) -> str:
        rows = self._settings.chooser.rows
        return rows[match.row].name if match.row is not None and match.row < len(rows) else ""

    def steer_by(self, playback: Playback, rig: Object, steering: Steering) -> None:
        """A curve is walked from its start. Otherwise the characters carry on from where they are."""
        path = _path_for(rig) if steering is Steering.CURVE else None
        self.steering, self.pilot, self._path = steering, None, path
        if path:
            playback.rearrange(playback.spec)
        self.locomotion.controller.set_input(playback.watched, move=(0, 0), walk=False, sprint=False)

    def restart(self, playback: Playback) -> None:
        try:
            self._begin(playback)
        except AnimatorError:
            playback.driver = None  # the plain crowd that it has just made plays on, and shows the refusal
            raise

    def reload(self, playback: Playback, character: Character) -> None:
        self.locomotion.reload(character)
        self._adopt(playback, character)

    def follow(self, rig: Object, scene_changed: bool) -> None:
        self._read_display(rig)  # a script's change of these isn't reported as a change of the scene
        if not scene_changed:
            return
        triangles, floor, path, radius = self._triangles, self._floor, self._path, self._radius
        try:
            self._read(rig)
            if floor != self._floor or not np.array_equal(triangles, self._triangles):
                self.locomotion.controller.set_collision(self._triangles, self._floor)
            self.problem = ""
        except AnimatorError as refusal:
            self.problem = str(refusal)
        if radius != self._radius:
            self._wanderer = Wanderer(len(self._homes), self._homes, self._radius, self._seed)
        if self._path and path and (path[1] != self._path[1] or not np.array_equal(path[0], self._path[0])):
            covered, self._follower = self._follower.covered, self._new_follower(self._path)
            self._follower.covered = covered

    def step(self, playback: Playback, seconds: float) -> PlaybackEvents | None:
        controller = self.locomotion.controller
        ticks = max(min(math.ceil(seconds / _LONGEST_TICK - 1e-6), _MOST_TICKED // len(self._homes)), 1)
        for _ in range(ticks):
            self._give_input(playback.watched, seconds / ticks)
            events = self.locomotion.step(seconds / ticks)
            playback.note(events)
            self._recorder.add(self.locomotion.animator, playback.watched)
        self._matched = -1, None
        if self._floor is None and self._has_fallen():
            raise AnimatorError("A character fell out of the world. Turn on Floor under Collision, then press Reset.")
        if self.pilot and self.follows_view:
            self.pilot.follow(controller.positions[playback.watched] + (0, 0, self.movement.height / 2), seconds)
        return None

    def draw(self, playback: Playback) -> None:
        if self._shows_trajectories:
            snapshot = self.locomotion.controller.snapshot
            draw_trajectories(snapshot, playback.watched, self.match(playback.watched), self.movement.radius)

    def recording(self, name: str, rate: float, last_seconds: float) -> Clip:
        return self._recorder.clip(name, rate, last_seconds)

    def _read_display(self, rig: Object) -> None:
        settings = locomotion_settings(rig).preview
        self._shows_trajectories, self.shows_match = settings.show_trajectories, settings.show_match

    def _read(self, rig: Object) -> None:
        self._read_display(rig)
        settings = locomotion_settings(rig).preview
        self._gait, self._radius, self.follows_view = settings.gait, settings.wander_radius, settings.follow_view
        if self.steering is Steering.CURVE:
            self._path = _path_for(rig)
        unit = model_unit(rig)
        self._triangles, self._floor = (
            obstacle_triangles(rig) * unit,
            settings.floor * unit if settings.use_floor else None,
        )

    def _begin(self, playback: Playback) -> None:
        """Takes over the new crowd of `playback`, unless locomotion refuses the character."""
        plain, everyone = playback.animator, slice(None)
        character = playback.built(playback.character, playback.spec, driven=True)
        self.locomotion, self._recorder = Locomotion(character, plain.count), PoseRecorder()
        self._adopt(playback, character)
        self._homes, headings = playback.footings(everyone), plain.headings
        self._seed = playback.spec.variety.seed
        if self._path:
            self._follower = self._new_follower(self._path)
            self._homes, headings = _queue(self._path[0], plain.count, 4 * self.movement.radius)
        if self._floor is not None:
            self._homes[:, 2] = np.maximum(self._homes[:, 2], self._floor)
        self._wanderer = Wanderer(plain.count, self._homes, self._radius, self._seed)
        controller = self.locomotion.controller
        controller.positions, controller.headings = self._homes, headings
        controller.set_collision(self._triangles, self._floor)
        self.locomotion.step(0)
        playback.take_over(self.locomotion.animator)

    def _adopt(self, playback: Playback, character: Character) -> None:
        self._settings = character.locomotion or LocomotionSet()
        self._matched = -1, None
        tell_warnings(self.locomotion.warnings, report := Report())
        mended, self._warnings = self._warnings, report.warnings
        playback.warnings[:] = [*(it for it in playback.warnings if it not in mended), *self._warnings]

    def _has_fallen(self) -> bool:
        bottom = self._triangles[..., 2].min(initial=self._homes[0, 2])
        return bool(self.locomotion.controller.positions[:, 2].min() < bottom - _LONGEST_FALL)

    def _new_follower(self, path: tuple[Floats, bool]) -> PathFollower:
        return PathFollower(path[0], self.locomotion.animator.count, path[1], self.movement.height / Movement.height)

    def _give_input(self, watched: int, seconds: float) -> None:
        controller, everyone = self.locomotion.controller, np.arange(len(self._homes))
        led = everyone[everyone != watched] if self.steering is Steering.KEYS else everyone
        if len(led):
            snapshot = controller.snapshot
            moves = self._follower.moves(snapshot) if self._path else self._wanderer.moves(snapshot, seconds)
            walk = led % 4 != 3 if self._gait == "MIXED" else self._gait == "WALK"
            sprint = self._gait == "SPRINT"
            controller.set_input(led, move=moves[led], face=(0, 0), walk=walk, sprint=sprint, crouch=False)
        if self.pilot:
            self.pilot.steer(controller, watched)
        elif self.steering is Steering.KEYS:
            controller.set_input(watched, move=(0, 0), sprint=False)


def _queue(path: Floats, count: int, gap: float) -> tuple[Floats, Floats]:
    """Places (count, 3) in a line behind the path's start, and the heading along it."""
    offsets = path[:, :2] - path[0, :2]
    ahead = unit(offsets[(length(offsets) > 0.01 * gap).argmax()][None])
    return path[0] - gap * np.arange(count)[:, None] * np.append(ahead, 0), heading_of(ahead)


def _require_motion(character: Character) -> None:
    databases = character.locomotion.databases if character.locomotion else ()
    if databases and not any(database.takes for database in databases):
        raise AnimatorError(f"The databases of '{character.name}' hold no takes. Add some, or press Set Up Again.")


def run_of(rig: Object | None) -> Run | None:
    playback = previews.playback_of(rig)
    return playback.driver if playback and isinstance(playback.driver, Run) else None


def start_run(rig: Object, steering: Steering, report: Report) -> Run:
    """Play the rig's preview under locomotion. A refusal leaves an open preview as it was, and opens none."""
    if steering is Steering.CURVE:
        path_of(locomotion_settings(rig).preview.curve)  # refused before the bake, which takes a while
    previews.follow_edits()
    was_open = previews.playback_of(rig) is not None
    playback = previews.playback_of(rig) or previews.bake(rig, report)
    try:
        if playback.problem:
            previews.bake(rig, report)  # raises it again, unless it has passed
        _require_motion(playback.character)
        if run := run_of(rig):
            run.steer_by(playback, rig, steering)
        else:
            playback.driver = run = Run(playback, rig, steering)
    except AnimatorError:
        if not was_open:
            previews.stop(rig)
        raise
    tell_warnings(run.locomotion.warnings, report)
    playback.resume()
    previews.refresh()
    return run


def _path_for(rig: Object) -> tuple[Floats, bool]:
    """In metres."""
    points, is_closed = path_of(locomotion_settings(rig).preview.curve)
    return points * model_unit(rig), is_closed
