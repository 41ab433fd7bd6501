"""Triangles and what they look like."""

from dataclasses import dataclass

from .arrays import Floats, Ints

Color = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Shape:
    """A shape key, as what it adds before skinning for each unit by which its curve is above the curve's default."""

    name: str  # of its curve
    least: float  # such units at the ends of its slider
    most: float
    vertices: Ints  # (moved,) rising
    offsets: Floats  # (moved, 3) metres
    normals: Floats  # (moved, 3) added to the unit normals


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles of one material, counter-clockwise from the front.

    A skinned mesh is in model space, with weights that sum to 1. A rigid one has all weights zero, and is in the space
    of `bone`.
    """

    name: str
    material: str
    bone: int
    positions: Floats  # (vertices, 3) metres
    normals: Floats  # (vertices, 3)
    tangents: Floats  # (vertices, 3) toward greater u
    uvs: Floats  # (vertices, 2) v up
    joints: Ints  # (vertices, 4)
    weights: Floats  # (vertices, 4)
    triangles: Ints  # (triangles, 3)
    shapes: tuple[Shape, ...] = ()

    @property
    def skinned(self) -> bool:
        return bool(self.weights.any())


@dataclass(frozen=True)
class Image:
    name: str  # a bare file name
    data: bytes | None  # the encoded file; None where it wasn't found
    path: str = ""  # where it was read from, if from disk


@dataclass(frozen=True)
class Material:
    """Colours are as engines use them: sRGB-encoded, and multiplied by their maps."""

    name: str
    diffuse_map: Image | None = None
    specular_map: Image | None = None
    normal_map: Image | None = None
    ambient: Color = (1.0, 1.0, 1.0, 1.0)
    diffuse: Color = (1.0, 1.0, 1.0, 1.0)
    specular: Color = (0.0, 0.0, 0.0, 20.0)  # the fourth value is the shininess exponent
    emissive: Color = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True, eq=False)
class DetailLevel:
    """A simpler stand-in for all of a character's meshes, on the same skeleton and materials."""

    meshes: tuple[Mesh, ...]
    below_pixels: float  # shown once the character is less tall than this on screen
