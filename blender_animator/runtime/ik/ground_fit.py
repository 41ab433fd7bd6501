"""Fits feet and hips, animated on a level floor, to slopes and steps. docs/feet.md has the rules.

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
_FOOT_SECONDS = 0.15  # for nine tenths of a change in a swinging foot's ground
_PUSH_OFF_SECONDS = 0.1  # a trailing foot is still slow, so it also looks this far ahead at the body's speed
_TILT_SECONDS = 0.04
_DIP_SECONDS = 0.15, 0.6  # the hips go down quickly, and come back up at leisure
_STRIDE, _STRIDE_SECONDS = 0.3, 0.3  # the body keeps to the lower of the ground this far ahead and behind
_DIP_SPEED = 1.2  # beyond that spring's
_DEEPEST_DIP = 0.55
_STEEPEST = 1.0  # rise over run
_MARGIN = 0.012  # between an edge and the heel, ball or tip
_EDGE = 0.021  # the least rise that counts as one
_NUDGE_SPEED = 2.0


@dataclass(frozen=True, eq=False)
class Feet:
    """As animated. Shapes are (count, 2, ...)."""

    hips: Floats
    knees: Floats
    ankles: Floats
    soles: Floats  # heel, ball and tip
    shifts: Floats  # the lock's
    contacts: Floats


class GroundFit:
    def __init__(self, ik: CompiledIK, count: int) -> None:
        self._ik, self._size, margin = ik, ik.body.size, _MARGIN * ik.body.size
        spans = [(-sole.behind - margin, sole.ahead + margin) for sole in (ik.left_sole, ik.right_sole)]
        # A foothold is sampled at these distances from the ball.
        self._along = np.array([(heel, heel / 2, -margin, margin, tip / 2, tip) for heel, tip in spans])
        self._lengths = self._along[:, 5] - self._along[:, 0]
        self._heights, self._height_rates = np.zeros((2, count, 2))  # of each foot's ground
        self._slopes, self._nudges, self._balls = np.zeros((3, count, 2, 2))
        self._body, self._body_rate, self._dip, self._dip_rate = np.zeros((4, count))
        self.known, self._was_in_air = np.zeros((2, count), bool)

    def step(
        self, instances: Ints, feet: Feet, at: Placement, query: GroundQuery, dt: float
    ) -> tuple[Floats, Floats, Floats]:
        """The ankles' shifts (count, 2, 3) and turns (count, 2, 4), and how far the hips rise."""
        new, contacts = ~self.known[instances], feet.contacts
        self._slopes[instances[new]] = self._nudges[instances[new]] = 0
        soles = feet.soles + feet.shifts[:, :, None]
        tilts, points = self._leant(instances, soles, feet.ankles + feet.shifts)
        ways = unit((soles[:, :, 2] - soles[:, :, 0])[..., :2] + 0.02 * self._size * facing_of(at.headings)[:, None])
        moves = np.where(new[:, None, None], 0, soles[:, :, 1, :2] - self._balls[instances] + at.moves[:, None, :2])
        self._balls[instances] = soles[:, :, 1, :2]
        leads = ((feet.ankles - feet.hips)[..., :2] * at.velocities[:, None]).sum(axis=-1) / self._size**2
        trailing = (1 - contacts) * ramp(-leads, 0, 0.1)

        speeds = limited(moves / max(dt, 1e-9), 3 * (self._size + length(at.velocities))[:, None])
        landings = points[:, :, 1, :2] + speeds * (lag(_FOOT_SECONDS) * (1 - contacts))[..., None]
        landings += at.velocities[:, None] * (_PUSH_OFF_SECONDS * trailing)[..., None]
        holds = landings[:, :, None] + ways[:, :, None] * self._along[..., None]
        stride = limited(at.velocities * _STRIDE_SECONDS, _STRIDE * self._size)[:, None] * [[-1], [1]]
        body = at.velocities[:, None] * lag(self._ik.settings.height_seconds) + stride
        places = np.concatenate([points[:, :, :3, :2], holds, body[:, :, None]], axis=2)
        grounds, gradients = self._sampled(instances, places, at, query)

        hold = self._lean(instances, grounds[..., 3:9], gradients[:, :, 3:9], ways, dt)
        pushes, leaving = self._edges(hold)
        self._nudge(instances, ways * (pushes * (1 - trailing) * dt)[..., None], length(moves))
        wanted = np.where(
            leaving.any(axis=-1) & (trailing < 0.5 - 1e-6), hold[..., 2:4].max(axis=-1), hold.max(axis=-1)
        )
        # On level ground the animation is left as it is, hovering or not.
        uneven = ramp(np.abs(grounds).max(axis=(1, 2)), 0, _EDGE * self._size)[:, None]
        gaps, clearance = grounds[..., :3] - points[:, :, :3, 2], soles[..., 2].min(axis=-1) * (1 - uneven)
        resting = np.where(leaving, -np.inf, gaps).max(axis=-1) + clearance
        lowest = np.where(at.in_air[:, None], -np.inf, gaps.max(axis=-1) + np.minimum(clearance, 0))

        # What was smoothed stays where it is in the world, unless the body flies.
        climb = np.where(at.in_air | self._was_in_air[instances], 0, at.moves[:, 2])
        before = self._heights[instances] - climb[:, None]
        heights, rates = _follow(before, self._height_rates[instances], wanted, _FOOT_SECONDS, dt, new)
        heights = np.maximum(heights, lowest) * (1 - contacts) + resting * contacts
        self._heights[instances], self._height_rates[instances] = heights, rates * (1 - contacts)
        shifts = points[:, :, 3] - feet.ankles + heights[..., None] * (0, 0, 1)
        room = headroom(feet.hips, feet.knees, feet.ankles, shifts)
        # The hips make ready for a step down. A slope needs no more than the body's own descent.
        sloping = (self._slopes[instances] * (landings - points[:, :, 1, :2])).sum(axis=-1)
        room += np.minimum(hold.min(axis=-1) - sloping - heights, 0) * (1 - contacts)
        rise = self._hips(instances, grounds[..., 9].min(axis=1), room, contacts, uneven * (1 - trailing), climb, dt)
        self.known[instances], self._was_in_air[instances] = True, at.in_air
        return shifts, tilts, rise

    def _leant(self, instances: Ints, soles: Floats, ankles: Floats) -> tuple[Floats, Floats]:
        """The turns onto the last step's slopes, and heel, ball, tip and ankle turned about the ball and nudged."""
        slopes, balls = self._slopes[instances], soles[:, :, 1:2]
        x, y = slopes[..., 0], slopes[..., 1]
        tilts = quaternions.normalized(np.stack([y, -x, 0 * x, 1 + np.hypot(1, length(slopes))], axis=-1))
        points = np.concatenate([soles, ankles[:, :, None]], axis=2) - balls
        points = points @ quaternions.to_matrix(tilts).swapaxes(-1, -2) + balls
        points[..., :2] += self._nudges[instances, :, None]
        return tilts, points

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

    def _lean(self, instances: Ints, heights: Floats, slopes: Floats, ways: Floats, dt: float) -> Floats:
        """Follows the footholds' slopes. Returns their heights without those."""
        pitches = (slopes * ways[:, :, None]).sum(axis=-1)
        ends = pitches[..., [0, 5]]  # a foot spans a crease, but stays level over a step
        pitch = np.clip((heights[..., 5] - heights[..., 0]) / self._lengths, ends.min(axis=-1), ends.max(axis=-1))
        slope = slopes[:, :, 2] + ways * (pitch - pitches[..., 2])[..., None]
        self._slopes[instances] += (slope - self._slopes[instances]) * -np.expm1(-dt / _TILT_SECONDS)
        return heights - pitch[..., None] * self._along

    def _edges(self, hold: Floats) -> tuple[Floats, Bools]:
        """The shorter way to get each ball onto what bears its foot: 1 is forward, -1 back, and 0 no need.

        Also which of heel, ball and tip that takes off a higher step.
        """
        rises = hold - hold[..., 2:4].min(axis=-1, keepdims=True) > _EDGE * self._size
        behind, ahead = rises[..., 0] & ~rises[..., 5], rises[..., 5] & ~rises[..., 0]
        pushes = behind * np.where(rises[..., 1], -1.0, 1.0) + ahead * np.where(rises[..., 4], 1.0, -1.0)
        return pushes, np.stack([behind & (pushes > 0), behind & False, ahead & (pushes < 0)], axis=-1)

    def _nudge(self, instances: Ints, pushes: Floats, moved: Floats) -> None:
        """A nudge wears off as the foot travels."""
        nudges = self._nudges[instances] * np.exp(-2 * moved / self._lengths)[..., None]
        self._nudges[instances] = limited(nudges + _NUDGE_SPEED * self._size * pushes, self._lengths)

    def _hips(
        self, instances: Ints, ground: Floats, room: Floats, contacts: Floats, pulls: Floats, climb: Floats, dt: float
    ) -> Floats:
        fastest = _DIP_SPEED * self._size
        new, seconds = ~self.known[instances], self._ik.settings.height_seconds
        body, rate = _follow(self._body[instances] - climb, self._body_rate[instances], ground, seconds, dt, new)
        needs = np.clip(room - body[:, None], -_DEEPEST_DIP * self._size, 0) * pulls
        dip, wanted = self._dip[instances], needs.min(axis=1)
        dip, dip_rate = _follow(
            dip, self._dip_rate[instances], wanted, np.where(wanted < dip - 1e-6, *_DIP_SECONDS), dt, new
        )
        dip -= np.clip(((dip[:, None] - needs) * contacts).max(axis=1), 0, fastest * dt)  # a planted foot can't wait
        self._body[instances], self._body_rate[instances] = body, rate
        self._dip[instances], self._dip_rate[instances] = dip, dip_rate
        return body + dip


def _follow(
    values: Floats, rates: Floats, wanted: Floats, settling: Floats | float, dt: float, new: Bools
) -> tuple[Floats, Floats]:
    """A spring toward `wanted`. Instances that are `new` start there."""
    gaps, rates = settle(values - wanted, rates, settling, np.asarray(dt))
    gaps[new] = rates[new] = 0
    return wanted + gaps, rates
