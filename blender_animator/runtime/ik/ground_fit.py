"""Fits feet and hips, animated on a level floor, to slopes and steps.

Places are measured from the instance's position, along the world's axes.
"""

from dataclasses import dataclass

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats, Ints
from ...model.compiled_ik import CompiledIK
from ...model.ground import facing_of
from ...model.vectors import length, limited, unit
from ..spring import lag, settle
from .placement import GroundQuery, Placement, ask
from .two_bone import headroom

# Distances and speeds are an adult's; BipedBones.size scales them.
_FOOT_SECONDS = 0.15  # for nine tenths of a change in a swinging foot's ground
_TILT_SECONDS = 0.04
_DIP_SECONDS = 0.15, 0.6  # the hips go down quickly, and come back up at leisure
_DEEPEST_DIP = 0.55
_STEEPEST = 1.0  # rise over run
_HOVER = 0.005  # the most that a planted sole keeps of its height in the animation
_NUDGE_SPEED = 2.0
_NUDGE_COST = 0.004  # of moving a foothold by one sample, against the gaps under the sole
_SAMPLES = np.arange(-2, 7) / 4  # along a foothold, from the heel at 0 to the tip at 1
_CHOICES = np.arange(-2, 3)  # samples by which it may move
_WINDOWS = _CHOICES[:, None] + np.arange(2, 7)
_BEARING = np.array([0, 0, 1, 1, 0])  # the samples that a foot stands on
_OVERHANG = 0.25  # what a gap under the others counts for


@dataclass(frozen=True, eq=False)
class Feet:
    """As animated, with the lock's shifts. Shapes are (count, 2, ...)."""

    hips: Floats
    knees: Floats
    ankles: Floats
    shifts: Floats
    soles: Floats  # heel, ball and tip
    contacts: Floats


class GroundFit:
    def __init__(self, ik: CompiledIK, count: int) -> None:
        self._ik, self._size = ik, ik.body.size
        behind, ahead = np.array([(sole.behind, sole.ahead) for sole in (ik.left_sole, ik.right_sole)]).T
        self._lengths = behind + ahead
        self._along = _SAMPLES * self._lengths[:, None] - behind[:, None]  # from the ball
        self._heights, self._height_rates = np.zeros((2, count, 2))  # of each foot's ground
        self._slopes, self._nudges, self._balls = np.zeros((3, count, 2, 2))
        self._body, self._body_rate, self._dip, self._dip_rate = np.zeros((4, count))
        self.known, self._was_in_air = np.zeros((2, count), bool)

    def step(
        self, instances: Ints, feet: Feet, at: Placement, query: GroundQuery, dt: float
    ) -> tuple[Floats, Floats, Floats]:
        """The ankles' shifts (count, 2, 3) and turns (count, 2, 4), and how far the hips rise."""
        new, on_ground = ~self.known[instances], ~at.in_air
        self._slopes[instances[new]] = self._nudges[instances[new]] = 0
        slopes, nudges, contacts = self._slopes[instances], self._nudges[instances], feet.contacts
        soles = feet.soles + feet.shifts[:, :, None]
        balls, clearance = soles[:, :, 1], soles[..., 2].min(axis=-1)
        ways = unit((soles[:, :, 2] - soles[:, :, 0])[..., :2] + 0.02 * self._size * facing_of(at.headings)[:, None])
        moves = np.where(new[:, None, None], 0, balls[..., :2] - self._balls[instances] + at.moves[:, None, :2])
        speeds = limited(moves / max(dt, 1e-9), 3 * (self._size + length(at.velocities))[:, None])
        self._balls[instances] = balls[..., :2]

        tilts = quaternions.normalized(
            np.stack([slopes[..., 1], -slopes[..., 0], 0 * contacts, 1 + np.hypot(1, length(slopes))], axis=-1)
        )
        points = np.concatenate([soles, (feet.ankles + feet.shifts)[:, :, None]], axis=2) - balls[:, :, None]
        points = points @ quaternions.to_matrix(tilts).swapaxes(-1, -2) + balls[:, :, None]
        points[..., :2] += nudges[:, :, None]
        landings = points[:, :, 1, :2] + speeds * (lag(_FOOT_SECONDS) * (1 - contacts))[..., None]
        holds = landings[:, :, None] + ways[:, :, None] * self._along[..., None]
        places = np.concatenate([points[:, :, :3, :2], holds], axis=2).reshape(len(instances), -1, 2)
        ahead = at.velocities * lag(self._ik.settings.height_seconds)
        grounds, gradients = self._sampled(instances, np.concatenate([places, ahead[:, None]], axis=1), at, query)
        under, hold = np.split(grounds[:, :-1].reshape(len(instances), 2, -1), [3], axis=-1)
        gradients = gradients[:, :-1].reshape(len(instances), 2, -1, 2)[:, :, 3:]
        wanted = self._footholds(instances, hold, gradients, ways, contacts, length(moves), dt)

        # What was smoothed stays where it is in the world, unless the body flies.
        climb = np.where(on_ground & ~self._was_in_air[instances], at.moves[:, 2], 0)
        heights, rates = _follow(
            self._heights[instances] - climb[:, None], self._height_rates[instances], wanted, _FOOT_SECONDS, dt, new
        )
        touching = (under - points[:, :, :3, 2]).max(axis=-1)
        resting = touching + np.clip(clearance, 0, _HOVER * self._size)
        lowest = np.where(on_ground[:, None], touching, -np.inf)
        heights = np.maximum(heights + (resting - heights) * contacts, lowest)
        self._heights[instances], self._height_rates[instances] = heights, rates * (1 - contacts)
        shifts = points[:, :, 3] - feet.ankles
        shifts[..., 2] += heights
        rise = self._hips(instances, feet, shifts, grounds[:, -1], climb, dt)
        self.known[instances], self._was_in_air[instances] = True, at.in_air
        return shifts, tilts, rise

    def _sampled(self, instances: Ints, places: Floats, at: Placement, query: GroundQuery) -> tuple[Floats, Floats]:
        """Heights and gradients at `places` (count, samples, 2). What is out of reach is level with the instance."""
        step = self._ik.step_height
        reach = np.maximum(step / 2 + _STEEPEST * length(places), step)
        points = np.concatenate([places, reach[..., None]], axis=-1) + at.positions[:, None]
        heights, normals = ask(query, points.reshape(-1, 3), instances.repeat(places.shape[1]))
        heights, normals = heights.reshape(reach.shape) - at.positions[:, 2:], normals.reshape(points.shape)
        found = (np.abs(heights) <= reach) & ~at.in_air[:, None]
        level = found & np.isfinite(normals).all(axis=-1) & (np.abs(normals[..., 2]) > 1e-6)
        normals = np.where(level[..., None], normals, (0, 0, 1))
        return np.where(found, heights, 0), limited(-normals[..., :2] / normals[..., 2:], _STEEPEST)

    def _footholds(
        self, instances: Ints, heights: Floats, slopes: Floats, ways: Floats, contacts: Floats, moved: Floats, dt: float
    ) -> Floats:
        """The ground's height where each ball is going. Leans the feet, and moves them off edges, for the next step."""
        pitches = (slopes * ways[:, :, None]).sum(axis=-1)
        ends = pitches[..., [2, 6]]  # a foot spans a crease, but stays level over a step
        pitch = np.clip((heights[..., 6] - heights[..., 2]) / self._lengths, ends.min(axis=-1), ends.max(axis=-1))
        slope = slopes[:, :, 5] + ways * (pitch - pitches[..., 5])[..., None]
        self._slopes[instances] += (slope - self._slopes[instances]) * -np.expm1(-dt / _TILT_SECONDS)
        windows = (heights - pitch[..., None] * self._along)[..., _WINDOWS]
        tops = windows.max(axis=-1)
        weights = np.maximum(_BEARING, _OVERHANG * (1 - contacts)[..., None, None])
        costs = ((tops[..., None] - windows) * weights).sum(axis=-1)
        best = (costs + _NUDGE_COST * self._size * (np.abs(_CHOICES) - 0.1 * _CHOICES)).argmin(axis=-1)
        most = _NUDGE_SPEED * self._size * dt
        nudges = self._nudges[instances] * np.exp(-2 * moved / self._lengths)[..., None]
        nudges += ways * np.clip(_CHOICES[best] * self._lengths / 4, -most, most)[..., None]
        self._nudges[instances] = limited(nudges, 0.6 * self._lengths)
        return np.take_along_axis(tops, best[..., None], axis=-1)[..., 0]

    def _hips(self, instances: Ints, feet: Feet, shifts: Floats, ground: Floats, climb: Floats, dt: float) -> Floats:
        new, seconds = ~self.known[instances], self._ik.settings.height_seconds
        body, rate = _follow(self._body[instances] - climb, self._body_rate[instances], ground, seconds, dt, new)
        needs = np.clip(
            headroom(feet.hips, feet.knees, feet.ankles, shifts) - body[:, None], -_DEEPEST_DIP * self._size, 0
        )
        dip, wanted = self._dip[instances], needs.min(axis=1)
        dip, dip_rate = _follow(dip, self._dip_rate[instances], wanted, np.where(wanted < dip, *_DIP_SECONDS), dt, new)
        dip = np.minimum(dip, (dip[:, None] + (needs - dip[:, None]) * feet.contacts).min(axis=1))
        self._body[instances], self._body_rate[instances] = body, rate
        self._dip[instances], self._dip_rate[instances] = dip, dip_rate
        return body + dip


def _follow(
    values: Floats, rates: Floats, wanted: Floats, settling: Floats | float, dt: float, new: Floats
) -> tuple[Floats, Floats]:
    """A spring toward `wanted`. Instances that are `new` start there."""
    gaps, rates = settle(values - wanted, rates, settling, np.asarray(dt))
    gaps[new] = rates[new] = 0
    return wanted + gaps, rates
