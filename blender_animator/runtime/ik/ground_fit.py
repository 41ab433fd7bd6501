"""Fits feet and hips, animated on a level floor, to slopes and steps. docs/feet-rules.md has the rules.

Places are measured from the instance's position, along the world's axes.
"""

from dataclasses import dataclass

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats, Ints
from ...model.compiled_ik import CompiledIK
from ...model.ground import facing_of, ramp
from ...model.vectors import length, limited, unit
from ..spring import lag, settle
from .placement import GroundQuery, Placement, ask
from .two_bone import headroom

# Distances and speeds are an adult's; BipedBones.size scales them.
_FARTHEST = 1.0  # at which a foot looks for its foothold: a ray further off would start above a ceiling
_LOOK_SECONDS = 0.1  # by which a swinging foot sees the ground ahead
_FOOT_SECONDS = 0.2, 0.1  # for nine tenths of a fall in that ground, and of a rise
_TILT_SECONDS = 0.04
_DIP_SECONDS = 0.25, 0.4  # for the hips to go down, and to come back up
_STRIDE, _STRIDE_SECONDS = 0.3, 0.3  # the body keeps to the lower of the ground this far ahead and behind
_SMOOTHED = 1.5  # the longest way over which it does: a fast body would cut through a crest
_DIP_SPEED, _DIP_PACE = 1.2, 0.2  # beyond that spring's; and a share of the body's speed
_DEEPEST_DIP = 0.55
_STEEPEST = 1.0  # rise over run
_EDGE = 0.021  # the least rise that counts as one
_UPHILL, _STEEPEST_GRADE = 0.3, 0.6  # times the grade: feet land this far uphill, so that the hips need not drop
_NUDGE_SPEED, _LONGEST_NUDGE = 2.0, 0.33
_TIE = 1e-6
# Shares of a foot's length.
_MARGIN, _BALL_MARGIN = 0.12, 0.05  # between a riser and the heel or tip, and between an edge and the ball
_LONGEST_PUSH = 0.15  # in a step, or it would skip a narrow foothold


@dataclass(frozen=True, eq=False)
class Feet:
    """As animated. Shapes are (count, 2, ...)."""

    hips: Floats
    knees: Floats
    ankles: Floats
    soles: Floats  # heel, ball and tip
    shifts: Floats  # the lock's
    contacts: Floats
    swings: Floats  # metres to go until it is planted


class GroundFit:
    """A swinging foot seeks its foothold. Its aim leads there from the animation's, and its nudge follows."""

    def __init__(self, ik: CompiledIK, count: int) -> None:
        self._ik, self._size = ik, ik.body.size
        behind, ahead = np.array([(sole.behind, sole.ahead) for sole in (ik.left_sole, ik.right_sole)]).T
        margin, ball = np.outer((_MARGIN, _BALL_MARGIN), behind + ahead)
        heel, tip = -behind - margin, ahead + margin
        # A foothold is sampled at these distances from the ball.
        self._along, self._lengths = np.column_stack([heel, heel / 2, -ball, ball, tip / 2, tip]), tip - heel
        self._heights, self._height_rates = np.zeros((2, count, 2))  # of each foot's ground
        self._slopes, self._nudges, self._aims, self._balls, self._ways_left = np.zeros((5, count, 2, 2))
        self._body, self._body_rate, self._dip, self._dip_rate = np.zeros((4, count))
        self.known, self._was_in_air = np.zeros((2, count), bool)

    def step(
        self, instances: Ints, feet: Feet, at: Placement, query: GroundQuery, dt: float
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """The ankles' shifts (count, 2, 3) and turns (count, 2, 4), the hips' rise, and how uneven the ground is."""
        new, size, free, speeds = ~self.known[instances], self._size, 1 - feet.contacts, length(at.velocities)
        self._slopes[instances[new]] = self._nudges[instances[new]] = self._aims[instances[new]] = 0
        soles = feet.soles + feet.shifts[:, :, None]
        ways = unit((soles[:, :, 2] - soles[:, :, 0])[..., :2] + 0.02 * size * facing_of(at.headings)[:, None])
        to_go = np.minimum(feet.swings, _FARTHEST * size) * free
        way_left = limited(at.velocities / (0.1 * size), 1.0)[:, None] * to_go[..., None]
        moves, drifts = self._track(instances, soles[:, :, 1, :2], way_left, at)
        left, moved = length(way_left), length(moves)
        near = 1 - ramp(left, 0, 0.1 * size)
        shares = np.maximum(moved / (moved + left + 0.01 * size), near * -np.expm1(-dt / _TILT_SECONDS))[..., None]
        aims = self._aims[instances] * (1 - ramp(left, _FARTHEST * size / 2, _FARTHEST * size))[..., None]
        self._nudges[instances] += (aims - self._nudges[instances]) * shares
        tilts, points, ankles = self._leant(instances, soles, feet.ankles + feet.shifts)
        leads = ((feet.ankles - feet.hips)[..., :2] * at.velocities[:, None]).sum(axis=-1) / size**2
        trailing = free * ramp(-leads, 0, 0.1)  # and still slow, though it won't stay so

        landings, ends = soles[:, :, 1, :2] + way_left + self._aims[instances], points[:, :, [0, 2], :2]
        holds = landings[:, :, None] + ways[:, :, None] * self._along[..., None]
        ahead = limited((moves / max(dt, 1e-9) + at.velocities[:, None] * trailing[..., None]) * _LOOK_SECONDS, left)
        stride = limited(at.velocities * _STRIDE_SECONDS, _STRIDE * size)
        smoothing = np.minimum(self._ik.settings.height_seconds, _SMOOTHED * size / (speeds + 1e-9))
        body = (at.velocities * (lag(1.0) * smoothing)[:, None])[:, None] + stride[:, None] * [[-1], [1]]
        places = np.concatenate([points[..., :2], holds, ends + ahead[:, :, None], body[:, :, None]], axis=2)
        grounds, gradients = self._sampled(instances, places, at, query)

        hold = self._lean(instances, grounds[..., 4:10], gradients[:, :, 4:10], ways, shares)
        rise = grounds[:, 1, 12] - grounds[:, 0, 12]
        grades = limited(stride * (rise / (2 * length(stride) ** 2 + (0.1 * size) ** 2))[:, None], _STEEPEST_GRADE)
        pushes = np.minimum((_NUDGE_SPEED * size + speeds[:, None] * free / 2) * dt, _LONGEST_PUSH * self._lengths)
        self._aim(instances, grades, drifts, ways * (pushes * self._edges(hold, free))[..., None])
        # On level ground the animation is left as it is, hovering or not.
        relief = np.maximum(np.abs(grounds).max(axis=(1, 2)), length(self._nudges[instances]).max(axis=1))
        uneven, slopes, balls = ramp(relief, 0, _EDGE * size)[:, None], self._slopes[instances], points[:, :, 1, :2]
        gaps, clearance = (grounds[..., :4] - points[..., 2]).max(axis=-1), soles[..., 2].min(axis=-1) * (1 - uneven)
        lowest = np.where(at.in_air[:, None], -np.inf, gaps + np.minimum(clearance, 0))
        tread = hold[..., 2:4].max(axis=-1)
        wanted = (grounds[..., 10:12] - (slopes[:, :, None] * (ends - balls[:, :, None])).sum(axis=-1)).max(axis=-1)
        wanted += (tread - wanted) * near

        # What was smoothed stays where it is in the world, unless the body flies.
        climb = np.where(at.in_air | self._was_in_air[instances], 0, at.moves[:, 2])
        before = self._heights[instances] - climb[:, None]
        settling = np.where(wanted < before - _TIE, *_FOOT_SECONDS)
        heights, rates = _follow(before, self._height_rates[instances], wanted, settling, dt, new)
        heights = np.maximum(heights, lowest) * free + (gaps + clearance) * feet.contacts
        self._heights[instances], self._height_rates[instances] = heights, rates * free
        shifts = ankles - feet.ankles + heights[..., None] * (0, 0, 1)
        room = headroom(feet.hips, feet.knees, feet.ankles, shifts)
        # The hips make ready for a step down. A slope needs no more than the body's own descent.
        down = np.minimum(tread - (slopes * (landings - balls)).sum(axis=-1) - heights, 0)
        room += down * free * (1 - ramp(left, 0, 0.4 * size))
        under = grounds[..., 12].min(axis=1)
        level, rate = _follow(self._body[instances] - climb, self._body_rate[instances], under, smoothing, dt, new)
        self._body[instances], self._body_rate[instances] = level, rate
        needs = np.clip(room - level[:, None], -_DEEPEST_DIP * size, 0) * uneven * (1 - trailing)
        dip = self._dipped(instances, needs, feet.contacts, speeds, dt)
        self.known[instances], self._was_in_air[instances] = True, at.in_air
        return shifts, tilts, level + dip, uneven[:, 0]

    def _track(self, instances: Ints, balls: Floats, way_left: Floats, at: Placement) -> tuple[Floats, Floats]:
        """How each ball moved in the world during the step, and how far the place where it will land did."""
        known = self.known[instances, None, None]
        moves = np.where(known, balls - self._balls[instances] + at.moves[:, None, :2], 0)
        drifts = length(np.where(known, moves + way_left - self._ways_left[instances], 0))
        self._balls[instances], self._ways_left[instances] = balls, way_left
        return moves, drifts

    def _leant(self, instances: Ints, soles: Floats, ankles: Floats) -> tuple[Floats, Floats, Floats]:
        """The turns onto the last step's slopes; and heel, ball, tip and arch, and the ankle, so turned and nudged."""
        slopes, balls = self._slopes[instances], soles[:, :, 1:2]
        x, y = slopes[..., 0], slopes[..., 1]
        tilts = quaternions.normalized(np.stack([y, -x, 0 * x, 1 + np.hypot(1, length(slopes))], axis=-1))
        points = np.concatenate([soles, (soles[:, :, :1] + balls) / 2, ankles[:, :, None]], axis=2) - balls
        points = points @ quaternions.to_matrix(tilts).swapaxes(-1, -2) + balls
        points[..., :2] += self._nudges[instances, :, None]
        return tilts, points[:, :, :4], points[:, :, 4]

    def _sampled(self, instances: Ints, places: Floats, at: Placement, query: GroundQuery) -> tuple[Floats, Floats]:
        """Heights and gradients at `places` (count, 2, samples, 2). What is out of reach is level with the instance."""
        step, positions = self._ik.step_height, at.positions[:, None, None]
        reach = np.maximum(step / 2 + _STEEPEST * length(places), step)
        points = np.concatenate([places, reach[..., None]], axis=-1) + positions
        heights, normals = ask(query, points.reshape(-1, 3), instances.repeat(reach[0].size))
        heights, normals = heights.reshape(reach.shape) - positions[..., 2], normals.reshape(points.shape)
        found = (np.abs(heights) <= reach) & ~at.in_air[:, None, None]
        level = found & np.isfinite(normals).all(axis=-1) & (np.abs(normals[..., 2]) > 1e-6)
        normals = np.where(level[..., None], normals, (0, 0, 1))
        return np.where(found, heights, 0), limited(-normals[..., :2] / normals[..., 2:], _STEEPEST)

    def _lean(self, instances: Ints, heights: Floats, slopes: Floats, ways: Floats, shares: Floats) -> Floats:
        """Follows the footholds' slopes. Returns their heights without those."""
        pitches = (slopes * ways[:, :, None]).sum(axis=-1)
        ends = pitches[..., [0, 5]]  # a foot spans a crease, but stays level over a step
        pitch = np.clip((heights[..., 5] - heights[..., 0]) / self._lengths, ends.min(axis=-1), ends.max(axis=-1))
        slope = slopes[:, :, 2] + ways * (pitch - pitches[..., 2])[..., None]
        self._slopes[instances] += (slope - self._slopes[instances]) * shares
        return heights - pitch[..., None] * self._along

    def _edges(self, hold: Floats, free: Floats) -> Floats:
        """The shorter way to get each ball onto what bears its foot: 1 is forward, -1 back, and 0 no need.

        A planted foot only goes down off a step. One that is longer than the tread would else go to and fro.
        """
        rises = hold - hold[..., 2:4].min(axis=-1, keepdims=True) > _EDGE * self._size
        behind, ahead = rises[..., 0] & ~rises[..., 5], rises[..., 5] & ~rises[..., 0]
        return behind * np.where(rises[..., 1], -free, 1) + ahead * np.where(rises[..., 4], free, -1)

    def _aim(self, instances: Ints, grades: Floats, drifts: Floats, pushes: Floats) -> None:
        """What was learnt of a foothold wears off as the place of landing moves."""
        usual = _UPHILL * self._size * grades[:, None]
        aims = usual + (self._aims[instances] - usual) * np.exp(-2 * drifts / self._lengths)[..., None]
        self._aims[instances] = limited(aims + pushes, np.maximum(_LONGEST_NUDGE * self._size, self._lengths / 2))

    def _dipped(self, instances: Ints, needs: Floats, contacts: Floats, speeds: Floats, dt: float) -> Floats:
        dip, wanted, new = self._dip[instances], needs.min(axis=1), ~self.known[instances]
        settling = np.where(wanted < dip - _TIE, *_DIP_SECONDS)
        dip, rate = _follow(dip, self._dip_rate[instances], wanted, settling, dt, new)
        fastest = _DIP_SPEED * self._size + _DIP_PACE * speeds
        dip -= np.clip(((dip[:, None] - needs) * contacts).max(axis=1), 0, fastest * dt)  # a planted foot can't wait
        self._dip[instances], self._dip_rate[instances] = dip, rate
        return dip


def _follow(
    values: Floats, rates: Floats, wanted: Floats, settling: Floats | float, dt: float, new: Bools
) -> tuple[Floats, Floats]:
    """A spring toward `wanted`. Instances that are `new` start there."""
    gaps, rates = settle(values - wanted, rates, settling, np.asarray(dt))
    gaps[new] = rates[new] = 0
    return wanted + gaps, rates
