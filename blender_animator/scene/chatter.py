"""Keeps what Blender's operators print from burying our own messages."""

import io
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout

import bpy

_ROUTINE = re.compile(r"\| INFO: |^Info: |^FBX version|^glTF import finished|^\s*$")


@contextmanager
def quietly() -> Iterator[None]:
    """Pass on only what is out of the ordinary. A failure's traceback is dropped: its error holds the cause."""
    log = io.StringIO()
    with redirect_stdout(log), redirect_stderr(log):
        yield
    sys.stderr.writelines(line for line in log.getvalue().splitlines(keepends=True) if not _ROUTINE.search(line))


@contextmanager
def without_driver_probing() -> Iterator[None]:
    """Blender tries OpenGL versions from the newest down, and its C code reports each miss as an error."""
    with tempfile.TemporaryFile() as log:
        try:
            with redirected(2, log.fileno()):
                yield
        finally:
            log.seek(0)
            os.write(2, b"".join(line for line in log if b"EGL_BAD_MATCH" not in line))


@contextmanager
def without_progress() -> Iterator[None]:
    """With no window, a renderer's C code prints its progress on standard output."""
    with tempfile.TemporaryFile() as log, redirected(1, log.fileno()) if bpy.app.background else nullcontext():
        yield


@contextmanager
def redirected(descriptor: int, target: int) -> Iterator[None]:
    """Send standard output (1) or error (2) to another file descriptor. Unlike contextlib's, this holds for C too."""
    stream = sys.stdout if descriptor == 1 else sys.stderr
    stream.flush()
    saved = os.dup(descriptor)
    os.dup2(target, descriptor)
    try:
        yield
    finally:
        stream.flush()
        os.dup2(saved, descriptor)
        os.close(saved)
