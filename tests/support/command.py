"""The command line, in a process of its own."""

import subprocess
import sys

from devtools.environment import with_checkout


def python(*arguments, cwd=None, expect=0):
    """Run Python where it can import the checkout, and check its exit code."""
    command = [sys.executable, *map(str, arguments)]
    env = with_checkout() | {"PYTHONUTF8": "1"}
    ended = subprocess.run(
        command, cwd=cwd, env=env, capture_output=True, encoding="utf-8", errors="replace", timeout=300
    )
    assert ended.returncode == expect, f"{arguments} exited with {ended.returncode}\n{ended.stdout}\n{ended.stderr}"
    return ended


def blender_animator(*arguments, cwd=None, expect=0):
    return python("-m", "blender_animator", *arguments, cwd=cwd, expect=expect)
