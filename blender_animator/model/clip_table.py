"""Clips in the form that playback reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Ints
from .clip import Clip, split_frames
from .pose import Pose
from .skeleton import Skeleton


def skin_matrices(skeleton: Skeleton, keys: Pose) -> Floats:
    """Bind pose to posed model space, shape (..., bones, 4, 4)."""
    return skeleton.to_model(keys.matrices()) @ skeleton.inverse_bind


@dataclass(frozen=True, eq=False)
class ClipTable:
    """Every clip's frames end to end, a row a frame, so that one lookup serves instances in different clips."""

    skeleton: Skeleton
    clips: tuple[Clip, ...]
    keys: Pose  # (rows, bones) parent-local
    skin: Floats  # (rows, bones, 4, 4) float32

    @classmethod
    def of(cls, skeleton: Skeleton, clips: Sequence[Clip], previous: "ClipTable | None" = None) -> "ClipTable":
        """Bake one clip or more, taking from `previous` those that are the very same objects."""
        known = {}
        if previous and previous.skeleton is skeleton:
            known = dict(zip(previous.clips, np.split(previous.skin, previous.first_rows[1:]), strict=True))
        skins = [known[clip] if clip in known else skin_matrices(skeleton, clip.keys) for clip in clips]
        keys = Pose(
            np.concatenate([clip.keys.translation for clip in clips]),
            np.concatenate([clip.keys.rotation for clip in clips]),
            np.concatenate([clip.keys.stretch for clip in clips]),
        )
        return cls(skeleton, tuple(clips), keys, np.concatenate(skins, dtype=np.float32))

    @cached_property
    def frames(self) -> Ints:
        return np.array([clip.frames for clip in self.clips])

    @cached_property
    def rates(self) -> Floats:
        return np.array([clip.rate for clip in self.clips], float)

    @cached_property
    def first_rows(self) -> Ints:
        return np.cumsum(self.frames) - self.frames

    def rows_at(self, clips: Ints, seconds: Floats) -> tuple[Ints, Floats]:
        """The row before each time, and the share of the way to the next row, which is always in the same clip."""
        frame, share = split_frames(seconds * self.rates[clips], self.frames[clips])
        return self.first_rows[clips] + frame, share
