"""A picture of a crowd, drawn with the viewport's renderer and no window."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..formats.files import make_folder
from ..formats.folder.backups import replacing
from ..formats.png import encode_png
from ..model.arrays import Floats
from ..model.character import Character
from ..model.errors import AnimatorError, Report
from ..model.srgb import to_srgb
from ..offline.mesh.detail_levels import detail_levels_of
from ..offline.mesh.weld import box_of
from ..preview.device import BlenderDevice
from ..preview.offscreen import drawn_offscreen, start_gpu
from ..render import layout
from ..render.camera import Camera, camera_around, view_from
from ..render.renderer import Crowd, CrowdRenderer, Look
from ..render.variety import Variety
from ..runtime.animator import Animator

_SUBPIXELS = 2  # a side
_SIMPLIFY_FROM_TRIANGLES = 1_000_000
_BACKGROUND = np.array([0.17, 0.19, 0.23], np.float32)  # linear
_SLOPE = 0.3  # about a 60 mm lens


def render_picture(
    character: Character,
    image: Path,
    instances: int = 1,
    seconds: float = 0.0,
    report: Report | None = None,
    *,
    size: tuple[int, int] = (1280, 720),
    variety: Variety | None = None,
) -> None:
    """Write a PNG of `instances` characters on a grid, `seconds` after their graph started."""
    animator = Animator(character, instances)
    (variety or Variety()).apply(animator, character.graph)
    box = box_of(character.meshes, character.skeleton)
    animator.positions = layout.grid(instances, layout.spacing_for(box))
    steps = min(math.ceil(seconds * 30), 300)  # the rules don't depend on the step, but root motion bends less
    for _ in range(max(steps, 1)):
        animator.step(seconds / max(steps, 1))
    is_heavy = instances * sum(len(mesh.triangles) for mesh in character.meshes) > _SIMPLIFY_FROM_TRIANGLES
    if is_heavy and instances > 4 and not character.detail_levels:
        character = replace(character, detail_levels=detail_levels_of(character))

    start_gpu()
    renderer = CrowdRenderer(BlenderDevice(), character, report or Report())
    crowd = Crowd(animator.stepper.clips, animator.stepper.samples(), animator.positions, animator.headings)
    fine = size[0] * _SUBPIXELS, size[1] * _SUBPIXELS
    camera = _camera(renderer, crowd, fine)
    red, green, blue = 0.6 * _BACKGROUND
    look = Look(shadow=(red, green, blue, box[0, 2]))
    _save(image, _finished(drawn_offscreen(fine, lambda: renderer.draw(crowd, camera, look))), report or Report())


def _camera(renderer: CrowdRenderer, crowd: Crowd, size: tuple[int, int]) -> Camera:
    """From the front and a little to the side, and from higher up for a crowd."""
    bounds, everyone = renderer.baked(crowd.clips)[1], np.arange(len(crowd.positions))
    spheres = bounds.in_world(crowd.samples, crowd.positions, crowd.headings, everyone, generous=False).T
    backward = np.array([0.35, -1.0, 0.2 if len(spheres) == 1 else 0.45])
    sides = view_from(np.zeros(3), backward)[:3, :3]  # the spheres' rims as the camera sees them
    points = spheres[:, None, :3] + spheres[:, None, 3:] * np.vstack([sides, -sides])
    return camera_around(points.reshape(-1, 3).astype(float), backward, _SLOPE, size)


def _finished(pixels: Floats) -> np.ndarray:
    """Averaged over subpixels, on the background, as sRGB bytes."""
    offsets = range(_SUBPIXELS)
    parts = [np.minimum(pixels[y::_SUBPIXELS, x::_SUBPIXELS], 1) for y in offsets for x in offsets]
    mean = np.mean(parts, axis=0)
    colors = to_srgb(mean[..., :3] + (1 - mean[..., 3:]) * _BACKGROUND).clip(0, 1)
    return np.rint(255 * np.dstack([colors, np.ones(colors.shape[:2])])).astype(np.uint8)


def _save(image: Path, rgba: np.ndarray, report: Report) -> None:
    make_folder(image.parent)
    try:
        with replacing(image, report):
            image.write_bytes(encode_png(rgba))
    except OSError as error:
        raise AnimatorError(f"Can't write {image}: {error.strerror}. Choose another place for the picture.") from error
