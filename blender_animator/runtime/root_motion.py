"""Moves instances by the travel of what their base layer plays. Places on the ground are complex numbers, x + iy.

Heights add up just as headings do, so where a clip rises they ride along as the headings' imaginary part.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..model.arrays import Bools, Floats, Ints
from ..model.asset import Asset
from .cross_fade import CrossFade
from .state_cursor import Chosen, StateCursor

Places = NDArray[np.complex128]

_TICK = 1 / 30  # seconds


class RootTracks:
    """Every clip's root motion, end to end."""

    def __init__(self, asset: Asset) -> None:
        rows = asset.root_motion.astype(float)
        self._spans, self._first = asset.animation.frames - 1, asset.animation.first_rows
        self._places, self._headings = rows[:, 0] + 1j * rows[:, 1], rows[:, 2].copy()
        self.rises = bool(len(asset.root_height))
        if self.rises:
            self._headings = self._headings + 1j * asset.root_height
        self._place_steps, self._heading_steps = np.diff(self._places, append=0), np.diff(self._headings, append=0)
        self.kind = self._headings.dtype
        self.turns = bool(self._headings.any())

    def between(self, clips: Ints, start: Floats, end: Floats, laps: Floats) -> tuple[Places, Floats]:
        """The move and the turn from phase `start` over `laps` wraps to phase `end`, as seen from the start."""
        (place, heading), (end_place, end_heading) = self._at(clips, start), self._at(clips, end)
        rows = (laps > 0).nonzero()[0]
        if len(rows):
            last, count = self._first[clips[rows]] + self._spans[clips[rows]], laps[rows]
            lap, turn = self._places[last], self._headings[last].real
            # Whole laps are a geometric series of turned moves.
            sine = np.sin(turn / 2)
            straight = np.abs(sine) < 1e-9
            ratio = np.where(straight, count * np.cos(turn / 2) ** (count - 1), np.sin(count * turn / 2))
            series = ratio / np.where(straight, 1, sine) * np.exp(0.5j * (count - 1) * turn)
            end_place[rows] = lap * series + end_place[rows] * np.exp(1j * count * turn)
            end_heading[rows] += count * self._headings[last]
        return self.turned(end_place - place, -heading), end_heading - heading

    def turned(self, places: Places, angles: Floats) -> Places:
        return _turned(places, angles) if self.turns else places

    def _at(self, clips: Ints, phase: Floats) -> tuple[Places, Floats]:
        frame = phase * self._spans[clips]
        whole = frame.astype(np.intp)
        rows, share = self._first[clips] + whole, frame - whole
        headings = self._headings[rows] + self._heading_steps[rows] * share if self.turns else np.zeros(len(rows))
        return self._places[rows] + self._place_steps[rows] * share, headings


class RootMotion:
    """Sums travel in ticks counted from the last change to the mix, so that the path doesn't depend on the steps.

    The part of a tick that a step ends in is shown but not kept.
    """

    def __init__(self, tracks: RootTracks, fade: CrossFade, now: Floats) -> None:
        self._tracks, self._fade = tracks, fade
        self._time = now.copy()
        self._place, self._shown_place, self._frozen_velocity = np.zeros((3, len(now)), complex)
        self._heading, self._shown_heading, self._frozen_spin = np.zeros((3, len(now)), tracks.kind)
        self._everyone = np.arange(len(now))

    def settle(self, instances: Ints, now: Floats) -> None:
        """Keep the travel up to now. Call it before anything changes what the instances play."""
        self._tick(instances, now)
        self._keep(instances, now)

    def freeze(self, instances: Ints, now: Floats) -> None:
        """A frozen pose keeps the velocity it had, so that an interruption doesn't stop the character dead."""
        move, turn = self._travel(instances, now, now + _TICK, self._fade.share(instances, now))
        self._frozen_velocity[instances], self._frozen_spin[instances] = move / _TICK, turn / _TICK

    def move(self, now: Floats, positions: Floats, headings: Floats) -> None:
        """Add the travel since the last call to `positions` (instances, 3) and `headings`."""
        self._tick(self._everyone, now)
        place, heading = self._reached(slice(None), now)
        move = _turned(place - self._shown_place, headings - self._shown_heading)
        positions[:, 0] += move.real
        positions[:, 1] += move.imag
        turn = heading - self._shown_heading
        headings += turn.real
        if self._tracks.rises:
            positions[:, 2] += turn.imag
        self._shown_place, self._shown_heading = place, heading

    def _tick(self, instances: Ints, now: Floats) -> None:
        fade = self._fade
        while len(rows := (self._time[instances] + _TICK <= now).nonzero()[0]):
            instances, now = instances[rows], now[rows]
            # One clip alone is exact over any stretch.
            alone = (fade.blend_start[instances] == -np.inf) & (fade.current.weights[0][instances] == 1)
            self._keep(instances, np.where(alone, now, self._time[instances] + _TICK))

    def _keep(self, instances: Ints, until: Floats) -> None:
        self._place[instances], self._heading[instances] = self._reached(instances, until)
        self._time[instances] = until

    def _reached(self, instances: Chosen, until: Floats) -> tuple[Places, Floats]:
        since, heading = self._time[instances], self._heading[instances]
        move, turn = self._travel(instances, since, until, self._fade.share(instances, (since + until) / 2))
        return self._place[instances] + self._tracks.turned(move, heading), heading + turn

    def _travel(self, instances: Chosen, since: Floats, until: Floats, share: Floats) -> tuple[Places, Floats]:
        fade = self._fade
        move, turn = self._cursor_motion(fade.current, instances, since, until, share)
        if (fading := fade.fading[instances]).any():
            old_move, old_turn = self._cursor_motion(fade.previous, instances, since, until, (1 - share) * fading)
            move, turn = move + old_move, turn + old_turn
        if (frozen := fade.frozen[instances]).any():
            seconds = (until - since) * (1 - share) * frozen
            move += self._frozen_velocity[instances] * seconds
            turn += self._frozen_spin[instances] * seconds
        return move, turn

    def _cursor_motion(
        self, cursor: StateCursor, instances: Chosen, since: Floats, until: Floats, share: Floats
    ) -> tuple[Places, Floats]:
        loops = cursor.limit[instances] > 1
        progress = np.maximum(cursor.progress(instances, since), 0), np.maximum(cursor.progress(instances, until), 0)
        span = _in_laps(*progress, loops)
        move, turn = np.zeros(len(since), complex), np.zeros(len(since), self._tracks.kind)
        for slot, (clips, weights) in enumerate(zip(cursor.clips, cursor.weights, strict=True)):
            weights = weights[instances] * share
            if weights.any():
                if len(cursor.offsets):
                    start, end = np.minimum(progress + cursor.offsets[slot][instances], cursor.limit[instances])
                    span = _in_laps(start, end, loops)
                clip_move, clip_turn = self._tracks.between(clips[instances], *span)
                move += clip_move * weights
                turn += clip_turn * weights
        return move, turn


def _in_laps(start: Floats, end: Floats, loops: Bools) -> tuple[Floats, Floats, Floats]:
    """Both as phases, and the wraps between them."""
    first_lap, last_lap = np.floor(start) * loops, np.floor(end) * loops
    return start - first_lap, end - last_lap, last_lap - first_lap


def _turned(moves: Places, angles: Floats) -> Places:
    """Single-precision sines are several times faster, and put a move off by a few parts in ten million at most."""
    angles = (angles.real - np.rint(angles.real / math.tau) * math.tau).astype(np.float32)
    turn = np.empty(len(moves), complex)
    turn.real, turn.imag = np.cos(angles), np.sin(angles)
    return moves * turn
