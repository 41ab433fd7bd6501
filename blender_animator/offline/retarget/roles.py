"""The parts of a two-legged body, and which bone plays each."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...model.arrays import Ints
from ...model.errors import AnimatorError
from ...model.names import listed
from ...model.skeleton import Skeleton, lineage

SIDES = ("left", "right")
FINGERS = ("thumb", "index", "middle", "ring", "little")
LEG, ARM = ("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand")
TRUNK = ("hips", "chest", "neck", "head")


def sided(side: str, *parts: str) -> list[str]:
    return [f"{side}_{part}" for part in parts]


def finger_roles(side: str, finger: str) -> list[str]:
    return sided(side, *(f"{finger}_{joint}" for joint in (1, 2, 3)))


def _chains() -> list[list[str]]:
    """Each starts with the role that it hangs from."""
    limbs = [["chest", *sided(side, "shoulder", *ARM)] for side in SIDES]
    limbs += [["hips", *sided(side, *LEG, "toe")] for side in SIDES]
    return [list(TRUNK), *limbs, *([f"{side}_hand", *finger_roles(side, it)] for side in SIDES for it in FINGERS)]


HANGS_FROM = {role: above for chain in _chains() for above, role in pairwise(chain)}
ROLES = ("root", "hips", *HANGS_FROM)
REQUIRED = ("hips", *(role for side in SIDES for role in sided(side, *LEG)))
FINGER_ROLES = frozenset(role for side in SIDES for finger in FINGERS for role in finger_roles(side, finger))


class NotBiped(AnimatorError):
    """The message finishes a sentence about the skeleton, such as "it stands on four legs"."""


@dataclass(frozen=True, eq=False)
class Biped:
    skeleton: Skeleton
    bones: Mapping[str, int]  # by role; only those in REQUIRED are sure to be there

    @classmethod
    def named(cls, skeleton: Skeleton, names: Mapping[str, str]) -> "Biped":
        """From a bone's name for each role. Raises NotBiped."""
        names = {role: name for role, name in names.items() if name}
        if unknown := [name for name in names.values() if name not in skeleton.names]:
            raise NotBiped(f"its Bone Map names bones that it lacks: {listed(unknown)}")
        if twice := sorted({name for name in names.values() if list(names.values()).count(name) > 1}):
            raise NotBiped(f"its Bone Map uses {listed(twice)} for two parts")
        return cls(skeleton, {role: skeleton.names.index(name) for role, name in names.items()}).checked()

    def checked(self) -> "Biped":
        if missing := [role for role in REQUIRED if role not in self.bones]:
            raise NotBiped(f"it has no bone for {listed(missing)}")
        for role, bone in self.bones.items():
            if (above := self.above(role)) and bone in lineage(self.skeleton, self.bones[above]):
                raise NotBiped(f"its {above} hangs from its {role}")
            self.line(bone)
        for side in SIDES:
            joints = self.skeleton.bind[[self.bones[role] for role in sided(side, *LEG)], :3, 3]
            if np.linalg.norm(np.diff(joints, axis=0), axis=1).min() <= 1e-4 * np.ptp(joints):
                raise NotBiped(f"two joints of its {side} leg are in one place")
            if sum(role in self.bones for role in sided(side, "upper_arm", "forearm")) == 1:
                raise NotBiped(f"its {side} arm needs both an upper arm and a forearm")
        return self

    @property
    def names(self) -> dict[str, str]:
        return {role: self.skeleton.names[self.bones[role]] for role in ROLES if role in self.bones}

    def pair(self, part: str) -> list[int]:
        """The left and right bone, or fewer."""
        return [self.bones[role] for side in SIDES if (role := f"{side}_{part}") in self.bones]

    def above(self, role: str) -> str | None:
        """The nearest role with a bone that this one hangs from."""
        above = HANGS_FROM.get(role)
        return above if above is None or above in self.bones else self.above(above)

    @cached_property
    def parents(self) -> Ints:
        """The hierarchy of the body. A foot that hangs from a control hangs from its shin here, with that control."""
        lines = {role: lineage(self.skeleton, bone) for role, bone in self.bones.items()}
        parents = self.skeleton.parents.copy()
        for role, line in lines.items():
            if (above := self.above(role)) and self.bones[above] not in line and line[-1] not in lines[above]:
                shared = {bone for other in lines if not _is_under(other, role) for bone in lines[other]}
                parents[next((bone for bone in line if bone not in shared), line[-1])] = self.bones[above]
        return parents

    @cached_property
    def order(self) -> list[int]:
        """Every bone after its parent in `parents`."""
        return sorted(range(len(self.parents)), key=lambda bone: len(self.line(bone)))

    def line(self, bone: int) -> list[int]:
        """From the top of `parents` down to the bone."""
        line = [bone]
        while (parent := int(self.parents[line[0]])) >= 0:
            if parent in line:
                raise NotBiped(f"its Bone Map makes '{self.skeleton.names[parent]}' hang from itself")
            line.insert(0, parent)
        return line

    def between(self, upper: str, lower: str) -> list[int]:
        """The bones from one role to another, with both."""
        line, first = self.line(self.bones[lower]), self.bones[upper]
        return line[line.index(first) :] if first in line else [first, line[-1]]


def _is_under(role: str, top: str) -> bool:
    return role == top or (role in HANGS_FROM and _is_under(HANGS_FROM[role], top))
