"""What each clip of a pack is for, from its name and its motion. A doubtful one gets no role."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import AnimatorError
from ...model.ground import heading_of, turned, wrapped
from ...model.locomotion import ClipRange, Role, TakeOverride
from ...model.skeleton import lineage
from ...model.vectors import length, unit
from .clip_names import ClipName, read_names
from .labels import RUNNING
from .loops import Loop, closes, read_loop
from .stage import Stage

GAITS = (Role.WALK, Role.RUN, Role.SPRINT, Role.CROUCH_WALK)
IN_AIR = (Role.JUMP, Role.TAKE_OFF, Role.FALL, Role.LAND, Role.HEAVY_LAND)
CHANGES = (Role.START, Role.STOP, Role.PIVOT, Role.TURN)

# Distances are an adult's; BipedBones.size scales them.
_LONGEST_LOOP = 12.0  # seconds
_CROUCHED = 0.8  # of the hips' usual height
_RUNNING_DUTY = 0.4
_EVEN = 0.85
_NO_ROLE = "neither its name nor its motion shows a part in getting about"


@dataclass(frozen=True, eq=False)
class SurveyedClip:
    stage: Stage
    clip: Clip
    name: ClipName
    override: TakeOverride

    @property
    def chosen(self) -> bool:
        """The user gave it its role."""
        return self.override.role is not Role.AUTO

    @cached_property
    def model(self) -> Floats:
        return self.stage.model(self.clip, ClipRange(self.clip.name), self.clip.rate)[0]

    @cached_property
    def closes(self) -> bool:
        if self.override.loop is not None:
            return self.override.loop
        return self.override.role in GAITS or (self.clip.seconds < _LONGEST_LOOP and closes(self.stage, self.model))

    @cached_property
    def loop(self) -> Loop | None:
        return read_loop(self.stage, self.clip, ClipRange(self.clip.name), self.override) if self.closes else None

    @cached_property
    def pose(self) -> Floats:
        """The mean place of each bone that the hips carry, from the hips."""
        skeleton, hips = self.stage.skeleton, self.stage.body.hips
        bones = [bone for bone in range(len(skeleton)) if hips in lineage(skeleton, bone)[-9:]]
        places = self.model[..., :3, 3][:, bones] - self.model[:, hips, None, :3, 3]
        return turned(places, -self.stage.headings(self.model)[:, None]).mean(axis=0)

    @property
    def restlessness(self) -> float:
        """How far a bone moves, on average."""
        return float(length(np.ptp(self.model[..., :3, 3], axis=0)).mean())

    @property
    def reach(self) -> float:
        """How far the hips get over the ground."""
        return float(length(np.ptp(self._hips[:, :2], axis=0)))

    @property
    def speed(self) -> float:
        """A loop's, or else about the fastest that the hips go."""
        if self.loop:
            return self.loop.speed
        return float(np.percentile(length(np.diff(self._hips[:, :2], axis=0)), 80)) * self.clip.rate

    @property
    def direction(self) -> float:
        if self.loop:
            return self.loop.direction
        steps = turned(np.diff(self._hips, axis=0), -self.stage.headings(self.model)[1:])
        return float(heading_of(steps.sum(axis=0)))

    @property
    def turn(self) -> float:
        headings = np.unwrap(self.stage.headings(self.model))
        return float(headings[-1] - headings[0])

    @cached_property
    def verdict(self) -> Role | str:
        """Its role, or why it has none."""
        role = self.override.role
        if role is Role.NONE:
            return "its role is set to none"
        if role in GAITS and not self.loop and self.reach < self.stage.body.size:
            raise AnimatorError(
                f"'{self.clip.name}' has the role {role}, but isn't a loop in which the feet take turns to step. "
                "Choose another role, or check the choice of feet."
            )
        if self.chosen:
            return role
        if self.name.other_doing:
            return "its name says that it does something else"
        if self.clip.frames < 3 and self.name.role not in (Role.IDLE, Role.CROUCH_IDLE, Role.FALL):
            return "it is only a pose"
        return self._by_motion() if self.name.role is Role.AUTO else self._confirmed(self.name.role)

    def _confirmed(self, role: Role) -> Role | str:
        size = self.stage.body.size
        if role is Role.NONE:
            return "it changes stance, or starts, stops or turns while crouched"
        if not self._upright:
            return "the body isn't upright in it"
        if role is Role.CROUCH_WALK and not self.loop:
            role = Role.CROUCH_IDLE
        if role in (Role.IDLE, Role.CROUCH_IDLE):
            fits = self._still and (self._crouched or role is Role.IDLE)
            return role if fits else "it is named as an idle, but doesn't keep still on its feet"
        if role in GAITS:
            return role if self.loop else "it is named as a walk or run, but isn't a loop of steps"
        if role is Role.TURN:
            return role if abs(self.turn) > 0.6 and self.reach < 0.7 * size else "it doesn't turn on the spot"
        if role in CHANGES:
            return role if self.reach > 0.3 * size else "it is named as a start, stop or pivot, but goes nowhere"
        return role

    def _by_motion(self) -> Role | str:
        size, grounded = self.stage.body.size, self._lowest < 0.1 * self.stage.body.size
        if not self._upright or not grounded.any():
            return _NO_ROLE
        if self.loop and self._leans < 0.9 and self.loop.evenness > _EVEN:
            running = self.loop.duties.mean() < _RUNNING_DUTY and self.loop.speed > RUNNING * size
            return Role.RUN if running else Role.CROUCH_WALK if self._crouched else Role.WALK
        if self._still and self.closes and grounded.all():
            return Role.CROUCH_IDLE if self._crouched else Role.IDLE
        rise = self._hips[:, 2].max() - self.stage.floor - self.stage.hips_height
        straight = np.abs(wrapped(self.stage.headings(self.model) - self.stage.headings(self.model[:1]))).max() < 0.5
        leaps = self._lowest.max() > 0.2 * size and rise > 0.15 * size and grounded[[0, 1, -2, -1]].all()
        return Role.JUMP if leaps and straight and self.reach < 0.5 * size else _NO_ROLE

    @property
    def _hips(self) -> Floats:
        return self.model[:, self.stage.body.hips, :3, 3]

    @property
    def _lowest(self) -> Floats:
        return self.model[:, self.stage.body.toes + self.stage.body.feet, 2, 3].min(axis=1) - self.stage.floor

    @property
    def _crouched(self) -> bool:
        return bool((self._hips[:, 2] - self._lowest).mean() - self.stage.floor < _CROUCHED * self.stage.hips_height)

    @property
    def _leans(self) -> float:
        """The trunk's greatest angle from the vertical."""
        spine = self.stage.spine
        trunk = unit(self.model[:, spine[-1], :3, 3] - self._hips) if spine else np.array([[0.0, 0.0, 1.0]])
        return float(np.arccos(np.clip(np.where(trunk.any(axis=1), trunk[:, 2], 1).min(), -1, 1)))

    @property
    def _upright(self) -> bool:
        feet = self.model[:, self.stage.body.feet, 2, 3].min(axis=1)
        return self._leans < 1.5 and bool(np.median(self._hips[:, 2] - feet) > 0.25 * self.stage.hips_height)

    @property
    def _still(self) -> bool:
        size, feet = self.stage.body.size, self.model[..., :3, 3][:, self.stage.body.feet]
        below = length(feet.mean(axis=(0, 1))[:2] - self._hips.mean(axis=0)[:2]) < 0.4 * size
        return bool(
            below and length(np.ptp(feet, axis=0)).max() < 0.1 * size and np.ptp(self._hips[:, 2]) < 0.15 * size
        )


def survey(stage: Stage, overrides: Sequence[TakeOverride]) -> list[SurveyedClip]:
    names, given = read_names([clip.name for clip in stage.clips]), {each.clip: each for each in overrides}
    return [SurveyedClip(stage, c, names[c.name], given.get(c.name, TakeOverride(c.name))) for c in stage.clips]
