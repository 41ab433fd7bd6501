"""Moves characters from input, and animates them by distance matching and motion matching."""

from .locomotion import Locomotion
from .movement.controller import Controller
from .movement.replication import MoveInput, ReplicatedState
from .movement.snapshot import Snapshot

Wishes = MoveInput  # its first name

__all__ = ["Controller", "Locomotion", "MoveInput", "ReplicatedState", "Snapshot", "Wishes"]
