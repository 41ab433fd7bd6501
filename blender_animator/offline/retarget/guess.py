"""Finds the parts of a two-legged body. The skeleton's shape finds the limbs, and names settle what it leaves open."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...model.arrays import Floats
from ...model.skeleton import Skeleton, lineage
from ...model.vectors import length, unit
from ..clips.root_bone import find_root_bone
from .role_names import read_name
from .roles import ARM, FINGERS, LEG, REQUIRED, SIDES, TRUNK, Biped, NotBiped, finger_roles, sided

_LONGEST_LIMB = 24  # joints; a longer chain is hair or a rope
_NAMED = 0.6  # what a fitting name takes off a joint's cost


def guess_biped(skeleton: Skeleton, root_bone: str = "") -> Biped:
    """The skeleton must stand upright, in any pose and facing any way. Raises NotBiped."""
    body = _Body(skeleton)
    bones = body.by_shape() or body.by_name()
    if not set(REQUIRED) <= set(bones):
        raise NotBiped("it has no pair of legs with a thigh, a shin and a foot each")
    tops = [bones[role] for side in SIDES for role in sided(side, "upper_arm") if role in bones]
    tops = tops or [bones[role] for role in TRUNK[:0:-1] if role in bones][:1]
    thighs = [bones[f"{side}_thigh"] for side in SIDES]
    if tops and unit(body.places[tops].mean(axis=0) - body.places[thighs].mean(axis=0))[2] < 0.55:
        raise NotBiped("its back is not upright")
    if (root := find_root_bone(skeleton, root_bone)) is not None:
        bones["root"] = root
    roles = {bone: role for role, bone in reversed(bones.items())}  # the first role to claim a bone keeps it
    return Biped(skeleton, {role: bone for bone, role in roles.items()}).checked()


@dataclass(frozen=True)
class _Limb:
    chain: list[int]
    joints: tuple[int, int, int]  # such as the thigh, shin and foot
    cost: float


def _alike(a: _Limb, b: _Limb) -> list[_Limb]:
    """Twins of as many bones have their joints at the same places, so the surer one decides for both."""
    if len(a.chain) != len(b.chain):
        return [a, b]
    surer = min(a, b, key=lambda limb: limb.cost)
    top, middle, end = map(surer.chain.index, surer.joints)
    return [_Limb(it.chain, (it.chain[top], it.chain[middle], it.chain[end]), it.cost) for it in (a, b)]


class _Body:
    def __init__(self, skeleton: Skeleton) -> None:
        self.skeleton, self.places = skeleton, skeleton.bind[:, :3, 3]
        self.names = [read_name(name) for name in skeleton.names]
        self.heights = self.places[:, 2] - self.places[:, 2].min()
        self.tall = float(self.heights.max())
        self.children: dict[int, list[int]] = {bone: [] for bone in range(-1, len(skeleton))}
        self.reach = np.zeros(len(skeleton))  # along the bones to the furthest joint below
        self.under = [[bone] for bone in range(len(skeleton))]
        for bone, parent in reversed(list(enumerate(skeleton.parents.tolist()))):
            self.children[parent].insert(0, bone)
            if parent >= 0:
                self.reach[parent] = max(self.reach[parent], self.reach[bone] + self._gap(bone, parent))
                self.under[parent] += self.under[bone]

    def by_name(self) -> dict[str, int]:
        """For a skeleton whose hierarchy was lost, as in a control rig's export."""
        bones: dict[str, int] = {}
        for bone in sorted(range(len(self.names)), key=lambda bone: not self.skeleton.names[bone].startswith("DEF")):
            name = self.names[bone]
            for part in sorted(name.parts & {"shoulder", *ARM, *LEG, "toe"} if name.side else name.parts & {*TRUNK}):
                bones.setdefault(f"{name.side}_{part}" if name.side else part, bone)
        if len(thighs := [bones[role] for side in SIDES if (role := f"{side}_thigh") in bones]) == 2:
            central = [bone for bone, name in enumerate(self.names) if not name.side and not name.is_helper]
            middle = self.places[thighs].mean(axis=0)
            bones.setdefault("hips", min(central or thighs, key=lambda bone: length(self.places[bone] - middle)))
        return bones

    def by_shape(self) -> dict[str, int]:
        twins = list(self._twins())
        legs = self._legs(twins)
        if not legs:
            return {}
        arms = self._arms(twins, legs)
        if self._is_swapped(legs):
            legs.reverse()
        across = self.places[legs[0].joints[0]] - self.places[legs[1].joints[0]]
        arms.sort(key=lambda arm: -self.places[arm.joints[0]] @ across)
        bones: dict[str, int] = {}
        for side, leg in zip(SIDES, legs, strict=True):
            bones |= dict(zip(sided(side, *LEG), leg.joints, strict=True))
            if (toe := self._toe(leg.joints[2])) is not None:
                bones[f"{side}_toe"] = toe
        for side, arm in zip(SIDES, arms, strict=False):
            bones |= self._arm_roles(side, arm)
        return bones | self._trunk(legs, arms)

    def _gap(self, a: int, b: int) -> float:
        return float(length(self.places[a] - self.places[b]))

    def _has(self, bone: int, part: str) -> bool:
        return part in self.names[bone].parts

    def _chain(self, top: int, end: int) -> list[int]:
        line = lineage(self.skeleton, end)
        return line[line.index(top) :]

    def _longest(self, top: int) -> list[int]:
        """Props and helpers may reach further than the body does."""
        chain = [top]
        while below := self.children[chain[-1]]:
            scores = [
                (not self.names[it].is_helper or len(self.under[it]) > 2, self.reach[it] + self._gap(it, chain[-1]))
                for it in below
            ]
            chain.append(below[scores.index(max(scores))])
        return chain

    def _twins(self) -> Iterator[tuple[int, int]]:
        """Branches from one bone that are long and about equal, whatever the pose."""
        for below in self.children.values():
            for a, b in combinations([bone for bone in below if self.reach[bone] > 0.07 * self.tall], 2):
                sides = self.names[a].side, self.names[b].side
                named = set(sides) == set(SIDES)
                if named or (not any(sides) and min(self.reach[[a, b]]) > 0.6 * max(self.reach[[a, b]])):
                    yield a, b

    def _unlikeness(self, a: _Limb, b: _Limb) -> float:
        ours, theirs = (length(np.diff(self.places[list(limb.joints)], axis=0)) for limb in (a, b))
        tops = self.heights[[a.joints[0], b.joints[0]]]
        return float(4 * np.abs(np.log(ours / theirs)).sum() + 10 * np.ptp(tops) / self.tall)

    def _limb(self, chain: list[int], parts: tuple[str, ...], along: Floats, overhang: float) -> _Limb | None:
        """The three joints that best make two straight, even segments and cover the chain. `along` ends at 1."""
        best, places = None, self.places[chain]
        if len(chain) > _LONGEST_LIMB:
            return None
        for picks in combinations(range(len(chain)), 3):
            spans = length(np.diff(places[list(picks)], axis=0))
            if spans.min() < 0.02 * self.tall:
                continue
            joints = chain[picks[0]], chain[picks[1]], chain[picks[2]]
            cost = abs(np.log(spans[0] / spans[1])) + along[picks[0]] + overhang * (1 - along[picks[2]])
            cost += 4 * max(along[picks[0]] - 0.3, 0)  # more than a pelvis or a collar bone takes
            for start, end, span in zip(picks, picks[1:], spans, strict=False):
                skipped = places[start + 1 : end] - places[start]
                cost += 3 * length(np.cross(skipped, places[end] - places[start])).max(initial=0) / span**2
                # Twist bones divide a segment evenly, and a converter's pivots lie on its joints.
                steps = length(np.diff(places[start:end], axis=0)) / span
                inner = (steps > 1e-3) & (length(places[start + 1 : end] - places[end]) > 1e-3 * span)
                cost += np.where(steps > 0.2, 0.1, 0.3) @ inner
            cost -= _NAMED * sum(map(self._has, joints, parts)) + 0.4 * (len(self.children[joints[2]]) > 2)
            cost += _NAMED * sum(self.names[joint].is_helper for joint in joints) - 1e-4 * sum(picks)
            if best is None or cost < best.cost:
                best = _Limb(chain, joints, float(cost))
        return best

    def _legs(self, twins: list[tuple[int, int]]) -> list[_Limb]:
        made = {top: self._leg(top) for top in {top for pair in twins for top in pair}}
        pairs = [_alike(a, b) for x, y in twins if (a := made[x]) and (b := made[y]) and a.joints[2] != b.joints[2]]
        pairs = [pair for pair in pairs if self._unlikeness(*pair) < 2]

        def cost(pair: list[_Limb]) -> float:
            lowness = sum(self.heights[[leg.joints[0], leg.chain[-1]]] @ (1, 4) for leg in pair) / self.tall
            return float(pair[0].cost + pair[1].cost + self._unlikeness(*pair) + 2 * lowness)

        if not pairs:
            return []
        legs = min(pairs, key=cost)
        thighs, own = [leg.joints[0] for leg in legs], {bone for leg in legs for bone in self.under[leg.chain[0]]}
        hip_height = self.heights[thighs].mean()
        for other in pairs:
            tops = [leg.joints[0] for leg in other]
            apart = length((self.places[tops] - self.places[thighs]).mean(axis=0)[:2]) > 0.5 * hip_height
            if apart and own.isdisjoint(tops) and max(self.heights[it.chain[-1]] for it in other) < 0.2 * hip_height:
                raise NotBiped("it stands on more than two legs")
        return legs

    def _leg(self, top: int) -> _Limb | None:
        chain = self._longest(top)
        high = self.heights[chain].max()
        if high - self.heights[chain[-1]] < 0.07 * self.tall:
            return None
        options = [(chain, 0.0)]
        if (foot := self._loose_foot(chain, high)) is not None:
            upper = [bone for bone in chain if self.heights[bone] > self.heights[foot] + 0.15 * high]
            options.append((upper + self._longest(foot), -0.3))
        limbs = []
        for bones, extra in options:
            limb = self._limb(bones, LEG, 1 - self.heights[bones] / high, 1.5)
            if limb and self.heights[limb.joints[2]] < 0.6 * high:
                limbs.append((limb.cost + extra, limb))
        return min(limbs, key=lambda it: it[0])[1] if limbs else None

    def _loose_foot(self, chain: list[int], high: float) -> int | None:
        """A foot on an IK control lies under a leg that ends at its knee, or in a mere marker of its ankle."""
        low = self.heights < 0.35 * high
        if low[chain].sum() > 1 or self._has(chain[-1], "foot"):
            return None
        aside = length((self.places - self.places[chain[-1]])[:, :2]) + 0.5 * self.heights
        near = length(self.places - self.places[chain[-1]]) < 0.1 * high if low[chain[-1]] else aside < 0.35 * high
        above = lineage(self.skeleton, chain[0])
        loose = [
            bone
            for bone in np.flatnonzero(near & low).tolist()
            if bone not in above + chain and all(low[it] or it in above for it in lineage(self.skeleton, bone))
        ]
        return min(loose, key=lambda it: (not self._has(it, "foot"), round(aside[it] / high, 2), it), default=None)

    def _toe(self, foot: int) -> int | None:
        chain = [bone for bone in self._longest(foot)[1:] if self._gap(bone, foot) > 0.01 * self.tall]
        return next((bone for bone in chain if self._has(bone, "toe")), chain[0] if chain else None)

    def _is_swapped(self, legs: list[_Limb]) -> bool:
        """Toes and knees point forward. Names decide unless both feet say otherwise, as on a mirrored rig."""
        joints = self.places[[leg.joints for leg in legs]]
        forward = unit(np.cross(joints[0, 0] - joints[1, 0], (0, 0, 1)))
        toes = (self.places[[self._toe(leg.joints[2]) or leg.joints[2] for leg in legs]] - joints[:, 2]) @ forward
        size = length(joints[0, 0] - joints[0, 2])
        sides = tuple(self.names[leg.joints[0]].side for leg in legs)
        if set(sides) == set(SIDES) and not (toes.min() > 0.05 * size or toes.max() < -0.05 * size):
            return sides != SIDES
        knees = (2 * joints[:, 1] - joints[:, 0] - joints[:, 2]) @ forward
        return bool(toes.sum() + 0.3 * knees.sum() - 0.01 * size * forward[1] < 0)

    def _arms(self, twins: list[tuple[int, int]], legs: list[_Limb]) -> list[_Limb]:
        thigh = legs[0].joints[0]
        taken = {bone for leg in legs for bone in self.under[leg.chain[0]]}
        tops = {top for pair in twins for top in pair if taken.isdisjoint(self.under[top])}
        made = {top: self._arm(top) for top in tops if self.heights[top] > self.heights[thigh]}
        pairs = [_alike(a, b) for x, y in twins if (a := made.get(x)) and (b := made.get(y))]

        def cost(pair: list[_Limb]) -> float:
            """Hair hangs from the head, and arms from below it."""
            size = min(self.reach[pair[0].chain[0]] / self.heights[thigh], 0.8)
            has_head = self._neck(pair) is not None
            return float(pair[0].cost + pair[1].cost + self._unlikeness(*pair) - 5 * size - 2 * has_head)

        return min((pair for pair in pairs if self._unlikeness(*pair) < 3), key=cost, default=[])

    def _arm(self, top: int) -> _Limb | None:
        chain = self._longest(top)
        along = np.r_[0, np.cumsum(length(np.diff(self.places[chain], axis=0)))]
        return self._limb(chain, ARM, along / along[-1], 2.0) if along[-1] else None

    def _arm_roles(self, side: str, arm: _Limb) -> dict[str, int]:
        upper, fore, hand = arm.joints
        bones = dict(zip(sided(side, *ARM), arm.joints, strict=True))
        if before := arm.chain[: arm.chain.index(upper)]:
            bones[f"{side}_shoulder"] = next((bone for bone in before if self._has(bone, "shoulder")), before[0])
        wrist = int(self.skeleton.parents[hand])
        rivals = [
            it for it in self.children[wrist] if self.reach[it] and self._gap(it, hand) < 0.3 * self._gap(hand, fore)
        ]
        if len(rivals) > 2 and not self._has(hand, "hand"):  # the fingers grow from the forearm
            del bones[f"{side}_hand"]
            return bones | self._fingers(side, rivals, hand)
        while len(self.children[hand]) == 1 and len(self.under[hand]) > 5:
            hand = self.children[hand][0]
        return bones | self._fingers(side, self.children[hand], hand)

    def _fingers(self, side: str, tops: list[int], wrist: int) -> dict[str, int]:
        tops = [it for top in tops for it in (self.children[top] if len(self.children[top]) > 1 else [top])]
        chains = [[bone for bone in self._longest(top) if not self.names[bone].is_helper] for top in tops]
        named = {}
        for chain in chains:
            if fingers := [it for it in FINGERS if any(self._has(bone, it) for bone in chain)]:
                named[fingers[-1]] = chain
        chains = [chain for chain in chains if len(chain) > 1]
        if not named and len(chains) > 2:
            # The thumb ends nearest the wrist for its angle to the rest, and the others follow it across the hand.
            ways = unit(self.places[[chain[1] for chain in chains]] - self.places[wrist])
            thumb = chains.pop(int((ways @ ways.sum(axis=0)).argmin()))
            chains.sort(key=lambda chain: self._gap(chain[1], thumb[1]))
            named = dict(zip(FINGERS, [thumb, *chains], strict=False))
        bones: dict[str, int] = {}
        for finger, chain in named.items():
            joints = [
                it for it in chain if not self.names[it].is_tip and (finger == "thumb" or not self._has(it, "palm"))
            ]
            if finger != "thumb" and len(joints) > 3 and self._gap(*joints[:2]) > self._gap(joints[0], wrist):
                joints = joints[1:]  # a bone inside the palm
            bones |= dict(zip(finger_roles(side, finger), joints, strict=False))
        return bones

    def _neck(self, arms: list[_Limb]) -> list[int] | None:
        """The chain that goes on up from between the arms."""
        tops = [arm.chain[0] for arm in arms]
        fork = int(self.skeleton.parents[tops[0]])
        return self._upward([bone for bone in self.children[fork] if bone not in tops], self.places[tops].mean(axis=0))

    def _upward(self, tops: list[int], middle: Floats) -> list[int] | None:
        offsets = self.places - middle
        rise = offsets[:, 2] - 0.7 * length(offsets[:, :2]) + [self.tall * ("head" in it.parts) for it in self.names]
        ends = [
            (rise[end] + 1e-3 * self.tall * len(self.under[top]), top, end) for top in tops for end in self.under[top]
        ]
        return self._chain(*max(ends)[1:]) if ends and max(ends)[0] > 0 else None

    def _trunk(self, legs: list[_Limb], arms: list[_Limb]) -> dict[str, int]:
        thighs = [leg.joints[0] for leg in legs]
        middle, low = self.places[thighs].mean(axis=0), 0.5 * self.heights[thighs].mean()
        left, right = (lineage(self.skeleton, thigh) for thigh in thighs)
        shared = [bone for bone in left if bone in right and self.heights[bone] > low]
        fork = int(self.skeleton.parents[legs[0].chain[0]])
        if arms:
            spine = lineage(self.skeleton, arms[0].chain[0])[:-1]
            neck = self._neck(arms) or []
        else:
            spine = (
                self._upward([it for it in self.children[fork] if not set(thighs) & {*self.under[it]}], middle) or []
            )
            spine, neck = spine[:-1] or spine, spine[1:][-1:]
        spine = [bone for bone in spine if self.heights[bone] > low]
        if not shared + spine:
            return {}
        bones = {"hips": next((it for it in shared[::-1] if self._has(it, "hips")), shared[-1] if shared else spine[0])}
        while len(spine) > 1 and self._has(spine[-1], "neck"):  # a Biped's arms hang from its neck
            neck.insert(0, spine.pop())
        if spine and spine[-1] not in shared:
            bones["chest"] = spine[-1]
        if neck:
            head = self._head(neck)
            bones["head"] = head
            if before := neck[: neck.index(head)]:
                bones["neck"] = next((bone for bone in before if self._has(bone, "neck")), before[0])
        return bones

    def _head(self, chain: list[int]) -> int:
        named = [bone for bone in chain if self._has(bone, "head")]
        forks = [bone for bone in chain[len(chain) > 2 :] if len(self.children[bone]) > 1]
        if named or forks:
            return (named or forks)[0]
        if len(chain := [int(self.skeleton.parents[chain[0]]), *chain[:4]]) == 2:
            return chain[-1]
        marks_the_top = self.names[chain[-1]].is_tip or self._gap(*chain[-2:]) > 1.3 * self._gap(*chain[-3:-1])
        return chain[-2] if marks_the_top else chain[-1]
