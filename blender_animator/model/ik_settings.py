"""What the user sets up for feet, footsteps and look-at."""

from dataclasses import dataclass
from math import radians
from typing import Annotated

from .columns import Column, NonNegative, Share

FOOTSTEP = "Character::Footstep"  # the event that automatic set-up chooses
_LOOK_LIMIT = radians(80)


@dataclass(frozen=True)
class IKSettings:
    """An empty bone name is guessed."""

    ground: bool = True  # feet and hips meet the ground, once there is some
    height_seconds: Annotated[float, Column(least=0, most=10)] = 0.3  # for the body to follow nine tenths of a step
    lock_all_states: bool = False  # else only distance-matching and motion-matching states lock their feet
    footstep_event: str = ""  # Script::Method; empty fires none
    head: str = ""
    chest: str = ""
    chest_share: Share = 0.35  # of a look's turn
    look_limit: NonNegative = _LOOK_LIMIT  # to either side
    look_seconds: NonNegative = 0.4
