"""Loading a runtime file and making a player, against doing so from the classic files, and what its clips take.

python -m benchmarks.load [CHECKOUT]

The classic files are loaded and compiled by this checkout, or by CHECKOUT, such as one of the first release.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from blender_animator.formats import load_character
from blender_animator.model.clip_table import compressed_size

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
TIMED = {"Knight": ("characters/kaykit/Knight.glb", "Animator"), "ACCAD": ("mocap/accad/*.bvh", "Locomotion")}
SIZED = {
    "KnightCharacter": "characters/quaternius/KnightCharacter.blend",
    "Universal": "characters/universal/*.gltf",
    "Horse": "characters/quaternius/Horse.fbx",
    "Fox": "characters/khronos/Fox.glb",
    "CesiumMan": "characters/khronos/cesium_man.gltf",
}
# Only public names, so that any release can run it. It prints the median seconds until ready, and until the first pose.
_TIMING = """
import sys, time
from statistics import median
from blender_animator.formats import load_character
from blender_animator.runtime import Animator
from blender_animator.runtime.locomotion import Locomotion

ready, posed = [], []
for _ in range(9):
    start = time.perf_counter()
    player = globals()[sys.argv[2]](load_character(sys.argv[1]))
    ready.append(time.perf_counter() - start)
    player.step(1 / 60)
    getattr(player, "animator", player).skin_matrices()
    posed.append(time.perf_counter() - start)
print(median(ready), median(posed))
"""


def python(checkout: Path, *arguments: object) -> str:
    command, variables = [sys.executable, *map(str, arguments)], os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.run(command, cwd=checkout, env=variables, check=True, capture_output=True, text=True).stdout


def export(name: str, pattern: str, out: Path, *flags: str) -> Path:
    """Prints the sizes, and returns the runtime file."""
    flags += ("--max-frames", "100000", "--no-transform-texture")
    python(ROOT, "-m", "blender_animator", "export", *sorted(DATA.glob(pattern)), "--out", out, "--name", name, *flags)
    file = out / "Models" / name / f"{name}.character"
    asset, classic = load_character(file).asset, sum(path.stat().st_size for path in file.parent.glob("*.clip"))
    assert asset
    size = compressed_size(asset.animation)
    print(
        f"{name}: clips {size / 1e3:.1f} kB, {classic / size:.1f} times less than .clip files (target 12); "
        f"worst error {asset.error / asset.precision:.3f} of the precision; file {file.stat().st_size / 1e3:.0f} kB"
    )
    return file


def main() -> None:
    other = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT
    with tempfile.TemporaryDirectory() as out:
        for name, (pattern, player) in TIMED.items():
            file = export(name, pattern, Path(out), *["--locomotion"] * (player == "Locomotion"))
            ours = map(float, python(ROOT, "-c", _TIMING, file, player).split())
            file.unlink()
            theirs = map(float, python(other, "-c", _TIMING, file.parent, player).split())
            for until, own, classic in zip((f"its {player}", "its first pose"), ours, theirs, strict=True):
                print(f"  to {until}: {1e3 * own:.1f} against {1e3 * classic:.0f} ms, {classic / own:.1f}x (target 10)")
        for name, pattern in SIZED.items():
            export(name, pattern, Path(out))


if __name__ == "__main__":
    main()
