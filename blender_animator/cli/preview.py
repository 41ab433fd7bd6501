"""`preview`: draws an export with the viewport's renderer."""

import argparse
import math
from pathlib import Path

from ..formats.load.character import load_character
from ..model.errors import AnimatorError, Report
from .blender import blender

SUMMARY = "Draw an exported model, or a crowd of it, into a PNG"
_MOST_INSTANCES = 1_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="NAME.character, or an export's folder")
    parser.add_argument("--image", type=Path, required=True, metavar="FILE", help="the PNG file to write")
    parser.add_argument("--instances", type=int, default=1, metavar="N", help="how many characters (default: 1)")
    parser.add_argument(
        "--time", type=float, default=0.0, metavar="S", help="seconds since the graph started (default: 0)"
    )


def run(arguments: argparse.Namespace, report: Report) -> None:
    if not 1 <= arguments.instances <= _MOST_INSTANCES:
        raise AnimatorError(f"--instances is {arguments.instances}. Give a number from 1 to {_MOST_INSTANCES}.")
    if not 0 <= arguments.time < math.inf:
        raise AnimatorError(f"--time is {arguments.time}. Give a number of seconds, 0 or more.")
    if arguments.image.suffix.lower() != ".png":
        raise AnimatorError(f"{arguments.image}: the picture is a PNG. Give it a name that ends in .png.")
    character = load_character(arguments.model, report)
    with blender("preview"):
        from ..pipeline.picture import render_picture

        render_picture(character, arguments.image, arguments.instances, arguments.time, report)
    report.note(f"Wrote {arguments.image}")
