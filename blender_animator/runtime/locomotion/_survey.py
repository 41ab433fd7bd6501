"""Reads what each frame of each clip is doing, to sort takes into databases and to fit the controller to them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model._arrays import Bools, Floats
from ...model._character import Character
from ...model._errors import AnimatorError, Report
from ...model._locomotion import Movement, Take
from ...model._locomotion_body import Body, lineage
from ...model._locomotion_signals import heading_of, lasting, length, rolling_minimum, smoothed, stretches
from ...model._locomotion_takes import PreparedTake, common_rate, prepare_take

# Distances, speeds and accelerations are an adult's; Body.size scales them.
_STILL = 0.12
_TRAVELLING = 0.35
_RUNNING = 2.2  # people break into a run here; it scales with the root of the size
_GAIT_RATIO = 1.5  # speeds further apart than this are different gaits
_CROUCHED, _DOWN = 0.78, 0.35  # of the hips' standing height
_GLITCH = 400.0  # m/s² of any joint: a calibration pose, or a lost marker
_QUIET = 0.5  # m/s of any joint
_STEADY_SECONDS = 0.4
_LONG_TAKE = 15.0  # seconds; shorter takes are sorted whole
_CONTEXT = 2.0  # seconds of starting and stopping kept round travel
# A controller that starts, stops and turns about as people do, so that the takes can keep up with it.
_PUSH = 0.6  # walking speeds a second
_FRICTION = 1.5
_TURN_SECONDS = 0.75


@dataclass(frozen=True, eq=False)
class Reading:
    """One take, frame by frame."""

    take: PreparedTake
    speeds: Floats
    directions: Floats  # of travel, in radians from straight ahead
    steady: Bools
    sound: Bools  # on its feet, with no glitch
    crouched: Bools
    quiet: Bools


class Survey:
    def __init__(self, character: Character, body: Body, takes: Sequence[Take], report: Report) -> None:
        self.body, self._name = body, character.name
        clips, rate = {clip.name: clip for clip in character.clips}, common_rate(character.clips)
        prepared = []
        for done, take in enumerate(takes):
            report.progress(done / len(takes), f"Reading {take.clip}")
            prepared.append(prepare_take(character.skeleton, body, clips[take.clip], replace(take, mirror=False), rate))
        # Only the trunk and limbs: helper bones may fly about, and fingers say nothing.
        self._bones = [b for b in range(len(character.skeleton)) if body.hips in lineage(character.skeleton, b)[-9:]]
        self._bones = sorted({*self._bones, *body.feet})
        standing = np.percentile(np.concatenate([take.places[:, body.hips, 2] for take in prepared]), 75)
        self._readings = _without_stand_ins([self._read(take, float(standing)) for take in prepared])
        self._walk, self._run, self._sprint, self._running = self._gait_speeds()

    def fitted(self, movement: Movement) -> Movement:
        size, walk = self.body.size, self._walk
        crouching = self._cruising(0, 0.6, crouched=True)
        values = {
            "walk_speed": walk,
            "run_speed": self._run,
            "sprint_speed": self._sprint,
            "crouch_speed": np.median(crouching) if len(crouching) else walk,
            "sideways_share": self._share(1.2, 1.9),
            "backward_share": self._share(2.5, np.pi),
            "acceleration": _PUSH * walk,
            "friction": _FRICTION,
            "braking": _PUSH * walk,
            "braking_friction": _FRICTION,
            "turn_seconds": _TURN_SECONDS,
            "jump_speed": Movement.jump_speed * size**0.5,
            "radius": Movement.radius * size,
            "height": Movement.height * size,
            "step_height": Movement.step_height * size,
        }
        return replace(movement, **{name: float(f"{value:.3g}") for name, value in values.items()})

    def databases(self) -> dict[str, tuple[Take, ...]]:
        found: dict[str, list[Take]] = {name: [] for name in ("Idle", "Walk", "Run", "Crouch", "Jump")}
        idles = []
        for reading in self._readings:
            for name, mask in self._sorted(reading).items():
                for first, end in stretches(lasting(mask, min(0.3 * reading.take.rate, reading.take.frames))):
                    if name == "Idle":
                        idles.append((reading.take, first, end))
                    else:
                        found[name].append(_stretch(reading.take, first, end))
        found["Idle"] = [_stretch(*idle) for idle in self._plainest(idles)]
        return {name: tuple(takes) for name, takes in found.items()}

    def _read(self, take: PreparedTake, standing: float) -> Reading:
        size, rate, velocity = self.body.size, take.rate, take.velocity
        speeds = smoothed(length(velocity[:, :2]), 0.1 * rate)
        steady = np.abs(np.gradient(smoothed(speeds, 0.15 * rate))) * rate < 0.1 * size + 0.25 * speeds
        steady &= (np.abs(velocity[:, 2]) < 0.5) & (speeds > _TRAVELLING * size)
        steady = lasting(steady, min(_STEADY_SECONDS * rate, take.frames))
        joints, stride = smoothed(take.velocity_of(self._bones), 0.04 * rate), max(round(rate / 30), 1)
        jolts = np.zeros(take.frames)
        if take.frames > 2 * stride:
            places = take.places[:, self._bones]
            bends = places[2 * stride :] - 2 * places[stride:-stride] + places[: -2 * stride]
            jolts[stride:-stride] = length(bends).max(axis=1) * (rate / stride) ** 2
        hips = take.places[:, self.body.hips, 2] / max(standing, 1e-9)
        # Snappy made-up cycles are no glitch.
        sound = (hips > _DOWN) & (take.loop | (rolling_minimum(-jolts, 2 * stride) > -_GLITCH * size))
        low = (smoothed(hips, 0.3 * rate) < _CROUCHED) & (speeds < _RUNNING * size**0.5) & ~take.airborne
        crouched = lasting(low, min(1.5 * rate, take.frames))
        quiet = (
            (speeds < _STILL * size) & (length(joints).max(axis=1) < _QUIET * size) & (take.contacts.min(axis=1) > 0.5)
        )
        return Reading(take, speeds, np.abs(heading_of(velocity)), steady, sound, crouched, quiet)

    def _cruising(self, least: float, most: float, crouched: bool = False) -> Floats:
        """Speeds of steady travel between two angles from straight ahead."""
        masks = [
            r.steady
            & r.sound
            & (r.crouched == crouched)
            & ~r.take.airborne
            & (least <= r.directions)
            & (r.directions <= most)
            for r in self._readings
        ]
        return np.concatenate([reading.speeds[mask] for reading, mask in zip(self._readings, masks, strict=True)])

    def _gait_speeds(self) -> tuple[float, float, float, float]:
        """Walk, run and sprint, and the speed from which a frame counts as running."""
        size, speeds = self.body.size, self._cruising(0, 0.5)
        if len(speeds) < 3:
            speeds = np.concatenate([r.speeds[r.sound & (r.speeds > _TRAVELLING * size)] for r in self._readings])
        if len(speeds) < 3:
            raise AnimatorError(
                f"No clip of '{self._name}' walks or runs over the ground, so there is no locomotion to make. "
                "Add takes that do, or check the choice of hips and feet."
            )
        split = _RUNNING * size**0.5
        low, high = np.percentile(speeds, [5, 95])
        if min((speeds < split).mean(), (speeds >= split).mean()) < 0.01:
            split = np.sqrt(low * high) if high > 1.3 * _GAIT_RATIO * low and high > 0.8 * split else np.inf
        walks, runs = speeds[speeds < split], speeds[speeds >= split]
        walk = float(np.median(walks))
        if not len(runs):
            return walk, walk, max(walk, float(high)), np.inf
        run = float(np.percentile(runs, 50, method="lower"))
        return walk, run, float(np.percentile(runs, 90, method="higher")), float(split)

    def _share(self, least: float, most: float) -> float:
        """How fast the takes go in these directions, as a share of the gait that they are in."""
        speeds = self._cruising(least, most)
        if len(speeds) < 3:
            return 0.5
        return float(np.clip(np.median(speeds / np.where(speeds < self._running, self._walk, self._run)), 0.3, 1))

    def _sorted(self, reading: Reading) -> dict[str, Bools]:
        """The frames of one take that belong in each database."""
        take, speeds, size = reading.take, reading.speeds, self.body.size
        whole = take.frames < _LONG_TAKE * take.rate
        if whole and reading.sound.mean() < 0.8:
            return {}
        jumping = (
            take.airborne & (speeds < self._running)
            if take.loop
            else lasting(take.airborne, 0.35 * take.rate * size**0.5)
        )
        jumping |= take.airborne & (speeds < _TRAVELLING * size)
        upright = reading.sound & ~reading.crouched & ~_widened(jumping, _CONTEXT / 4 * take.rate)
        running = (
            _widened(upright & (speeds >= self._running), take.frames if whole else _CONTEXT * take.rate) & upright
        )
        stepping = lasting(speeds > _TRAVELLING * size, min(0.6 * take.rate, take.frames))
        turning = np.abs(smoothed(take.velocity[:, 2], 0.3 * take.rate)) > 0.5
        if np.ptp(take.root[:, 2]) > 0.7 and (not whole or abs(take.root[-1, 2] - take.root[0, 2]) > 0.7):
            stepping |= turning
        stepping &= take.contacts.min() < 0.5
        slow = upright & ~_widened(speeds >= self._running, 0.5 * take.rate) & ~(whole & running)
        walking = _widened(slow & stepping, _CONTEXT * take.rate) & slow
        if whole and jumping.any():
            return {"Jump": jumping}
        return {
            "Idle": lasting(upright & reading.quiet, min(take.rate, take.frames))
            if not take.loop
            else np.full(take.frames, (upright & reading.quiet).mean() > 0.7),
            "Walk": walking,
            "Run": running,
            "Crouch": reading.sound & reading.crouched,
            "Jump": jumping,
        }

    def _plainest(self, idles: list[tuple[PreparedTake, int, int]]) -> list[tuple[PreparedTake, int, int]]:
        """Of the stretches that stand still, those posed most like the walk: not aiming, waving or in a T-pose."""
        masks = [r.steady & r.sound & ~r.crouched & (r.speeds < self._running) for r in self._readings]
        walking = np.concatenate(
            [r.take.places[mask][:, self._bones] for r, mask in zip(self._readings, masks, strict=True)]
        )
        if not idles or not len(walking):
            return idles
        usual = walking.mean(axis=0)
        odds = np.array(
            [length(t.places[first:end, self._bones].mean(axis=0) - usual).mean() for t, first, end in idles]
        )
        return [idle for idle, odd in zip(idles, odds, strict=True) if odd <= odds.min() + 0.04 * self.body.size]


def _without_stand_ins(readings: list[Reading]) -> list[Reading]:
    """A cycle made in place is left out where a take really travels that way at about its speed."""

    def covers(other: Reading, cycle: Reading) -> bool:
        alike = np.abs(other.directions - cycle.directions.mean()) < 0.5
        alike &= np.abs(other.speeds - cycle.speeds.mean()) < 0.25 * other.speeds
        return not other.take.in_place and bool((alike & other.steady & (other.crouched == cycle.crouched[0])).any())

    return [r for r in readings if not (r.take.in_place and any(covers(other, r) for other in readings))]


def _widened(mask: Bools, frames: float) -> Bools:
    near = np.zeros_like(mask)
    for first, end in stretches(mask):
        near[max(first - int(frames), 0) : end + int(frames)] = True
    return near


def _stretch(take: PreparedTake, first: int, end: int) -> Take:
    """Frames `first` to `end` of a whole clip, with their mirror image."""
    stop = round((end - 1) / take.rate, 4) if end < take.frames else np.inf
    return Take(take.take.clip, round(first / take.rate, 4), stop, mirror=True)
