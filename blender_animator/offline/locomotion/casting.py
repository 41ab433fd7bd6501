"""Picks one clip for each part in getting about, and says why the others are left out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...model.locomotion import ClipRange, Role
from ...model.vectors import length
from .clip_survey import CHANGES, GAITS, IN_AIR, SurveyedClip
from .one_shots import air_parts

_FASTER = 1.25  # ratio at which a nameless run is a sprint
_LIKE_POSE = 0.15  # an adult's metres between a nameless crouched walk and its idle


@dataclass(frozen=True)
class Part:
    take: ClipRange
    role: Role
    speed: float = 0.0
    direction: float = 0.0
    stand_in: bool = False


class Casting:
    def __init__(self, clips: Sequence[SurveyedClip]) -> None:
        self.clips = clips
        self.reasons = {each.clip.name: each.verdict for each in clips if not isinstance(each.verdict, Role)}
        walks = [each.pose for each in self._having(Role.WALK) or self._having(Role.RUN, Role.SPRINT)]
        self._usual = np.median(walks, axis=0) if walks else None
        self.named = any(each.name.role in GAITS for each in clips)

    def loops(self) -> list[Part]:
        """The idle, and for each gait the plainest loop in each direction."""
        slots: dict[tuple[Role, bool, int], list[SurveyedClip]] = defaultdict(list)
        for each in self._candidates(Role.WALK, Role.RUN, Role.SPRINT):
            assert isinstance(each.verdict, Role)
            slots[each.verdict, "jog" in each.name.meanings and not each.chosen, _eighth(each)].append(each)
        runs = slots.get((Role.RUN, False, 0), [])
        if not self.named and runs and (Role.WALK, False, 0) not in slots:
            slow = [each for each in runs if not each.chosen and 2 * each.speed < max(run.speed for run in runs)]
            slots[Role.WALK, False, 0], runs = slow, [each for each in runs if each not in slow]
            slots[Role.RUN, False, 0] = runs
        if not self.named and runs and (Role.SPRINT, False, 0) not in slots:
            run = min(runs, key=self._plainness)
            slots[Role.SPRINT, False, 0] = [
                each for each in runs if each.speed > _FASTER * run.speed and not each.chosen
            ]
            slots[Role.RUN, True, 0] = [each for each in runs if each.speed * _FASTER < run.speed and not each.chosen]
        parts = [part for (role, _, _), members in slots.items() for part in self._best(members, role)]
        return [*self._best(self._having(Role.IDLE), Role.IDLE), *_with_mirrors(_ranked(parts))]

    def crouched(self) -> list[Part]:
        slots: dict[int, list[SurveyedClip]] = defaultdict(list)
        idles = self._having(Role.CROUCH_IDLE)
        for each in self._candidates(Role.CROUCH_WALK):
            alike = [idle for idle in idles if _apart(idle, each) < _LIKE_POSE * each.stage.body.size]
            if alike or _sure(each):
                slots[_eighth(each)].append(each)
        parts = [part for members in slots.values() for part in self._best(members, Role.CROUCH_WALK)]
        if not parts:
            self.reasons |= {each.clip.name: "there is no crouched walk to go with it" for each in idles if _sure(each)}
            return []
        walk = next(each for each in self.clips if each.clip.name == parts[0].take.clip)
        idles = [each for each in idles if _sure(each) or _apart(each, walk) < _LIKE_POSE * walk.stage.body.size]
        return [*self._best(idles, Role.CROUCH_IDLE), *_with_mirrors(parts)]

    def changes(self) -> list[Part]:
        """Starts, stops, pivots and turns: all of the plainest, with their mirror images for the other foot."""
        parts = []
        for role in CHANGES:
            members = self._having(role)
            plain = min((each.name.extras for each in members), default=0)
            for each in (each for each in members if each.chosen or each.name.extras == plain):
                moves = (0.0, each.turn) if role is Role.TURN else (each.speed, each.direction)
                parts.append(Part(ClipRange(each.clip.name, mirror=True), role, *moves))
        return parts

    def in_air(self) -> list[Part]:
        """A clip made for a part comes before a stretch of a whole jump."""
        found: dict[Role, Part] = {}
        bests = [min(members, key=self._plainness) for role in IN_AIR if (members := self._candidates(role))]
        for each in sorted(bests, key=lambda each: each.chosen):
            assert isinstance(each.verdict, Role)
            parts = air_parts(each.stage, each.clip, each.verdict, each.model)
            if each.verdict is Role.HEAVY_LAND and Role.LAND in found:
                found[Role.LAND], _ = replace(found[Role.HEAVY_LAND], role=Role.LAND), parts.pop(Role.LAND)
            found |= {role: Part(take, role) for role, take in parts.items()}
        return list(found.values())

    def left_out(self, used: Iterable[str]) -> dict[str, list[str]]:
        """Clips by the reason."""
        groups, used = defaultdict(list), set(used)
        for each in (each for each in self.clips if each.clip.name not in used):
            known = _sure(each) or each.loop
            other = "a plainer clip has its role" if known else "its name doesn't say what it is for"
            groups[self.reasons.get(each.clip.name, other)].append(each.clip.name)
        return groups

    def _having(self, *roles: Role) -> list[SurveyedClip]:
        return [each for each in self.clips if each.verdict in roles and (each.loop or each.verdict not in GAITS)]

    def _candidates(self, *roles: Role) -> list[SurveyedClip]:
        """Where names mean something, motion alone only finds what the pack couldn't walk without."""
        members = self._having(*roles)
        sure = [each for each in members if _sure(each) or "strafe" in each.name.meanings]
        return sure if self.named and (sure or Role.WALK not in roles) else members

    def _best(self, members: Sequence[SurveyedClip], role: Role) -> list[Part]:
        """Those that the user chose, or else the plainest."""
        kept = [each for each in members if each.chosen] or sorted(members, key=self._plainness)[:1]
        if role not in GAITS:
            return [Part(ClipRange(each.clip.name), role) for each in kept[:1]]
        return [Part(ClipRange(each.clip.name), role, each.speed, each.direction) for each in kept]

    def _plainness(self, each: SurveyedClip) -> tuple[bool, bool, int, float]:
        """Lowest for the plainest. Of clips that are named alike, such as Walk_A and Walk_B, the first wins."""
        if _sure(each):
            return not each.chosen, False, each.name.extras, 0.0
        odd = 0.0 if self._usual is None else float(length(each.pose - self._usual).mean())
        return True, True, 0, odd + (0.5 * each.restlessness if each.verdict in (Role.IDLE, Role.CROUCH_IDLE) else 0)


def _sure(each: SurveyedClip) -> bool:
    return each.chosen or each.name.role is not Role.AUTO


def _eighth(each: SurveyedClip) -> int:
    return round(each.direction / (np.pi / 4)) % 8


def _apart(first: SurveyedClip, second: SurveyedClip) -> float:
    return float(length(first.pose - second.pose).mean())


def _ranked(parts: list[Part]) -> list[Part]:
    """Slowest first. Where there is a jog and a run but no sprint, the run is the sprint."""
    parts = sorted(parts, key=lambda part: (GAITS.index(part.role), np.cos(part.direction) < 0.9, part.speed))
    runs = [part for part in parts if part.role is Role.RUN and np.cos(part.direction) > 0.9]
    if len(runs) < 2 or any(part.role is Role.SPRINT for part in parts):
        return parts
    return [replace(part, role=Role.SPRINT) if part is runs[-1] else part for part in parts]


def _with_mirrors(parts: list[Part]) -> list[Part]:
    """A strafe is mirrored only where the other side lacks one, since a mirror moves a sword to the other hand."""

    def alone(part: Part) -> bool:
        return not any(other.role is part.role and np.cos(other.direction + part.direction) > 0.8 for other in parts)

    return [replace(part, take=replace(part.take, mirror=alone(part))) for part in parts]
