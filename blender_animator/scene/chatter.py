"""Keeps what Blender's operators print from burying our own messages."""

import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout


@contextmanager
def quietly() -> Iterator[None]:
    """Drop what Blender prints. A failure's error holds its cause, and what a file lacks is found when it is read."""
    import bpy  # the command line needs this module before Blender is loaded

    with ExitStack() as undo:
        if bpy.app.background:  # a window shows no console, and on Windows may have none
            sink = undo.enter_context(tempfile.TemporaryFile()).fileno()
            undo.enter_context(redirected(1, sink))
            undo.enter_context(redirected(2, sink))
        undo.enter_context(redirect_stdout(io.StringIO()))
        undo.enter_context(redirect_stderr(io.StringIO()))
        yield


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
