"""What the renderer needs of a graphics API. A resource lives for as long as something refers to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from ..model.arrays import Floats, Ints
from ..model.mesh import Image
from .bindings import Shader

Resource: TypeAlias = Any  # a texture, block or batch; only the device that made it looks inside
Bindings: TypeAlias = Mapping[str, Any]  # by the names in a Shader; names that it doesn't list are ignored


@dataclass(frozen=True, eq=False)
class Map:
    texture: Resource
    has_alpha: bool = False  # some pixel isn't opaque


class Device(Protocol):
    max_side: int  # of a texture, in texels
    max_layers: int

    def table(self, texels: Floats) -> Resource:
        """An RGBA32F array texture from float32 (layers, height, width, 4)."""

    def target(self, width: int, height: int) -> Resource:
        """An RGBA32F texture for a compute shader to write."""

    def map(self, image: Image, *, color: bool) -> Map | None:
        """A filtered, repeating texture with v up, read as sRGB if `color`. None if the file can't be decoded."""

    def white(self) -> Resource:
        """A texture to bind in place of a missing map."""

    def block(self, values: Floats) -> Resource:
        """A uniform block from float32 values."""

    def batch(self, attributes: Mapping[str, Floats], triangles: Ints) -> Resource:
        """Indexed triangles, from float32 (vertices, size) arrays and int32 (triangles, 3)."""

    def dispatch(self, shader: Shader, bindings: Bindings, groups: tuple[int, int]) -> None:
        """Run a compute shader, then make later work wait for all texture reads and writes so far."""

    def draw(self, shader: Shader, batch: Resource, bindings: Bindings, instances: int) -> None:
        """Draw one instance or more into the current target, with the current depth state."""
