"""Crowd to Scene: a frame change against as many native copies, or with --large, a bake and a render of 10,000."""

import argparse
import resource
import tempfile
import time
from pathlib import Path
from statistics import median

import bpy
from bpy.types import Object

import blender_animator
from blender_animator.model.graph import Blending, ClipMotion, Graph, Layer, State, Transition
from blender_animator.nodes.build import build_tree
from blender_animator.scene.properties.crowd import crowd_settings
from blender_animator.scene.properties.export import settings_of
from blender_animator.scene.properties.rigs import actions_by_clip
from blender_animator.scene.versions import assign_action
from devtools.crowd_picture import render_crowd

from .support.crowd_scene import DATA

_CLIPS = ("Idle", "Walking_A", "Running_A", "Cheer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--exact", action="store_true", help="with --large, leave Share Meshes off")
    parser.add_argument("--picture", type=Path, default=Path("out/large_crowd.png"), help="that --large renders")
    arguments = parser.parse_args()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    blender_animator.register()
    rig = _knight()
    if arguments.large:
        _bake_and_render(rig, not arguments.exact, arguments.picture)
    else:
        _against_copies(rig, 1000)


def _knight() -> Object:
    """It goes round four clips with cross-fades. Variety starts each character elsewhere, at its own speed."""
    bpy.ops.import_scene.gltf(filepath=str(DATA / "characters/kaykit/Knight.glb"))
    rig = bpy.context.view_layer.objects.active = next(it for it in bpy.data.objects if it.type == "ARMATURE")
    states = tuple(State(name, name, ClipMotion(name)) for name in _CLIPS)
    fades = tuple(Transition(f"{a} {b}", a, b) for a, b in zip(_CLIPS, (*_CLIPS[1:], _CLIPS[0]), strict=True))
    graph = Graph((Layer("base", "Base", states, fades, _CLIPS[0]),), blending=Blending.LOCAL)
    settings_of(rig).graph = build_tree(graph, actions_by_clip(rig), rig.name)
    return rig


def _bake(rig: Object, count: int, share: bool) -> float:
    rig.blender_animator_preview.count, crowd_settings(rig).share_meshes = count, share  # type: ignore[attr-defined]
    start = time.process_time()
    bpy.ops.blender_animator.crowd_to_scene()  # type: ignore[attr-defined]
    return time.process_time() - start


def _against_copies(rig: Object, count: int) -> None:
    times = {}
    for name, share in (("exact", False), ("shared", True)):
        print(f"{name}: baked in {_bake(rig, count, share):.1f} s of CPU time")
        times[name] = _frame_change()
    bpy.data.objects.remove(bpy.data.objects[f"{rig.name} Crowd"])
    running = actions_by_clip(rig)["Running_A"]
    rig.animation_data_clear()  # the importer's 76 muted tracks would slow the copies
    rig.animation_data_create()
    assign_action(rig, running)
    _add_copies(rig, count - 1)
    native = _frame_change()
    print(f"Blender {bpy.app.version_string}; a frame change with {count:,}, as CPU time and on the clock")
    print(f"  native copies: {native[0]:.0f} ms, {native[1]:.0f} ms")
    for name, (cpu, clock) in times.items():
        print(f"  {name}: {cpu:.0f} ms, {clock:.0f} ms: {native[0] / cpu:.1f}, {native[1] / clock:.1f} times faster")
    print("The target for shared is 5.")


def _add_copies(rig: Object, count: int) -> None:
    """Linked duplicates, as Alt+D makes them."""
    family = [rig, *rig.children_recursive]
    for _ in range(count):
        copies = {obj: obj.copy() for obj in family}
        for obj, copy in copies.items():
            copy.parent, copy.matrix_parent_inverse = copies.get(obj.parent), obj.matrix_parent_inverse
            for modifier in copy.modifiers:
                modifier.object = copies[rig]  # type: ignore[attr-defined]
            bpy.context.scene.collection.objects.link(copy)


def _frame_change() -> tuple[float, float]:
    """Medians in milliseconds over the whole range, of CPU time in all threads and of time on the clock."""
    times = []
    for frame in range(1, 251, 10):
        cpu, clock = time.process_time(), time.perf_counter()
        bpy.context.scene.frame_set(frame)
        times.append((time.process_time() - cpu, time.perf_counter() - clock))
    cpu, clock = (1000 * median(column) for column in zip(*times, strict=True))
    return cpu, clock


def _bake_and_render(rig: Object, share: bool, picture: Path) -> None:
    print(f"10,000 over 250 frames: baked in {_bake(rig, 10_000, share):.0f} s of CPU time; {_peak():.1f} GB at most")
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/crowd.blend", compress=False, copy=True)
        print(f"  the file has {Path(folder, 'crowd.blend').stat().st_size / 1e6:.0f} MB")
    bpy.context.scene.frame_set(125)
    start = time.process_time()
    render_crowd(picture, (0, -25, 25), (0, 45, 0), (640, 360), samples=4)
    print(f"  Cycles rendered a frame in {time.process_time() - start:.0f} s of CPU time; {_peak():.1f} GB at most")


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


if __name__ == "__main__":
    main()
