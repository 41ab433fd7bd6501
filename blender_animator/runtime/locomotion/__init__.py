"""Moves characters from input, and animates them by distance matching and motion matching."""

from .locomotion import Locomotion
from .movement.controller import Controller
from .movement.replication import ReplicatedState, Wishes
from .movement.snapshot import Snapshot

__all__ = ["Controller", "Locomotion", "ReplicatedState", "Snapshot", "Wishes"]
