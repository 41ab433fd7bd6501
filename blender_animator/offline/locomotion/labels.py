"""What a take is doing at each frame, and so which databases its stretches belong in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...model.arrays import Bools, Floats
from ...model.ground import heading_of
from ...model.pose_database import BipedBones
from ...model.vectors import length
from .signals import lasting, rolling_minimum, smoothed, stretches
from .takes import PreparedTake

# Distances, speeds and accelerations are an adult's; BipedBones.size scales them.
TRAVELLING = 0.35
RUNNING = 2.2  # people break into a run here; it scales with the root of the size
_STILL = 0.12
_QUIET = 0.5  # m/s of any joint
_GLITCH = 200.0  # m/s² of any joint, if also far above the take's usual: a calibration pose, or a lost marker
_CROUCHED, _DOWN = 0.78, 0.35  # of the hips' standing height
_FEET_BELOW = 0.45  # metres from the root to between the feet; sitting and lying put them further
_TURNING = 0.5  # radians a second
_LONG_TAKE = 15.0  # seconds; a shorter take does one thing, and is judged as a whole
_CONTEXT = 2.0  # seconds of starting and stopping kept round travel


@dataclass(frozen=True, eq=False)
class FrameLabels:
    take: PreparedTake
    size: float
    speeds: Floats
    directions: Floats  # of travel, in radians either side of straight ahead
    sound: Bools  # on its feet, with no glitch
    stepping: Bools  # travels or turns, by steps
    steady: Bools  # steps along at an even speed
    low: Bools  # crouched, or just dipping
    crouched: Bools
    quiet: Bools

    @classmethod
    def of(cls, take: PreparedTake, body: BipedBones, bones: Sequence[int], standing: float) -> "FrameLabels":
        """`bones` are the trunk's and limbs', and `standing` is the usual height of the hips."""
        size, velocity = body.size, take.velocity
        speeds = smoothed(length(velocity[:, :2]), 0.1 * take.rate)
        hips = take.places[:, body.hips, 2] / max(standing, 1e-9)
        astray = length(smoothed(take.places[:, body.feet, :2].mean(axis=1), 0.2 * take.rate)) > _FEET_BELOW * size
        sound = (hips > _DOWN) & ~(astray & (speeds < 2 * TRAVELLING * size)) & ~_glitches(take, bones, size)
        sound &= length(take.places[:, body.hips, :2]) < _FEET_BELOW * size  # else the take was cut or spliced there
        if take.frames < _LONG_TAKE * take.rate and sound.mean() < 0.8:
            sound[:] = False
        stepping = sound & _stepping(take, speeds, size)
        even = np.abs(np.gradient(smoothed(speeds, 0.15 * take.rate))) * take.rate < 0.1 * size + 0.25 * speeds
        steady = _for(take, 0.4, stepping & even & (np.abs(velocity[:, 2]) < _TURNING) & (speeds > TRAVELLING * size))
        low = (smoothed(hips, 0.3 * take.rate) < _CROUCHED) & (speeds < RUNNING * size**0.5) & ~take.airborne
        fastest = length(smoothed(take.velocity_of(bones), 0.04 * take.rate)).max(axis=1)
        quiet = (speeds < _STILL * size) & (fastest < _QUIET * size) & (take.contacts.min(axis=1) > 0.5)
        directions = np.abs(heading_of(velocity))
        return cls(
            take, size, speeds, directions, sound, stepping, steady, hips < _CROUCHED, _for(take, 1.5, low), quiet
        )

    def sorted(self, running_speed: float) -> dict[str, Bools]:
        """The frames for each database, with the starts and stops round them."""
        take, rate = self.take, self.take.rate
        whole = take.frames < _LONG_TAKE * rate
        fast = self.stepping & (self.speeds >= running_speed)
        if whole and running_speed < np.inf:
            fast |= self.stepping & self.low & ~self.crouched.any()  # a lunge is too athletic for a walk
        # A runner's feet leave the ground too, but briefly or in every cycle.
        leaps = lasting(take.airborne, 0.35 * rate * self.size**0.5) & (not take.loop)
        jumping = self.sound & take.airborne & (leaps | ~self.stepping)
        if whole and jumping.any():
            return {"Jump": jumping & self.sound[-1]}  # a fall doesn't end on its feet
        upright = self.sound & ~self.crouched & ~_widened(jumping, 0.5 * rate)
        running = upright & _widened(upright & fast, take.frames if whole else _CONTEXT * rate)
        slow = upright & ~_widened(fast, take.frames if whole else 0.5 * rate)
        idle = upright & self.quiet
        return {
            "Idle": np.full(take.frames, idle.mean() > 0.7) if take.loop else _for(take, 1.0, idle),
            "Walk": slow & _widened(slow & self.stepping, _CONTEXT * rate),
            "Run": running,
            "Crouch": self.sound & self.crouched,
            "Jump": jumping,
        }


def _stepping(take: PreparedTake, speeds: Floats, size: float) -> Bools:
    """A lunge, a dodge or a spinning attack moves the hips too, but goes nowhere or takes no steps."""
    lifts = [len(stretches(contacts < 0.5)) for contacts in take.contacts.T]
    travels = _for(take, 0.6, speeds > TRAVELLING * size)
    turns = _for(take, 0.6, np.abs(smoothed(take.velocity[:, 2], 0.3 * take.rate)) > _TURNING)
    if take.frames >= _LONG_TAKE * take.rate:
        return travels | turns
    turn = abs(take.root[-1, 2] - take.root[0, 2])
    reach = take.root[[0, -1], :2] if take.loop else take.root[:, :2]
    far = take.in_place or length(np.ptp(reach, axis=0)) > (0.3 if take.loop else 0.6) * size
    lasts = take.loop or take.frames > 0.8 * take.rate
    return ((travels & far) | (turns & (0.7 < turn < 4))) & (min(lifts) > 0 and lasts)


def _glitches(take: PreparedTake, bones: Sequence[int], size: float) -> Bools:
    stride, jolts = max(round(take.rate / 30), 1), np.zeros(take.frames)
    if take.frames > 2 * stride and not take.loop:  # a snappy keyed cycle is no glitch
        places = take.places[:, bones]
        bends = places[2 * stride :] - 2 * places[stride:-stride] + places[: -2 * stride]
        jolts[stride:-stride] = length(bends).max(axis=1) * (take.rate / stride) ** 2
    return -rolling_minimum(-jolts, 2 * stride) > max(_GLITCH * size, 4 * float(np.percentile(jolts, 80)))


def _for(take: PreparedTake, seconds: float, mask: Bools) -> Bools:
    """Where `mask` holds for that long, or throughout a shorter take."""
    return lasting(mask, min(seconds * take.rate, take.frames))


def _widened(mask: Bools, frames: float) -> Bools:
    near = np.zeros_like(mask)
    for first, end in stretches(mask):
        near[max(first - int(frames), 0) : end + int(frames)] = True
    return near
