"""Writing and loading an export, against copying its bytes, and how both scale. Needs no Blender.

python -m benchmarks.files
"""

import shutil
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from blender_animator.formats import Report, load_character
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.model import quaternions
from blender_animator.model.character import Character
from blender_animator.model.clip import Clip
from blender_animator.model.mesh import Mesh
from blender_animator.model.pose import Pose
from blender_animator.model.skeleton import Skeleton

BONES = 41
FRAMES = (110, *[29] * 75)  # about as in a game character with 76 actions


def character(frames: int = 1, vertices: int = 7000) -> Character:
    """`frames` multiplies the length of every clip."""
    random = np.random.default_rng(0)
    skeleton = Skeleton(tuple(map(str, range(BONES))), np.arange(-1, BONES - 1) // 2, np.tile(np.eye(4), (BONES, 1, 1)))
    clips = []
    for place, length in enumerate(FRAMES):
        keys = Pose.identity(length * frames, BONES)
        keys = replace(keys, rotation=quaternions.normalized(random.normal(size=keys.rotation.shape)))
        clips.append(Clip(f"Clip{place}", 30.0, keys))
    points, joints = random.normal(size=(vertices, 3)), random.integers(BONES, size=(vertices, 4))
    triangles, weights = random.integers(vertices, size=(vertices, 3)), np.full((vertices, 4), 0.25)
    mesh = Mesh("Body", "Skin", 0, points, points, points, points[:, :2], joints, weights, triangles)
    return Character("Hero", skeleton, (mesh,), clips=tuple(clips))


def cpu_seconds(work: Callable[[], object], prepare: Callable[[], object] = list, runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        prepare()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(model: Character, folder: Path) -> dict[str, float]:
    out, copy = folder / "out", folder / "copy"

    def write() -> None:
        write_export(model, out, ExportOptions(max_frames=2000), Report())

    figures = {
        "write ms": 1e3 * cpu_seconds(write, lambda: shutil.rmtree(out, ignore_errors=True)),
        "write again ms": 1e3 * cpu_seconds(write),
        "load ms": 1e3 * cpu_seconds(lambda: load_character(out / "Models/Hero")),
        "plain copy ms": 1e3 * cpu_seconds(lambda: shutil.copytree(out, copy), lambda: shutil.rmtree(copy, True)),
        "files MB": sum(path.stat().st_size for path in out.rglob("*.*")) / 1e6,
    }
    tracemalloc.start()
    write()
    figures["added memory MB"] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return figures


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        base = measure(character(), Path(folder))
        print(f"{len(FRAMES)} clips, {sum(FRAMES)} frames, {BONES} bones, processor time:")
        print("  " + ", ".join(f"{name} {value:.0f}" for name, value in base.items()))
        for label, model in (("frames", character(frames=10)), ("vertices", character(vertices=70_000))):
            ratios = ", ".join(
                f"{name.rpartition(' ')[0]} x{value / base[name]:.1f}"
                for name, value in measure(model, Path(folder)).items()
            )
            print(f"ten times the {label} (target: at most x12): {ratios}")


if __name__ == "__main__":
    main()
