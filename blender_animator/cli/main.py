"""Parses the command line, runs one command and turns a refusal into a message."""

import argparse
import glob
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..model.errors import AnimatorError, Report
from . import cpp_library, demo, drive, export, importing, inspect, preview, simulate
from .batch import command as batch

# Each has SUMMARY, add_arguments(parser) and run(arguments, report).
_COMMANDS = {
    "demo": demo,
    "export": export,
    "import": importing,
    "inspect": inspect,
    "preview": preview,
    "simulate": simulate,
    "drive": drive,
    "batch": batch,
    "cpp-library": cpp_library,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit code: 0 on success, warnings included, and 1 on a refusal."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows pipe can't encode every bone name
    if argv is None and sys.platform == "win32":
        argv = with_wildcards_expanded(sys.argv[1:])
    arguments = _parser().parse_args(argv)
    report = Report()
    try:
        arguments.run(arguments, report)
    except (AnimatorError, OSError) as refusal:
        _tell(report)
        print(f"error: {refusal}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    if report.warnings and report.outcome:
        report.notes.remove(report.outcome)
    _tell(report)
    if report.warnings:
        print(report.last_word(), file=sys.stderr)
    return 0


def with_wildcards_expanded(words: Sequence[str]) -> list[str]:
    """Windows shells leave `takes\\*.fbx` to the program. What matches no file stays as it is."""
    expanded = []
    for word in words:
        is_pattern = "*" in word or "?" in word
        expanded += (sorted(glob.glob(word.replace("[", "[[]"))) if is_pattern else []) or [word]  # noqa: PTH207
    return expanded


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """A refusal like any other, not buried under the list of flags."""
        self.exit(1, f"error: {message}. Run '{self.prog} --help' to see what it takes.\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="blender-animator", description="From a Blender rig to a game.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.SUMMARY, description=module.SUMMARY)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _tell(report: Report) -> None:
    for note in report.notes:
        print(note, file=sys.stderr)
    for warning in report.warnings:
        print(f"warning: {warning}", file=sys.stderr)
