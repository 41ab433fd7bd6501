"""What foot lock, ground IK, footsteps and look-at need to know of a character."""

from dataclasses import dataclass
from typing import Annotated

from .arrays import Floats
from .columns import Bone, Column, NonNegative, Positive
from .ik_settings import IKSettings
from .pose_database import BipedBones

Vector = tuple[float, float, float]


def vector_of(values: Floats) -> Vector:
    x, y, z = values[:3].tolist()
    return x, y, z


@dataclass(frozen=True, eq=False)
class Sole:
    """Three points under a foot, which lie on the ground while it stands flat, and the skin that can bear it."""

    heel: Vector  # in the space of the foot
    ball: Vector  # in the space of the toe
    tip: Vector  # likewise
    behind: Positive  # metres from the ball back to the heel
    ahead: Positive  # and on to the tip
    skin: Annotated[Floats, Column("f32", (3, 4))]  # vertices: weight x (x, y, z, 1) for the knee, foot and toe


@dataclass(frozen=True)
class Gaze:
    head: Bone
    chest: Annotated[int, Column(index="skeleton.names", least=-1)]  # an ancestor of the head, if it has a chest
    forward: Vector  # where the face points, in the space of the head


@dataclass(frozen=True, eq=False)
class CompiledIK:
    settings: IKSettings
    body: BipedBones
    left_sole: Sole
    right_sole: Sole
    max_stretch: NonNegative  # metres from the animation at which a locked foot lets go; 0 where none is locked
    step_height: NonNegative
    contacts: Annotated[Floats, Column("f32", (2,), least=0, most=1)]  # for each row of `animation`; 1 is planted
    swings: Annotated[Floats, Column("f32", (2,), per="contacts", least=0)]  # metres that a toe has to go until then
    paces: Annotated[Floats, Column("f32", per="animation.clips", least=0)]  # m/s that a cycle made in place implies
    gaze: Gaze | None
