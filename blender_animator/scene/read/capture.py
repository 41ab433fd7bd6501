"""A character together with where in Blender it came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bpy.types import Action, Object

from ...model.arrays import Ints
from ...model.character import Character
from ...model.clip import Clip
from .action_ranges import ActionRange
from .curves import SceneCurves
from .joints import Binding


@dataclass(frozen=True, eq=False)
class Origin:
    source: Object
    vertices: int  # how many the evaluated object has
    corners: Ints  # (3 x triangles,) its vertex at each corner
    instanced: bool = False  # the vertices are those of its instances, end to end


@dataclass(frozen=True, eq=False)
class RigCapture:
    character: Character
    origins: Sequence[Origin]  # one for each mesh
    takes: Sequence[ActionRange] = ()  # one for each clip
    travelling: Mapping[str, Clip] = field(default_factory=dict)  # the clips before any was put in place
    rest_at: tuple[Action | None, float] = (None, 0.0)  # the action and frame at which the meshes were read
    binding: Binding | None = None  # to read one action again; a static model has none
    curves: SceneCurves = field(default_factory=SceneCurves)
