"""`drive`: runs an export's locomotion through a course of inputs."""

import argparse
import io
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..formats.files import make_folder
from ..formats.folder.backups import replacing
from ..formats.native.json import read_json
from ..model.errors import AnimatorError, Report
from ..runtime.locomotion.course import TICKS_A_SECOND, CourseSegment, drive
from ..runtime.locomotion.locomotion import Locomotion

SUMMARY = "Run an export's locomotion through a course of inputs, and save where its joints went."

_LONGEST = 3600.0  # seconds
_EXAMPLE = '[{"seconds": 3, "move": [0, -1], "walk": true}]'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="NAME.character, or an export's folder")
    parser.add_argument("--course", type=Path, required=True, metavar="FILE", help=f"a JSON list such as {_EXAMPLE}")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.npz", help="gets names, joints and controller")


def run(arguments: argparse.Namespace, report: Report) -> None:
    from ..formats.load.character import load_character

    course = _read_course(arguments.course)
    character = load_character(arguments.model, report)
    try:
        locomotion = Locomotion(character)
    except AnimatorError as error:
        raise AnimatorError(f"Can't drive {arguments.model}. {error}") from error
    for warning in locomotion.warnings:
        report.warn(warning)
    joints, controller = drive(locomotion, course)
    archive = io.BytesIO()
    np.savez(archive, names=np.array(character.skeleton.names), joints=joints, controller=controller)
    make_folder(arguments.out.parent)
    try:
        with replacing(arguments.out, report):
            arguments.out.write_bytes(archive.getvalue())
    except OSError as error:
        raise AnimatorError(f"Can't write {arguments.out}: {error.strerror}. Choose another --out.") from error
    report.note(f"Wrote {len(joints):,} ticks of {joints.shape[1]} bones to {arguments.out}.")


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
            if not (isinstance(value, list) and len(value) == 2 and all(map(_is_number, value))):
                raise AnimatorError(f"{where}: '{key}' is {value!r}. Give an x and a y, such as [0, -1].")
        elif key != "seconds" and value not in (True, False):
            raise AnimatorError(f"{where}: '{key}' is {value!r}. Give true or false.")
    if not (_is_number(given.get("seconds")) and given["seconds"] >= 0):
        raise AnimatorError(f"{where}: 'seconds' is {given.get('seconds', 'missing')}. Give a number, 0 or more.")
    return CourseSegment(**given)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e100
