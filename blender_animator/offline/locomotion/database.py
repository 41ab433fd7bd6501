"""Prepares the takes that a character's locomotion uses, and builds the pose database from them."""

from dataclasses import dataclass, replace

import numpy as np

from ...model.character import Character
from ...model.clip import Clip
from ...model.clip_table import ClipTable
from ...model.distance_curve import DistanceCurve
from ...model.errors import Report
from ...model.graph import DistanceMotion, MatchingMotion, Motion
from ...model.locomotion import ClipRange, DatabaseKind, LocomotionSet, Marker, MarkerKind, TakeOverride
from ...model.pose_database import BipedBones, Features, LoopGrid, PoseDatabase, Take, TakeCurve
from ..clips.curves import mirrored
from .biped import find_body
from .contacts import swings_of
from .distance import distance_curve
from .features import extract_features
from .loop_grid import bake_loops
from .mirror import Mirror
from .one_shots import prepare_one_shot
from .stage import Stage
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
    mirrors: dict[str, int]  # by clip: the place of a distance-matched stop's mirror image
    kinds: dict[str, DatabaseKind]  # of `databases`
    grids: dict[str, LoopGrid]  # of those that blend

    @property
    def clips(self) -> list[Clip]:
        return [Clip(take.take.clip, self.rate, take.keys, curves=take.curves) for take in self.takes]

    def playing(self, poses: ClipTable) -> PoseDatabase:
        """With `poses` made from `clips`."""
        takes = tuple(
            Take(max(float(t.take.start), 0.0), t.take.mirror, t.loop, bool(t.airborne[-2:].any()), t.rate / self.rate)
            for t in self.takes
        )
        rows = ((take.root, take.velocity * (self.rate / take.rate), take.contacts) for take in self.takes)
        roots, velocities, contacts = (np.concatenate(parts, dtype=np.float32) for parts in zip(*rows, strict=True))
        curves = tuple(self._curve(name, take, curve) for name, (take, curve) in self.curves.items())
        swings = [swings_of(t.places[:, self.body.toes], t.root, t.contacts, t.loop) for t in self.takes]
        feet = contacts, np.concatenate(swings, dtype=np.float32)
        played = roots, velocities, *feet, self.features, curves, tuple(self.grids.values())
        return PoseDatabase(poses.skeleton, self.body, self.rate, poses, takes, *played)

    def _curve(self, name: str, take: int, curve: DistanceCurve) -> TakeCurve:
        toes = self.takes[take].places[: None if curve.kind == MarkerKind.STOP else 0, self.body.toes, :2]
        return TakeCurve(take, _cruising_speed(curve), curve, self.mirrors.get(name, -1), toes)


def prepare_database(character: Character, report: Report) -> PreparedDatabase | None:
    """None where no clip is used. Refuses settings that can't work; warns of missing clips and empty databases."""
    settings = character.locomotion or LocomotionSet()
    wanted = _wanted_takes(character, settings, report)
    markers = _markers(character, settings, report)
    used = {take.clip for takes in wanted.values() for take in takes} | markers.keys()
    if not used:
        return None
    kinds = {database.name: database.kind for database in settings.databases if database.name in wanted}
    keys = {
        name: [(take, kinds[name]) for take in takes]
        for name, takes in wanted.items()
        if kinds[name] is not DatabaseKind.BLEND
    }
    shelf = _Shelf(character, wanted, list(markers), report)
    shelf.add([key for members in keys.values() for key in members])
    databases = {name: tuple(shelf.places[key] for key in keys.get(name, ())) for name in wanted}
    searched = [take for (_, kind), take in shelf.places.items() if kind is DatabaseKind.SEARCH]
    grids = {name: shelf.bake(name, wanted[name]) for name in wanted if name not in keys}
    databases |= {name: tuple(grid.takes) for name, grid in grids.items()}
    stage, matched = shelf.stage, list(shelf.takes)
    features = extract_features(settings.schema, stage.skeleton, stage.body, matched, searched) if matched else None
    whole = {name: (ClipRange(name), DatabaseKind.SEARCH) for name in markers}
    shelf.add(list(whole.values()))
    curves = {
        name: (shelf.places[key], distance_curve(shelf.takes[shelf.places[key]], markers[name]))
        for name, key in whole.items()
    }
    for name, (_, curve) in curves.items():
        if problem := curve.problem():
            report.warn(f"The distance curve of '{name}' {problem}")
    stops = [name for name, (_, curve) in curves.items() if curve.kind == MarkerKind.STOP and markers[name].mirror]
    images = {name: (ClipRange(name, mirror=True), DatabaseKind.SEARCH) for name in stops}
    shelf.add(list(images.values()))
    mirrors = {name: shelf.places[key] for name, key in images.items()}
    takes = tuple(shelf.takes)
    return PreparedDatabase(stage.body, shelf.rate, takes, databases, features, curves, mirrors, kinds, grids)


class _Shelf:
    """Prepared takes in the order that they were asked for, each once."""

    def __init__(
        self, character: Character, wanted: dict[str, list[ClipRange]], marked: list[str], report: Report
    ) -> None:
        settings, skeleton = character.locomotion or LocomotionSet(), character.skeleton
        self._clips, self._curves, self._report = {c.name: c for c in character.clips}, character.curves, report
        self._overrides = {override.clip: override for override in settings.overrides}
        self.stage = Stage(skeleton, find_body(skeleton, character.clips, settings), character.clips)
        names = [take.clip for takes in wanted.values() for take in takes] + marked
        self.rate = common_rate([self._clips[name] for name in names])
        self.takes: list[PreparedTake] = []
        self.places: dict[tuple[ClipRange, DatabaseKind], int] = {}

    def add(self, keys: list[tuple[ClipRange, DatabaseKind]]) -> None:
        """A mirror image needs its original, here or from before."""
        keys, skeleton = [key for key in dict.fromkeys(keys) if key not in self.places], self.stage.skeleton
        made = {key: self.takes[place] for key, place in self.places.items() if not key[0].mirror}
        for done, (take, kind) in enumerate(key for key in keys if not key[0].mirror):
            self._report.progress(done / len(keys), f"Preparing {take.clip}")
            made[take, kind] = self._prepared(take, kind)
        if images := [key for key in keys if key[0].mirror]:
            mirror = Mirror.of(skeleton, self.stage.body, list(made.values()))
            for take, kind in images:
                made[take, kind] = self._image(mirror.reflect(skeleton, made[replace(take, mirror=False), kind]))
        for key in keys:
            self.places[key] = len(self.takes)
            self.takes.append(made[key])

    def bake(self, name: str, takes: list[ClipRange]) -> LoopGrid:
        self._report.progress(0.9, f"Warping {name}")
        baked, first = bake_loops(self.stage, name, takes, self._overrides, self.rate), len(self.takes)
        self.takes += [self._image(take) if take.take.mirror else take for take in baked.takes]
        return LoopGrid(first, baked.speeds)

    def _prepared(self, take: ClipRange, kind: DatabaseKind) -> PreparedTake:
        clip, loop = self._clips[take.clip], self._overrides.get(take.clip, TakeOverride(take.clip)).loop
        if kind is DatabaseKind.ONCE:
            return prepare_one_shot(self.stage, clip, take, self.rate, loop)
        prepared = prepare_take(self.stage.skeleton, self.stage.body, clip, take, self.rate)
        return prepared if loop is None else replace(prepared, loop=loop)

    def _image(self, take: PreparedTake) -> PreparedTake:
        return replace(take, curves=mirrored(take.curves, self._curves))


def database_inputs(character: Character) -> tuple[object, ...]:
    """Equal for two characters that would build the same database."""
    settings = character.locomotion or LocomotionSet()
    bones, markers = (settings.hips, settings.feet, settings.toes), _markers(character, settings, Report())
    return character.skeleton, character.clips, bones, settings.schema, settings.databases, markers, settings.overrides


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
