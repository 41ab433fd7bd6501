"""An animation, sampled evenly."""

from dataclasses import dataclass, field

import numpy as np

from .arrays import Floats, Ints
from .curves import CurveValues
from .pose import Pose
from .root_options import RootOptions


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    rate: float  # frames a second
    keys: Pose  # (frames, bones) whole parent-local transforms in the skeleton's order; two frames or more
    root: RootOptions = field(default=RootOptions(), kw_only=True)
    curves: CurveValues = field(default_factory=dict, kw_only=True)

    @property
    def frames(self) -> int:
        return self.keys.shape[0]

    @property
    def seconds(self) -> float:
        return (self.frames - 1) / self.rate

    def sample(self, seconds: Floats) -> Pose:
        """Local poses at `seconds` (count,), shape (count, bones). Clamps at both ends."""
        frame, share = split_frames(seconds * self.rate, np.asarray(self.frames))
        return self.keys[frame].blend(self.keys[frame + 1], share[:, None])


def split_frames(position: Floats, frames: Ints) -> tuple[Ints, Floats]:
    """The frame before each `position`, never the last of `frames`, and the share of the way to the next."""
    position = np.clip(position, 0, frames - 1)
    frame = np.minimum(position.astype(np.int64), frames - 2)
    return frame, position - frame
