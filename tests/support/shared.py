"""Where the checkout is, and the sample data that may lie beside it."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def shared_folder() -> Path:
    """Other people's characters and engine files. They are not ours to commit, so a test skips without them."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"needs the sample data in {SHARED}, which is not part of the repository")
    return SHARED


def unavailable(reason: str) -> None:
    """Skip a test that this machine can't run. CI installs everything, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
