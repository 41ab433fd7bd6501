"""Finds a take's marker, and bakes its distance curve."""

import numpy as np

from ...model.arrays import Floats
from ...model.distance_curve import DistanceCurve
from ...model.locomotion import Marker, MarkerKind
from ...model.vectors import length, unit
from .signals import stretches
from .takes import PreparedTake

_STILL = 0.05  # of the clip's top speed
_SETTLED = 0.03  # of the top speed, lost each second
_MOVING = 0.5


def distance_curve(take: PreparedTake, marker: Marker) -> DistanceCurve:
    """Bakes a key a frame, finding the marker's kind and time where `marker` leaves them open."""
    speeds = length(np.gradient(take.root[:, :2], axis=0))
    speeds = speeds / max(speeds.max(), 1e-12)
    moving = np.flatnonzero(speeds >= min(_MOVING, speeds.max()))
    still = np.flatnonzero(speeds < _STILL)
    resting = np.flatnonzero((speeds < _STILL) & (np.diff(speeds, append=np.inf) > -_SETTLED / take.rate))
    turn = _pivot(take.root[:, :2], speeds)
    kind = marker.kind if marker.kind != MarkerKind.AUTO else _kind(take, speeds, turn)
    frame = {
        MarkerKind.START: max(still[still < moving[0]], default=0),
        MarkerKind.STOP: min(resting[resting > moving[-1]], default=take.frames - 1),
        MarkerKind.PIVOT: moving[0] + speeds[moving[0] : moving[-1] + 1].argmin() if turn is None else turn,
        MarkerKind.TRAVEL: 0,
    }[kind]
    times = np.arange(take.frames) / take.rate
    seconds = float(times[frame] if marker.seconds is None else np.clip(marker.seconds, 0, times[-1]))
    covered = np.concatenate([[0], np.cumsum(_progress(take.root[:, :2], round(seconds * take.rate), kind))])
    covered -= np.interp(seconds, times, covered)
    # Swaying on the spot before a start or after a stop is no progress.
    if kind in (MarkerKind.START, MarkerKind.STOP):
        covered[times > seconds if kind == MarkerKind.STOP else times < seconds] = 0
    return DistanceCurve(times, covered, kind, seconds)


def _progress(path: Floats, marker: int, kind: MarkerKind) -> Floats:
    """Each step's length, negative where it goes against the way to or from the marker. A cycle may go any way."""
    steps = np.diff(path, axis=0)
    ways = np.where(np.arange(len(steps))[:, None] < marker, path[marker] - path[0], path[-1] - path[marker])
    against = ((unit(steps) * unit(ways)).sum(axis=1) < -0.5) & (kind != MarkerKind.TRAVEL)
    return np.where(against, -1, 1) * length(steps)


def _kind(take: PreparedTake, speeds: Floats, turn: int | None) -> MarkerKind:
    if take.loop:
        return MarkerKind.TRAVEL
    if turn is not None:
        return MarkerKind.PIVOT
    if speeds[-1] < 0.25 and speeds[-1] <= max(speeds[0], _STILL):
        return MarkerKind.STOP
    return MarkerKind.START if speeds[0] < 0.25 else MarkerKind.TRAVEL


def _pivot(path: Floats, speeds: Floats) -> int | None:
    """The slowest frame between two stretches of travel that go more than a right angle apart."""
    for first, end in stretches(speeds < _MOVING):
        if first > 0 and end < len(speeds):
            before, after = unit(path[first] - path[max(first - 5, 0)]), unit(path[end:][:5][-1] - path[end - 1])
            if before @ after < 0:
                return first + int(speeds[first:end].argmin())
    return None
