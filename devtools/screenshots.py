"""Makes the manual's pictures again: `python -m devtools.screenshots`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import ROOT, environment

IMAGES = ROOT / "docs" / "images"


def main() -> None:
    subprocess.run([sys.executable, "dev.py", "test", "tests/window/test_tutorial.py"], cwd=ROOT, check=True)
    shown = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    for picture in ROOT.glob("out/screenshots/tutorial_scenario.*/*.png"):
        if f"images/{picture.name}" in shown:
            shutil.copy(picture, IMAGES)
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, "dev.py", "demo", "--out", out], cwd=ROOT, check=True)
        game: list[str | Path] = ["examples/game.py", Path(out, "Models", "Sample"), "--picture", IMAGES / "game.png"]
        subprocess.run([environment.prepare("test"), *game], cwd=ROOT, env=environment.with_checkout(), check=True)


if __name__ == "__main__":
    main()
