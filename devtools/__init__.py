"""What `dev.py` does. Standard library only, because it runs before anything is installed."""

import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


class SetupError(Exception):
    """Something the developer has to do; shown without a traceback."""


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Show a command and run it in the checkout. Raises CalledProcessError if it fails."""
    words = [str(word) for word in command]
    print("+", shlex.join(words), flush=True)
    subprocess.run(words, cwd=ROOT, env=env, check=True)
