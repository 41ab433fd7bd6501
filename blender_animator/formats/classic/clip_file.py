""".clip bytes to lossless records in engine space, and back."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ...model.arrays import Floats
from .binary import Cursor, f32, parse_any, text, u32

KEY_FLOATS = 11
TIME, SCALE, ROTATION, TRANSLATION = 0, slice(1, 4), slice(4, 8), slice(8, 11)


class ClipDialect(StrEnum):
    STANDARD = "standard"
    NO_DURATION = "no-duration"
    MULTI = "multi"


@dataclass(frozen=True, eq=False)
class TrackRecord:
    bone: bytes
    keys: Floats  # (count, 11)


@dataclass(frozen=True, eq=False)
class ClipRecord:
    name: bytes
    duration: np.float32
    rate: np.float32
    frames: int
    tracks: tuple[TrackRecord, ...]
    ordinal: int = 0  # stored by the multi dialect alone


@dataclass(frozen=True, eq=False)
class ClipFile:
    dialect: ClipDialect
    clips: tuple[ClipRecord, ...]  # one, except in the multi dialect


def decode_clip(data: bytes, label: str) -> ClipFile:
    """Checks the layout alone; the values may still be nonsense. `label` names the file in a refusal."""
    return parse_any(data, ClipDialect, _read_file, label, ".clip")


def encode_clip(file: ClipFile) -> bytes:
    multi = file.dialect == ClipDialect.MULTI
    pieces = [u32(len(file.clips))] if multi else []
    for clip in file.clips:
        pieces += [u32(clip.ordinal) if multi else b"", text(clip.name)]
        pieces += [b"" if file.dialect == ClipDialect.NO_DURATION else f32(clip.duration), f32(clip.rate)]
        pieces.append(u32(clip.frames, len(clip.tracks)))
        for track in clip.tracks:
            pieces += _track_head(track.bone, len(track.keys)), f32(track.keys)
    return b"".join(pieces)


def _track_head(bone: bytes, keys: int) -> bytes:
    return len(bone).to_bytes(4, "little") + bone + keys.to_bytes(4, "little")  # several times faster than packing


def _read_file(cursor: Cursor, dialect: ClipDialect) -> ClipFile:
    places = cursor.records("clips", 24) if dialect == ClipDialect.MULTI else range(1)
    return ClipFile(dialect, tuple(_read_clip(cursor, dialect) for _ in places))


def _read_clip(cursor: Cursor, dialect: ClipDialect) -> ClipRecord:
    ordinal = cursor.u32() if dialect == ClipDialect.MULTI else 0
    name = cursor.text()
    duration = None if dialect == ClipDialect.NO_DURATION else cursor.f32()
    rate, frames = cursor.f32(), cursor.u32()
    tracks = tuple(
        TrackRecord(cursor.text(), cursor.array("<f4", cursor.u32(), KEY_FLOATS, what="keys"))
        for _ in cursor.records("tracks", 8)
    )
    return ClipRecord(name, np.float32(frames - 1) if duration is None else duration, rate, frames, tracks, ordinal)
