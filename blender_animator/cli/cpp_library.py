"""The `cpp-library` command."""

import argparse
from pathlib import Path

from ..formats.export.cpp_library import copy_cpp_library
from ..model.errors import Report

SUMMARY = "Copy the C++ runtime's sources to DIR/BlenderAnimator, or update them there."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a folder of the game's source code")


def run(arguments: argparse.Namespace, report: Report) -> None:
    copy_cpp_library(arguments.out, report)
