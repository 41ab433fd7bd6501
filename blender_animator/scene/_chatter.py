"""Keeps what Blender's operators print from burying our own messages."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

_ROUTINE = re.compile(r"\| INFO: |^Info: |^FBX version|^glTF import finished|^\s*$")


@contextmanager
def quietly() -> Iterator[None]:
    """Pass on only what is out of the ordinary. A failure's traceback is dropped: its error holds the cause."""
    log = io.StringIO()
    with redirect_stdout(log), redirect_stderr(log):
        yield
    sys.stderr.writelines(line for line in log.getvalue().splitlines(keepends=True) if not _ROUTINE.search(line))
