"""The `inspect` command."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..formats.load.inspection import inspect_file
from ..model.errors import AnimatorError, Report

SUMMARY = "Show what an engine file holds, its dialect and its problems."

_ROWS_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="a .character, .mesh, .clip, .xml, .material, .json or .dds file, or a model's folder",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object, with every list in full")


def run(arguments: argparse.Namespace, _report: Report) -> None:
    facts = inspect_file(arguments.file)
    print(json.dumps(facts) if arguments.json else "\n".join(_lines(facts)))
    if facts.get("damaged"):
        raise AnimatorError(f"{arguments.file} is damaged. Mend the problems that are listed, or export it again.")


def _lines(facts: dict[str, Any]) -> Iterator[str]:
    for key, value in facts.items():
        if key == "problems":
            yield f"problems: {len(value) or 'none'}"
            yield from (f"  {problem}" for problem in value)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield f"{key}: {len(value)}"
            yield from _table(value[:_ROWS_SHOWN])
            if len(value) > _ROWS_SHOWN:
                yield f"  and {len(value) - _ROWS_SHOWN} more; --json lists them all"
        elif value is not None:
            yield f"{key}: {_cell(value)}"


def _table(rows: list[dict[str, Any]]) -> Iterator[str]:
    cells = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  " + "  ".join(map(str.ljust, row, widths)).rstrip()


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    # A name from a file must not be able to steer the terminal.
    return "".join(letter if letter.isprintable() else "?" for letter in text) or "-"
