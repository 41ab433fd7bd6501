"""Copies of the user's files, made before one is replaced. A backup is never overwritten."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ...model.errors import Report
from .moves import same_bytes

_MOST_WARNINGS = 8


class Backups:
    def __init__(self) -> None:
        self.copies: dict[Path, Path] = {}  # by the original
        self._made: list[Path] = []

    def keep(self, path: Path) -> None:
        """As NAME.bak, NAME.2.bak and so on. A backup that already has these bytes will do."""
        for number in count(1) if path.stat().st_size else ():
            copy = path.with_name(f"{path.name}.{number}.bak" if number > 1 else f"{path.name}.bak")
            if not os.path.lexists(copy):
                with path.open("rb") as source, copy.open("xb") as target:
                    self._made.append(copy)
                    shutil.copyfileobj(source, target)
            elif copy.is_symlink() or not same_bytes(path, copy) or copy.samefile(path):
                continue
            self.copies[path] = copy
            return

    def discard(self) -> None:
        """For when the originals have stayed after all."""
        for copy in self._made:
            with suppress(OSError):
                copy.unlink()

    def tell(self, report: Report, advice: Callable[[Path], str] = lambda _path: "") -> None:
        if len(self.copies) <= _MOST_WARNINGS:
            for path, copy in self.copies.items():
                cause = f"{path.name} was edited or written elsewhere, so the old one is kept as {copy}."
                report.warn(f"{cause} {advice(path)}".rstrip())
            return
        for folder, copies in _by_folder(self.copies).items():
            names = ", ".join(copy.name for copy in copies)
            report.warn(f"Files that were edited or written elsewhere are kept in {folder} as {names}.")


@contextmanager
def replacing(path: Path, report: Report) -> Iterator[None]:
    """Around the writing of one file. What it held before is kept, unless it holds the same afterwards."""
    backups = Backups()
    try:
        if path.is_file():
            backups.keep(path)
    except BaseException:
        backups.discard()
        raise
    try:
        yield
    finally:
        for copy in backups.copies.values():
            if same_bytes(copy, path):
                backups.discard()
            else:
                report.warn(f"{path.name} was already there, so the old one is kept as {copy}.")


def _by_folder(copies: Mapping[Path, Path]) -> dict[Path, list[Path]]:
    folders: dict[Path, list[Path]] = {}
    for copy in copies.values():
        folders.setdefault(copy.parent, []).append(copy)
    return folders
