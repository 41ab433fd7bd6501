"""The crowd renderer on a GPU: frame time, the cost of skinning, and how well levels of detail keep the picture.

Draws as the viewport does, through Blender's gpu module, or with --moderngl where there is no Blender.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.model.graph import Blending
from blender_animator.offline.mesh.detail_levels import detail_levels_of, triangles_in
from blender_animator.render.camera import Camera, perspective, view_from
from blender_animator.render.renderer import CrowdRenderer, Look

from .support import crowd_scene as scene
from .support.crowd_baselines import Baselines
from .support.crowd_pictures import compare_pictures

_TARGETS = {10_000: " (target 8)", 100_000: " (target 33, then 16.7)"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=scene.KACHUJIN, help="a model folder with two clips or more")
    parser.add_argument("--instances", type=int, nargs="+", default=list(_TARGETS))
    parser.add_argument("--frames", type=int, default=300, help="to time; the slow baselines get a hundredth")
    parser.add_argument("--pictures", type=Path, help="a folder for the crowd with and without levels of detail")
    parser.add_argument("--moderngl", action="store_true", help="draw through moderngl")
    arguments = parser.parse_args()

    device, character = _device(arguments.moderngl), scene.cross_fading_character(arguments.model)
    start = time.perf_counter()
    character = replace(character, detail_levels=detail_levels_of(character))
    print(f"{device.name}, {scene.SIZE[0]} x {scene.SIZE[1]}")
    print(f"{character.name}: {triangles_in(character.meshes):,} triangles, {len(character.skeleton)} bones")
    print(f"levels of detail made in {time.perf_counter() - start:.2f} s")
    measure_silhouettes(device, character)
    for count in arguments.instances:
        measure_frames(device, character, count, arguments.frames, arguments.pictures)


def _device(moderngl: bool) -> scene.FramedDevice:
    """The two can't share a process."""
    if moderngl:
        from .support.moderngl_device import ModernglDevice

        return ModernglDevice()
    from .support.blender_device import FramedBlenderDevice

    return FramedBlenderDevice()


def measure_frames(
    device: scene.FramedDevice, character: Character, count: int, frames: int, folder: Path | None
) -> None:
    animator, renderer = scene.standing_crowd(character, count), CrowdRenderer(device, character, Report())
    local = scene.standing_crowd(replace(character, graph=replace(character.graph, blending=Blending.LOCAL)), count)
    camera = scene.camera_over(character, animator)
    heights, all_in_view = scene.pixels_tall(character, animator, camera)
    crowd = scene.crowd_of(animator)
    fading = ((crowd.samples.layers[0].weights > 0).sum(axis=1) == 2).mean()
    print(f"\n{count:,} instances, {fading:.1%} cross-fading, all in view: {all_in_view}")
    print(f"the nearest is {heights.max():.0f} pixels tall, the median {np.median(heights):.0f}")
    device.frame(scene.SIZE, lambda: print(renderer.draw(crowd, camera, Look())))

    def play(playing: scene.Animator, seen_by: Camera = camera) -> None:
        playing.step(scene.DT)
        renderer.draw(scene.crowd_of(playing), seen_by, Look())

    def stirred() -> Camera:
        """Leaves nothing of the last frame to use again."""
        animator.positions += 1e-4
        view = camera.view.copy()
        view[2, 3] -= 1e-3 * animator.time
        return replace(camera, view=view)

    def timed(name: str, draw: Callable[[], object], repeats: int) -> float:
        milliseconds = _milliseconds(lambda: device.frame(scene.SIZE, draw), repeats)
        median, slow = np.percentile(milliseconds, [50, 95])
        print(f"  {name:<58} {median:8.2f} ms   (95% within {slow:.2f})")
        return median

    print("a whole frame, waiting for the GPU: step, cull, pack, upload, pose, draw")
    ours = timed(f"levels of detail, matrix blending{_TARGETS.get(count, '')}", lambda: play(animator), frames)
    timed("levels of detail, local blending", lambda: play(local), frames)
    timed("matrix blending, with everyone and the camera moving", lambda: play(animator, stirred()), frames)
    close = scene.camera_over(character, animator, nearest=900)
    timed("matrix blending, the nearest 900 pixels tall", lambda: play(animator, close), frames)
    few, baselines = max(frames // 100, 2), Baselines(device, character, crowd, camera)
    print("without the step")
    timed("levels of detail, matrix blending", lambda: renderer.draw(crowd, camera, Look()), frames)
    classic = timed("the classic shader", baselines.draw_classic, few)
    full = timed("full detail, matrix blending", lambda: renderer.draw(crowd, camera, Look(level=0)), few)
    unskinned = timed("the same triangles unskinned", baselines.draw_unskinned, few)
    print(f"classic / ours: {classic / ours:.1f}")
    print(f"full detail / unskinned: {full / unskinned:.3f} (target 1.25 or less)")
    compare_pictures(device, renderer, crowd, camera, folder)


def measure_silhouettes(device: scene.FramedDevice, character: Character, views: int = 200, side: int = 512) -> None:
    """One character in random cross-fades, from random sides. The error is scaled to where each level takes over."""
    renderer, animator = CrowdRenderer(device, character, Report()), scene.standing_crowd(character, 1)
    rng, overlaps, shifts = np.random.default_rng(5), [], []
    for _ in range(views):
        animator.step(rng.uniform(0.1, 1))
        turn, tilt = rng.uniform(0, 2 * np.pi), rng.uniform(0, 0.6)
        backward = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
        eye = renderer.height * (np.array([0, 0, 0.5]) + 10 * backward)
        camera = Camera(view_from(eye, backward), perspective(0.1, 1, 0.1, 100 * renderer.height), side)
        full, *levels = (
            device.picture((side, side), partial(renderer.draw, scene.crowd_of(animator), camera, look))[..., 3] > 0
            for look in (Look(level=level) for level in range(len(renderer.levels)))
        )
        outline = np.pi / 4 * sum(np.diff(full, axis=axis).sum() for axis in (0, 1))
        overlaps.append([(full & level).sum() / (full | level).sum() for level in levels])
        shifts.append([(full ^ level).sum() / outline / (side / 2) for level in levels])
    for detail, overlap, shift in zip(
        character.detail_levels, np.transpose(overlaps), np.transpose(shifts), strict=True
    ):
        pixels = shift * detail.below_pixels
        print(
            f"  {triangles_in(detail.meshes):>6,} triangles below {detail.below_pixels:5.1f} pixels: the outline is "
            f"off by {pixels.mean():.2f} pixels, {pixels.max():.2f} at worst; silhouettes overlap {overlap.mean():.1%}"
        )


def _milliseconds(work: Callable[[], object], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return times[1:]  # the first compiles shaders


if __name__ == "__main__":
    main()
