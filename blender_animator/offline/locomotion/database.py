"""Prepares the takes that a character's locomotion uses, and builds the pose database from them."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.character import Character
from ...model.clip import Clip
from ...model.clip_table import ClipTable
from ...model.distance_curve import DistanceCurve
from ...model.errors import Report
from ...model.graph import DistanceMotion, MatchingMotion, Motion
from ...model.locomotion import ClipRange, LocomotionSet, Marker
from ...model.pose_database import BipedBones, Features, PoseDatabase, Take, TakeCurve
from ..clips.curves import mirrored
from .biped import find_body
from .distance import distance_curve
from .features import extract_features
from .mirror import Mirror
from .takes import PreparedTake, common_rate, prepare_take


@dataclass(frozen=True, eq=False)
class PreparedDatabase:
    """The exact takes, at one rate. Those of the user's databases come first."""

    body: BipedBones
    rate: float
    takes: tuple[PreparedTake, ...]
    databases: dict[str, tuple[int, ...]]  # places in `takes`; none is empty
    features: Features | None  # a row for each frame of the databases' takes
    curves: dict[str, tuple[int, DistanceCurve]]  # by clip: its place in `takes`, and its curve

    @property
    def clips(self) -> list[Clip]:
        return [Clip(take.take.clip, self.rate, take.keys, curves=take.curves) for take in self.takes]

    def playing(self, poses: ClipTable) -> PoseDatabase:
        """With `poses` made from `clips`."""
        takes = tuple(
            Take(max(float(t.take.start), 0.0), t.take.mirror, t.loop, bool(t.airborne[-2:].any())) for t in self.takes
        )
        roots, velocities, contacts = (
            np.concatenate(parts, dtype=np.float32)
            for parts in zip(*((take.root, take.velocity, take.contacts) for take in self.takes), strict=True)
        )
        curves = tuple(TakeCurve(take, _cruising_speed(curve), curve) for take, curve in self.curves.values())
        return PoseDatabase(
            poses.skeleton, self.body, self.rate, poses, takes, roots, velocities, contacts, self.features, curves
        )


def prepare_database(character: Character, report: Report) -> PreparedDatabase | None:
    """None where no clip is used. Refuses settings that can't work; warns of missing clips and empty databases."""
    settings = character.locomotion or LocomotionSet()
    skeleton, clips = character.skeleton, {clip.name: clip for clip in character.clips}
    wanted = _wanted_takes(character, settings, report)
    markers = _markers(character, settings, report)
    used = [clips[take.clip] for takes in wanted.values() for take in takes] + [clips[name] for name in markers]
    if not used:
        return None
    body, rate = find_body(skeleton, character.clips, settings), common_rate(used)
    searched = list(dict.fromkeys(take for takes in wanted.values() for take in takes))
    order = list(dict.fromkeys([*searched, *map(ClipRange, markers)]))
    prepared = {}
    for done, take in enumerate(plain := [take for take in order if not take.mirror]):
        report.progress(done / len(order), f"Preparing {take.clip}")
        prepared[take] = prepare_take(skeleton, body, clips[take.clip], take, rate)
    if len(plain) < len(order):
        mirror = Mirror.of(skeleton, body, list(prepared.values()))
        prepared |= {t: mirror.reflect(skeleton, prepared[replace(t, mirror=False)]) for t in order if t.mirror}
        for take in (take for take in order if take.mirror):
            prepared[take] = replace(prepared[take], curves=mirrored(prepared[take].curves, character.curves))
    takes = tuple(prepared[take] for take in order)
    places = {take: place for place, take in enumerate(order)}
    curves = {
        name: (places[ClipRange(name)], distance_curve(prepared[ClipRange(name)], markers[name])) for name in markers
    }
    for name, (_, curve) in curves.items():
        if problem := curve.problem():
            report.warn(f"The distance curve of '{name}' {problem}")
    features = extract_features(settings.schema, skeleton, body, takes[: len(searched)]) if searched else None
    databases = {name: tuple(places[take] for take in members) for name, members in wanted.items()}
    return PreparedDatabase(body, rate, takes, databases, features, curves)


def database_inputs(character: Character) -> tuple[object, ...]:
    """Equal for two characters that would build the same database."""
    settings = character.locomotion or LocomotionSet()
    bones, markers = (settings.hips, settings.feet, settings.toes), _markers(character, settings, Report())
    return character.skeleton, character.clips, bones, settings.schema, settings.databases, markers


def locomotion_motions(character: Character) -> list[Motion]:
    """The graph's distance-matched and motion-matched motions."""
    states = [state for layer in character.graph.layers for state in layer.states] if character.graph else []
    return [state.motion for state in states if isinstance(state.motion, DistanceMotion | MatchingMotion)]


def _cruising_speed(curve: DistanceCurve) -> float:
    speeds = np.diff(curve.distances) / np.diff(curve.times)
    return float(np.median(speeds[speeds >= min(0.5 * speeds.max(), speeds.max())]))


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
