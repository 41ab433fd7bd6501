"""A rig's saved locomotion settings as a LocomotionSet, and back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import partial
from math import inf, isfinite
from typing import Any, TypeVar

from bpy.types import Action, Object

from ....model.errors import AnimatorError, Report
from ....model.ik_settings import IKSettings
from ....model.locomotion import (
    Chooser,
    ChooserRow,
    ChooserTest,
    ClipRange,
    Database,
    DatabaseKind,
    Feature,
    FeatureKind,
    LocomotionSet,
    Marker,
    MarkerKind,
    Role,
    TakeOverride,
)
from ...marks import engine_name
from ...rate import scene_rate
from ..rigs import actions_by_clip, clip_name
from ..saved import require_version
from .settings import BONES, VERSION, is_set_up, locomotion_settings

Actions = Mapping[str, Action]  # by clip name
Numbers = TypeVar("Numbers")
_GROUPS = ("movement", "trajectory", "thresholds", "matching")


def read_locomotion(rig: Object, report: Report) -> LocomotionSet | None:
    """None until the rig has been set up. It writes nothing, and is quick enough to call at every redraw."""
    if not is_set_up(rig):
        return None
    _require_known_version(rig)
    stored, defaults = locomotion_settings(rig), LocomotionSet()
    hips, *ends = (_skeleton_name(rig, getattr(stored, role)) for role in BONES)
    return LocomotionSet(
        hips=hips,
        feet=(ends[0], ends[1]),
        toes=(ends[2], ends[3]),
        schema=tuple(_read_feature(rig, feature) for feature in stored.schema),
        databases=tuple(_read_database(database, report) for database in stored.databases),
        chooser=Chooser(tuple(map(_read_row, stored.rows)), tuple(use.name for use in stored.fallback)),
        markers=tuple(read_marker(marker) for marker in stored.markers if marker.action),
        overrides=tuple(_read_override(override) for override in stored.overrides if override.action),
        ik=_with_bones(_read_numbers(stored.ik, defaults.ik), partial(_skeleton_name, rig)),
        **{name: _read_numbers(getattr(stored, name), getattr(defaults, name)) for name in _GROUPS},
    )


def write_locomotion(rig: Object, settings: LocomotionSet, actions: Actions | None = None) -> None:
    """Replace the rig's settings. `actions` are the rig's own unless given; a clip without one is left out."""
    _require_known_version(rig)
    _require_own_lists(rig)
    if actions is None:
        actions = actions_by_clip(rig)
    stored = locomotion_settings(rig)
    stored.version = VERSION
    for role, bone in zip(BONES, (settings.hips, *settings.feet, *settings.toes), strict=True):
        setattr(stored, role, _bone_name(rig, bone))
    for name in _GROUPS:
        write_numbers(getattr(stored, name), getattr(settings, name))
    write_numbers(stored.ik, _with_bones(settings.ik, partial(_bone_name, rig)))
    write_schema(rig, settings.schema)
    for item, database in _refilled(stored.databases, settings.databases):
        item.name, item.kind = database.name, database.kind.name
        for stored_take, take in _refilled(item.takes, [take for take in database.takes if take.clip in actions]):
            _write_take(stored_take, take, actions[take.clip])
    for item, row in _refilled(stored.rows, settings.chooser.rows):
        _write_row(item, row)
    for item, name in _refilled(stored.fallback, settings.chooser.fallback):
        item.name = name
    for item, marker in _refilled(stored.markers, [marker for marker in settings.markers if marker.clip in actions]):
        item.action, item.kind, item.automatic = actions[marker.clip], marker.kind.name, marker.seconds is None
        item.frame = frame_at(item.action, marker.seconds or 0.0)
        item.mirror = marker.mirror
    for item, override in _refilled(stored.overrides, [each for each in settings.overrides if each.clip in actions]):
        _write_override(item, override, actions[override.clip])
    stored.active_database = stored.active_row = stored.active_marker = 0
    stored.active_override = min(stored.active_override, max(len(stored.overrides) - 1, 0))


def _with_bones(ik: IKSettings, name_of: Callable[[str], str]) -> IKSettings:
    return replace(ik, head=name_of(ik.head), chest=name_of(ik.chest))


def _require_known_version(rig: Object) -> None:
    require_version(locomotion_settings(rig).version, VERSION, f"The locomotion of '{rig.name}'")


def _require_own_lists(rig: Object) -> None:
    """An override can add to its library's lists, but can't empty them."""
    if rig.override_library and is_set_up(rig.override_library.reference):  # type: ignore[arg-type]
        raise AnimatorError(f"'{rig.name}' takes its locomotion from a linked file. Set it up again in that file.")


def write_numbers(stored: Any, numbers: Any) -> None:
    """Every field is written, so that a later change of our defaults leaves saved characters as they were."""
    for field in fields(numbers):
        if is_dataclass(value := getattr(numbers, field.name)):
            write_numbers(getattr(stored, field.name), value)
        else:
            setattr(stored, field.name, value)


def write_schema(rig: Object, schema: Iterable[Feature]) -> None:
    _require_own_lists(rig)
    stored = locomotion_settings(rig)
    for item, feature in _refilled(stored.schema, schema):
        item.kind, item.weight, item.bone = feature.kind.name, feature.weight, _bone_name(rig, feature.bone)
        for time, seconds in _refilled(item.times, feature.times):
            time.seconds = seconds
    stored.active_feature = 0


def read_marker(marker: Any) -> Marker:
    seconds = None if marker.automatic else _seconds_at(marker.action, marker.frame)
    return Marker(clip_name(marker.action), MarkerKind[marker.kind], seconds, marker.mirror)


def frame_at(action: Action, seconds: float) -> float:
    """The action's frame number that far into its clip."""
    return round(action.frame_range[0] + seconds * scene_rate(), 3)


def _seconds_at(action: Action, frame: float) -> float:
    return max(frame - action.frame_range[0], 0.0) / scene_rate()


def _typed(number: float) -> float:
    """Blender keeps single precision. This gives the 0.3 that the user typed, not 0.30000001192."""
    return float(f"{number:.7g}")


def _read_numbers(stored: Any, defaults: Numbers) -> Numbers:
    def read(name: str) -> object:
        value, default = getattr(stored, name), getattr(defaults, name)
        if is_dataclass(default):
            return _read_numbers(value, default)
        return _typed(value) if isinstance(value, float) else value

    return replace(defaults, **{field.name: read(field.name) for field in fields(defaults)})  # type: ignore[arg-type, type-var]


def _read_feature(rig: Object, feature: Any) -> Feature:
    times = tuple(_typed(time.seconds) for time in feature.times)
    return Feature(FeatureKind[feature.kind], _typed(feature.weight), times, _skeleton_name(rig, feature.bone))


def _read_database(database: Any, report: Report) -> Database:
    if not all(take.action for take in database.takes):
        report.warn(f"A take in the database '{database.name}' has no action. Choose one, or remove the take.")
    takes = tuple(_read_take(take) for take in database.takes if take.action)
    return Database(database.name, takes, DatabaseKind[database.kind])


def _read_override(stored: Any) -> TakeOverride:
    return TakeOverride(
        clip_name(stored.action),
        Role[stored.role],
        None if stored.loop == "AUTO" else stored.loop == "YES",
        _typed(stored.speed) if stored.use_speed else None,
        _typed(stored.direction) if stored.use_direction else None,
    )


def _write_override(stored: Any, override: TakeOverride, action: Action) -> None:
    stored.action, stored.role = action, override.role.name
    stored.loop = "AUTO" if override.loop is None else "YES" if override.loop else "NO"
    stored.use_speed, stored.speed = override.speed is not None, 1.0 if override.speed is None else override.speed
    stored.use_direction, stored.direction = override.direction is not None, override.direction or 0.0


def _read_take(take: Any) -> ClipRange:
    action = take.action
    if not take.trim:
        return ClipRange(clip_name(action), mirror=take.mirror)
    end = inf if take.end >= action.frame_range[1] else _seconds_at(action, take.end)
    return ClipRange(clip_name(action), _seconds_at(action, take.start), end, take.mirror)


def _write_take(stored: Any, take: ClipRange, action: Action) -> None:
    first, last = action.frame_range[:]
    stored.action, stored.mirror = action, take.mirror
    stored.start, stored.end = frame_at(action, take.start), min(frame_at(action, take.end), last)
    stored.trim = stored.start > first + 1e-3 or stored.end < last - 1e-3


def _read_row(row: Any) -> ChooserRow:
    tests = (
        ChooserTest(
            it.value, _typed(it.low) if it.use_low else -inf, _typed(it.high) if it.use_high else inf, it.negate
        )
        for it in row.tests
    )
    return ChooserRow(row.name, tuple(tests), tuple(use.name for use in row.databases))


def _write_row(stored: Any, row: ChooserRow) -> None:
    stored.name = row.name
    for item, test in _refilled(stored.tests, row.tests):
        item.value, item.negate = test.value, test.negate
        item.use_low, item.use_high = isfinite(test.low), isfinite(test.high)
        item.low, item.high = (end if isfinite(end) else 0.0 for end in (test.low, test.high))
    for item, name in _refilled(stored.databases, row.databases):
        item.name = name


def _refilled(items: Any, values: Iterable[Any]) -> Iterable[tuple[Any, Any]]:
    """Empties a collection, then gives a new item for each value. Adding the next one invalidates the last."""
    items.clear()
    return ((items.add(), value) for value in values)


def _skeleton_name(rig: Object, name: str) -> str:
    bone = rig.data.bones.get(name)  # type: ignore[union-attr]
    return engine_name(bone) if bone else name


def _bone_name(rig: Object, name: str) -> str:
    bones = rig.data.bones if name else ()  # type: ignore[union-attr]
    return next((bone.name for bone in bones if engine_name(bone) == name), name)
