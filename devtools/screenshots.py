"""Makes the manual's pictures again: `python -m devtools.screenshots`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import ROOT, environment

IMAGES = ROOT / "docs" / "images"
PICTURED = "tutorial", "knight"


def collect() -> None:
    """Take those of the last window tests' screenshots that the manual shows."""
    shown = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    for name in PICTURED:
        for picture in ROOT.glob(f"out/screenshots/{name}_scenario.*/*.png"):
            if f"images/{picture.name}" in shown:
                shutil.copy(picture, IMAGES)


def main() -> None:
    tests = (f"tests/window/test_{name}.py" for name in PICTURED)
    subprocess.run([sys.executable, "dev.py", "test", *tests], cwd=ROOT, check=True)
    collect()
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, "dev.py", "demo", "--out", out], cwd=ROOT, check=True)
        game: list[str | Path] = ["examples/game.py", Path(out, "Models", "Sample"), "--picture", IMAGES / "game.png"]
        subprocess.run([environment.prepare("test"), *game], cwd=ROOT, env=environment.with_checkout(), check=True)


if __name__ == "__main__":
    main()
