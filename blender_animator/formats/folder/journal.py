"""The list of files that an export is replacing, by which the old ones are put back after a failure or a kill."""

import json
import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ..classic.xml import read_xml
from ..native.json import read_json
from .backups import Backups
from .checksums import is_unchanged
from .locks import turn_at
from .moves import move, remove, same_bytes

JOURNAL = "journal"

_GAME_ROOTS = ("Model", "Scene", "Prefab")


@dataclass(frozen=True)
class Entry:
    target: Path
    old: Path  # in the staging folder; missing where the target is new
    written: str  # the new file's checksum; empty for a removal


def write_journal(stage: Path, entries: Sequence[Entry]) -> None:
    """Paths are relative where they can be, so that it holds in a folder that was moved or copied."""
    rows = [[_relative(entry.target, stage.parent), entry.old.name, entry.written] for entry in entries]
    draft = stage / f"{JOURNAL}.part"
    draft.write_text(json.dumps(rows), encoding="ascii")
    move(draft, stage / JOURNAL)


def undo(stage: Path, entries: Sequence[Entry]) -> None:
    """Safe to repeat: the old copies stay until the journal is gone."""
    for entry in reversed(entries):
        if not entry.old.is_file():
            if entry.target.is_file():
                remove(entry.target)
        elif not same_bytes(entry.old, entry.target):
            entry.target.parent.mkdir(parents=True, exist_ok=True)
            move(Path(shutil.copy2(entry.old, stage / "restoring.part")), entry.target)
    remove(stage / JOURNAL)


def recover(stage: Path, report: Report) -> None:
    """Undo an export that was killed. Time has passed, so each file may have been edited meanwhile."""
    out, backups, entries = stage.parent.resolve(), Backups(), []
    with ExitStack() as turns:
        for entry in _read_journal(stage):
            if _is_the_games(entry.target):
                turns.enter_context(turn_at(entry.target, report))
                if _was_edited(entry):
                    report.warn(f"{entry.target} has changed since an export was killed, so it was not restored.")
                else:
                    entries.append(entry)
            elif entry.target.is_relative_to(out):  # a journal could come from anywhere, so it reaches nothing else
                if _was_edited(entry):
                    backups.keep(entry.target)
                entries.append(entry)
        undo(stage, entries)
    backups.tell(report)


def _was_edited(entry: Entry) -> bool:
    if not entry.target.is_file() or is_unchanged(entry.target, entry.written):
        return False
    return not same_bytes(entry.target, entry.old)


def _is_the_games(path: Path) -> bool:
    """Whether it is a descriptor or a scene outside the model's own folders, which others may write to."""
    if path.parent.parent.name.lower() not in ("models", "textures"):
        with suppress(AnimatorError):
            return any(map(read_xml(path).root.named, _GAME_ROOTS))
    return False


def _read_journal(stage: Path) -> list[Entry]:
    rows, entries = read_json(stage / JOURNAL), {}
    for place, row in enumerate(rows if isinstance(rows, list) else []):
        # Version 0.1.0 listed the paths alone.
        target, old, written = map(str, row if isinstance(row, list) and len(row) == 3 else (row, f"{place}.old", ""))
        path = Path(os.path.normpath(stage.parent.resolve() / target))
        entries[path] = Entry(path, stage / Path(old).name, written)
    return list(entries.values())


def _relative(path: Path, out: Path) -> str:
    with suppress(ValueError):  # it is outside
        if ".." not in (inside := path.relative_to(out)).parts:
            return inside.as_posix()
    path, out = path.resolve(), out.resolve()
    return Path(os.path.relpath(path, out) if path.anchor == out.anchor else path).as_posix()
