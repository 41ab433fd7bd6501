"""A material's colour and alpha without its lighting, where each is no more than an image times a constant."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..columns import column
from .shading import Constants, Found, Input, Paint, is_constant, paint_of, source_of, upstream, value_of

CLEAR = ("BSDF_TRANSPARENT", "HOLDOUT")
_COMBINERS = ("MIX_SHADER", "ADD_SHADER")


class Unlit(NamedTuple):
    color: Paint
    alpha: Paint


def unlit_of(start: Input, constants: Constants) -> Unlit:
    found = source_of(start)
    if isinstance(found, Input):
        return Unlit(Paint(np.zeros(3)), Paint())
    if found.output.type != "SHADER":
        return Unlit(paint_of(start, constants), Paint())
    if found.node.type in CLEAR:
        return Unlit(Paint(), Paint(np.zeros(3)))
    if found.node.type in _COMBINERS:
        return _combined(found, constants)
    alpha = alpha_input(found)
    return Unlit(paint_of(color_input(found), constants), paint_of(alpha, constants) if alpha else Paint())


def is_shader(found: Found) -> bool:
    """Whether it makes a shader, rather than combining them."""
    return any(each.type == "SHADER" for each in found.node.outputs) and found.node.type not in _COMBINERS


def color_input(shader: Found) -> Input:
    """A Principled BSDF that is black and glows is an unlit material."""
    color = Input(shader.node.inputs[0], shader.groups) if shader.node.inputs else Input(None)
    if shader.node.type == "BSDF_PRINCIPLED" and is_constant(color) and not value_of(color).any():
        glow = shader.input("Emission Color")
        if not is_constant(glow) and value_of(shader.input("Emission Strength")).any():
            return glow
    return color


def alpha_input(shader: Found) -> Input | None:
    return shader.input("Alpha") if shader.node.type == "BSDF_PRINCIPLED" else None


def visible_nodes(surface: Input) -> Iterator[Found]:
    """Those that the colour and the alpha come from, leaving out what places an image."""

    def followed(found: Found) -> list[Input] | None:
        if is_shader(found):
            return [each for each in (color_input(found), alpha_input(found)) if each and each.socket]
        return [] if found.node.type == "TEX_IMAGE" else None

    return upstream(surface, followed)


def constants_of(surface: Input, mesh: bpy.types.Mesh) -> Constants:
    """Outputs that look as if they vary, but don't: a camera's ray, and colour attributes of one colour."""
    constants: dict[object, tuple[float, ...]] = {}
    for found in visible_nodes(surface):
        node = found.node
        if node.type == "LIGHT_PATH":
            constants |= {each: (float(each.name == "Is Camera Ray"),) * 3 for each in node.outputs}
        elif node.type == "VERTEX_COLOR" and (color := _one_color(mesh, node.layer_name)):
            constants |= {node.outputs["Color"]: color[:3], node.outputs["Alpha"]: color[3:] * 3}
    return constants


def _one_color(mesh: bpy.types.Mesh, name: str) -> tuple[float, ...] | None:
    """White for a mesh that lacks the attribute, as glTF's shared materials mean it."""
    attribute: Any = mesh.color_attributes.get(name or mesh.color_attributes.default_color_name)
    colors = column(attribute.data, "color", 4) if attribute else np.ones((1, 4))
    return tuple(colors[0].tolist()) if (colors == colors[0]).all() else None


def _combined(mix: Found, constants: Constants) -> Unlit:
    *factor, first, second = (Input(socket, mix.groups) for socket in mix.node.inputs)
    sides = unlit_of(first, constants), unlit_of(second, constants)
    share = paint_of(factor[0], constants) if factor else Paint(lost=[mix.node.name])
    weight = float(share.color.mean().clip(0, 1))
    if share.is_constant and weight in (0, 1):
        return sides[int(weight)]
    lost = Paint(lost=[mix.node.name])
    is_clear = [side.alpha.is_constant and not side.alpha.color.any() for side in sides]
    if is_clear[0] == is_clear[1]:
        is_opaque = all(side.alpha.is_constant and side.alpha.color.min() >= 1 for side in sides)
        return Unlit(replace(sides[0].color, lost=lost.lost), Paint() if is_opaque else lost)
    color, alpha = sides[is_clear[0]]
    if share.is_constant:
        return Unlit(color, replace(alpha, color=alpha.color * (weight if is_clear[0] else 1 - weight)))
    return Unlit(color, replace(share, color=share.color * alpha.color) if is_clear[0] and alpha.is_constant else lost)
