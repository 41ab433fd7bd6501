"""Moves characters from input, and animates them by distance matching and motion matching."""

from ._controller import Controller
from ._locomotion import Locomotion
from ._replication import ReplicatedState, Wishes
from ._snapshot import Snapshot

__all__ = ["Controller", "Locomotion", "ReplicatedState", "Snapshot", "Wishes"]
