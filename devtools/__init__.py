"""What `dev.py` does. Standard library only, because it runs before anything is installed.

This module, `debian` and `environment` also load on a Python that is too old, to be able to say so.
"""

from __future__ import annotations

import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class SetupError(Exception):
    """Something the developer has to do; shown without a traceback."""


def run(*command: str | Path, check: bool = True) -> int:
    """Show a command, run it in the checkout and return its exit code."""
    words = [str(word) for word in command]
    print("+", shlex.join(words), flush=True)
    code = subprocess.call(words, cwd=ROOT)
    if code and check:
        raise SetupError(f"Set-up stopped, because this failed (see above): {shlex.join(words)}")
    return code
