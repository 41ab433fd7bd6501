"""How far a crowd drawn with levels of detail is from the same crowd at full detail."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image as Picture

from blender_animator.model.arrays import Floats
from blender_animator.model.srgb import to_srgb
from blender_animator.render.camera import Camera
from blender_animator.render.crowd import Crowd
from blender_animator.render.renderer import Coloring, CrowdRenderer, Look

from .crowd_scene import SIZE, FramedDevice

_SUBPIXELS = 4  # a side
_BACKGROUND = 0.05


def compare_pictures(
    device: FramedDevice, renderer: CrowdRenderer, crowd: Crowd, camera: Camera, folder: Path | None
) -> None:
    """The yardstick is the full crowd moved by a quarter of a pixel, which nobody would call another picture."""

    def picture(look: Look, right: float = 0, up: float = 0) -> Floats:
        shift = np.eye(4)
        shift[:2, 3] = 2 * right / SIZE[0], 2 * up / SIZE[1]
        moved = replace(camera, projection=shift @ camera.projection)
        return device.picture(SIZE, lambda: renderer.draw(crowd, moved, look))

    def smooth(look: Look, right: float = 0) -> Floats:
        offsets = (np.arange(_SUBPIXELS) + 0.5) / _SUBPIXELS - 0.5
        return sum(picture(look, right + x, y) for x in offsets for y in offsets) / _SUBPIXELS**2

    print("against full detail, in sRGB steps of 255, over the pixels that either covers")
    for kind, drawn in (("plain", picture), ("anti-aliased", smooth)):
        full, levels, moved = drawn(Look(level=0)), drawn(Look()), drawn(Look(level=0), 0.25)
        for name, other in (("levels of detail", levels), ("full detail, moved 1/4 pixel", moved)):
            errors = np.abs(_shown(other) - _shown(full))[(full[..., 3] > 0) | (other[..., 3] > 0)].mean(axis=1)
            cover, light = other[..., 3].sum() / full[..., 3].sum(), other[..., :3].sum() / full[..., :3].sum()
            print(
                f"  {kind + ', ' + name:<44} mean {errors.mean():5.2f}, 99% within {np.percentile(errors, 99):5.1f}; "
                f"cover x {cover:.3f}, light x {light:.3f}"
            )
        if folder:
            _save(folder / f"{len(crowd.positions)}-{kind}.png", full, levels)
    if folder:
        _save(folder / f"{len(crowd.positions)}-colored.png", picture(Look(Coloring.DETAIL)))


def _shown(pixels: Floats) -> Floats:
    return 255 * to_srgb(pixels[..., :3] + _BACKGROUND * (1 - pixels[..., 3:])).clip(0, 1)


def _save(path: Path, *pictures: Floats) -> None:
    """One above the other."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Picture.fromarray(np.rint(_shown(np.vstack(pictures))).astype(np.uint8)).save(path)
