"""Writes Geometry Nodes as expressions, and lays them out."""

from collections import Counter
from typing import Any

import bpy

Socket = Any  # an output, or a constant
_COLUMN, _ROW = 220, 260


class Wiring:
    def __init__(self, name: str) -> None:
        self.tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            self.tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(self, kind: str, *inputs: Socket, **settings: object) -> Any:
        """`inputs` go to the node's sockets in order; None leaves one as it is."""
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, value in zip((it for it in node.inputs if it.enabled), inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            elif value is not None:
                socket.default_value = value
        return node

    def __call__(self, kind: str, *inputs: Socket, **settings: object) -> Socket:
        """A new node's first output."""
        return next(it for it in self.node(kind, *inputs, **settings).outputs if it.enabled)

    def math(self, operation: str, *inputs: Socket) -> Socket:
        return self("ShaderNodeMath", *inputs, operation=operation)

    def vectors(self, operation: str, *inputs: Socket) -> Socket:
        return self("ShaderNodeVectorMath", *inputs, operation=operation)

    def whole(self, operation: str, *inputs: Socket) -> Socket:
        """Row numbers pass what a float holds exactly."""
        return self("FunctionNodeIntegerMath", *inputs, operation=operation)

    def attribute(self, name: str, kind: str) -> Socket:
        return self("GeometryNodeInputNamedAttribute", name, data_type=kind)

    def sample(self, geometry: Socket, field: Socket, kind: str, row: Socket) -> Socket:
        return self("GeometryNodeSampleIndex", geometry, field, row, data_type=kind)

    def lookup(self, table: Socket, name: str, kind: str, row: Socket) -> Socket:
        return self.sample(table, self.attribute(name, kind), kind, row)

    def geometry_of(self, holder: bpy.types.Object) -> Socket:
        return self.node("GeometryNodeObjectInfo", holder).outputs["Geometry"]

    def finish(self, geometry: Socket) -> bpy.types.NodeTree:
        """Each node stands one column left of the first that reads it."""
        self.node("NodeGroupOutput", geometry)
        links = [(link.from_node, link.to_node) for link in self.tree.links]
        columns, rows = dict.fromkeys(self.tree.nodes, 0), Counter[int]()
        while late := [(source, target) for source, target in links if columns[source] <= columns[target]]:
            for source, target in late:
                columns[source] = max(columns[source], columns[target] + 1)
        for node, place in columns.items():
            node.location, node.select = (-_COLUMN * place, -_ROW * rows[place]), False
            rows[place] += 1
        return self.tree
