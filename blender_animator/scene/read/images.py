"""Blender's images as files that engines can load."""

import re
from pathlib import Path

import bpy
import numpy as np

from ...formats.classic.materials import ENGINE_IMAGES
from ...formats.png import encode_png
from ...model.arrays import Floats
from ...model.errors import Report
from ...model.mesh import Image
from ...model.srgb import to_srgb

_SUFFIX = re.compile(r"\.(png|jpe?g|dds|tga|bmp|tiff?|exr|hdr|webp|psd)(\.\d{3})?$", re.IGNORECASE)
_SMALL_BYTES = 1 << 16


def read_image(image: bpy.types.Image, report: Report, alpha: tuple[bool, float] = (True, 1)) -> Image | None:
    """PNG, JPEG and DDS files pass through as they are. All else, and unsaved painting, becomes PNG.

    `alpha` says whether the image's own shows, and what multiplies it. An image that must change for that is a PNG too.
    """
    stored = image.filepath_raw.replace("\\", "/")
    path = Path(bpy.path.abspath(stored.replace("<UDIM>", "1001"), library=image.library))
    name = stored.rpartition("/")[2] or image.name
    stem = _SUFFIX.sub("", name)
    if image.source not in ("FILE", "GENERATED"):
        report.warn(f"The image '{image.name}' has several frames or tiles. Only the first is exported.")
    data = b""
    if not image.is_dirty and image.source not in ("GENERATED", "MOVIE"):
        packed = image.packed_file
        data = bytes(packed.data) if packed else path.read_bytes() if stored and path.is_file() else b""
    for magic, suffixes in ENGINE_IMAGES.items():
        if data.startswith(magic) and _is_usable(image, data, alpha):
            name = name if name.lower().endswith(suffixes) else stem + suffixes[0]
            return Image(name, data, "" if image.packed_file else str(path))
    if not all(image.size):
        report.warn(
            f"The image '{image.name}' is missing or can't be read ({image.filepath or 'no file'}), so it is left out. "
            "File > External Data > Find Missing Files may find it."
        )
        return None
    pixels = pixels_of(image)
    pixels[..., 3] = (pixels[..., 3] if alpha[0] else 1) * alpha[1]
    return png_image(stem, np.tile(pixels, (4, 4, 1)) if pixels.shape[:2] == (1, 1) else pixels)


def _is_usable(image: bpy.types.Image, data: bytes, alpha: tuple[bool, float]) -> bool:
    """Decoding is slow, so it is left out where the file can't be at fault. The classic engine refuses 1 x 1."""
    if len(data) < _SMALL_BYTES and tuple(image.size) == (1, 1):
        return False
    if alpha[0] or data.startswith(b"\xff\xd8") or image.depth in (0, 8, 24, 96):
        return alpha[1] == 1
    return alpha[1] == 1 and bool(pixels_of(image)[..., 3].min() >= 1)


def pixels_of(image: bpy.types.Image) -> Floats:
    """As a file would store them, shape (height, width, 4), bottom row first."""
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())  # type: ignore[attr-defined]
    if image.channels < 4:
        pixels = np.dstack([pixels[..., [0, 1, 2] if image.channels == 3 else [0, 0, 0]], np.ones_like(pixels[..., 0])])
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = to_srgb(pixels[..., :3])
    return pixels


def decoded(image: Image) -> Floats | None:
    """The file's own values, like `pixels_of`. None if Blender can't read it."""
    loaded = bpy.data.images.new(".Blender Animator", 1, 1)
    try:
        loaded.pack(data=image.data, data_len=len(image.data))
        loaded.source, loaded.alpha_mode = "FILE", "CHANNEL_PACKED"
        loaded.colorspace_settings.is_data = True
        return pixels_of(loaded) if all(loaded.size) else None
    finally:
        bpy.data.images.remove(loaded)


def png_image(stem: str, pixels: Floats) -> Image:
    return Image(f"{stem}.png", encode_png(np.rint(np.nan_to_num(pixels[::-1]).clip(0, 1) * 255).astype(np.uint8)))
