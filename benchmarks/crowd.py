"""The crowd renderer on a GPU: frame time, the cost of skinning, and how well levels of detail keep the outline.

Runs the viewport's shader files and its culling and packing code through moderngl, so it needs no Blender.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image as Picture

from blender_animator.model.character import Character
from blender_animator.model.errors import Report
from blender_animator.model.graph import Blending
from blender_animator.model.srgb import to_srgb
from blender_animator.offline.mesh.detail_levels import detail_levels_of, triangles_in
from blender_animator.render.camera import Camera, perspective, view_from
from blender_animator.render.renderer import Coloring, CrowdRenderer, Look

from .support import crowd_scene as scene
from .support.crowd_baselines import Baselines
from .support.moderngl_device import ModernglDevice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=scene.KACHUJIN, help="a model folder with two clips or more")
    parser.add_argument("--instances", type=int, default=10_000)
    parser.add_argument("--frames", type=int, default=300, help="to time; the slow baselines get a thirtieth")
    parser.add_argument("--pictures", type=Path, help="a folder for the crowd with and without levels of detail")
    arguments = parser.parse_args()

    device, character = ModernglDevice(), scene.cross_fading_character(arguments.model)
    start = time.process_time()
    character = replace(character, detail_levels=detail_levels_of(character))
    print(f"{device.name}, moderngl, {scene.SIZE[0]} x {scene.SIZE[1]}")
    print(f"{character.name}: {triangles_in(character.meshes):,} triangles, {len(character.skeleton)} bones")
    print(f"levels of detail made in {time.process_time() - start:.2f} s")
    measure_silhouettes(device, character)
    measure_frames(device, character, arguments.instances, arguments.frames, arguments.pictures)


def measure_frames(device: ModernglDevice, character: Character, count: int, frames: int, folder: Path | None) -> None:
    animator, renderer = scene.standing_crowd(character, count), CrowdRenderer(device, character, Report())
    local = scene.standing_crowd(replace(character, graph=replace(character.graph, blending=Blending.LOCAL)), count)
    camera = scene.camera_over(character, animator)
    heights, all_in_view = scene.pixels_tall(character, animator, camera)
    crowd = scene.crowd_of(animator)
    fading = ((crowd.samples.layers[0].weights > 0).sum(axis=1) == 2).mean()
    device.frame(scene.SIZE, lambda: print(renderer.draw(crowd, camera, Look())))
    print(f"{count:,} instances, {fading:.1%} cross-fading, all in view: {all_in_view}")
    print(f"the nearest is {heights.max():.0f} pixels tall, the median {np.median(heights):.0f}")

    def play(playing: scene.Animator, seen_by: Camera = camera) -> None:
        playing.step(scene.DT)
        renderer.draw(scene.crowd_of(playing), seen_by, Look())

    def timed(name: str, draw: Callable[[], object], repeats: int) -> float:
        milliseconds = _milliseconds(lambda: device.frame(scene.SIZE, draw), repeats)
        median, slow = np.percentile(milliseconds, [50, 95])
        print(f"  {name:<58} {median:8.2f} ms   (95% within {slow:.2f})")
        return median

    print("a whole frame, waiting for the GPU: step, cull, pack, upload, pose, draw")
    ours = timed("levels of detail, matrix blending (target 16.7)", lambda: play(animator), frames)
    timed("levels of detail, local blending", lambda: play(local), frames)
    close = scene.camera_over(character, animator, nearest=900)
    timed("matrix blending, the nearest 900 pixels tall", lambda: play(animator, close), frames)
    few, baselines = max(frames // 30, 2), Baselines(device, character, crowd, camera)
    print("without the step")
    classic = timed("the classic shader", baselines.draw_classic, few)
    full = timed("full detail, matrix blending", lambda: renderer.draw(crowd, camera, Look(level=0)), few)
    unskinned = timed("the same triangles unskinned", baselines.draw_unskinned, few)
    print(f"classic / ours: {classic / ours:.1f}")
    print(f"full detail / unskinned: {full / unskinned:.3f} (target 1.25 or less)")
    if folder:
        looks = {"full": Look(level=0), "levels": Look(), "levels_colored": Look(Coloring.DETAIL)}
        for name, look in looks.items():
            _save(folder / f"{name}.png", device.picture(scene.SIZE, lambda: renderer.draw(crowd, camera, look)))  # noqa: B023


def measure_silhouettes(device: ModernglDevice, character: Character, views: int = 200) -> None:
    """One character in random cross-fades, from random sides, as tall as where each level takes over."""
    renderer, animator = CrowdRenderer(device, character, Report()), scene.standing_crowd(character, 1)
    rng = np.random.default_rng(5)
    for level, detail in enumerate(character.detail_levels, start=1):
        side, overlaps = int(2 * detail.below_pixels), []
        for _ in range(views):
            animator.step(rng.uniform(0.1, 1))
            turn, tilt = rng.uniform(0, 2 * np.pi), rng.uniform(0, 0.6)
            backward = np.array([np.cos(turn) * np.cos(tilt), np.sin(turn) * np.cos(tilt), np.sin(tilt)])
            eye = renderer.height * (np.array([0, 0, 0.5]) + 10 * backward)
            camera = Camera(view_from(eye, backward), perspective(0.1, 1, 0.1, 100 * renderer.height), side)
            full, simple = (
                device.picture((side, side), lambda: renderer.draw(scene.crowd_of(animator), camera, look))[..., 3] > 0  # noqa: B023
                for look in (Look(level=0), Look(level=level))
            )
            overlaps.append((full & simple).sum() / (full | simple).sum())
        print(
            f"  level {level}: {triangles_in(detail.meshes):>6,} triangles below {detail.below_pixels:.0f} pixels; "
            f"silhouettes overlap {np.mean(overlaps):.1%} (target 90%); "
            f"{np.less(overlaps, 0.9).sum()} of {views} views are under it, the worst at {min(overlaps):.1%}"
        )


def _milliseconds(work: Callable[[], object], repeats: int) -> list[float]:
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return times[1:]  # the first compiles shaders


def _save(path: Path, pixels: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    colors = to_srgb(pixels[..., :3] + 0.05 * (1 - pixels[..., 3:])).clip(0, 1)
    Picture.fromarray(np.rint(255 * colors).astype(np.uint8)).save(path)


if __name__ == "__main__":
    main()
