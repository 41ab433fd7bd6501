"""When an action is sampled, and what the rig does then."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from bpy.types import Action, Object

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.root_options import RootOptions
from .. import marks
from ..properties.export import settings_of
from ..properties.rigs import clip_name
from ..rate import scene_rate
from .root import root_options

_MOST_FRAMES = 1_000_000


@dataclass(frozen=True, eq=False)
class ActionRange:
    """An action on its way to becoming a clip."""

    action: Action
    name: str
    frames: Floats  # (count,) Blender's frame numbers, evenly spaced; two or more
    rate: float  # samples a second
    root: RootOptions


@dataclass(frozen=True, eq=False)
class Motion:
    """Blender's matrices over a take, or over several end to end."""

    rig: Floats  # (frames, 4, 4) the armature object in the world
    bones: Floats  # (frames, bones, 4, 4) the chosen bones in the armature's space
    objects: Mapping[str, Floats]  # (frames, 4, 4) in the world, for objects that move by themselves

    @classmethod
    def empty(cls, frames: int, bones: int, objects: Iterable[str]) -> "Motion":
        """In Fortran order, which `compose` is fastest with."""
        worlds = {name: np.empty((frames, 4, 4), order="F") for name in objects}
        return cls(np.empty((frames, 4, 4), order="F"), np.empty((frames, bones, 4, 4), order="F"), worlds)

    def bone(self, index: int) -> Floats:
        return self.bones[:, index]

    def fill(self, rows: slice, part: "Motion") -> None:
        self.rig[rows], self.bones[rows] = part.rig, part.bones
        for name, world in part.objects.items():
            self.objects[name][rows] = world


def rows_of(takes: Sequence[ActionRange]) -> list[slice]:
    """Where each take is in a motion that holds them end to end."""
    return [slice(*ends) for ends in pairwise(accumulate((len(take.frames) for take in takes), initial=0))]


def timing_of(rig: Object, action: Action) -> tuple[int, float]:
    """The clip's frames and rate: even samples over the action's range that last exactly as long as it does."""
    return _timing(rig, action, *action.frame_range[:])


def _timing(rig: Object, action: Action, start: float, end: float) -> tuple[int, float]:
    wanted = settings_of(rig).sample_rate or float(action.get(marks.RATE, 0)) or scene_rate()
    seconds = (end - start) / scene_rate()
    steps = max(round(seconds * wanted), 1)
    # Blender keeps frame numbers in single precision, which would turn a rate of 30 into 30.000002.
    exact = seconds == 0 or abs(steps / seconds / wanted - 1) < 2e-6
    return steps + 1, wanted if exact else steps / seconds


def take_of(rig: Object, action: Action) -> ActionRange:
    start, end = action.frame_range[:]  # Blender goes through every curve to find it
    frames, rate = _timing(rig, action, start, end)
    if frames > _MOST_FRAMES:
        raise AnimatorError(f"'{action.name}' has {frames} frames. Delete its stray keys, or set its frame range.")
    return ActionRange(action, clip_name(action), np.linspace(start, end, frames), rate, root_options(rig, action))
