"""Comparing, renaming and removing files that another program may have open."""

import errno
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_BLOCK = 1 << 18
_IN_USE = (5, 32, 33)  # Windows: access denied, which renaming over an open file gives, sharing and lock violation
_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def patiently(attempt: Callable[[], T]) -> T:
    """On Windows, virus scanners and games that reload hold a file for a moment."""
    for pause in _PAUSES:
        try:
            return attempt()
        except OSError as error:
            if not is_in_use(error):
                raise
        time.sleep(pause)
    return attempt()


def is_in_use(error: OSError) -> bool:
    return getattr(error, "winerror", None) in _IN_USE


def same_bytes(path: Path, other: Path) -> bool:
    if not other.is_file() or other.stat().st_size != path.stat().st_size:
        return False
    with path.open("rb") as first, other.open("rb") as second:
        return all(block == second.read(_BLOCK) for block in iter(lambda: first.read(_BLOCK), b""))


def remove(path: Path) -> None:
    patiently(lambda: path.unlink(missing_ok=True))


def move(source: Path, target: Path) -> None:
    """There is no moment without a whole `target`, even where `source` is on another drive."""
    try:
        patiently(lambda: source.replace(target))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        nearby = target.with_name(f".{target.name}.part")
        try:
            shutil.copy2(source, nearby)
            patiently(lambda: nearby.replace(target))
        finally:
            remove(nearby)
