"""Shape keys, keyed custom properties and visibility over a rig's takes, as named curves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import bpy
import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats
from ...model.character import Character
from ...model.curves import Curve, CurveKey, CurveKind, CurveValues
from ...model.errors import AnimatorError, Report
from ...model.names import listed, unique_name
from ...model.steps import Steps
from .. import marks
from ..versions import playing_fcurves
from .action_ranges import ActionRange
from .curve_sources import (
    Role,
    Source,
    driving_bone,
    driving_properties,
    hiding_sources,
    property_sources,
    shape_sources,
    split_property,
)
from .evaluator import RigEvaluator, evaluator_for
from .fcurves import sample_curves

_SAME = 1e-6


@dataclass(eq=False)
class _Sampled:
    """One source, or several that play as one."""

    sources: list[Source]
    default: float
    tracks: dict[str, Floats]  # by clip

    def plays_like(self, other: "_Sampled") -> bool:
        pairs = [
            (self.tracks.get(c, self.default), other.tracks.get(c, other.default)) for c in self.tracks | other.tracks
        ]
        return all(np.allclose(*pair, 0, _SAME) for pair in [(self.default, other.default), *pairs])


@dataclass(frozen=True, eq=False)
class SceneCurves:
    """Holds no Blender data, so it outlasts undo."""

    defaults: Mapping[CurveKey, float] = field(default_factory=dict)
    by_clip: Mapping[str, CurveValues] = field(default_factory=dict)
    keys: Mapping[object, CurveKey] = field(default_factory=dict)  # by each source's identity
    bones: Mapping[CurveKey, str | None] = field(default_factory=dict)  # whose transform drives each
    baked: frozenset[str] = frozenset()  # properties that drive something

    def onto(self, character: Character) -> Character:
        places = {name: place for place, name in enumerate(character.skeleton.names)}
        curves = tuple(
            Curve(name, kind, default, places.get(self.bones[kind, name] or "", -1))
            for (kind, name), default in self.defaults.items()
            if not (kind is CurveKind.VISIBILITY and self._never_shows(name))
        )
        return replace(character, curves=curves, baked_curves=self.baked)

    def ever_shown(self, objects: Sequence[Object], report: Report) -> list[Object]:
        if hidden := [obj.name for obj in objects if self._never_shows(marks.engine_name(obj))]:
            report.warn(f"No clip shows {listed(hidden)}, so that is left out. Key it to show in one.")
        return [obj for obj in objects if obj.name not in hidden]

    def _never_shows(self, mesh: str) -> bool:
        key = CurveKind.VISIBILITY, mesh
        return not (self.defaults.get(key, 1) or any(np.any(own.get(key, 0)) for own in self.by_clip.values()))


def read_curves(
    rig: Object, objects: Sequence[Object], takes: Sequence[ActionRange], report: Report
) -> Steps[SceneCurves]:
    """`objects` are the model's meshes. Blender is left as it was."""
    sources = _sources(rig, objects, takes)
    if not sources:
        return SceneCurves()
    sampled = yield from _sample(rig, sources, takes, report)
    named = _named(sampled, report)
    driving = driving_properties([*bpy.data.objects, *bpy.data.armatures, *bpy.data.shape_keys])
    return SceneCurves(
        {key: own.default for key, own in named.items()},
        {t.name: {key: own.tracks[t.name] for key, own in named.items() if t.name in own.tracks} for t in takes},
        {source.identity: key for key, own in named.items() for source in own.sources},
        {key: driving_bone(own.sources[0], rig) for key, own in named.items()},
        frozenset(name for (_, name), own in named.items() if any((s.owner, s.path) in driving for s in own.sources)),
    )


def reread_curves(rig: Object, objects: Sequence[Object], take: ActionRange, known: SceneCurves) -> Steps[CurveValues]:
    """One take again, for the curves that there are."""
    sources = [source for source in _sources(rig, objects, [take]) if source.identity in known.keys]
    sampled = (yield from _sample(rig, sources, [take], Report())) if sources else []
    return {known.keys[own.sources[0].identity]: own.tracks[take.name] for own in sampled if own.tracks}


def _sources(rig: Object, objects: Sequence[Object], takes: Sequence[ActionRange]) -> list[Source]:
    return [*shape_sources(objects), *property_sources(rig, takes), *hiding_sources(objects)]


def _sample(
    rig: Object, sources: Sequence[Source], takes: Sequence[ActionRange], report: Report
) -> Steps[list[_Sampled]]:
    overwritten = {it for it in sources if it.role is Role.PROPERTY and _is_played(it)}
    with evaluator_for(rig, hiding=True) as evaluator, _watching(evaluator, sources):
        graph = evaluator.rest(None, bpy.context.scene.frame_start)
        sampled = [_Sampled([it], _reset_value(it) if it in overwritten else it.value(graph), {}) for it in sources]
        # With no clip playing, these still have a driver, or an action that is no clip's.
        restless = [own for own in sampled if own.sources[0].is_driven or _is_played(own.sources[0])]
        own_keys = [
            it for it in sources if it.role is Role.SHAPE and it.owner not in evaluator.driven and _is_played(it)
        ]
        if own_keys and takes:
            report.note(
                f"The shape keys of {listed(sorted({it.holder for it in own_keys}))} have their own action, which "
                "plays in every clip. To make it a clip instead, give it a fake user."
            )
        for done, take in enumerate(takes):
            report.progress(done / len(takes), take.name)
            stepped = sampled if take.roles is None else restless
            _read_keys([own for own in sampled if own not in stepped], take)
            yield from _step_through(evaluator, stepped, take)
    for own in sampled:
        if broken := [clip for clip, values in own.tracks.items() if not np.isfinite(values).all()]:
            raise AnimatorError(
                f"In {listed(broken)}, '{own.sources[0].name}' is infinite or not a number. Correct its keys or driver."
            )
    return [own for own in sampled if own.sources[0].role is not Role.HIDING] + _visibilities(sampled)


def _is_played(source: Source) -> bool:
    return source.among(playing_fcurves(source.owner.animation_data)) is not None  # type: ignore[attr-defined]


def _reset_value(source: Source) -> float:
    """A custom property's Default Value."""
    struct, name = split_property(source.owner, source.path)
    default = struct.id_properties_ui(name).as_dict().get("default", 0)
    return float(np.ravel(default).take(source.index or 0, mode="clip"))


@contextmanager
def _watching(evaluator: RigEvaluator, sources: Sequence[Source]) -> Iterator[None]:
    """An Empty that reads the sources makes Blender evaluate them, and not the meshes that they belong to."""
    watcher = bpy.data.objects.new(".Blender Animator", None)
    try:
        driver = watcher.driver_add("location", 0).driver  # type: ignore[union-attr]
        driver.type = "SUM"
        for source in sources:
            target = driver.variables.new().targets[0]
            target.id_type, target.id = source.owner.id_type, source.owner
            target.data_path = source.path + ("" if source.index is None else f"[{source.index}]")
        evaluator.show([watcher])
        yield
    finally:
        bpy.data.objects.remove(watcher)


def _read_keys(sampled: Sequence[_Sampled], take: ActionRange) -> None:
    """Straight from the take's curves, as Blender would write them."""
    keyed = {}
    for own in sampled:
        source, channels = own.sources[0], (take.roles or {}).get(own.sources[0].owner)
        if curve := channels and source.among(
            filter(None, [channels.fcurves.find(source.path, index=source.index or 0)])
        ):
            keyed[own] = curve
    for own, values in zip(keyed, sample_curves(list(keyed.values()), take.frames) if keyed else (), strict=True):
        own.tracks[take.name] = _as_stored(own.sources[0], values)


def _as_stored(source: Source, values: Floats) -> Floats:
    struct, name = split_property(source.owner, source.path)
    if source.role is Role.SHAPE:
        return values.clip(struct.slider_min, struct.slider_max)
    kind = np.asarray(source.owner.path_resolve(source.path)).dtype.kind
    if kind == "b":
        return 1.0 * (values > 1 - _SAME)
    limits = struct.id_properties_ui(name).as_dict()
    return (np.trunc(values) if kind == "i" else values).clip(limits.get("min", -np.inf), limits.get("max", np.inf))


def _step_through(evaluator: RigEvaluator, sampled: Sequence[_Sampled], take: ActionRange) -> Steps[None]:
    """A value that stays at its default gets a track only if the take keys what drives it."""
    if not sampled:
        return
    evaluator.play(take.action)
    rows = []
    for frame in take.frames.tolist():
        graph: Depsgraph = evaluator.at(frame)
        rows.append([own.sources[0].value(graph) for own in sampled])
        yield
    for own, values in zip(sampled, np.array(rows).T, strict=True):
        keyed = (it.startswith(path) for owner, path in own.sources[0].inputs for it in take.paths.get(owner, ()))
        if not np.allclose(values, own.default, 0, _SAME) or any(keyed):
            own.tracks[take.name] = values


def _visibilities(sampled: Sequence[_Sampled]) -> list[_Sampled]:
    """One for each object. Where a clip animates one of its two switches alone, that one decides."""
    groups = defaultdict(list)
    for own in (own for own in sampled if own.sources[0].role is Role.HIDING):
        groups[own.sources[0].owner].append(own)
    return [
        _Sampled(
            [own.sources[0] for own in group],
            1 - max(own.default for own in group),
            {
                clip: 1 - np.max([own.tracks[clip] for own in group if clip in own.tracks], axis=0)
                for clip in {clip for own in group for clip in own.tracks}
            },
        )
        for group in groups.values()
    ]


def _named(sampled: Sequence[_Sampled], report: Report) -> dict[CurveKey, _Sampled]:
    """Namesakes that always have the same value become one curve. Of others, only the first keeps the plain name."""
    named: dict[CurveKey, _Sampled] = {}
    namesakes: dict[CurveKey, list[_Sampled]] = defaultdict(list)
    for own in sorted(sampled, key=lambda own: (own.sources[0].role, not own.tracks)):
        source = own.sources[0]
        key = CurveKind.VISIBILITY if source.role is Role.HIDING else CurveKind.VALUE, source.name
        if twin := next(filter(own.plays_like, namesakes[key]), None):
            twin.sources += own.sources
            twin.tracks = own.tracks | twin.tracks
        else:
            namesakes[key].append(own)
            named.setdefault(key, own)
    renamed = []
    for (kind, name), own in ((key, own) for key, group in namesakes.items() for own in group[1:]):
        if kind is CurveKind.VISIBILITY:
            report.warn(f"Two meshes are exported as '{name}', so they show and hide together. Rename one.")
        else:
            renamed.append(unique_name(f"{own.sources[0].holder}/{name}", {name for _, name in named}))
            named[kind, renamed[-1]] = own
    if renamed:
        report.note(f"Named after their owners, because other curves have their names: {listed(renamed)}.")
    return named
