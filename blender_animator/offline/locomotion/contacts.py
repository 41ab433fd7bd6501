"""When feet are planted. Toes have shape (frames, 2, 3), in the space of a root (frames, 3) of x, y and heading."""

import numpy as np

from ...model.arrays import Floats
from ...model.ground import extended, ramp, turned
from ...model.pose_database import BipedBones
from ...model.vectors import length, unit

# Distances and speeds are an adult's; BipedBones.size scales them.
_PLANTED_HEIGHT = 0.1
_PLANTED_SPEED = 0.1  # m/s at rest; a runner's brief contacts are never as still as a walker's
_TOUCHING = 0.015, 0.035  # metres above a cycle's floor


def ground_velocities(places: Floats, root: Floats, rate: float, loop: bool) -> Floats:
    """Of (frames, points, 3) places in the root's space: over the ground, in the root's axes."""
    path = extended(root, 1, loop)
    before, after = (places[-2], places[1]) if loop else (2 * places[0] - places[1], 2 * places[-1] - places[-2])
    world = turned(np.concatenate([[before], places, [after]]), path[:, None, 2]) + path[:, None] * (1, 1, 0)
    return turned(world[2:] - world[:-2], -root[:, None, 2]) * (rate / 2)


def treadmill_of(root: Floats, toes: Floats, rate: float, body: BipedBones) -> Floats:
    """For a cycle made in place, the velocity (3,) that would keep its planted feet still. Else zero."""
    if length(root[-1, :2] - root[0, :2]) > 0.05 * body.size:
        return np.zeros(3)
    heights = toes[..., 2]
    low = (heights <= heights.min(axis=1, keepdims=True)) & (heights <= heights.min() + 0.03 * body.size)
    velocities = -turned(ground_velocities(toes, root, rate, True), root[:, None, 2]) * (1, 1, 0)
    velocity = np.median(velocities[low], axis=0)
    # In a gait the feet take turns; in an attack that returns to its first pose they don't.
    along = velocities @ velocity
    alternates = (along[:, 0] * along[:, 1]).mean() < -0.15 * (along**2).mean() and low.any(axis=0).all()
    return velocity * (alternates and length(velocity) > 0.15 * body.size)


def contacts_of(toes: Floats, root: Floats, rate: float, loop: bool, body: BipedBones) -> Floats:
    """1 where a toe is low and slow, and 0 where it is free, shape (frames, 2)."""
    velocities = ground_velocities(toes, root, rate, loop)[..., :2]
    travel = turned(np.gradient(root[:, :2], axis=0), -root[:, 2])[:, None] * rate
    speed, heights = length(travel), toes[..., 2]
    slow = _PLANTED_SPEED * (body.size + 0.5 * speed**2 / body.size)
    low = 1 - ramp((heights - body.sole) / (_PLANTED_HEIGHT * body.size), 1, 2)
    contacts = (1 - ramp(length(velocities), slow, 2.5 * slow)) * low
    if not loop or speed.min() < 0.15 * body.size:
        return contacts
    # A keyed cycle's feet seldom keep the body's pace. One that is down and going back is meant to be planted.
    above = (heights - np.maximum(heights.min(axis=0), body.sole)) / body.size
    backward = 1 - (velocities * travel).sum(axis=-1) / speed**2
    touching = (1 - ramp(above, *_TOUCHING)) * low
    return np.maximum(contacts * (1 - ramp(above, _TOUCHING[1], _PLANTED_HEIGHT)), touching * ramp(backward, 0.2, 0.5))


def swings_of(toes: Floats, root: Floats, contacts: Floats, loop: bool) -> Floats:
    """How far each toe has yet to go before it is planted, along its step, shape (frames, 2). A clip's end counts."""
    frames, reach = len(root), (len(root) - 1) * loop
    rows = np.arange(-reach, frames + reach) % (reach or frames)
    path, free = extended(root, reach, loop) if reach else root, contacts[rows] < 0.5
    places = turned(toes[rows], path[:, None, 2])[..., :2] + path[:, None, :2]
    order = np.arange(len(rows))[:, None]
    left = np.maximum.accumulate(np.where(free, 0, order))
    landed = np.minimum.accumulate(np.where(free, len(rows) - 1, order)[::-1])[::-1]
    start, end = places[left, [0, 1]], places[landed, [0, 1]]
    return np.maximum(((end - places) * unit(end - start)).sum(axis=-1), 0)[reach : reach + frames]
