"""Writes the runtime files, and their traces as the plain player gives them."""

import json

from blender_animator.formats.native.runtime_file import encode_runtime_file
from blender_animator.offline.asset import build_asset

from .cases import CASES, search
from .course import INPUTS, course_character, course_trace
from .traces import FOLDER, plain_search, plain_trace


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows), encoding="utf-8")


def main():
    FOLDER.mkdir(exist_ok=True)
    for name, (build, *arguments) in CASES.items():
        (character, steps), path = build(*arguments), FOLDER / f"{name}.character"
        path.write_bytes(encode_runtime_file(build_asset(character, 1e-4)))
        write_lines(path.with_suffix(".jsonl"), plain_trace(path, steps))
    (character, queries), path = search(), FOLDER / "search.character"
    path.write_bytes(encode_runtime_file(character))
    write_lines(path.with_suffix(".jsonl"), plain_search(path, queries))
    write_course()


def write_course():
    path = FOLDER / "course.character"
    path.write_bytes(encode_runtime_file(course_character()))
    write_lines(path.with_suffix(".jsonl"), course_trace(path, INPUTS))


if __name__ == "__main__":
    main()
