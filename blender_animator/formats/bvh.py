"""BVH text as programs write it: braces anywhere, comments, any letter case, commas between or within numbers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np

from ..model.arrays import Floats
from ..model.errors import AnimatorError, Report
from .files import read_bytes
from .text import decode_text

_COMMENT_LINE = re.compile(r"\s*(#|//|;)")
_COMMENT = re.compile(r"(#|//|;).*")
_JOINT = re.compile(r"(?:root|joint)\s+(.*?)\s*(?=\{(?:\s|$|#|//|offset\b)|\s//|\s#\s|$)", re.IGNORECASE)
_STATEMENT = re.compile(
    r"""(?P<brace>[{}]) | (?P<skipped>hierarchy|motion|(?:\#|//|;).*) | (?P<end>end\s*site[^{]*)
    | offset(?P<offset>(?:\s+[^\s{}#/;]+){3}) | channels\s+(?P<count>\d+)(?P<channels>(?:\s+[xyz]\w+)*)
    | frames\s*:?\s*(?P<frames>\d+) | frame\s*time\s*:?\s*(?P<time>[^\s#/;]+)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass
class Joint:
    name: str
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    end: Floats | None = None  # its End Site
    columns: dict[str, int] = field(default_factory=dict)  # by channel in lower case, in the file's order


@dataclass
class BvhFile:
    joints: list[Joint] = field(default_factory=list)  # parents first
    frame_time: float = 0.0
    values: Floats = field(default_factory=lambda: np.zeros((0, 0)))  # (frames, channels)


def read_bvh_file(path: Path, report: Report) -> BvhFile:
    try:
        text = decode_text(read_bytes(path))[0].removeprefix("\ufeff").rstrip("\0\x1a")
    except UnicodeDecodeError as error:
        raise _not_bvh(path, "it isn't text") from error
    numbered = enumerate(re.split(r"\r\n?|\n", text), 1)
    lines = ((number, line.strip()) for number, line in numbered if line.strip() and not _COMMENT_LINE.match(line))
    header = _Header(path)
    file = header.read(lines)
    rows = [_row(_COMMENT.sub("", line), header.columns, f"{path.name}, line {number}") for number, line in lines]
    file.values = np.array(rows).reshape(len(rows), header.columns)
    if len(rows) < header.frames:
        report.warn(f"{path.name}: only {len(rows)} of {header.frames} frames are there. It may have been cut off.")
    return file


class _Header:
    def __init__(self, path: Path) -> None:
        self.columns = self.frames = 0
        self._path, self._file = path, BvhFile()
        self._open: list[Joint] = []  # an End Site is a joint here, but isn't listed
        self._places: dict[str, int] = {}
        self._next: Joint | None = None

    def read(self, lines: Iterator[tuple[int, str]]) -> BvhFile:
        """Stops after the frame time."""
        for number, line in lines:
            rest, timed = line, False
            while rest:
                match = _JOINT.match(rest) or _STATEMENT.match(rest)
                try:
                    if match is None:
                        raise ValueError
                    timed |= self._take(match)
                except (ValueError, IndexError):
                    raise _not_bvh(self._path, f"line {number} has {line[:40]!r}") from None
                rest = rest[match.end() :].lstrip()
            if timed and self._file.joints and not self._open and 1e-5 < self._file.frame_time < 1e5:
                return self._file
            if timed:
                break
        raise _not_bvh(self._path, "it has no joints, an unclosed one, or no frame time")

    def _take(self, match: re.Match[str]) -> bool:
        if match.re is _JOINT:
            self._add_joint("_".join(match[1].split()))
        elif match["end"]:
            self._next = Joint("", -1)
            self._open[-1].end = self._next.offset
        elif match["brace"] == "{":
            if self._next is None:
                raise ValueError
            self._open, self._next = [*self._open, self._next], None
        elif match["brace"]:
            self._open.pop()
        elif match["offset"]:
            self._open[-1].offset[:] = _numbers(match["offset"], 3)
        elif match["count"]:
            names = match["channels"].lower().split()
            if len(set(names)) != int(match["count"]) or len(set(names)) != len(names):
                raise ValueError
            self._open[-1].columns = dict(zip(names, count(self.columns)))
            self.columns += len(names)
        elif match["frames"]:
            self.frames = int(match["frames"])
        elif match["time"]:
            self._file.frame_time = float(match["time"].replace(",", "."))
        return match.re is _STATEMENT and bool(match["time"])

    def _add_joint(self, name: str) -> None:
        if self._next or not name:
            raise ValueError
        names = (f"{name}.{number:03d}" if number else name for number in count())  # as Blender numbers them
        name = next(each for each in names if each not in self._places)
        if self._open and not self._open[-1].name:
            raise ValueError
        self._next = Joint(name, self._places[self._open[-1].name] if self._open else -1)
        self._places[name] = len(self._file.joints)
        self._file.joints.append(self._next)


def _row(line: str, columns: int, place: str) -> Floats:
    try:
        values = _numbers(line, columns)
    except ValueError:
        raise AnimatorError(f"{place} holds a value that is not a number. Export it again from its source.") from None
    if len(values) != columns:
        cause = "It is cut off or damaged" if len(values) < columns else "There is no telling which are too many"
        raise AnimatorError(
            f"{place} has {len(values)} columns, and the joints have {columns} channels. "
            f"{cause}. Export it again from its source."
        )
    return values


def _numbers(text: str, expected: int) -> Floats:
    """A comma is a decimal point only where the spaces alone give the right count."""
    words = text.split()
    if "," in text:
        is_decimal = len(words) == expected and not re.search(r"\.|,(\s|$)", text)
        words = text.replace(",", "." if is_decimal else " ").split()
    return np.array(words, float)


def _not_bvh(path: Path, cause: str) -> AnimatorError:
    return AnimatorError(f"{path.name} is cut off or is not a BVH file: {cause}. Export it again from its source.")
