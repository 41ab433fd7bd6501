"""Everything that is built from a character's locomotion settings and clips."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...model.arrays import Bools, Floats, Ints
from ...model.character import Character
from ...model.errors import Report
from ...model.graph import DistanceMotion, MatchingMotion, Motion
from ...model.locomotion import ClipRange, LocomotionSet, Marker
from ...model.locomotion_checks import check_settings
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from .biped import BipedBones, find_body
from .distance import DistanceCurve, distance_curve
from .features import Features
from .mirror import Mirror
from .takes import PreparedTake, common_rate, prepare_take


@dataclass(frozen=True, eq=False)
class PoseDatabase:
    """Prepared takes end to end, a row a frame at one rate. The databases' takes come first."""

    skeleton: Skeleton
    body: BipedBones
    rate: float
    takes: tuple[PreparedTake, ...]
    databases: dict[str, tuple[int, ...]]  # places in `takes`; none is empty
    features: Features | None  # a row for each frame of the databases' takes
    curves: dict[str, tuple[int, DistanceCurve]]  # by clip: its place in `takes`, and its curve
    mirror: Mirror | None

    @cached_property
    def frames(self) -> Ints:
        return np.array([take.frames for take in self.takes], int)

    @cached_property
    def first_rows(self) -> Ints:
        return np.cumsum(self.frames) - self.frames

    @cached_property
    def loops(self) -> Bools:
        return np.array([take.loop for take in self.takes], bool)

    @cached_property
    def jumps(self) -> Bools:
        """The takes that end in the air, and so hold their last pose until the character lands."""
        return np.array([take.airborne[-2:].any() for take in self.takes], bool)

    @cached_property
    def take_of_row(self) -> Ints:
        return np.repeat(np.arange(len(self.takes)), self.frames)

    @cached_property
    def keys(self) -> Pose:
        parts = zip(*((t.keys.translation, t.keys.rotation, t.keys.stretch) for t in self.takes), strict=True)
        return Pose(*map(np.concatenate, parts))

    @cached_property
    def velocities(self) -> Floats:
        """The root's, in its own space, shape (rows, 3)."""
        return np.concatenate([take.velocity for take in self.takes])

    @cached_property
    def contacts(self) -> Floats:
        return np.concatenate([take.contacts for take in self.takes])

    def searchable(self, takes: Ints, end_margin: float) -> Ints:
        """The rows of `takes` that a search may jump to. A take shorter than the margin offers its first."""
        margins = np.where(self.loops[takes], 1, max(round(end_margin * self.rate), 1))
        counts = np.maximum(self.frames[takes] - margins, 1)
        return np.concatenate([first + np.arange(n) for first, n in zip(self.first_rows[takes], counts, strict=True)])


def build_database(character: Character, report: Report) -> PoseDatabase | None:
    """None where no clip is used. Refuses settings that can't work; warns of missing clips and empty databases."""
    settings = character.locomotion or LocomotionSet()
    check_settings(settings, report)
    skeleton, clips = character.skeleton, {clip.name: clip for clip in character.clips}
    wanted = _wanted_takes(character, settings, report)
    markers = _markers(character, settings, report)
    used = [clips[take.clip] for takes in wanted.values() for take in takes] + [clips[name] for name in markers]
    if not used:
        return None
    body, rate = find_body(skeleton, character.clips, settings), common_rate(used)
    if body.thighs is None and settings.matching.foot_lock:
        report.warn("The feet don't hang from a thigh and a shin below the hips, so they can't be locked.")
    searched = list(dict.fromkeys(take for takes in wanted.values() for take in takes))
    order = list(dict.fromkeys([*searched, *map(ClipRange, markers)]))
    prepared = {}
    for done, take in enumerate(plain := [take for take in order if not take.mirror]):
        report.progress(done / len(order), f"Preparing {take.clip}")
        prepared[take] = prepare_take(skeleton, body, clips[take.clip], take, rate)
    mirror = None
    if len(plain) < len(order):
        mirror = Mirror.of(skeleton, body, list(prepared.values()))
        prepared |= {t: mirror.reflect(skeleton, prepared[replace(t, mirror=False)]) for t in order if t.mirror}
    takes = tuple(prepared[take] for take in order)
    places = {take: place for place, take in enumerate(order)}
    curves = {
        name: (places[ClipRange(name)], distance_curve(prepared[ClipRange(name)], markers[name])) for name in markers
    }
    for name, (_, curve) in curves.items():
        if problem := curve.problem():
            report.warn(f"The distance curve of '{name}' {problem}")
    features = Features.of(settings.schema, skeleton, body, takes[: len(searched)]) if searched else None
    databases = {name: tuple(places[take] for take in members) for name, members in wanted.items()}
    return PoseDatabase(skeleton, body, rate, takes, databases, features, curves, mirror)


def database_inputs(character: Character) -> tuple[object, ...]:
    """Equal for two characters that would build the same library."""
    settings = character.locomotion or LocomotionSet()
    bones, markers = (settings.hips, settings.feet, settings.toes), _markers(character, settings, Report())
    return character.skeleton, character.clips, bones, settings.schema, settings.databases, markers


def locomotion_motions(character: Character) -> list[Motion]:
    """The graph's distance-matched and motion-matched motions."""
    states = [state for layer in character.graph.layers for state in layer.states] if character.graph else []
    return [state.motion for state in states if isinstance(state.motion, DistanceMotion | MatchingMotion)]


def _wanted_takes(character: Character, settings: LocomotionSet, report: Report) -> dict[str, list[ClipRange]]:
    """Each database's takes, with a mirrored one listed twice: as it is, and as its image."""
    names, wanted = {clip.name for clip in character.clips}, {}
    for database in settings.databases:
        takes = []
        for take in database.takes:
            if take.clip in names:
                takes += [replace(take, mirror=False), take]
            else:
                report.warn(f"The database '{database.name}' lists '{take.clip}', which is not an exported clip.")
        if takes:
            wanted[database.name] = list(dict.fromkeys(takes))
        else:
            report.warn(f"The database '{database.name}' is empty, so it is never searched. Add clips to it.")
    return wanted


def _markers(character: Character, settings: LocomotionSet, report: Report) -> dict[str, Marker]:
    motions = [motion for motion in locomotion_motions(character) if isinstance(motion, DistanceMotion)]
    markers = {motion.motion.clip: Marker(motion.motion.clip) for motion in motions}
    markers |= {marker.clip: marker for marker in settings.markers}
    names = {clip.name for clip in character.clips}
    for name in sorted(markers.keys() - names - {""}):
        report.warn(f"'{name}' is set up for distance matching, but is not an exported clip.")
    return {name: marker for name, marker in markers.items() if name in names}
