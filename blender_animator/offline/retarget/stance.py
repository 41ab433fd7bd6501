"""A body's own axes, whatever its bones' axes and its rest pose are.

Each bone gets a frame of three unit columns: along the part, toward its front, and their cross product. Two bodies
whose frames are equal strike the same pose.
"""

import numpy as np

from ...model import quaternions
from ...model.arrays import Bools, Floats
from ...model.pose import Pose
from ...model.vectors import length, unit
from .roles import ARM, FINGERS, LEG, SIDES, Biped, finger_roles, sided

UP = np.array([0.0, 0.0, 1.0])
_LOPSIDED = 0.05  # of a leg: limbs that mirror each other no better are caught in a move
_BENT = np.sin(np.radians(25))  # a limb bent by less doesn't show which way it bends
_SPLAYED = np.sin(np.radians(15))  # legs spread by more have tilted their feet
_FOOT = 0.16  # of a leg: from the ankle to the toe joint, where there is none
_BUDGET = 2000  # poses that a body is judged by


def frames_of(along: Floats, front: Floats) -> Floats:
    """Shape (..., 3, 3). `front` only needs to lean the right way."""
    along, front = np.broadcast_arrays(unit(along), front)
    side = np.cross(along, front)
    spare = np.cross(along, np.eye(3)[np.abs(along).argmin(axis=-1)])
    side = unit(np.where(length(side)[..., None] > 1e-9, side, spare))
    return np.stack([along, np.cross(side, along), side], axis=-1)


def applied(turns: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", turns, vectors)


def swing(start: Floats, end: Floats) -> Floats:
    """The least rotations that turn vectors toward others, shape (..., 3, 3)."""
    start, end = unit(start), unit(end)
    halves = np.concatenate([np.cross(start, end), 1 + quaternions.dot(start, end)], axis=-1)
    return quaternions.to_matrix(quaternions.normalized(halves))


def turns_of(biped: Biped, joints: Floats) -> Floats:
    """How far each bone is turned from rest, from model matrices (frames, bones, 4, 4)."""
    return quaternions.to_matrix(Pose.from_matrices(joints @ biped.skeleton.inverse_bind).rotation)


class Stance:
    """`frames` (bones, 3, 3) are as they lie in the rest pose.

    A file without a mesh often rests in mid-stride. Its `poses` then show how its knees bend and its feet lie flat.
    """

    def __init__(self, biped: Biped, poses: Floats | None = None) -> None:
        self.biped, self.rest = biped, biped.skeleton.bind[:, :3, 3]
        poses = biped.skeleton.bind[None] if poses is None else poses[:: len(poses) // _BUDGET + 1]
        self._places, self._turns = poses[..., :3, 3], turns_of(biped, poses)
        legs = np.array([biped.pair(part) for part in ("thigh", "shin", "foot")])
        self.leg = float(np.median(length(np.diff(self._places[:, legs], axis=1)).sum(axis=1)))
        self.pelvis: Floats = self.rest[legs[0]].mean(axis=0)
        self.forward = self._forward(legs[0])
        self.is_neutral = self._is_neutral()
        self.frames = np.tile(frames_of(UP, self.forward), (len(self.rest), 1, 1))
        if not self.is_neutral:
            self._straighten()
        for side in SIDES:
            self._limb(sided(side, *LEG), -1)
            if f"{side}_upper_arm" in biped.bones and f"{side}_forearm" in biped.bones:
                self._limb(sided(side, *ARM), 1)
        self.hands = {side: self._hand(side) for side in SIDES if f"{side}_forearm" in biped.bones}
        self.toes = np.array([self._foot(side) for side in SIDES])  # the toe joints at rest, real or not
        # How far each ankle is above its toe when the foot lies flat.
        self.arches = [self._arch(foot, toe) for foot, toe in zip(legs[2], self.toes, strict=True)]

    @property
    def top(self) -> int | None:
        """Where the back ends."""
        return next((self.biped.bones[role] for role in ("neck", "head") if role in self.biped.bones), None)

    def end_of(self, role: str, below: str) -> tuple[int, Floats]:
        """A bone that carries the end of a limb's segment, and where that end rests."""
        bones, rest = self.biped.bones, self.rest
        if below in bones:
            return bones[below], rest[bones[below]]
        bone = bones[role]
        children = np.flatnonzero(self.biped.parents == bone)
        if len(children) and length(np.median(rest[children], axis=0) - rest[bone]) > 0.05 * self.leg:
            return bone, np.median(rest[children], axis=0)
        return bone, 2 * rest[bone] - rest[bones[self.biped.above(role) or "hips"]]

    def ends(self, role: str, below: str, places: Floats, turns: Floats) -> Floats:
        """Where that end is in each pose."""
        bone, end = self.end_of(role, below)
        return places[:, bone] + turns[:, bone] @ (end - self.rest[bone])

    def _forward(self, pair: list[int]) -> Floats:
        across = self.rest[pair[0]] - self.rest[pair[1]]
        if length(across) < 1e-3 * self.leg:
            across = -np.diff(self.rest[self.biped.pair("foot")], axis=0)[0]
        return frames_of(UP, np.cross(across, UP))[:, 1]

    def _is_neutral(self) -> bool:
        pairs = [pair for part in ("shin", "foot", "forearm") if len(pair := self.biped.pair(part)) == 2]
        left, right = (self.rest[pairs] @ frames_of(UP, self.forward)[:, :2]).transpose(1, 0, 2)
        return bool(np.abs(left - right).max() < _LOPSIDED * self.leg)

    def _straighten(self) -> None:
        """The back counts as straight up, the shoulders as square, and the head as level on average."""
        bones, rest = self.biped.bones, self.rest
        back = UP if self.top is None else rest[self.top] - self.pelvis
        thighs, arms = self.biped.pair("thigh"), self.biped.pair("upper_arm")
        self.frames[:] = frames_of(back, self.forward)
        if len(arms) == 2 and "chest" in bones:
            spine, facing = self.biped.between("hips", "chest"), unit(np.cross(rest[arms[0]] - rest[arms[1]], back))
            self.frames[:] = frames_of(back, facing)
            shares = np.linspace(0, 1, len(spine))[:, None]
            self.frames[spine] = frames_of(back, self.forward * (1 - shares) + facing * shares)
        ups = self._turns[:, bones["hips"]] @ unit(back)
        if "head" in bones and (upright := ups[:, 2] > 0.8).any():
            across = self._places[upright, thighs[0]] - self._places[upright, thighs[1]]
            self.frames[bones["head"]] = self._on_average(bones["head"], upright, UP, unit(np.cross(across, UP)))

    def _on_average(self, bone: int, poses: Bools, along: Floats, front: Floats) -> Floats:
        """The frame at rest that has these directions in the chosen poses."""
        back = self._turns[poses, bone].swapaxes(1, 2)
        return frames_of(applied(back, along).sum(axis=0), applied(back, front).sum(axis=0))

    def _limb(self, roles: list[str], bends: int) -> None:
        """An elbow `bends` the hand forward, 1, and a knee the foot back, -1."""
        upper, lower, end = roles
        pair = [self.biped.bones[upper], self.biped.bones[lower]]
        ways = unit(np.diff([*self.rest[pair], self.end_of(lower, end)[1]], axis=0))
        hinges = np.tile(bends * np.cross(ways[0], ways[1]), (2, 1))
        if not self.is_neutral:
            joints = np.concatenate(
                [self._places[:, pair], self.ends(lower, end, self._places, self._turns)[:, None]], 1
            )
            posed = unit(np.diff(joints, axis=1))
            seen = np.cross(posed[:, 0], posed[:, 1]) * float(bends)
            weights = length(seen) ** 2
            hinges = np.einsum("n,nbji,nj->bi", weights, self._turns[:, pair], seen) / (weights.sum() + 1e-9)
        if length(hinges).min() < _BENT:
            hinges[:] = np.cross(ways[0], self.forward + 0.01 * UP * bends * abs(ways[0] @ self.forward))
        self.frames[pair] = frames_of(ways, np.cross(hinges, ways))

    def _hand(self, side: str) -> Floats:
        """Its front is the thumb's side. Also sets the fingers."""
        bones, rest = self.biped.bones, self.rest
        frame = self.frames[bones[f"{side}_forearm"]]
        chains = {it: [bones[role] for role in finger_roles(side, it) if role in bones] for it in FINGERS}
        knuckles = rest[[chain[0] for finger, chain in chains.items() if chain and finger != "thumb"]]
        if len(knuckles) > 1:
            wrist = self.end_of(*sided(side, "forearm", "hand"))[1]
            frame = frames_of(knuckles.mean(axis=0) - wrist, knuckles[0] - knuckles[-1])
        if f"{side}_hand" in bones:
            self.frames[bones[f"{side}_hand"]] = frame
        for chain in filter(None, chains.values()):
            tips = np.flatnonzero(self.biped.parents == chain[-1])[:1]
            ways, carried = iter(np.diff(rest[[*chain, *tips]], axis=0)), frame
            for bone in chain:
                self.frames[bone] = carried = swing(carried[:, 0], next(ways, carried[:, 0])) @ carried
        return frame

    def _foot(self, side: str) -> Floats:
        """Its frame is upright when it lies flat."""
        thigh, shin, foot = (self.biped.bones[role] for role in sided(side, "thigh", "shin", "foot"))
        toe, rest = self.biped.bones.get(f"{side}_toe"), self.rest
        splay = abs(unit(rest[foot] - rest[thigh]) @ np.cross(self.forward, UP))
        frame = frames_of(UP, self.forward)
        if not self.is_neutral or splay > _SPLAYED:
            heights = self._places[:, [foot, foot if toe is None else toe], 2] @ (1.5, 1)
            flat = heights <= np.percentile(heights, 2) + 0.02 * self.leg
            ahead = self._turns[flat, shin] @ self.frames[shin, :, 1]
            if toe is not None:
                ahead = self._places[flat, toe] - self._places[flat, foot]
            frame = self._on_average(foot, flat, UP, ahead)
            if toe is not None:
                self.frames[toe] = self._on_average(toe, flat, UP, ahead)
        elif toe is not None:
            if (rest[toe] - rest[foot]) @ self.forward > 0.08 * self.leg:  # it may be turned out
                frame = frames_of(UP, rest[toe] - rest[foot])
            self.frames[toe] = frame
        self.frames[foot] = frame
        return rest[foot] + _FOOT * self.leg * frame[:, 1] if toe is None else rest[toe]

    def _arch(self, foot: int, toe: Floats) -> float:
        return float((self.rest[foot] - toe) @ self.frames[foot, :, 0])
