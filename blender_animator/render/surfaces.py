"""Materials on the GPU."""

from dataclasses import dataclass

import numpy as np

from ..model.errors import Report
from ..model.mesh import Image, Material
from ..model.srgb import to_linear
from .device import Bindings, Device, Map


@dataclass(frozen=True, eq=False)
class Surface:
    bindings: Bindings
    cut_out: bool
    normal_map: bool


class Surfaces:
    """Uploads each material and each image once."""

    def __init__(self, device: Device, report: Report) -> None:
        self._device, self._report = device, report
        self._white = Map(device.white())
        self._maps: dict[tuple[Image, bool], Map | None] = {}
        self._surfaces: dict[Material, Surface] = {}

    def of(self, material: Material) -> Surface:
        if material not in self._surfaces:
            self._surfaces[material] = self._upload(material)
        return self._surfaces[material]

    def _upload(self, material: Material) -> Surface:
        diffuse = self._map(material.diffuse_map, color=True) or self._white
        specular = self._map(material.specular_map, color=True) or self._white
        normal = self._map(material.normal_map, color=False)
        colors = to_linear(np.array([material.diffuse, material.specular, material.emissive], np.float32))
        colors[:2, 3] = material.diffuse[3], max(material.specular[3], 1)
        bindings = {
            "surface": self._device.block(colors),
            "diffuse_map": diffuse.texture,
            "specular_map": specular.texture,
            "normal_map": (normal or self._white).texture,
        }
        return Surface(bindings, diffuse.has_alpha or material.diffuse[3] < 1, normal is not None)

    def _map(self, image: Image | None, *, color: bool) -> Map | None:
        if image is None or not image.data:  # whoever looked for the file has reported it
            return None
        if (image, color) not in self._maps:
            self._maps[image, color] = self._device.map(image, color=color)
            if self._maps[image, color] is None:
                self._report.warn(f"'{image.name}' is no image that can be read, so it isn't shown. Save it as PNG.")
        return self._maps[image, color]
