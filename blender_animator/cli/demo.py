"""The `demo` command."""

import argparse
from pathlib import Path

from ..model.errors import Report
from .blender import blender

SUMMARY = "Build the sample character and its graph, export them, and save a .blend and a picture of a crowd."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="where to write (default: out)")


def run(arguments: argparse.Namespace, report: Report) -> None:
    with blender("demo"):
        from ..pipeline.demo import make_demo

        made = make_demo(arguments.out, report)
    for what, path in made.items():
        print(f"{what:<8} {path}")
