"""CPU time for one frame of a crowd in Blender, against Blender's own frame change with ten rigs."""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import bpy

from blender_animator.model.errors import Report
from blender_animator.offline.mesh.detail_levels import detail_levels_of
from blender_animator.preview.device import BlenderDevice
from blender_animator.preview.offscreen import start_gpu
from blender_animator.render.bindings import Shader
from blender_animator.render.device import Bindings
from blender_animator.render.renderer import CrowdRenderer, Look
from blender_animator.scene.versions import assign_action

from .support import crowd_scene as scene

_COPIES = 10


class UploadingDevice(BlenderDevice):
    """Uploads and binds everything, but runs no shader, since a software renderer would do that on the CPU."""

    def dispatch(self, shader: Shader, bindings: Bindings, groups: tuple[int, int]) -> None:
        self.bound(shader, bindings)

    def draw(self, shader: Shader, batch: object, bindings: Bindings, instances: int) -> None:
        self.bound(shader, bindings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=scene.KACHUJIN, help="a model folder with two clips or more")
    parser.add_argument("--rig", type=Path, default=scene.DATA / "characters/kaykit/Knight.glb", help="to copy")
    parser.add_argument("--instances", type=int, default=10_000)
    arguments = parser.parse_args()

    bpy.ops.wm.read_factory_settings(use_empty=True)
    start_gpu()
    character = scene.cross_fading_character(arguments.model)
    character = replace(character, detail_levels=detail_levels_of(character))
    animator = scene.standing_crowd(character, arguments.instances)
    renderer, camera = CrowdRenderer(UploadingDevice(), character, Report()), scene.camera_over(character, animator)
    _add_copies(arguments.rig)
    blender = bpy.context.scene

    def frame() -> None:
        animator.step(scene.DT)
        assert sum(renderer.draw(scene.crowd_of(animator), camera, Look()).instances) == animator.count

    ours, step = _milliseconds(frame), _milliseconds(lambda: animator.step(scene.DT))
    native = _milliseconds(lambda: blender.frame_set(blender.frame_current % 20 + 1))
    print(f"Blender {bpy.app.version_string}; medians of 200 frames, as CPU time and on the clock")
    print(f"  step, cull, pack and upload {animator.count:,}: {ours[0]:.2f} ms, {ours[1]:.2f} ms")
    print(f"  the step alone: {step[0]:.2f} ms, {step[1]:.2f} ms")
    print(f"  frame change with {_COPIES} copies of {arguments.rig.stem}: {native[0]:.2f} ms, {native[1]:.2f} ms")
    print(f"ours / Blender's: {ours[0] / native[0]:.2f}, {ours[1] / native[1]:.2f} (target under 1)")


def _add_copies(path: Path) -> None:
    bpy.ops.import_scene.gltf(filepath=str(path))
    rig = next(obj for obj in bpy.context.scene.objects if obj.type == "ARMATURE")
    assign_action(rig, next((action for action in bpy.data.actions if "Run" in action.name), bpy.data.actions[0]))
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj == rig or obj in rig.children_recursive)
    for _ in range(_COPIES - 1):
        bpy.ops.object.duplicate(linked=True)


def _milliseconds(work: Callable[[], object]) -> tuple[float, float]:
    """CPU time over all threads, and time on the clock."""
    times = []
    for _ in range(200):
        cpu, clock = time.process_time(), time.perf_counter()
        work()
        times.append((time.process_time() - cpu, time.perf_counter() - clock))
    cpu, clock = (1000 * median(column) for column in zip(*times, strict=True))
    return cpu, clock


if __name__ == "__main__":
    main()
