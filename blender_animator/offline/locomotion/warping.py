"""Makes a loop go another way and at another speed, with feet that stay where they are put."""

from dataclasses import replace

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.ground import facing_of, ramp, turned, wrapped
from ...model.skeleton import lineage
from ...model.vectors import length, unit
from .loops import FRAMES, PHASES, Loop, steered
from .stage import Stage, yaw_matrix

# Distances are an adult's; BipedBones.size scales them.
_HIPS_SHARE, _MOST_HIPS = 0.65, np.radians(55)  # of a change of direction; the legs step across for the rest
_SQUARING = np.radians(17)  # at most, by which a strafe's chest turns half way to the forward loop's
_CLEARANCE = 0.06  # of a swinging foot
_EASE = 0.09  # of a cycle, in which a foot gathers speed after its stance
_STRAIGHTEST = 0.99
_MOST_DROP = 0.15


class Warper:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._body, skeleton = stage, stage.body, stage.skeleton
        self._carried = np.zeros((len(skeleton), len(skeleton)), bool)  # [a, b]: a is b, or is above it
        for bone in range(len(skeleton)):
            self._carried[lineage(skeleton, bone), bone] = True

    def oriented(self, loop: Loop, direction: float, ahead: Loop) -> Loop:
        """The hips turn part of the way, the spine turns back, and the feet's paths turn the rest."""
        change = float(wrapped(np.array(direction - loop.direction)))
        turn = float(np.clip(_HIPS_SHARE * change, -_MOST_HIPS, _MOST_HIPS))
        model = self._stage.skeleton.to_model(loop.keys.matrices())
        askew = 0.0 if np.cos(loop.direction) > 0.9 else self._chest_turn(loop, ahead) / 2
        model = yaw_matrix(turn) @ model
        self._twist(model, -turn - float(np.clip(askew, -_SQUARING, _SQUARING)))
        turn = (turn + change) / 2  # of the line between the feet, so that neither step is much the longer
        feet = turned(loop.feet, np.array(turn))
        loop = replace(loop, keys=self._stage.keys(model), feet=feet, direction=loop.direction + turn)
        return steered(loop, direction)

    def squared(self, loop: Loop, ahead: Loop) -> Loop:
        """With the chest facing as in `ahead`. A fighter's idle stands side on, which its slow walk mustn't."""
        model = self._stage.skeleton.to_model(loop.keys.matrices())
        self._twist(model, -self._chest_turn(loop, ahead))
        return replace(loop, keys=self._stage.keys(model))

    def _twist(self, model: Floats, angle: float) -> None:
        twisting = self._stage.spine[:3]
        for bone in twisting:
            self._turn(model, bone, np.tile(yaw_matrix(angle / len(twisting))[:3, :3], (FRAMES, 1, 1)))

    def _chest_turn(self, loop: Loop, ahead: Loop) -> float:
        """How far the mean chest of `loop` is turned from that of `ahead`."""
        if not self._stage.spine:
            return 0.0
        chests = (
            self._stage.skeleton.to_model(each.keys.matrices())[:, self._stage.spine[-1]] for each in (loop, ahead)
        )
        own, usual = (chest[:, :3, :3].mean(axis=0) for chest in chests)
        turn = own @ usual.T
        return float(np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))

    def planted(self, loop: Loop, ankles: Floats) -> tuple[Floats, Floats]:
        """Model matrices in which each stance keeps pace with the loop's speed exactly, and contacts (FRAMES, 2).

        `ankles` (2,) are their heights when standing.
        """
        body, along = self._body, facing_of(np.array(loop.direction))
        since = (PHASES[:, None] - loop.centres + 0.5) % 1 - 0.5
        beyond, stride = np.abs(since) - loop.duties / 2, loop.speed * loop.seconds
        toes = loop.feet[..., :2].copy()
        for foot in range(2):
            ends = _at(toes[:, foot], loop.centres[foot] + np.array([-0.5, 0.5]) * loop.duties[foot])
            middle, covered = ends.mean(axis=0), (ends[0] - ends[1]) @ along
            scale = np.clip(stride * loop.duties[foot] / max(covered, 1e-9), 0, 1.3)
            toes[:, foot] += np.outer((toes[:, foot] - middle) @ along * (scale - 1), along)
            held = 1 - ramp(beyond[:, foot], 0.5 / FRAMES, 0.5 / FRAMES + min(_EASE, loop.duties[foot] / 2))
            toes[:, foot] += held[:, None] * (middle - np.outer(since[:, foot] * stride, along) - toes[:, foot])
        heights = np.maximum(loop.feet[..., 2], _CLEARANCE * body.size) * ramp(beyond, 0, 2 / FRAMES)
        model = self._stage.skeleton.to_model(loop.keys.matrices())
        now = model[..., :3, 3][:, body.toes]
        soles = np.minimum(now[..., 2] - body.sole, model[:, body.feet, 2, 3] - ankles)
        contacts = 1 - ramp(beyond, -0.5 / FRAMES, 1 / FRAMES)
        self.move_feet(model, np.dstack([toes - now[..., :2], heights - soles]), contacts)
        return model, contacts

    def standing(self, loop: Loop) -> Floats:
        """A pose (1, bones, 4, 4) made from a walk: its mean, on the feet of the middle of each stance."""
        skeleton, body, keys = self._stage.skeleton, self._body, loop.keys
        rotation = quaternions.normalized(quaternions.aligned(keys.rotation, keys.rotation[:1]).mean(axis=0))
        mean = replace(keys[0], translation=keys.translation.mean(axis=0), rotation=rotation)
        model, walk = skeleton.to_model(mean.matrices())[None], skeleton.to_model(keys.matrices())
        model[..., 2, 3] += 0.1 * body.size * bool(body.thighs)  # the hips drop again until the legs just reach
        shifts = np.zeros((1, 2, 3))
        for side, (foot, toe) in enumerate(zip(body.feet, body.toes, strict=True)):
            flat = walk[round((loop.centres[side] - 0.15 * loop.duties[side]) * FRAMES) % FRAMES]
            moved = flat[self._carried[foot]]
            moved[:, :3, 3] += model[0, foot, :3, 3] - flat[foot, :3, 3]
            model[0, self._carried[foot]] = moved
            shifts[0, side, 1:] = model[0, body.hips, 1, 3] - model[0, foot, 1, 3], body.sole - model[0, toe, 2, 3]
        self.move_feet(model, shifts, np.ones((1, 2)))
        return model

    def move_feet(self, model: Floats, shifts: Floats, contacts: Floats) -> None:
        """Edits a cycle to move its feet without turning them. The hips drop to let a planted foot reach."""
        body = self._body
        feet = [model[:, self._carried[foot]] for foot in body.feet]
        targets: Floats = model[..., :3, 3][:, body.feet] + shifts
        if body.thighs and body.knees:
            tips = model[..., :3, 3][:, body.feet]
            if not self._carried[body.knees[0], body.feet[0]]:  # the feet hang from controls
                tips = np.einsum("nfij,fj->nfi", model[:, body.knees, :3], self._stage.shin_tips)
            hips, knees = model[..., :3, 3][:, body.thighs], model[..., :3, 3][:, body.knees]
            most = np.maximum(_STRAIGHTEST * (length(knees - hips) + length(tips - knees)), length(tips - hips))
            room = np.sqrt(np.maximum(most**2 - length((targets - hips)[..., :2]) ** 2, 0))
            drops = np.clip((hips - targets)[..., 2] - room, 0, _MOST_DROP * body.size)
            drops = _eased((drops * contacts).max(axis=1))
            model[:, self._carried[body.hips], 2, 3] -= drops[:, None]
            hips[..., 2] -= drops[:, None]
            tips[..., 2] -= drops[:, None]
            rising = room > 0.4 * most  # a foot out of reach rises, which shows less than sliding
            targets[..., 2] = np.where(rising, np.maximum(targets[..., 2], hips[..., 2] - room), targets[..., 2])
            targets = hips + unit(targets - hips) * np.minimum(length(targets - hips), most)[..., None]
            for side in range(2):
                self._reach(model, body.thighs[side], body.knees[side], tips[:, side], targets[:, side])
        for side, (foot, kept) in enumerate(zip(body.feet, feet, strict=True)):
            kept[..., :3, 3] += (targets[:, side] - kept[:, 0, :3, 3])[:, None]
            model[:, self._carried[foot]] = kept

    def _reach(self, model: Floats, thigh: int, knee: int, tip: Floats, target: Floats) -> None:
        hip = model[:, thigh, :3, 3].copy()
        upper, lower, span = model[:, knee, :3, 3] - hip, tip - model[:, knee, :3, 3], length(target - hip)
        axis, old_axis = unit(target - hip), unit(tip - hip)
        # A straight leg has no plane of its own; its knee then bends the way that the hips face.
        ahead = turned(np.array([0.0, -1.0, 0.0]), self._stage.headings(model))
        pole = upper + 0.02 * length(upper)[:, None] * ahead
        pole = np.einsum("nij,nj->ni", _arc(old_axis, axis), pole)
        pole = unit(pole - axis * (pole * axis).sum(axis=1, keepdims=True))
        down = (length(upper) ** 2 - length(lower) ** 2 + span**2) / np.maximum(2 * span, 1e-12)
        bent = axis * down[:, None] + pole * np.sqrt(np.maximum(length(upper) ** 2 - down**2, 0))[:, None]
        swing = _arc(upper, bent)
        self._turn(model, thigh, swing)
        self._turn(model, knee, _arc(np.einsum("nij,nj->ni", swing, lower), target - model[:, knee, :3, 3]))

    def _turn(self, model: Floats, bone: int, rotations: Floats) -> None:
        """Turns a bone and all that it carries about its head."""
        moves = np.tile(np.eye(4), (len(model), 1, 1))
        moves[:, :3, :3] = rotations
        moves[:, :3, 3] = model[:, bone, :3, 3] - np.einsum("nij,nj->ni", rotations, model[:, bone, :3, 3])
        model[:, self._carried[bone]] = moves[:, None] @ model[:, self._carried[bone]]


def blended(slow: Loop, fast: Loop, share: float) -> Loop:
    """Two loops of one direction, in phase: each foot lands and leaves at the same moments in both."""
    centres, duties = (a + (b - a) * share for a, b in ((slow.centres, fast.centres), (slow.duties, fast.duties)))
    first, second = (_retimed(loop, centres, duties) for loop in (slow, fast))
    return replace(
        fast if share >= 0.5 or not slow.speed else slow,
        keys=slow.keys.blend(fast.keys, np.array([[share]])),
        feet=first + (second - first) * share,
        centres=centres,
        duties=duties,
    )


def _retimed(loop: Loop, centres: Floats, duties: Floats) -> Floats:
    feet = []
    for foot in range(2):
        since, new, old = (PHASES - centres[foot] + 0.5) % 1 - 0.5, duties[foot] / 2, loop.duties[foot] / 2
        since = np.interp(since, (-0.5, -new, new, 0.5), (-0.5, -old, old, 0.5))
        feet.append(_at(loop.feet[:, foot], since + loop.centres[foot]))
    return np.stack(feet, axis=1)


def _at(path: Floats, phases: Floats) -> Floats:
    return np.column_stack([np.interp(phases, PHASES, column, period=1) for column in path.T])


def _eased(drops: Floats) -> Floats:
    """A smooth cycle that is nowhere less."""
    widened = np.max([np.roll(drops, shift) for shift in range(-2, 3)], axis=0)
    return np.average([np.roll(widened, shift) for shift in range(-2, 3)], axis=0, weights=(1, 2, 3, 2, 1))


def _arc(start: Floats, end: Floats) -> Floats:
    """The shortest rotations between directions, as matrices."""
    start, end = unit(start), unit(end)
    halves = np.concatenate([np.cross(start, end), 1 + quaternions.dot(start, end)], axis=-1)
    return quaternions.to_matrix(quaternions.normalized(halves))
