"""Sorts a character's takes into databases, and finds their speeds, from their motion alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Bools, Floats
from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.locomotion import ClipRange
from ...model.pose_database import BipedBones
from ...model.skeleton import lineage
from ...model.vectors import length
from .labels import RUNNING, TRAVELLING, FrameLabels
from .signals import lasting, stretches
from .takes import PreparedTake, common_rate, prepare_take

_GAIT_RATIO = 1.9  # speeds further apart than this are different gaits
_AHEAD, _SIDEWAYS, _BACKWARD = (0.0, 0.5), (1.2, 1.9), (2.5, np.pi)  # radians from straight ahead

Stretch = tuple[PreparedTake, int, int]  # with its first frame, and the frame after its last


def cannot_walk(name: str) -> AnimatorError:
    return AnimatorError(
        f"No clip of '{name}' walks or runs, so there is no locomotion to make. "
        "Add a walk, give a clip the role walk, or check the choice of hips and feet."
    )


class LocomotionAnalysis:
    def __init__(self, character: Character, body: BipedBones, takes: Sequence[ClipRange], report: Report) -> None:
        self.body, self._name, skeleton = body, character.name, character.skeleton
        clips, rate = {clip.name: clip for clip in character.clips}, common_rate(character.clips)
        prepared = []
        for done, take in enumerate(takes):
            report.progress(done / len(takes), f"Reading {take.clip}")
            prepared.append(prepare_take(skeleton, body, clips[take.clip], replace(take, mirror=False), rate))
        # Only the trunk and limbs: helper bones may fly about, and fingers say nothing.
        self._bones = sorted({*body.feet, *(b for b in range(len(skeleton)) if body.hips in lineage(skeleton, b)[-9:])})
        standing = float(np.percentile(np.concatenate([take.places[:, body.hips, 2] for take in prepared]), 75))
        self.readings = _without_stand_ins([FrameLabels.of(take, body, self._bones, standing) for take in prepared])
        self._walk, self._run, self._sprint, self._running = self._gait_speeds()

    def speeds(self) -> dict[str, float]:
        """By the names of Movement's fields."""
        walk = self._walk
        crouching = self._speeds(lambda reading: reading.steady & reading.crouched)
        return {
            "walk_speed": walk,
            "run_speed": self._run,
            "sprint_speed": self._sprint,
            "crouch_speed": float(np.median(crouching)) if len(crouching) else walk,
            "sideways_share": self._share(_SIDEWAYS),
            "backward_share": self._share(_BACKWARD),
        }

    def databases(self) -> dict[str, tuple[ClipRange, ...]]:
        found: dict[str, list[Stretch]] = {name: [] for name in ("Idle", "Walk", "Run", "Crouch", "Jump")}
        for reading in self.readings:
            take = reading.take
            for name, mask in reading.sorted(self._running).items():
                found[name] += [(take, *span) for span in stretches(lasting(mask, min(0.3 * take.rate, take.frames)))]
        found["Idle"], found["Walk"] = self._plainest(found["Idle"], 0.04), self._plainest(found["Walk"], 0.12)
        if not len(self._speeds(lambda reading: reading.stepping & reading.crouched)):
            found["Crouch"] = []  # it could only glide
        return {name: tuple(_trimmed(*stretch) for stretch in members) for name, members in found.items()}

    def _speeds(self, where: Callable[[FrameLabels], Bools]) -> Floats:
        return np.concatenate([reading.speeds[where(reading)] for reading in self.readings])

    def _cruising(self, way: tuple[float, float]) -> Floats:
        return self._speeds(lambda r: r.steady & ~r.crouched & (way[0] <= r.directions) & (r.directions <= way[1]))

    def _ahead(self, least: float) -> Floats:
        return self._speeds(lambda r: r.stepping & (r.speeds >= least) & (r.directions < _AHEAD[1]))

    def _gait_speeds(self) -> tuple[float, float, float, float]:
        """Walk, run and sprint, and the speed from which a frame counts as running."""
        size, speeds = self.body.size, self._cruising(_AHEAD)
        if len(speeds) < 3:
            speeds = self._speeds(lambda reading: reading.stepping & (reading.speeds > TRAVELLING * size))
        if len(speeds) < 3:
            raise cannot_walk(self._name)
        split = RUNNING * size**0.5
        fast = self._ahead(split)
        if (speeds >= split).mean() < 0.01 and len(fast) > 0.7 * self.readings[0].take.rate:
            speeds = np.append(speeds, fast)  # short running takes speed up and slow down, and never hold a speed
        elif min((speeds < split).mean(), (speeds >= split).mean()) < 0.01:
            low, high = np.percentile(speeds, [5, 99])
            split = np.sqrt(low * high) if high > _GAIT_RATIO * low and high > 0.85 * split else np.inf
        walks, runs = speeds[speeds < split], speeds[speeds >= split]
        walk = float(np.median(walks if len(walks) else runs))
        if not len(runs):
            return walk, walk, float(np.percentile(walks, 99)), np.inf
        # Speeds that some take really has, not ones between a run's and a sprint's.
        run, sprint = np.percentile(runs, 50, method="lower"), np.percentile(runs, 90, method="higher")
        # Few running takes hold a speed for long, so the run keeps to where most of their frames are.
        ahead = self._ahead(split)
        return walk, float(min(run, np.percentile(np.append(ahead, run), 65))), float(sprint), float(split)

    def _share(self, way: tuple[float, float]) -> float:
        """How fast the takes go this way, as a share of the gait that they are in."""
        speeds = self._cruising(way)
        if len(speeds) < 3:
            # Single steps are slow. With not even those, the legs are turned to go forward.
            steps = self._speeds(lambda r: r.stepping & (way[0] <= r.directions) & (r.directions <= way[1]))
            return 0.5 if (steps > TRAVELLING * self.body.size).sum() > 20 else 1.0
        return float(np.clip(np.median(speeds / np.where(speeds < self._running, self._walk, self._run)), 0.3, 1))

    def _plainest(self, members: list[Stretch], leeway: float) -> list[Stretch]:
        """The stretches posed within `leeway` metres as much like the walk as any: not aiming, or in a T-pose."""
        walks = [r.take.places[r.steady & ~r.crouched & (r.speeds < self._running)] for r in self.readings]
        walking = np.concatenate(walks)[:, self._bones]
        if not members or not len(walking):
            return members
        usual = walking.mean(axis=0)
        odds = [length(take.places[first:end, self._bones].mean(axis=0) - usual).mean() for take, first, end in members]
        return [kept for kept, odd in zip(members, odds, strict=True) if odd <= min(odds) + leeway * self.body.size]


def _without_stand_ins(readings: list[FrameLabels]) -> list[FrameLabels]:
    """A cycle made in place is left out where a take really travels that way at about its speed."""

    def covers(other: FrameLabels, cycle: FrameLabels) -> bool:
        alike = np.abs(other.directions - cycle.directions.mean()) < 0.5
        alike &= np.abs(other.speeds - cycle.speeds.mean()) < 0.25 * other.speeds
        return not other.take.in_place and bool((alike & other.steady & (other.crouched == cycle.crouched[0])).any())

    return [r for r in readings if not (r.take.in_place and any(covers(other, r) for other in readings))]


def _trimmed(take: PreparedTake, first: int, end: int) -> ClipRange:
    """A stretch of a whole clip, with its mirror image."""
    stop = round((end - 1) / take.rate, 4) if end < take.frames else np.inf
    return ClipRange(take.take.clip, round(first / take.rate, 4), stop, mirror=True)
