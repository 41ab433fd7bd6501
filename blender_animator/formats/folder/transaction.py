"""Replaces a set of files all together or not at all.

Everything is first written into a staging folder. Then each old file gets a second name there, a journal lists them,
and the new files are renamed into place. A failure undoes the renames; after a kill, the next export does.
"""

import errno
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from ...model.errors import AnimatorError, Report
from ..files import entries, folded, why_unwritable
from ..native.json import read_json

Content = bytes | Iterable[bytes]

_JOURNAL, _LOCK = "journal", "lock"
_BLOCK = 1 << 18


@dataclass
class Changes:
    files: dict[Path, Content] = field(default_factory=dict)  # renamed into place in this order
    removals: list[Path] = field(default_factory=list)


def staging_folder(out: Path, stem: str) -> Path:
    return out / f".{stem}.exporting"


def was_interrupted(out: Path, stem: str) -> bool:
    return os.path.isfile(staging_folder(out, stem) / _JOURNAL)  # noqa: PTH113 (Path raises on a name that is too long)


@contextmanager
def transaction(out: Path, stem: str, report: Report) -> Iterator[Changes]:
    """Fill in the changes inside the block; they are made when it ends without an error."""
    stage, made = staging_folder(out, stem), list[Path]()
    try:
        _make_folder(stage, made)
        with _locked(stage, stem):
            if was_interrupted(out, stem):
                _undo(stage, _journal_of(stage, out))
                report.warn(f"The last export of {stem} was killed while replacing files. Those were restored first.")
            _empty(stage)
            changes = Changes()
            try:
                yield changes
                _apply(changes, stage, made, report)
            finally:
                # A virus scanner may hold a leftover open. The outcome stands, and the next export clears it.
                with suppress(OSError):
                    if not was_interrupted(out, stem):
                        _empty(stage)
    except OSError as error:
        outcome = "The next export restores" if was_interrupted(out, stem) else "Nothing was changed in"
        raise AnimatorError(
            f"Can't write {error.filename2 or error.filename or out}: {why_unwritable(out, error)}. {outcome} the "
            "previous export. Check that the folder is writable, the disk has room and no program has the file open."
        ) from error
    finally:
        for folder in (stage, *reversed(made)):
            with suppress(OSError):  # only a folder that is still empty goes
                folder.rmdir()


def _apply(changes: Changes, stage: Path, made: list[Path], report: Report) -> None:
    staged = _stage(changes, stage, report)
    # On Windows a removed name and a new one that differ only in case are one file, so such a removal comes first.
    written = {folded(str(path)) for path in changes.files}
    early = [path for path in changes.removals if folded(str(path)) in written]
    late = [path for path in changes.removals if path not in early]
    renamed = {folded(str(path)) for path in early}
    news = [path for path, new in staged.items() if folded(str(path)) in renamed or not _same(new, path)]
    targets = [*early, *news, *late]
    for place, target in enumerate(targets):
        if target.exists():
            _keep_old(target, stage / f"{place}.old")
            if target in staged:
                with suppress(OSError):  # not every file system has permissions
                    shutil.copymode(target, staged[target])
    for folder in dict.fromkeys(path.parent for path in news):
        _make_folder(folder, made)
    (stage / "journal.part").write_text(json.dumps([str(target.absolute()) for target in targets]))
    (stage / "journal.part").replace(stage / _JOURNAL)
    try:
        for target in targets:
            if target in staged:
                _move(staged[target], target)
            else:
                target.unlink(missing_ok=True)
        (stage / _JOURNAL).unlink()
    except BaseException:
        _undo(stage, dict(enumerate(targets)))
        raise


def _stage(changes: Changes, stage: Path, report: Report) -> dict[Path, Path]:
    staged = {}
    for place, (path, content) in enumerate(changes.files.items()):
        report.progress(0.9 + 0.1 * place / len(changes.files), f"Writing {path.name}")
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "a folder has that name", str(path))
        staged[path] = stage / f"{place}.part"
        with staged[path].open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
    return staged


def _same(new: Path, target: Path) -> bool:
    if not target.is_file() or target.stat().st_size != new.stat().st_size:
        return False
    with new.open("rb") as first, target.open("rb") as second:
        return all(block == second.read(_BLOCK) for block in iter(lambda: first.read(_BLOCK), b""))


def _keep_old(target: Path, old: Path) -> None:
    """The target stays where it is, so that there is no moment without it."""
    if not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", str(target))
    try:
        os.link(target, old)
    except OSError:  # another drive, or a file system without links
        shutil.copy2(target, old)


def _move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        nearby = target.with_name(f".{target.name}.part")
        try:
            shutil.copy2(source, nearby)
            nearby.replace(target)
        finally:
            nearby.unlink(missing_ok=True)


def _undo(stage: Path, targets: dict[int, Path]) -> None:
    """Safe to repeat: the old copies stay until the journal is gone."""
    for place, target in reversed(targets.items()):
        old = stage / f"{place}.old"
        if not old.is_file():
            if target.is_file():
                target.unlink()
        elif not _same(old, target):
            _move(Path(shutil.copy2(old, stage / "restoring.part")), target)
    (stage / _JOURNAL).unlink(missing_ok=True)


def _journal_of(stage: Path, out: Path) -> dict[int, Path]:
    """A journal could come from anywhere, so it may touch nothing outside the export's folder."""
    listed = read_json(stage / _JOURNAL)
    paths = [Path(os.path.normpath(str(path))) for path in listed] if isinstance(listed, list) else []
    return {place: path for place, path in enumerate(paths) if path.is_relative_to(os.path.normpath(out.absolute()))}


def _make_folder(folder: Path, made: list[Path]) -> None:
    made += reversed([missing for missing in (folder, *folder.parents) if not missing.exists()])
    folder.mkdir(parents=True, exist_ok=True)


def _empty(stage: Path) -> None:
    for path in entries(stage):
        if path.name != _LOCK:
            path.unlink()


@contextmanager
def _locked(stage: Path, stem: str) -> Iterator[None]:
    """The system drops this lock when its process dies, which tells a killed export from a running one."""
    with (stage / _LOCK).open("ab") as file:
        try:
            _lock(file)
        except (BlockingIOError, PermissionError) as error:
            raise AnimatorError(
                f"Another export of {stem} is writing to {stage.parent}. Wait until it ends."
            ) from error
        except OSError as error:
            if error.errno not in (errno.ENOLCK, errno.ENOTSUP):  # some network drives have no locks
                raise
        try:
            yield
        finally:
            file.close()
            with suppress(OSError):  # the next export may already hold it
                (stage / _LOCK).unlink()


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
