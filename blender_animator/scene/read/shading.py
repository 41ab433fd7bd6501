"""Follows a material's nodes back from its output, through reroutes and groups."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...model.arrays import Floats

Constants = Mapping[Any, tuple[float, ...]]  # three values for each of some output sockets


class Input(NamedTuple):
    socket: Any
    groups: tuple[Any, ...] = ()  # the group nodes that it is inside, outermost first


class Found(NamedTuple):
    node: Any
    output: Any
    groups: tuple[Any, ...]

    def input(self, key: str) -> Input:
        """By identifier, because a Mix node has several inputs of one name."""
        sockets = self.node.inputs
        return Input(next((each for each in sockets if each.identifier == key), None) or sockets[key], self.groups)


@dataclass
class Paint:
    """An image times a colour, which is all that an engine's material holds."""

    color: Floats = field(default_factory=lambda: np.ones(3))  # linear
    image: Found | None = None
    lost: list[str] = field(default_factory=list)  # the names of nodes whose effect is not in it

    @property
    def is_constant(self) -> bool:
        return not (self.image or self.lost)


def source_of(start: Input) -> Found | Input:
    """The node that feeds the input, or the unlinked input whose value it ends up with."""
    socket, groups = start
    while link := next((link for link in getattr(socket, "links", ()) if link.is_valid and not link.is_muted), None):
        node, output = link.from_node, link.from_socket
        if node.mute or node.type == "REROUTE":
            inner = [each.from_socket for each in node.internal_links if each.to_socket == output]
            onward = node.inputs[0] if node.type == "REROUTE" else next(iter(inner), None)
        elif node.type == "GROUP" and node.node_tree:
            ends = (end for end in node.node_tree.nodes if end.type == "GROUP_OUTPUT" and end.is_active_output)
            onward = next((each for end in ends for each in end.inputs if each.identifier == output.identifier), None)
            groups = (*groups, node)
        elif node.type == "GROUP_INPUT" and groups:
            onward = next((each for each in groups[-1].inputs if each.identifier == output.identifier), None)
            groups = groups[:-1]
        else:
            return Found(node, output, groups)
        if onward is None:
            break
        socket = onward
    return Input(socket, groups)


def upstream(start: Input, followed: Callable[[Found], list[Input] | None] = lambda _: None) -> Iterator[Found]:
    """Every node that feeds the input, nearest first. `followed` may choose among a node's inputs."""
    waiting, seen = [start], set()
    for each in waiting:
        found = source_of(each)
        if isinstance(found, Found) and (found.node, found.groups) not in seen:
            seen.add((found.node, found.groups))
            yield found
            chosen = followed(found)
            waiting += [Input(s, found.groups) for s in found.node.inputs if s.enabled] if chosen is None else chosen


def surface_of(material: bpy.types.Material) -> Input | None:
    tree: Any = material.node_tree
    if tree is None or (bpy.app.version < (5, 0) and not material.use_nodes):
        return None
    output = tree.get_output_node("EEVEE") or tree.get_output_node("CYCLES")
    return Input(output.inputs["Surface"]) if output else None


def is_constant(start: Input) -> bool:
    found = source_of(start)
    return isinstance(found, Input) or found.node.type in ("RGB", "VALUE")


def value_of(start: Input) -> Floats:
    """The input's constant as three values, or its own fallback where something varying feeds it."""
    found = source_of(start)
    constant = isinstance(found, Found) and found.node.type in ("RGB", "VALUE")
    socket = found.socket if isinstance(found, Input) else found.output if constant else start.socket
    return np.resize(np.array(getattr(socket, "default_value", 1.0), float), 3)


def paint_of(start: Input, constants: Constants | None = None) -> Paint:
    found = source_of(start)
    if isinstance(found, Input) or is_constant(start):
        return Paint(value_of(start))
    if constants and found.output in constants:
        return Paint(np.array(constants[found.output]))
    if found.node.type == "TEX_IMAGE" and found.node.image:
        return Paint(image=found)
    if found.node.type in ("MIX", "MIX_RGB") and (mixed := _mixed(found, constants)):
        return mixed
    if found.node.type == "MATH" and found.node.operation == "MULTIPLY" and not found.node.use_clamp:
        first, second = (paint_of(Input(socket, found.groups), constants) for socket in found.node.inputs[:2])
        if all(not each.image or each.image.output.name == "Alpha" for each in (first, second)) and not (
            first.image and second.image
        ):
            return Paint(first.color * second.color, first.image or second.image, first.lost + second.lost)
    image = next((each for each in upstream(start) if each.node.type == "TEX_IMAGE" and each.node.image), None)
    return Paint(np.ones(3) if image else value_of(start), image, [found.node.name])


def _mixed(mix: Found, constants: Constants | None) -> Paint | None:
    if mix.node.type == "MIX" and mix.node.data_type != "RGBA":
        return None
    keys = ("Factor_Float", "A_Color", "B_Color") if mix.node.type == "MIX" else ("Fac", "Color1", "Color2")
    factor, first, second = (paint_of(mix.input(key), constants) for key in keys)
    if not factor.is_constant:
        return None
    share = float(factor.color.mean().clip(0, 1))
    if share == 0 or (share == 1 and mix.node.blend_type == "MIX"):
        return second if share else first
    blended = first.color + (second.color - first.color) * share
    if mix.node.blend_type == "MIX" and not (first.image or second.image):
        return Paint(blended, None, first.lost + second.lost)
    if mix.node.blend_type == "MULTIPLY" and not (second.image and (first.image or share < 1)):
        color = first.color * (1 - share + second.color * share)
        return Paint(color, first.image or second.image, first.lost + second.lost)
    return None
