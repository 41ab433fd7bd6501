"""What the user sets up for feet, footsteps and look-at."""

from dataclasses import dataclass, replace
from typing import Annotated

from .columns import Column, NonNegative, Share

LONGEST_SECONDS = 10.0


@dataclass(frozen=True)
class IKSettings:
    """An empty bone name is guessed."""

    ground: bool = True  # feet and hips meet the ground, once there is some
    height_seconds: Annotated[float, Column(least=0, most=LONGEST_SECONDS)] = 0.3  # to follow a step
    lock_all_states: bool = False  # else only distance-matching and motion-matching states lock their feet
    footstep_event: str = ""  # Script::Method; empty fires none
    head: str = ""
    chest: str = ""
    chest_share: Share = 0.35  # of a look's turn
    look_limit: NonNegative = 1.4  # radians to either side
    look_seconds: NonNegative = 0.4


def with_footsteps(settings: IKSettings) -> IKSettings:
    return replace(settings, footstep_event=settings.footstep_event or "Character::Footstep")
