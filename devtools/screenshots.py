"""Makes the manual's pictures again: `python -m devtools.screenshots`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import ROOT, cpp, environment, wine

IMAGES = ROOT / "docs" / "images"
PICTURED = "tutorial", "knight"


def collect() -> None:
    """Take those of the last window tests' screenshots that the manual shows."""
    shown = "".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")))
    for name in PICTURED:
        for picture in ROOT.glob(f"out/screenshots/{name}_scenario.*/*.png"):
            if f"images/{picture.name}" in shown:
                shutil.copy(picture, IMAGES)


def picture_d3d11(demo: Path) -> None:
    wine.install()
    folder = "out/picture"
    shutil.copytree(demo, wine.COPY / folder, dirs_exist_ok=True)
    shutil.copy(cpp.build("mingw", "animator-d3d11") / "animator-d3d11.exe", wine.COPY / folder)
    if wine.call("wine", f"{folder}/animator-d3d11.exe", f"{folder}/Models/Sample", "--picture", f"{folder}/d3d11.png"):
        sys.exit("The Direct3D 11 sample failed.")
    shutil.copy(wine.COPY / folder / "d3d11.png", IMAGES)


def main() -> None:
    tests = (f"tests/window/test_{name}.py" for name in PICTURED)
    subprocess.run([sys.executable, "dev.py", "test", *tests], cwd=ROOT, check=True)
    collect()
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([sys.executable, "dev.py", "demo", "--out", out], cwd=ROOT, check=True)
        game: list[str | Path] = ["examples/game.py", Path(out, "Models", "Sample"), "--picture", IMAGES / "game.png"]
        subprocess.run([environment.prepare("test"), *game], cwd=ROOT, env=environment.with_checkout(), check=True)
        picture_d3d11(Path(out))


if __name__ == "__main__":
    main()
