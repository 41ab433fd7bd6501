"""When an action is sampled, and what the rig does then."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from bpy.types import ID, Action, Object

from ...model.arrays import Floats
from ...model.errors import AnimatorError
from ...model.root_options import RootOptions
from .. import marks
from ..properties.cast import Cast, Roles
from ..properties.clip_sources import ClipSource, roles_of, source_of
from ..properties.export import settings_of
from ..properties.rigs import clip_name
from ..rate import scene_rate
from .root import root_options

_MOST_FRAMES = 1_000_000

Track = str | tuple[str, str]  # an object, or a bone of an armature other than the rig after that armature


@dataclass(frozen=True, eq=False)
class ActionRange:
    """An action on its way to becoming a clip."""

    action: Action
    name: str
    frames: Floats  # (count,) Blender's frame numbers, evenly spaced; two or more
    rate: float  # samples a second
    root: RootOptions
    roles: Roles | None  # the channels that each owner plays; None for the NLA mix

    @cached_property
    def paths(self) -> dict[ID, list[str]]:
        """The data path of each curve that each owner plays. Asking Blender for them is slow."""
        return {owner: [curve.data_path for curve in bag.fcurves[:]] for owner, bag in (self.roles or {}).items()}


@dataclass(frozen=True, eq=False)
class Motion:
    """Blender's matrices over a take, or over several end to end."""

    rig: Floats  # (frames, 4, 4) the armature object in the world
    bones: Floats  # (frames, bones, 4, 4) the chosen bones in the armature's space
    objects: Mapping[Track, Floats]  # (frames, 4, 4) in the world, for what moves by itself

    @classmethod
    def empty(cls, frames: int, bones: int, objects: Iterable[Track]) -> "Motion":
        """In Fortran order, which `compose` is fastest with."""
        worlds = {name: np.empty((frames, 4, 4), order="F") for name in objects}
        return cls(np.empty((frames, 4, 4), order="F"), np.empty((frames, bones, 4, 4), order="F"), worlds)

    def bone(self, index: int) -> Floats:
        return self.bones[:, index]

    def fill(self, rows: slice, part: "Motion") -> None:
        self.rig[rows], self.bones[rows] = part.rig, part.bones
        for name, world in part.objects.items():
            self.objects[name][rows] = world


def tracks_of(objects: Sequence[Object]) -> list[Track]:
    """The objects, then the bones of the armatures among them."""
    bones = ((obj.name_full, bone.name) for obj in objects if obj.pose for bone in obj.pose.bones)
    return [*(obj.name_full for obj in objects), *bones]


def rows_of(takes: Sequence[ActionRange]) -> list[slice]:
    """Where each take is in a motion that holds them end to end."""
    return [slice(*ends) for ends in pairwise(accumulate((len(take.frames) for take in takes), initial=0))]


def timing_of(rig: Object, action: Action) -> tuple[int, float]:
    """The clip's frames and rate: even samples over the action's range that last exactly as long as it does."""
    return _timing(rig, action, source_of(Cast(rig), action))


def _timing(rig: Object, action: Action, source: ClipSource) -> tuple[int, float]:
    wanted = settings_of(rig).sample_rate or float((source.action or action).get(marks.RATE, 0)) or scene_rate()
    seconds = (source.last - source.first) * source.stretch / scene_rate()
    steps = max(round(seconds * wanted), 1)
    # Blender keeps frame numbers in single precision, which would turn a rate of 30 into 30.000002.
    exact = seconds == 0 or abs(steps / seconds / wanted - 1) < 2e-6
    return steps + 1, wanted if exact else steps / seconds


def takes_to_read(rig: Object, actions: Sequence[Action]) -> list[ActionRange]:
    """Refuses a clip whose source is gone."""
    cast = Cast(rig)
    sources = {action: source_of(cast, action) for action in actions}
    if problem := next((source.problem for source in sources.values() if source.problem), ""):
        raise AnimatorError(problem)
    return [_take(cast, action, source) for action, source in sources.items()]


def range_of(rig: Object, action: Action) -> ActionRange:
    return _take(cast := Cast(rig), action, source_of(cast, action))


def _take(cast: Cast, action: Action, source: ClipSource) -> ActionRange:
    rig = cast.rig
    frames, rate = _timing(rig, action, source)
    if frames > _MOST_FRAMES:
        raise AnimatorError(f"'{action.name}' has {frames} frames. Delete its stray keys, or set its frame range.")
    times = np.linspace(source.first, source.last, frames)[:: -1 if source.backwards else 1]
    return ActionRange(action, clip_name(action), times, rate, root_options(rig, action), roles_of(cast, action))
