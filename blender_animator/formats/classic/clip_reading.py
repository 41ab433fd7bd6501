""".clip records to clips on a skeleton. What can be repaired is, with a warning; the rest is refused."""

from collections import Counter
from pathlib import Path

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import AnimatorError, Report
from ...model.names import distinct_names, listed
from ...model.pose import Pose
from ...model.skeleton import Skeleton
from ..files import read_bytes
from ..names import is_clip_named_after
from . import space
from .binary import MAX_NAME_BYTES, decode_name
from .clip_file import ROTATION, SCALE, TIME, TRANSLATION, ClipFile, ClipRecord, decode_clip
from .mesh_reading import REPEAT, damaged, sane
from .shear import SUFFIX

PIVOT = "_$AssimpFbx$_"
MAX_KEYS = 16_000_000  # frames x bones in one file, once every bone has a whole track

_FREE_KEYS, _MAX_GROWTH = 250_000, 50  # past the first, padding may multiply a file's keys by the second
_IDENTITY_KEY = np.array([0, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0], np.float32)
_USUAL_RATE = 30.0
_MULTI_HEADER = 8  # bytes before the name in the multi dialect


def read_clip_file(path: Path) -> ClipFile:
    return decode_clip(read_bytes(path), str(path))


def clip_names(file: ClipFile, path: Path) -> list[str]:
    """Engines name a clip after its file. The stored name counts where the file was named after it."""
    stored = [decode_name(record.name) for record in file.clips]
    if len(stored) == 1:
        return stored if is_clip_named_after(path.stem, stored[0]) else [path.stem]
    return distinct_names([path.stem if name in ("", "mixamo.com") else name for name in stored], "_")


def peek_clip_name(path: Path) -> str:
    """The name of a file's one clip, from its first bytes. A damaged file has the name of the file."""
    with path.open("rb") as file:
        head = file.read(_MULTI_HEADER + 4 + MAX_NAME_BYTES)
    stored = (head[at + 4 :][: int.from_bytes(head[at : at + 4], "little")] for at in (0, _MULTI_HEADER))
    return next((name for name in map(decode_name, stored) if is_clip_named_after(path.stem, name)), path.stem)


def read_clips(path: Path, skeleton: Skeleton, report: Report, file: ClipFile | None = None) -> list[Clip]:
    """`file` saves reading the file again."""
    file = file or read_clip_file(path)
    tracks = checked_tracks(file, path, len(skeleton), report)
    return [
        Clip(name, rate_of(record, path, report), _pose_of(_bound(keys, skeleton, path, report)))
        for name, record, keys in zip(clip_names(file, path), file.clips, tracks, strict=True)
    ]


def rate_of(record: ClipRecord, path: Path, report: Report) -> float:
    if not sane(np.asarray(record.rate)):
        raise damaged(path, "its frame rate is NaN, infinite or huge")
    if record.rate < 1e-6:
        report.warn(f"{path.name}: its frame rate is {record.rate:g}. It is read as {_USUAL_RATE:g}.")
        return _USUAL_RATE
    return float(record.rate)


def checked_tracks(file: ClipFile, path: Path, bones: int, report: Report) -> list[dict[str, Floats]]:
    """For each clip, sound keys of shape (frames, 11) by track name, with two frames or more."""
    if not file.clips:
        raise damaged(path, "it holds no clips")
    stored = sum(len(track.keys) for record in file.clips for track in record.tracks)
    needed = sum(max(record.frames, 2) * max(bones, len(record.tracks)) for record in file.clips)
    if (frames := max(record.frames for record in file.clips)) > stored > 0:
        raise damaged(path, f"its frame count of {frames:,} is larger than the file, which holds {stored:,} keys")
    if not stored:
        raise damaged(path, "it holds no keys")
    if needed > MAX_KEYS or needed > max(_FREE_KEYS, _MAX_GROWTH * stored):
        raise AnimatorError(
            f"{path} is too large: its {stored:,} keys would become {needed:,} on this skeleton. The limits are "
            f"{MAX_KEYS:,} keys and {_MAX_GROWTH} times those in the file. Check that it fits this rig, or split it."
        )
    return [_whole_tracks(record, path, report) for record in file.clips]


def _whole_tracks(record: ClipRecord, path: Path, report: Report) -> dict[str, Floats]:
    tracks = {decode_name(track.bone): track.keys[: record.frames] for track in record.tracks if len(track.keys)}
    if not record.frames or not tracks:
        raise damaged(path, "it holds a clip with no frames")
    frames = max(record.frames, 2)
    keys = np.array([track if len(track) == frames else _held(track, frames) for track in tracks.values()], np.float32)
    keys[..., TIME] = 0
    names = list(tracks)
    if not sane(np.array([keys.min(), keys.max()])).all():
        name = names[sane(keys).all(axis=(1, 2)).argmin()]
        raise damaged(path, f"track '{name}' holds NaN, infinite or huge values")
    if short := [name for name, track in tracks.items() if len(track) < record.frames]:
        report.warn(f"{path.name}: the tracks {listed(short)} are short, which engines overrun. Their last keys hold.")
    skewed = np.abs(np.sqrt(quaternions.dot(keys[..., ROTATION], keys[..., ROTATION])[..., 0]) - 1) > 1e-2
    if skewed.any() and (skewed & ~keys[..., SCALE].any(axis=-1)).mean() > 0.1:
        raise damaged(
            path, "its keys have zero scales and quaternions that aren't unit length, so the rotations are lost"
        )
    if skewed.any():
        report.warn(f"{path.name}: some quaternions aren't unit length. They were normalised.")
    return dict(zip(names, keys, strict=True))


def _held(track: Floats, frames: int) -> Floats:
    return track[np.minimum(np.arange(frames), len(track) - 1)]


def _bound(tracks: dict[str, Floats], skeleton: Skeleton, path: Path, report: Report) -> Floats:
    """Keys of shape (frames, bones, 11). A bone with no track gets the identity."""
    sources, loose = _sources(tracks, skeleton)
    still = np.tile(_IDENTITY_KEY, (len(next(iter(tracks.values()))), 1))
    rows = [tracks[sources[bone]] if bone in sources else still for bone in range(len(skeleton))]
    keys = np.array(rows, np.float32).reshape(-1, *still.shape).swapaxes(0, 1)
    if len(sources) == len(skeleton) == len(tracks) and not loose:
        return keys
    taken = set(sources.values())
    ignored = [name for name in tracks if name not in taken]
    if ignored:
        _check_fit([skeleton.names[bone] for bone in sources], ignored, skeleton, path, bool(loose))
    if loose:
        bone = loose[0]
        report.warn(
            f"{path.name}: {len(loose)} track names differ from the bones' by a prefix, such as '{sources[bone]}' for "
            f"'{skeleton.names[bone]}'. Engines ignore such tracks; here they were matched."
        )
    if moving := [name for name in ignored if np.ptp(tracks[name], axis=0).max() > 1e-4]:
        report.warn(
            f"{path.name}: animated tracks {listed(moving, 3)} match no bone. As in the engine, their motion is lost."
        )
    lacking = [bone for bone, name in enumerate(skeleton.names) if bone not in sources and _is_joint(name)]
    if not lacking:
        return keys
    above = np.concatenate([skeleton.bind, [np.eye(4)]])[skeleton.parents[lacking]]  # parent -1 is the identity
    placed = np.abs(skeleton.bind[lacking] - above).max(axis=(1, 2), initial=0) > 1e-4
    if untracked := [skeleton.names[bone] for bone in np.array(lacking, int)[placed]]:
        report.warn(
            f"{path.name} has no track for {listed(untracked)}. As in the engine, they get the identity, "
            "not their rest pose."
        )
    return keys


def _sources(tracks: dict[str, Floats], skeleton: Skeleton) -> tuple[dict[int, str], list[int]]:
    """The track of each bone that has one, and the bones that match theirs only without a namespace."""
    sources, loose, bones = {}, [], set(skeleton.names)
    spare = {_bare(name): name for name in tracks if name not in bones}
    rivals = Counter(map(_bare, tracks)) | Counter(map(_bare, skeleton.names)) if spare else Counter()
    for bone, name in enumerate(skeleton.names):
        if name in tracks:
            sources[bone] = name
            continue
        first, _, number = name.rpartition(REPEAT)
        if number.isdigit() and first in tracks and first in bones:
            sources[bone] = first
        elif _bare(name) in spare and rivals[_bare(name)] == 1:
            sources[bone] = spare[_bare(name)]
            loose.append(bone)
    return sources, loose


def _check_fit(matched: list[str], ignored: list[str], skeleton: Skeleton, path: Path, loose: bool) -> None:
    joints, strangers, bones = (
        [name for name in names if _is_joint(name) and name != "RootNode"]
        for names in (matched, ignored, skeleton.names)
    )
    if not matched or 3 * len(joints) < min(len(strangers), len(bones) - len(joints)):
        cause = f"{len(matched)} of its tracks match a bone, and {listed(ignored, 3)} don't"
    elif loose and (pivots := [name for name in ignored if PIVOT in name]):
        cause = f"its names have another prefix, and it needs the pivots {listed(pivots, 2)}, which this one lacks"
    else:
        return
    raise AnimatorError(f"{path} was made for another rig: {cause}. Import it with its own .mesh.")


def _is_joint(name: str) -> bool:
    return PIVOT not in name and not name.endswith(SUFFIX)


def _bare(name: str) -> str:
    return name.rpartition(":")[2]


def _pose_of(keys: Floats) -> Pose:
    keys = keys.astype(float, order="C")
    rotation = quaternions.normalized(space.swap_rotations(keys[..., ROTATION]))
    return Pose.scaled(
        space.points_from_engine(keys[..., TRANSLATION]),
        quaternions.continuous(rotation),
        space.swap_axes(keys[..., SCALE]),
    )
