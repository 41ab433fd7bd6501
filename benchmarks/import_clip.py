"""Importing a clip against Blender's FBX importer on the same take, and how importing scales.

Times are by the wall clock: CPU time would count the worker threads that still spin after the scene was prepared.

python -m benchmarks.import_clip
"""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

import bpy
import numpy as np

import blender_animator
from blender_animator.formats.export.writing import ExportOptions, write_export
from blender_animator.formats.load.character import load_files
from blender_animator.model.errors import Report

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
GAME = DATA / "engine/Jihoon-Jung"
KACHUJIN = GAME / "Resources/Models/Kachujin"


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)


def import_file(path: Path) -> None:
    assert bpy.ops.blender_animator.import_files(filepath=str(path)) == {"FINISHED"}


def rig_alone() -> None:
    empty_scene()
    import_file(KACHUJIN / "Kachujin.mesh")
    bpy.data.batch_remove(list(bpy.data.actions))


def seconds(prepare: Callable[[], object], work: Callable[[], object]) -> float:
    prepare()
    bpy.context.view_layer.update()
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def added_memory(prepare: Callable[[], object], path: Path) -> tuple[float, float]:
    """Megabytes: the most that Python and numpy held while importing, and what the import adds to a saved .blend."""

    def saved() -> int:
        blend = path.with_name("size.blend")
        bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=False, copy=True)
        return blend.stat().st_size

    prepare()
    before = saved()
    tracemalloc.start()
    import_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, (saved() - before) / 1e6


def against_fbx(runs: int = 41) -> None:
    fbx = str(GAME / "Assets/Kachujin/Run.fbx")
    pairs = [
        (
            seconds(rig_alone, lambda: import_file(KACHUJIN / "Run.clip")),
            seconds(empty_scene, lambda: bpy.ops.import_scene.fbx(filepath=fbx)),
        )
        for _ in range(runs + 1)
    ]
    ours, theirs = (median(times) for times in zip(*pairs[1:], strict=True))
    # A machine's speed drifts, so each time is set against its neighbour.
    low, ratio, high = quantiles(fbx_time / clip_time for clip_time, fbx_time in pairs[1:])
    print(
        f"Run.clip {1e3 * ours:.1f} ms, Run.fbx {1e3 * theirs:.1f} ms: {ratio:.1f} times faster, "
        f"quartiles {low:.1f} to {high:.1f} (target 5)"
    )


def scaling(folder: Path) -> None:
    (character,) = load_files([KACHUJIN / "Kachujin.mesh", KACHUJIN / "Run.clip"], Report())
    run = next(clip for clip in character.clips if clip.name == "Run")
    times, sizes = [], []
    for factor in (1, 10):
        clip = replace(run, keys=run.keys[np.arange(300 * factor) % run.frames])
        meshes = [replace(mesh, positions=mesh.positions + copy) for mesh in character.meshes for copy in range(factor)]
        larger = replace(character, name="K", clips=(clip,), meshes=tuple(meshes), graph=None)
        write_export(larger, folder, ExportOptions(max_frames=clip.frames), Report())
        model = folder / "Models/K"
        moved = (model / "Run.clip").replace(folder / "Run.clip")
        (model / "K.model.xml").unlink()
        (model / "K.animator.xml").unlink()
        frames = min(seconds(rig_alone, lambda: import_file(moved)) for _ in range(3))  # noqa: B023
        vertices = min(seconds(empty_scene, lambda: import_file(model / "K.mesh")) for _ in range(3))  # noqa: B023
        times.append(np.array([frames, vertices]))
        sizes.append([added_memory(rig_alone, moved), added_memory(empty_scene, model / "K.mesh")])
    for what, small, large in zip(("frames", "vertices"), *times, strict=True):
        print(f"ten times the {what}: {small:.3f} s to {large:.3f} s, {large / small:.1f} times (target at most 12)")
    for what, *both in zip(("frames", "vertices"), *sizes, strict=True):
        for kind, small, large in zip(("Python's peak", "Blender's data"), *both, strict=True):
            print(
                f"ten times the {what}, {kind}: {small:.1f} MB to {large:.1f} MB, "
                f"{large / small:.1f} times (target at most 12)"
            )


def captures() -> None:
    paths = sorted((DATA / "mocap/accad").glob("*.bvh"))
    files = [{"name": path.name} for path in paths]
    add = bpy.ops.blender_animator.add_animations
    taken = seconds(empty_scene, lambda: add(directory=str(paths[0].parent), files=files))
    print(f"{len(paths)} BVH takes onto one skeleton: {taken:.1f} s")


if __name__ == "__main__":
    blender_animator.register()
    against_fbx()
    with tempfile.TemporaryDirectory() as scratch:
        scaling(Path(scratch))
    captures()
    blender_animator.unregister()
