"""What a character needs for distance matching and motion matching."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class LocomotionSet:
    hips: str
    feet: tuple[str, str]  # left, right
