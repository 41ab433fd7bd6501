"""Exporting against the faster of Blender's FBX and glTF exporters, and how exporting scales.

python -m benchmarks.export [speed] [scaling] [--cpu]

Times are by the clock. --cpu counts processor time instead, which is steadier on a busy machine.
"""

import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import median

import bpy
import numpy as np

import blender_animator
from blender_animator.scene.versions import new_fcurve

CHARACTERS = Path(__file__).resolve().parents[2] / "shared" / "data" / "characters"
TARGETS = {"kaykit/Knight.glb": 15, "quaternius/KnightCharacter.blend": 5}
BONES = 40
CLOCK = time.process_time if "--cpu" in sys.argv else time.perf_counter


def ours(folder: Path) -> None:
    assert bpy.ops.blender_animator.export_model(directory=str(folder), filename="Model") == {"FINISHED"}


def fbx(folder: Path) -> None:
    """Each action once, and no images: as little as does the job."""
    bpy.ops.export_scene.fbx(filepath=str(folder / "model.fbx"), bake_anim_use_nla_strips=False, add_leaf_bones=False)


def gltf(folder: Path) -> None:
    bpy.ops.export_scene.gltf(filepath=str(folder / "model.glb"))


def seconds(export: Callable[[Path], None]) -> float:
    bpy.context.view_layer.update()
    with tempfile.TemporaryDirectory() as folder:
        start = CLOCK()
        export(Path(folder))
        return CLOCK() - start


def load(path: Path) -> None:
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=str(path))


def speed() -> list[str]:
    """Every run starts from a freshly loaded scene. Ours is the median of three, theirs the faster of one each."""
    if not CHARACTERS.is_dir():
        return [f"speed: skipped, because it needs the sample characters in {CHARACTERS}"]
    lines = []
    for file, target in TARGETS.items():
        times = []
        for export in (ours, fbx, ours, gltf, ours):
            load(CHARACTERS / file)
            times.append(seconds(export))
        own, bundled = median(times[::2]), times[1::2]
        lines.append(
            f"{file}: {own:.2f} s, FBX {bundled[0]:.2f} s, glTF {bundled[1]:.2f} s: "
            f"{min(bundled) / own:.1f} times faster (target {target})"
        )
    return lines


def build_snake(frames: int, vertices: int, ik: bool) -> None:
    """A chain of bones with a key on every frame, in a grid with two weights a vertex."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=vertices // 100 - 1, y_subdivisions=99)
    body = bpy.context.object
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = body.parent = body.modifiers.new("Armature", "ARMATURE").object = bpy.context.object
    rig.blender_animator.max_frames = frames
    bone = None
    for index in range(BONES):
        above, bone = bone, rig.data.edit_bones.new(str(index))
        bone.head, bone.tail, bone.parent = (0, index / 20 - 1, 0), (0, (index + 1) / 20 - 1, 0), above
    bpy.ops.object.mode_set(mode="OBJECT")
    if ik:
        rig.pose.bones["3"].constraints.new("IK").chain_count = 2
    action, times = bpy.data.actions.new("Slither"), np.arange(frames)
    shares = np.array_split(np.arange(vertices), BONES)
    for index in range(BONES):
        body.vertex_groups.new(name=str(index)).add([*shares[index - 1].tolist(), *shares[index].tolist()], 0.5, "ADD")
        for axis in (1, 2, 3):
            curve = new_fcurve(action, rig, f'pose.bones["{index}"].rotation_quaternion', axis)
            curve.keyframe_points.add(frames)
            curve.keyframe_points.foreach_set("co", np.c_[times, 0.05 * np.sin(times / 9 + index + axis)].ravel())
            curve.update()


def cost(frames: int, vertices: int, ik: bool) -> tuple[float, float]:
    """Seconds, and the peak of what Python and numpy allocate in megabytes."""
    build_snake(frames, vertices, ik)
    fastest = min(seconds(ours) for _ in range(3))
    tracemalloc.start()
    seconds(ours)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return fastest, peak / 1e6


def scaling() -> list[str]:
    lines = []
    for what, small, large in (
        ("500 to 5,000 frames, plain", (500, 400, False), (5000, 400, False)),
        ("500 to 5,000 frames, IK", (500, 400, True), (5000, 400, True)),
        ("20,000 to 200,000 vertices", (2, 20_000, False), (2, 200_000, False)),
    ):
        (short, little), (long, much) = cost(*small), cost(*large)
        lines.append(
            f"{what}: {short:.2f} to {long:.2f} s, {long / short:.1f} times; "
            f"{little:.0f} to {much:.0f} MB, {much / little:.1f} times (target at most 12)"
        )
    return lines


def main() -> None:
    blender_animator.register()
    parts = {"speed": speed, "scaling": scaling}
    wanted = [name for name in sys.argv[1:] if name != "--cpu"]
    lines = [line for name in wanted or parts for line in parts[name]()]
    print(
        f"\nBlender {bpy.app.version_string}, {CLOCK.__name__}", *lines, sep="\n"
    )  # at the end, below Blender's own chatter


if __name__ == "__main__":
    main()
