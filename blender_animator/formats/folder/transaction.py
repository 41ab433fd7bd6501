"""Replaces a set of files all together or not at all.

Everything is first written into a staging folder. Then each old file gets a second name there, a journal lists them,
and the new files are renamed into place. A failure undoes the renames; after a kill, the next export does.
"""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ..files import entries, folded, why_unwritable
from .backups import Backups
from .checksums import Checksum
from .journal import JOURNAL, Entry, recover, undo, write_journal
from .locks import locked
from .moves import is_in_use, move, patiently, remove, same_bytes

Content = bytes | Iterable[bytes]

_LOCK = "lock"


@dataclass
class Changes:
    files: dict[Path, Content] = field(default_factory=dict)  # staged, and renamed into place, in this order
    removals: list[Path] = field(default_factory=list)
    is_ours: Callable[[Path], bool] = lambda _path: False  # any other file is backed up before it goes
    held: ExitStack = field(default_factory=ExitStack)  # locks to keep until the files are in place
    checksums: dict[Path, str] = field(default_factory=dict)  # of the files that are staged so far
    backups: Backups = field(default_factory=Backups)


def staging_folder(out: Path, stem: str) -> Path:
    return out / f".{stem}.exporting"


def was_interrupted(out: Path, stem: str) -> bool:
    return os.path.isfile(staging_folder(out, stem) / JOURNAL)  # noqa: PTH113 (Path raises on a name that is too long)


@contextmanager
def transaction(out: Path, stem: str, report: Report) -> Iterator[Changes]:
    """Fill in the changes inside the block; they are made when it ends without an error."""

    def refuse() -> None:
        raise AnimatorError(f"Another export of {stem} is writing to {out}. Wait until it ends.")

    stage, made, changes = staging_folder(out, stem), list[Path](), Changes()
    try:
        _make_folder(stage, made)
        with locked(stage / _LOCK, refuse), changes.held:
            if was_interrupted(out, stem):
                recover(stage, report)
                report.warn(f"The last export of {stem} was killed while replacing files. Those were restored first.")
            _empty(stage)
            try:
                yield changes
                _apply(changes, stage, made, report)
            except BaseException:
                if not was_interrupted(out, stem):
                    changes.backups.discard()
                raise
            finally:
                if not was_interrupted(out, stem):
                    _empty(stage)
    except OSError as error:
        outcome = "The next export restores" if was_interrupted(out, stem) else "Nothing was changed in"
        cause = "another program has it open, or it is protected" if is_in_use(error) else why_unwritable(out, error)
        raise AnimatorError(
            f"Can't write {error.filename2 or error.filename or out}: {cause}. {outcome} the "
            "previous export. Check that the folder is writable, the disk has room and no program has the file open."
        ) from error
    finally:
        for folder in (stage, *reversed(made)):
            with suppress(OSError):  # only a folder that is still empty goes
                folder.rmdir()


def _apply(changes: Changes, stage: Path, made: list[Path], report: Report) -> None:
    run = secrets.token_hex(2)  # so that no leftover is in the way
    staged = _stage(changes, stage, run, report)
    # On Windows a removed name and a new one that differ only in case are one file, so such a removal comes first.
    written = {folded(str(path)) for path in changes.files}
    early = [path for path in changes.removals if folded(str(path)) in written]
    late = [path for path in changes.removals if path not in early]
    renamed = {folded(str(path)) for path in early}
    news = [path for path, new in staged.items() if folded(str(path)) in renamed or not same_bytes(new, path)]
    journal = [
        Entry(target, stage / f"{run}.{place}.old", changes.checksums.get(target, ""))
        for place, target in enumerate([*early, *news, *late])
    ]
    for entry in filter(lambda entry: entry.target.exists(), journal):
        _keep_old(entry.target, entry.old)
        if not changes.is_ours(entry.target):
            changes.backups.keep(entry.target)
        if entry.target in staged:
            with suppress(OSError):  # not every file system has permissions
                shutil.copymode(entry.target, staged[entry.target])
    for folder in dict.fromkeys(path.parent for path in news):
        _make_folder(folder, made)
    write_journal(stage, journal)
    try:
        for entry in journal:
            if entry.target in staged:
                move(staged[entry.target], entry.target)
            else:
                remove(entry.target)
        remove(stage / JOURNAL)
    except BaseException:
        undo(stage, journal)
        raise


def _stage(changes: Changes, stage: Path, run: str, report: Report) -> dict[Path, Path]:
    staged = {}
    for place, (path, content) in enumerate(changes.files.items()):
        report.progress(0.9 + 0.1 * place / len(changes.files), f"Writing {path.name}")
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "a folder has that name", str(path))
        staged[path], total = stage / f"{run}.{place}.part", Checksum()
        with staged[path].open("wb") as file:
            file.writelines(map(total.add, [content] if isinstance(content, bytes) else content))
        changes.checksums[path] = str(total)
    return staged


def _keep_old(target: Path, old: Path) -> None:
    """The target stays where it is, so that there is no moment without it."""
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(target))
    # On Windows no name of a file can be removed while a game has it open, so a link would outstay the export.
    if sys.platform != "win32":
        with suppress(OSError):  # another drive, or a file system without links
            return os.link(target, old)
    patiently(lambda: shutil.copy2(target, old))


def _make_folder(folder: Path, made: list[Path]) -> None:
    made += reversed([missing for missing in (folder, *folder.parents) if not missing.exists()])
    folder.mkdir(parents=True, exist_ok=True)


def _empty(stage: Path) -> None:
    for path in entries(stage):
        if path.name != _LOCK:
            with suppress(OSError):  # a virus scanner may hold it open, and a later export clears it
                path.unlink()
