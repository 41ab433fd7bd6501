"""Moves takes from one two-legged body to another."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.ground import heading_of, turned, wrapped
from ...model.root_options import RootOptions
from ...model.vectors import length
from ..clips.root_motion import extract_root_motion, placement, without_root_motion
from .planting import Legs, planted
from .roles import FINGERS, SIDES, Biped, finger_roles, sided
from .source import SourceAnimation
from .stance import UP, Stance, applied, frames_of, swing, turns_of

_SQUARE = np.radians(20)  # a body this near to facing along an axis does so
_STANDING = 0.2  # legs a second: a slower foot stands still
_UNEVEN = 0.08  # of a leg: feet that stand this near to the floor are on it


class BipedTransfer:
    """Made once for a file's takes, which show where its floor is."""

    def __init__(self, takes: Sequence[SourceAnimation], source: Biped, target: Biped) -> None:
        self.theirs, self.ours = Stance(source, np.concatenate([take.joints for take in takes])), Stance(target)
        self.scale = self.ours.leg / self.theirs.leg
        self.turn = _about_z(np.array(_facing(self.ours) - _facing(self.theirs)))
        near = length(self.theirs.pelvis[:2]) < 0.3 * self.theirs.leg and self.theirs.is_neutral
        self.origin = np.append(self.theirs.pelvis[:2] * near, 0)
        self.their_ankle, self.their_floor = self._their_ground(takes)
        self.our_ankle = float(self.ours.rest[target.pair("foot"), 2].min())
        self.our_floor = _floor_under(self.ours, self.our_ankle)

    def joints(self, take: SourceAnimation) -> Floats:
        """The target's model matrices, shape (frames, bones, 4, 4)."""
        return _Posing(self, take).joints()

    def moved(self, places: Floats) -> Floats:
        """Places of the take (..., 3) on the target's ground. Heights are only scaled."""
        return self.scale * (places - self.origin) @ self.turn.T + self.ours.pelvis * (1, 1, 0)

    def _their_ground(self, takes: Sequence[SourceAnimation]) -> tuple[float, float]:
        """The height of an ankle whose foot lies flat on the takes' floor, and of that floor."""
        stance = self.theirs
        at_rest = float(stance.rest[stance.biped.pair("foot"), 2].min())
        above = at_rest - _floor_under(stance, at_rest)
        lows = [_feet(stance, take.joints[..., :3, 3], turns_of(stance.biped, take.joints)) for take in takes]
        seen = float(np.median([np.percentile(low[..., 2].min(axis=(1, 2)), 20) for low in lows]))
        # The rest pose may stand on that floor, or hang from hips at the origin. A swimmer's feet tell nothing.
        ankle = min(at_rest, above, key=lambda height: abs(height - seen))
        if abs(seen - ankle) < _UNEVEN * stance.leg or (not stance.is_neutral and abs(seen - ankle) < 0.2 * stance.leg):
            ankle = seen
        return ankle, ankle - above


def _floor_under(stance: Stance, ankle: float) -> float:
    """Height 0 if the body stands on that, and otherwise just under its toes."""
    return 0.0 if -0.02 * stance.leg < ankle < 0.5 * stance.leg else ankle - max(*stance.arches, 0) - 0.02 * stance.leg


def _facing(stance: Stance) -> float:
    heading = float(heading_of(stance.forward))
    square = round(heading / (np.pi / 2)) * np.pi / 2
    return square if abs(heading - square) < _SQUARE else heading * stance.is_neutral


def _about_z(angles: Floats) -> Floats:
    return quaternions.to_matrix(quaternions.from_rotation_vector(angles[..., None] * UP))


def _feet(stance: Stance, places: Floats, turns: Floats) -> Floats:
    """Each foot's ankle and toe, shape (frames, 2, 2, 3). The toe is raised so that a flat foot has them level."""
    feet = stance.biped.pair("foot")
    toes = places[:, feet] + applied(turns[:, feet], stance.toes - stance.rest[feet]) + np.outer(stance.arches, UP)
    return np.stack([places[:, feet], toes], axis=2)


def _unevenness(feet: Floats, rate: float) -> Floats:
    """A capture's floor is not level. This is its height under each foot, shape (frames, 2), from where that stands."""
    frames, heights = np.arange(len(feet)), feet[..., 2].min(axis=2)
    stands = (length(np.gradient(feet, axis=0)).min(axis=2) * rate < _STANDING) & (np.abs(heights) < _UNEVEN)
    floors = np.zeros_like(heights)
    for side in np.flatnonzero(stands.any(axis=0)):
        floors[:, side] = np.interp(frames, frames[stands[:, side]], heights[stands[:, side], side])
    return floors


class _Posing:
    """One take. `_turns` has the rotation from rest of each bone that it poses; the others ride on their parents."""

    def __init__(self, transfer: BipedTransfer, take: SourceAnimation) -> None:
        self._transfer, self._take, self._theirs, self._ours = transfer, take, transfer.theirs, transfer.ours
        self._source, self._target = self._theirs.biped, self._ours.biped
        self._places, self._their_turns = take.joints[..., :3, 3], turns_of(self._source, take.joints)
        self._frames = transfer.turn @ self._their_turns @ self._theirs.frames
        self._turns: dict[int, Floats] = {}
        self._shared = self._source.bones.keys() & self._target.bones.keys()

    def joints(self) -> Floats:
        self._copy("hips")
        self._spine()
        for side in SIDES:
            self._copy(*sided(side, "shoulder", "hand", "foot", "toe"))
            for upper, lower in (("thigh", "shin"), ("shin", "foot"), ("upper_arm", "forearm"), ("forearm", "hand")):
                self._aim(*sided(side, upper, lower))
            self._fingers(side)
        pelvis = self._plant(self._pelvis())
        for side in SIDES:
            self._hinge(*sided(side, "thigh", "shin"))
            self._hinge(*sided(side, "upper_arm", "forearm"))
        places, turns = self._posed(pelvis)
        skin = np.tile(np.eye(4), (*places.shape[:2], 1, 1))
        skin[..., :3, :3], skin[..., :3, 3] = turns, places - applied(turns, self._ours.rest)
        self._carry(skin)
        return skin @ self._target.skeleton.bind

    def _set(self, bone: int, frames: Floats) -> None:
        self._turns[bone] = frames @ self._ours.frames[bone].T

    def _copy(self, *roles: str) -> None:
        for role in self._shared & {*roles}:
            self._set(self._target.bones[role], self._frames[:, self._source.bones[role]])

    def _aim(self, role: str, below: str) -> None:
        """By the joints and not the bone's turn, since twist bones and stretching come between."""
        if role in self._shared:
            bone = self._source.bones[role]
            way = self._theirs.ends(role, below, self._places, self._their_turns) - self._places[:, bone]
            self._set(self._target.bones[role], frames_of(way @ self._transfer.turn.T, self._frames[:, bone, :, 1]))

    def _hinge(self, upper: str, lower: str) -> None:
        """Twists the upper bone so that the knee or elbow bends about its own axis, which IK constraints rely on."""
        if upper in self._shared:
            bones = self._target.bones[upper], self._target.bones[lower]
            first, second = (self._turns[bone] @ self._ours.frames[bone] for bone in bones)
            normal = np.cross(first[..., 0], second[..., 0])
            axis = 0.005 * first[..., 2] + normal * quaternions.dot(normal, first[..., 2])
            self._set(bones[0], frames_of(first[..., 0], np.cross(axis, first[..., 0])))

    def _spine(self) -> None:
        stops = [role for role in ("hips", "chest", "head") if role in self._shared]
        for upper, lower in pairwise(stops):
            theirs, ours = self._source.between(upper, lower), self._target.between(upper, lower)
            # Bending the bones that the thighs hang from would swing the legs.
            legs = self._target.line(self._target.bones["left_thigh"])
            ours = [ours[0], *(bone for bone in ours[1:] if bone not in legs)]
            places = np.interp(_spread(self._ours, ours), _spread(self._theirs, theirs), np.arange(len(theirs)))
            keys = quaternions.from_matrix(self._frames[:, theirs])
            for bone, place in zip(ours[1:], places[1:].tolist(), strict=True):
                first = min(int(place), len(theirs) - 2)
                blend = quaternions.nlerp(keys[:, first], keys[:, first + 1], np.array(place - first))
                self._set(bone, quaternions.to_matrix(blend))
        if "chest" in self._shared and self._ours.top is not None and self._theirs.top is not None:
            self._lean(self._ours.top, self._theirs.top)

    def _lean(self, our_top: int, their_top: int) -> None:
        """Other bone lengths share a bend out differently, so the whole back is turned to lean as the take's does."""
        hips, thighs = self._source.bones["hips"], self._source.pair("thigh")
        front = self._frames[..., 1][:, self._source.between("hips", "chest")].sum(axis=1)
        back = (self._places[:, their_top] - self._places[:, thighs].mean(axis=1)) @ self._transfer.turn.T
        at_rest = frames_of(self._theirs.rest[their_top] - self._theirs.pelvis, self._theirs.frames[hips, :, 1])
        posture = self._ours.frames[self._target.bones["hips"]].T @ (self._ours.rest[our_top] - self._ours.pelvis)
        wanted = frames_of(back, front) @ (at_rest.T @ self._theirs.frames[hips] @ posture)
        correction = swing(self._posed(np.zeros_like(wanted))[0][:, our_top], wanted)
        for bone in self._turns.keys() & {*self._target.between("hips", "chest")}:
            self._turns[bone] = correction @ self._turns[bone]

    def _fingers(self, side: str) -> None:
        """As seen from the hand, so that they also work on a forearm without one."""
        if f"{side}_forearm" not in self._shared:
            return
        theirs, ours = (
            it.bones.get(f"{side}_hand", it.bones[f"{side}_forearm"]) for it in (self._source, self._target)
        )
        their_hand = self._transfer.turn @ self._their_turns[:, theirs] @ self._theirs.hands[side]
        our_hand = self._turns.get(ours, self._turns[self._target.bones[f"{side}_forearm"]]) @ self._ours.hands[side]
        across = our_hand @ their_hand.swapaxes(1, 2)
        for role in self._shared & {role for finger in FINGERS for role in finger_roles(side, finger)}:
            self._set(self._target.bones[role], across @ self._frames[:, self._source.bones[role]])

    def _pelvis(self) -> Floats:
        """Midway between the hip joints. It is on the floor when the take's is, and stands on straight legs alike."""
        transfer = self._transfer
        theirs = self._places[:, self._source.pair("thigh")].mean(axis=1)
        standing = self._theirs.leg + transfer.their_ankle - transfer.their_floor
        height = theirs[:, 2] - transfer.their_floor
        feet = transfer.our_ankle - transfer.our_floor - transfer.scale * (transfer.their_ankle - transfer.their_floor)
        pelvis = transfer.moved(theirs)
        pelvis[:, 2] = transfer.our_floor + transfer.scale * height + feet * np.clip(2 * height / standing, feet > 0, 1)
        return pelvis

    def _plant(self, pelvis: Floats) -> Floats:
        """Bends the legs, and returns the pelvis that goes with them."""
        transfer, (places, turns) = self._transfer, self._posed(pelvis)
        ours, theirs = _feet(self._ours, places, turns), _feet(self._theirs, self._places, self._their_turns)
        wanted = transfer.moved(theirs - transfer.their_ankle * UP)
        if "root" not in self._source.bones:
            wanted[..., 2] -= _unevenness(wanted / self._ours.leg, self._take.rate)[..., None] * self._ours.leg
        size, bones = self._ours.leg, np.array([self._target.pair(part) for part in ("thigh", "shin")]).T
        toes = ours[:, :, 1:] - np.outer(self._ours.arches, UP)[:, None]
        legs = Legs(
            np.concatenate([places[:, bones], ours[:, :, :1], toes], axis=2) / size,
            (ours[..., 2] - transfer.our_ankle) / size,
            applied(turns[:, bones], self._ours.frames[bones][..., 1]).mean(axis=2),
            wanted / size,
            self._take.rate,
            self._is_cycle(),
        )
        solved = planted(legs)
        changes = swing(np.diff(legs.joints[:, :, :3], axis=2), np.diff(solved.joints, axis=2))
        for side, foot in enumerate(self._target.pair("foot")):
            for bone, change in zip(
                [*bones[side], foot], [*changes[:, side].swapaxes(0, 1), solved.tilts[:, side]], strict=True
            ):
                self._turns[bone] = change @ self._turns[bone]
        hips = self._target.bones["hips"]
        self._turns[hips] = solved.turn @ self._turns[hips]
        return pelvis + solved.shift * size

    def _is_cycle(self) -> bool:
        bones = [bone for part in ("shin", "foot") for bone in self._source.pair(part)]
        hips = self._source.bones["hips"]
        ends = (self._places[[0, -1]][:, bones] - self._places[[0, -1], hips, None]) @ self._their_turns[[0, -1], hips]
        same_way = np.allclose(self._their_turns[0, hips], self._their_turns[-1, hips], atol=0.01)
        return same_way and len(self._places) > 2 and np.allclose(ends[0], ends[1], atol=0.005 * self._theirs.leg)

    def _posed(self, pelvis: Floats) -> tuple[Floats, Floats]:
        """Every bone's place and its turn from rest. Those that the hips don't carry move with them for now."""
        rest, hips = self._ours.rest, self._turns[self._target.bones["hips"]]
        places, turns = np.empty((len(pelvis), len(rest), 3)), np.empty((len(pelvis), len(rest), 3, 3))
        for bone in self._target.order:
            parent = self._target.parents[bone]
            place, turn, start = (
                (places[:, parent], turns[:, parent], rest[parent])
                if parent >= 0
                else (pelvis, hips, self._ours.pelvis)
            )
            places[:, bone], turns[:, bone] = place + turn @ (rest[bone] - start), self._turns.get(bone, turn)
        return places, turns

    def _carry(self, skin: Floats) -> None:
        """The root bone and what only it carries follow the take's root. Scene nodes above it stay."""
        target, rest = self._target, self._ours.rest
        root = target.bones.get("root")
        high = rest[:, 2] > self._transfer.our_floor + 0.3 * self._ours.leg
        above = target.line(target.bones["hips"])
        body = next((bone for bone in above[above.index(root) + 1 if root in above else 0 :] if high[bone]), above[-1])
        motion = np.eye(4) if root is None else self._root_motion(rest[root])
        for bone in range(len(rest)):
            if body not in (line := target.line(bone)):
                skin[:, bone] = motion if root in line else np.eye(4)

    def _root_motion(self, rest: Floats) -> Floats:
        """From rest, shape (frames, 4, 4). A take without a root bone of its own gets one under its hips."""
        transfer, root, hips = self._transfer, self._source.bones.get("root"), self._source.bones["hips"]
        leg = self._theirs.leg
        if root is not None and length((self._places[:, hips] - self._places[:, root])[:, :2]).max() > 1.5 * leg:
            root = root if np.ptp(self._places[:, root], axis=0).max() > 0.01 * leg else None
        if root is not None:
            turns, shifts = self._their_turns[:, root], self._places[:, root] - self._theirs.rest[root]
        else:
            path = self._path_of_hips()
            turns = _about_z(path[:, 2])
            shifts = path[:, [0, 1, 3]]
        motion = np.tile(np.eye(4), (len(turns), 1, 1))
        motion[:, :3, :3] = transfer.turn @ turns @ transfer.turn.T
        motion[:, :3, 3] = rest + transfer.scale * shifts @ transfer.turn.T - motion[:, :3, :3] @ rest
        return motion

    def _path_of_hips(self) -> Floats:
        skeleton = self._source.skeleton
        clip = replace(self._take.clip(), root=RootOptions(from_body=True, recentre=True, face_forward=True))
        start = placement(skeleton, clip)
        hips = self._places[:, self._source.bones["hips"], :2]
        if length(hips).max() < 0.5 * self._theirs.leg and abs(wrapped(start[0, 2])) < np.pi / 3:
            start[:] = 0  # a stance made on the spot, whose hips are only twisted
        path = extract_root_motion(skeleton, without_root_motion(skeleton, clip, start))
        return start + turned(path, start[:, 2])


def _spread(stance: Stance, chain: list[int]) -> Floats:
    """Where the middle of each bone lies along a chain, from 0 for the first to 1 for the last."""
    spans = length(np.diff(stance.rest[chain], axis=0)) + 1e-6 * stance.leg
    spans = np.append(spans, spans[-1])
    middles = np.cumsum(spans) - spans / 2
    return (middles - middles[0]) / (middles[-1] - middles[0])
