"""The two small messages of a multiplayer game. Sending them is the game's business."""

import math
import struct
from dataclasses import dataclass

from ....model.errors import AnimatorError

_VERSION = 1
_WISHES = struct.Struct("<BBI4f")
_STATE = struct.Struct("<BBBI14f")

Pair = tuple[float, float]
Triple = tuple[float, float, float]


@dataclass(frozen=True)
class MoveInput:
    """From the owner to the authority: what the player asks for, and nothing that follows from it."""

    sequence: int
    move: Pair
    face: Pair
    walk: bool
    sprint: bool
    crouch: bool
    jump: bool

    def to_bytes(self) -> bytes:
        flags = _packed(self.walk, self.sprint, self.crouch, self.jump)
        return _WISHES.pack(_VERSION, flags, self.sequence % 2**32, *self.move, *self.face)

    @classmethod
    def from_bytes(cls, data: bytes) -> "MoveInput":
        flags, sequence, *numbers = _unpacked(_WISHES, data, "wishes")
        walk, sprint, crouch, jump = (bool(flags >> bit & 1) for bit in range(4))
        return cls(sequence, (numbers[0], numbers[1]), (numbers[2], numbers[3]), walk, sprint, crouch, jump)


@dataclass(frozen=True)
class ReplicatedState:
    """From the authority to everyone. `sequence` is that of the last wishes it applied."""

    sequence: int
    position: Triple
    velocity: Triple
    heading: float
    turn_rate: float
    wanted_heading: float
    move: Pair
    landing_velocity: Triple
    gait: int
    crouching: bool
    in_air: bool
    landed: bool

    def to_bytes(self) -> bytes:
        flags, turning = _packed(self.crouching, self.in_air, self.landed), (self.turn_rate, self.wanted_heading)
        numbers = (*self.position, *self.velocity, self.heading, *turning, *self.move, *self.landing_velocity)
        return _STATE.pack(_VERSION, flags, self.gait, self.sequence % 2**32, *numbers)

    @classmethod
    def from_bytes(cls, data: bytes) -> "ReplicatedState":
        flags, gait, sequence, *n = _unpacked(_STATE, data, "state")
        if gait > 2:
            raise AnimatorError(f"The replicated state has gait {gait}, which is not 0, 1 or 2. Drop this message.")
        position, velocity, landing = ((n[at], n[at + 1], n[at + 2]) for at in (0, 3, 11))
        crouching, in_air, landed = (bool(flags >> bit & 1) for bit in range(3))
        move = (n[9], n[10])
        return cls(sequence, position, velocity, n[6], n[7], n[8], move, landing, gait, crouching, in_air, landed)


def _packed(*flags: bool) -> int:
    return sum(flag << bit for bit, flag in enumerate(flags))


def _unpacked(layout: struct.Struct, data: bytes, what: str) -> list:
    if data and data[0] > _VERSION:
        raise AnimatorError(f"The replicated {what} came from a newer release (version {data[0]}). Update this side.")
    if len(data) != layout.size:
        raise AnimatorError(f"A replicated {what} message has {layout.size} bytes, not {len(data)}. Drop this one.")
    _, *values = layout.unpack(data)
    if not all(map(math.isfinite, values)):
        raise AnimatorError(f"The replicated {what} holds a number that is NaN or infinite. Drop this message.")
    return values
