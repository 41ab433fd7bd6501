"""Refuses locomotion settings that would give nonsense, before anything is built from them."""

from dataclasses import asdict
from math import isfinite

from .errors import AnimatorError, Report
from .ik_settings import LONGEST_SECONDS
from .locomotion import LOCOMOTION_VALUES, LocomotionSet

_ABOVE_ZERO = {
    *("acceleration", "braking", "turn_seconds", "gravity", "radius", "height"),
    *("acceleration_scale", "turn_scale", "drift_seconds"),
}
_LONGEST_TRAJECTORY = 10.0  # seconds
_FASTEST = 10_000.0  # m/s


def check_settings(settings: LocomotionSet, report: Report) -> None:
    trajectory = settings.trajectory
    groups = (settings.movement, settings.thresholds, settings.matching, trajectory.idle, trajectory.moving)
    numbers = [item for group in groups for item in asdict(group).items()]
    numbers += [(name, value) for name, value in asdict(settings.ik).items() if not isinstance(value, str)]
    numbers += [("feature weight", feature.weight) for feature in settings.schema]
    for name, value in numbers:
        if not isfinite(value) or value < 0 or (value == 0 and name in _ABOVE_ZERO):
            least = "above 0" if name in _ABOVE_ZERO else "0 or more"
            raise AnimatorError(f"Locomotion's {name.replace('_', ' ')} is {value}. Set it to a number {least}.")
    if settings.ik.chest_share > 1 or settings.ik.height_seconds > LONGEST_SECONDS:
        raise AnimatorError(f"Keep the chest's share within 1, and the smoothing within {LONGEST_SECONDS:g} s.")
    times = [time for feature in settings.schema for time in feature.times]
    for time in (*times, trajectory.history_seconds, trajectory.prediction_seconds):
        if not abs(time) <= _LONGEST_TRAJECTORY:
            raise AnimatorError(f"The trajectory reaches {time} s. Keep it within {_LONGEST_TRAJECTORY:g} s of now.")
    for override in settings.overrides:
        if not (0 <= (override.speed or 0) <= _FASTEST and isfinite(override.direction or 0)):
            raise AnimatorError(
                f"The take '{override.clip}' is given the speed {override.speed} and the direction "
                f"{override.direction}. Give an angle, and from 0 to {_FASTEST:,g} m/s."
            )
    _check_chooser(settings, report)


def _check_chooser(settings: LocomotionSet, report: Report) -> None:
    names = [database.name for database in settings.databases]
    for name in names:
        if names.count(name) > 1:
            raise AnimatorError(f"Two locomotion databases are called '{name}'. Rename one.")
    values = {value.name for value in LOCOMOTION_VALUES}
    for row in settings.chooser.rows:
        for test in row.tests:
            if test.value not in values:
                raise AnimatorError(
                    f"The chooser row '{row.name}' tests '{test.value}', which is not a locomotion value. "
                    f"Use one of: {', '.join(sorted(values))}."
                )
    for name in (*(name for row in settings.chooser.rows for name in row.databases), *settings.chooser.fallback):
        if name not in names:
            report.warn(f"The chooser selects the database '{name}', which doesn't exist. Select another.")
