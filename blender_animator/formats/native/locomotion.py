"""NAME.locomotion.json and .bin: the settings, the data built from them for a game's own code, and the long takes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...model.character import Character
from ...model.clip import Clip
from ...model.clip_table import ClipTable
from ...model.errors import Report
from ...model.locomotion import LocomotionSet
from ...model.pose import Pose
from ...model.pose_database import PoseDatabase
from ...model.skeleton import Skeleton
from ...offline.locomotion.database import PreparedDatabase, locomotion_motions
from ...offline.locomotion.search_sets import searchable_rows
from ..files import files_in, folded
from .arrays import ArrayFile, array_files, read_array_file
from .codec import Codec

_KIND, _VERSION = "locomotion", 1
_ENDING = ".locomotion.json"
_CODEC = Codec(allows_infinity=True)


def locomotion_files(character: Character, prepared: PreparedDatabase | None, stem: str) -> dict[str, bytes]:
    """The two files by name, or none, for a built character. Clips past its frame limit are stored whole."""
    if not character.locomotion and not locomotion_motions(character):
        return {}
    settings, skeleton = character.locomotion or LocomotionSet(), character.skeleton
    data: dict[str, Any] = {"settings": _CODEC.encode(settings), "bones": list(skeleton.names), "long_takes": []}
    arrays: dict[str, np.ndarray] = {"parents": skeleton.parents.astype(np.int32)}
    database = character.asset and character.asset.locomotion and character.asset.locomotion.database
    if prepared and database:
        data["library"] = _describe(prepared, database)
        arrays |= _database_arrays(prepared, database, settings)
    used = {take.take.clip for take in prepared.takes} if prepared else set()
    for place, clip in enumerate(character.clips):
        if clip.frames > character.frame_limit > 0:
            arrays |= _pose_arrays(f"long{len(data['long_takes'])}", clip.keys)
            entry = {"name": clip.name, "rate": float(clip.rate), "place": place}
            data["long_takes"].append(entry if clip.name in used else entry | {"unused": True})
    return array_files(f"{stem}.{_KIND}", _KIND, _VERSION, data, arrays)


def read_locomotion(folder: Path, character: Character, report: Report, unused_too: bool = False) -> Character:
    """The character with the folder's locomotion settings and whole long takes. The built data is made afresh."""
    paths = files_in(folder, _ENDING)
    if not paths:
        return character
    path = next((path for path in paths if folded(path.name) == folded(character.name + _ENDING)), paths[0])
    file = read_array_file(path, _KIND, _VERSION)
    clips, limit = list(character.clips), 0
    try:
        settings = _CODEC.decode(LocomotionSet, file.data["settings"], "settings")
        for number, entry in enumerate(file.data["long_takes"]):
            keys = _read_keys(file, f"long{number}", character.skeleton, report)
            if not float(entry["rate"]) > 0:
                raise ValueError(f"a long take's rate is {entry['rate']}")
            names = [clip.name for clip in clips]
            place = names.index(entry["name"]) if entry["name"] in names else int(entry["place"])
            limit = clips[place].frames if entry["name"] in names else limit
            if entry.get("unused") and not unused_too:
                continue
            clips[place : place + (entry["name"] in names)] = [Clip(str(entry["name"]), float(entry["rate"]), keys)]
    except KeyError as error:
        raise file.damaged(f"it has no {error}") from error
    except (ValueError, TypeError) as error:
        raise file.damaged(str(error)) from error
    return replace(character, clips=tuple(clips), locomotion=settings, frame_limit=limit)


def _describe(prepared: PreparedDatabase, database: PoseDatabase) -> dict[str, Any]:
    body, features = prepared.body, prepared.features
    takes = [
        {
            "clip": take.take.clip,
            "start": float(max(take.take.start, 0)),
            "mirrored": take.take.mirror,
            "loop": take.loop,
            "first_row": first,
            "rows": take.frames,
        }
        for take, first in zip(prepared.takes, database.poses.first_rows.tolist(), strict=True)
    ]
    spans = zip(features.schema, features.columns, strict=True) if features else ()
    return {
        "rate": prepared.rate,
        "body": {name: getattr(body, name) for name in ("hips", "thighs", "knees", "feet", "toes", "size")},
        "takes": takes,
        "databases": prepared.databases,
        "features": [{**_CODEC.encode(f), "first_column": c.start, "columns": c.stop - c.start} for f, c in spans],
        "curves": [
            {"clip": name, "take": take, "kind": curve.kind, "marker": curve.marker}
            for name, (take, curve) in prepared.curves.items()
        ],
    }


def _database_arrays(
    prepared: PreparedDatabase, database: PoseDatabase, settings: LocomotionSet
) -> dict[str, np.ndarray]:
    floats = {
        "root": database.roots,
        "root_velocity": database.velocities,
        "contacts": database.contacts,
        **{f"curve{place}": curve.distances for place, (_, curve) in enumerate(prepared.curves.values())},
    }
    arrays = _pose_arrays("pose", ClipTable(database.skeleton, tuple(prepared.clips)).keys())
    if features := prepared.features:
        floats |= {"features": features.rows, "feature_mean": features.mean, "feature_scale": features.scale}
        rows = searchable_rows(database, np.arange(len(prepared.takes)), settings.matching.end_margin)
        arrays["searchable"] = np.isin(np.arange(len(features.rows)), rows)
    return arrays | {name: array.astype(np.float32) for name, array in floats.items()}


def _pose_arrays(prefix: str, keys: Pose) -> dict[str, np.ndarray]:
    """Few takes scale their bones, so a stretch that never changes is stored once."""
    stretch = keys.stretch[:1] if np.ptp(keys.stretch, axis=0).max() < 1e-5 else keys.stretch
    parts = {"translation": keys.translation, "rotation": keys.rotation, "stretch": stretch}
    return {f"{prefix}_{name}": part.astype(np.float32) for name, part in parts.items()}


def _read_keys(file: ArrayFile, prefix: str, skeleton: Skeleton, report: Report) -> Pose:
    bones: Sequence[str] = file.data["bones"]
    translation = file.array(f"{prefix}_translation", None, len(bones), 3)
    rotation = file.array(f"{prefix}_rotation", len(translation), len(bones), 4)
    stretch = file.array(f"{prefix}_stretch", None, len(bones), 3, 3)
    if len(translation) < 2 or len(stretch) not in (1, len(translation)):
        raise ValueError(f"'{prefix}' has {len(translation)} frames and {len(stretch)} stretches")
    stored = [place for place, name in enumerate(bones) if name in skeleton.names]
    if len(stored) < len(bones):
        report.warn(f"{file.path} animates bones that the mesh lacks. Export the model and its locomotion together.")
    keys, ours = skeleton.rest[None][np.zeros(len(translation), int)], [skeleton.index(bones[b]) for b in stored]
    keys.translation[:, ours], keys.rotation[:, ours] = translation[:, stored], rotation[:, stored]
    keys.stretch[:, ours] = stretch[:, stored]
    return keys
