"""`drive`: runs an export's locomotion through a course of inputs."""

import argparse
import io
import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..formats.files import make_folder
from ..formats.folder.backups import replacing
from ..formats.native.json import read_json
from ..model.arrays import Floats
from ..model.errors import AnimatorError, Report
from ..offline.mesh.weld import by_material
from ..runtime.events import PlaybackEvent
from ..runtime.locomotion.course import TICKS_A_SECOND, CourseSegment, drive
from ..runtime.locomotion.locomotion import Locomotion

SUMMARY = "Run an export's locomotion through a course of inputs, and tell where its joints went."

_LONGEST = 3600.0  # seconds
_TRIANGLE = "[[0, 0, 0], [1, 0, 0], [0, 1, 0.5]]"
_EXAMPLE = '[{"seconds": 3, "move": [0, -1], "walk": true}]'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="NAME.character, or an export's folder")
    parser.add_argument("--course", type=Path, required=True, metavar="FILE", help=f"a JSON list such as {_EXAMPLE}")
    parser.add_argument("--out", type=Path, metavar="FILE.npz", help="gets the joints and footsteps")
    parser.add_argument(
        "--collision", type=Path, metavar="GROUND", help="what it walks on: an exported model, or a .json of triangles"
    )
    parser.add_argument("--json", action="store_true", help="print the controller and the joints, a line a tick")


def run(arguments: argparse.Namespace, report: Report) -> None:
    from ..formats.load.character import load_character

    if not (arguments.out or arguments.json):
        raise AnimatorError("Say where the joints go: give --out FILE.npz, --json, or both.")
    course = _read_course(arguments.course)
    character = load_character(arguments.model, report)
    try:
        locomotion = Locomotion(character)
    except AnimatorError as error:
        raise AnimatorError(f"Can't drive {arguments.model}. {error}") from error
    for warning in locomotion.warnings:
        report.warn(warning)
    if arguments.collision:
        locomotion.controller.set_collision(_read_triangles(arguments.collision, report))
    events: list[PlaybackEvent] = []
    joints, controller = drive(locomotion, course, events)
    if arguments.json:
        for place, heads in zip(controller.round(6) + 0.0, joints.round(6) + 0.0, strict=True):
            print(json.dumps({"controller": place.tolist(), "joints": heads.tolist()}))
    if arguments.out:
        ik = locomotion.animator.ik
        steps = [(it.time, it.number) for it in events if ik and it.kind == "event" and it.name == ik.footstep_event]
        arrays = {"joints": joints, "controller": controller, "footsteps": np.reshape(steps, (-1, 2))}
        _write(arguments.out, {"names": np.array(character.skeleton.names), **arrays}, report)
        report.note(f"Wrote {len(joints):,} ticks of {joints.shape[1]} bones to {arguments.out}.")


def _write(path: Path, arrays: dict[str, Any], report: Report) -> None:
    archive = io.BytesIO()
    np.savez(archive, **arrays)
    make_folder(path.parent)
    try:
        with replacing(path, report):
            path.write_bytes(archive.getvalue())
    except OSError as error:
        raise AnimatorError(f"Can't write {path}: {error.strerror}. Choose another --out.") from error


def _read_triangles(path: Path, report: Report) -> Floats:
    """Shape (count, 3, 3). A model gives its meshes at rest."""
    from ..formats.load.character import load_character

    if path.suffix.lower() != ".json":
        level = load_character(path, report)
        meshes = by_material(level.meshes, level.skeleton)
        return np.concatenate([np.zeros((0, 3, 3)), *(mesh.positions[mesh.triangles] for mesh in meshes)])
    triangles = read_json(path)
    if not isinstance(triangles, list):
        raise AnimatorError(f"{path} is not a list of triangles. Write one like [{_TRIANGLE}].")
    for number, corners in enumerate(triangles, 1):
        if not (isinstance(corners, list) and len(corners) == 3 and all(_is_point(it, 3) for it in corners)):
            raise AnimatorError(f"{path}, triangle {number} is {corners!r:.80}. Give three corners, as in {_TRIANGLE}.")
    return np.reshape(triangles, (-1, 3, 3))


def _read_course(path: Path) -> list[CourseSegment]:
    entries = read_json(path)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise AnimatorError(f"{path} is not a list of objects. Write a course like {_EXAMPLE}.")
    course = [_segment(entry, f"{path}, entry {number}") for number, entry in enumerate(entries, 1)]
    seconds = sum(segment.seconds for segment in course)
    if not 0.5 / TICKS_A_SECOND < seconds <= _LONGEST:
        raise AnimatorError(f"{path} lasts {seconds:g} s. Give a course of between one tick and {_LONGEST:g} s.")
    return course


def _segment(entry: dict[str, Any], where: str) -> CourseSegment:
    keys = [field.name for field in fields(CourseSegment)]
    given = {key: value for key, value in entry.items() if value is not None}
    for key, value in given.items():
        if key not in keys:
            raise AnimatorError(f"{where} has the key '{key}', which means nothing. Use: {', '.join(keys)}.")
        if key in ("move", "face"):
            if not _is_point(value, 2):
                raise AnimatorError(f"{where}: '{key}' is {value!r}. Give an x and a y, such as [0, -1].")
        elif key == "look_at":
            if not _is_point(value, 3):
                raise AnimatorError(f"{where}: '{key}' is {value!r}. Give an x, a y and a z, such as [2, -3, 1.5].")
        elif key != "seconds" and value not in (True, False):
            raise AnimatorError(f"{where}: '{key}' is {value!r}. Give true or false.")
    if not (_is_number(given.get("seconds")) and given["seconds"] >= 0):
        raise AnimatorError(f"{where}: 'seconds' is {given.get('seconds', 'missing')}. Give a number, 0 or more.")
    return CourseSegment(**given)


def _is_point(value: Any, axes: int) -> bool:
    return isinstance(value, list) and len(value) == axes and all(map(_is_number, value))


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e100
