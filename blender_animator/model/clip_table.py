"""Clips in the form that playback reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np

from .arrays import Bools, Floats, Ints
from .clip import Clip, split_frames
from .columns import Shared
from .compressed_clip import CompressedClip
from .curves import Curve, CurveTable, tracks_of
from .pose import Pose
from .skeleton import Skeleton

if TYPE_CHECKING:
    PlayedClip = Clip | CompressedClip
else:
    PlayedClip = CompressedClip  # only these are ever stored


def skin_matrices(skeleton: Skeleton, keys: Pose) -> Floats:
    """Bind pose to posed model space, shape (..., bones, 4, 4)."""
    return skeleton.to_model(keys.matrices()) @ skeleton.inverse_bind


class _Cache(NamedTuple):
    keys: Pose
    skin: Floats
    has_keys: Bools  # (clips,)
    has_skin: Bools


@dataclass(frozen=True, eq=False)
class ClipTable:
    """Every clip's frames end to end, a row a frame, so that one lookup serves instances in different clips.

    A clip's rows are filled in when they are first asked for, so loading costs nothing for those that don't play.
    """

    skeleton: Annotated[Skeleton, Shared("skeleton")]
    clips: tuple[PlayedClip, ...]
    named_curves: Annotated[tuple[Curve, ...], Shared("named_curves")] = ()

    @cached_property
    def frames(self) -> Ints:
        return np.array([clip.frames for clip in self.clips], int)

    @cached_property
    def rates(self) -> Floats:
        return np.array([clip.rate for clip in self.clips], float)

    @cached_property
    def first_rows(self) -> Ints:
        return np.cumsum(self.frames) - self.frames

    @property
    def rows(self) -> int:
        return int(self.frames.sum())

    def rows_of(self, clip: int) -> slice:
        return slice(self.first_rows[clip], self.first_rows[clip] + self.frames[clip])

    def rows_at(self, clips: Ints, seconds: Floats) -> tuple[Ints, Floats]:
        """The row before each time, and the share of the way to the next row, which is always in the same clip."""
        frame, share = split_frames(seconds * self.rates[clips], self.frames[clips])
        return self.first_rows[clips] + frame, share

    def keys(self, clips: Ints | None = None) -> Pose:
        """Parent-local, shape (rows, bones). Only the rows of `clips` may be read, if those are given."""
        cache = self.cache
        for place in _to_fill(cache.has_keys, clips):
            clip = self.clips[place]
            cache.keys[self.rows_of(place)] = clip.keys if isinstance(clip, Clip) else clip.decoded(self.skeleton.rest)
            cache.has_keys[place] = True
        return cache.keys

    def skin(self, clips: Ints | None = None) -> Floats:
        """Skin matrices, float32, shape (rows, bones, 4, 4), on the same terms."""
        cache = self.cache
        for place in _to_fill(cache.has_skin, clips):
            rows = self.rows_of(place)
            cache.skin[rows] = skin_matrices(self.skeleton, self.keys(np.array([place]))[rows])
            cache.has_skin[place] = True
        return cache.skin

    @cached_property
    def curve_table(self) -> CurveTable:
        curves = self.named_curves
        tracks = [tracks_of(c.curves, curves) if isinstance(c, Clip) else c.curve_tracks for c in self.clips]
        return CurveTable(curves, tracks)

    def curve_mix(self, clips: Ints, frames: Floats, columns: Ints) -> Floats:
        """`CurveTable.mix` at frame numbers that needn't be whole."""
        return self.curve_table.mix(clips, *split_frames(frames, self.frames[clips]), columns)

    def adopt(self, previous: "ClipTable") -> None:
        """Take the rows of clips that are the very same objects from a table of the same skeleton."""
        ours, theirs = self.cache, previous.cache
        known = {clip: place for place, clip in enumerate(previous.clips) if theirs.has_skin[place]}
        for place, clip in enumerate(self.clips):
            if clip in known:
                rows, their_rows = self.rows_of(place), previous.rows_of(known[clip])
                ours.keys[rows], ours.skin[rows] = theirs.keys[their_rows], theirs.skin[their_rows]
                ours.has_keys[place] = ours.has_skin[place] = True

    def of_chain(self, bones: list[int]) -> "ClipTable":
        """The table of some bones alone, each taken as the parent of the next."""
        whole = self.skeleton
        skeleton = Skeleton(tuple(whole.names[bone] for bone in bones), np.arange(len(bones)) - 1, whole.bind[bones])
        part = ClipTable(skeleton, self.clips)
        part.cache.keys[:], part.cache.skin[:] = self.keys()[:, bones], self.skin()[:, bones]
        part.cache.has_keys[:] = part.cache.has_skin[:] = True
        return part

    @cached_property
    def cache(self) -> _Cache:
        exact = {clip.keys.translation.dtype for clip in self.clips if isinstance(clip, Clip)}
        keys = Pose.zeros(self.rows, len(self.skeleton), dtype=np.result_type(np.float32, *exact))
        return _Cache(keys, np.zeros((*keys.shape, 4, 4), np.float32), *np.zeros((2, len(self.clips)), bool))


def compressed_size(table: ClipTable) -> int:
    """Bytes that its clips take in the runtime file."""
    return sum(clip.size for clip in table.clips if isinstance(clip, CompressedClip))


def _to_fill(filled: Bools, clips: Ints | None) -> list[int]:
    if filled.all():
        return []
    return (np.flatnonzero(~filled) if clips is None else np.unique(clips[~filled[clips]])).tolist()
