"""Lock files. The system drops a lock when its process dies, which tells a killed export from a running one."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ...model.errors import AnimatorError, Report

_LONGEST_WAIT = 120  # seconds


@contextmanager
def locked(path: Path, when_busy: Callable[[], None]) -> Iterator[None]:
    """`when_busy` raises, or returns when it is time to try again."""
    while (file := _take(path)) is None:
        when_busy()
    try:
        yield
    finally:
        if sys.platform == "win32":  # there an open file can't be removed, so that of the next holder stays
            file.close()
        with suppress(OSError):
            path.unlink()
        file.close()


def turn_at(shared: Path, report: Report) -> AbstractContextManager[None]:
    """Wait for other exports that change this file, such as a game's scene."""
    deadline = time.monotonic() + _LONGEST_WAIT

    def wait() -> None:
        if time.monotonic() > deadline:
            raise AnimatorError(f"Another export is still writing to {shared}. Wait until it ends.")
        report.progress(0.9, f"Waiting for {shared.name}")
        time.sleep(0.05)

    return locked(shared.with_name(f".{shared.name}.lock"), wait)


def _take(path: Path) -> BinaryIO | None:
    file = path.open("ab")
    try:
        _lock(file)
        if os.path.samestat(os.fstat(file.fileno()), path.stat()):  # the last holder may have just removed it
            return file
    except (BlockingIOError, PermissionError, FileNotFoundError):
        pass
    except OSError as error:
        if error.errno in (errno.ENOLCK, errno.ENOTSUP):  # some network drives have no locks
            return file
        file.close()
        raise
    file.close()
    return None


def _lock(file: BinaryIO) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
