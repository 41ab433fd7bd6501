"""The Geometry Nodes that play a baked crowd. docs/rendering.md lists the tables that they read."""

from dataclasses import dataclass
from typing import NamedTuple

import bpy
from bpy.types import Object

from .wiring import Socket, Wiring

AXES = ("x_axis", "y_axis", "z_axis", "position")  # the columns of a skin matrix


@dataclass(frozen=True)
class Tables:
    body: Object
    tracks: Object
    poses: Object
    curves: Object | None
    shapes: Object | None


@dataclass(frozen=True)
class Sizes:
    characters: int
    moments: int
    first_frame: int
    steps: int  # moments in a frame
    bones: int
    influences: int  # the most on one vertex
    curves: int
    hides: bool  # whether any mesh is ever hidden
    scale: float  # Blender units in a metre


class _Around(NamedTuple):
    """Row numbers for the moments on either side of now, and for the nearer of them."""

    before: Socket
    after: Socket
    nearest: Socket


def crowd_nodes(name: str, tables: Tables, sizes: Sizes) -> bpy.types.NodeTree:
    """They take a vertex for each character, and give an instance for each."""
    return _Player(name, tables, sizes).tree


class _Player:
    def __init__(self, name: str, tables: Tables, sizes: Sizes) -> None:
        self._tables, self._sizes = tables, sizes
        self._w = w = Wiring(name)
        characters, self._index = w("NodeGroupInput"), w("GeometryNodeInputIndex")
        self._tracks = w.geometry_of(tables.tracks)
        self._character = w.attribute("character_index", "INT")
        self._starts, self._share = self._now()

        # Who shares a mesh goes by the nearest moment, so that it holds while the shutter is open.
        rows = self._rows(self._starts, 1, self._character)
        leader = w.lookup(self._tracks, "leader", "INT", rows.nearest)
        everyone = w("GeometryNodePoints", sizes.characters)
        own = w.lookup(self._tracks, "leader", "INT", w.whole("ADD", self._starts.nearest, self._index))
        leads = w("FunctionNodeCompare", own, self._index, data_type="INT", operation="EQUAL")
        numbered = w("GeometryNodeStoreNamedAttribute", everyone, None, "character_index", self._index, data_type="INT")
        leaders = w("GeometryNodeSeparateGeometry", numbered, leads)
        earlier = w.node("GeometryNodeAccumulateField", leads, data_type="INT").outputs["Trailing"]
        mesh = w.sample(everyone, earlier, "INT", leader)

        position = w.vectors("SCALE", self._blend(self._tracks, "position", "FLOAT_VECTOR", rows), sizes.scale)
        turn = w("ShaderNodeCombineXYZ", 0, 0, self._blend(self._tracks, "heading", "FLOAT", rows))
        placed = w("GeometryNodeSetPosition", characters, None, position)
        meshes, size = self._posed_meshes(leaders), (sizes.scale,) * 3
        self.tree = w.finish(w("GeometryNodeInstanceOnPoints", placed, None, meshes, True, mesh, turn, size))

    def _now(self) -> tuple[_Around, Socket]:
        """The moments' first rows in the tracks, and the share of the way from one moment to the next."""
        w, sizes = self._w, self._sizes
        frame = w.math("SUBTRACT", w.node("GeometryNodeInputSceneTime").outputs["Frame"], sizes.first_frame)
        moment = w("ShaderNodeClamp", w.math("MULTIPLY", frame, sizes.steps), 0, sizes.moments - 1)
        moments = _Around(*(w.math(rounding, moment) for rounding in ("FLOOR", "CEIL", "ROUND")))
        return self._rows(moments, sizes.characters, 0), w.math("FRACT", moment)

    def _rows(self, blocks: _Around, size: int, within: Socket) -> _Around:
        return _Around(*(self._w.whole("MULTIPLY_ADD", block, size, within) for block in blocks))

    def _blend(self, table: Socket, name: str, kind: str, rows: _Around) -> Socket:
        w = self._w
        ends = (w.lookup(table, name, kind, row) for row in (rows.before, rows.after))
        return w("ShaderNodeMix", self._share, *ends, data_type=kind.removeprefix("FLOAT_"))

    def _poses_of(self, leaders: Socket, mesh: Socket) -> _Around:
        w = self._w
        rows = self._rows(self._starts, 1, w.sample(leaders, self._character, "INT", mesh))
        return _Around(*(w.lookup(self._tracks, "pose", "INT", row) for row in rows))

    def _palette(self, leaders: Socket) -> Socket:
        """A point with a skin matrix for each bone of each mesh."""
        w, bones = self._w, self._sizes.bones
        poses = self._poses_of(leaders, w.whole("DIVIDE", self._index, bones))
        rows, table = self._rows(poses, bones, w.whole("MODULO", self._index, bones)), w.geometry_of(self._tables.poses)
        entries = []
        for axis in AXES:
            column = w.node("ShaderNodeSeparateXYZ", self._blend(table, axis, "FLOAT_VECTOR", rows))
            entries += [*column.outputs, None]
        count = w.whole("MULTIPLY", w("GeometryNodeAttributeDomainSize", leaders, component="POINTCLOUD"), bones)
        points, matrix = w("GeometryNodePoints", count), w("FunctionNodeCombineMatrix", *entries)
        return w("GeometryNodeStoreNamedAttribute", points, None, "skin", matrix, data_type="FLOAT4X4")

    def _posed_meshes(self, leaders: Socket) -> Socket:
        """An instance for each leader. They hold only their positions; faces and UVs exist once."""
        w, tables, sizes = self._w, self._tables, self._sizes
        palette, body, rest = self._palette(leaders), w.geometry_of(tables.body), w("GeometryNodeInputPosition")
        begin, end = (w.node(f"GeometryNodeForeachGeometryElement{side}") for side in ("Input", "Output"))
        begin.pair_with_output(end)
        w.tree.links.new(leaders, begin.inputs["Geometry"])
        mesh = begin.outputs["Index"]
        if tables.curves:
            curves, poses = w.geometry_of(tables.curves), self._poses_of(leaders, mesh)
            rows = self._rows(poses, sizes.curves, w.attribute("crowd_curve", "INT"))
            if tables.shapes:
                rest = w.vectors("ADD", rest, self._shape_offsets(tables.shapes, curves, rows))
        first, position = w.whole("MULTIPLY", mesh, sizes.bones), None
        for place in range(sizes.influences):
            bone = w.whole("ADD", first, w.attribute(f"crowd_bone_{place}", "INT"))
            moved = w("FunctionNodeTransformPoint", rest, w.lookup(palette, "skin", "FLOAT4X4", bone))
            moved = w.vectors("SCALE", moved, w.attribute(f"crowd_weight_{place}", "FLOAT"))
            position = w.vectors("ADD", position, moved) if position else moved
        body = w("GeometryNodeSetPosition", body, None, position)
        if sizes.hides:
            shown = w.lookup(curves, "value", "FLOAT", rows.nearest)
            switched = w.math("GREATER_THAN", w.attribute("crowd_curve", "INT"), -1)
            body = w("GeometryNodeDeleteGeometry", body, w.math("LESS_THAN", shown, switched))
        w.tree.links.new(w("GeometryNodeGeometryToInstance", body), _by_id(end.inputs, "Generation_0"))
        return _by_id(end.outputs, "Generation_0")

    def _shape_offsets(self, shapes: Object, curves: Socket, rows: _Around) -> Socket:
        """The table has a row for each vertex that each shape key moves."""
        w = self._w
        offset = w.vectors("SCALE", w("GeometryNodeInputPosition"), self._blend(curves, "value", "FLOAT", rows))
        sums = w.node("GeometryNodeAccumulateField", offset, w.attribute("vertex", "INT"), data_type="FLOAT_VECTOR")
        return w.sample(w.geometry_of(shapes), sums.outputs["Total"], "FLOAT_VECTOR", w.attribute("crowd_shape", "INT"))


def _by_id(sockets: Socket, identifier: str) -> Socket:
    return next(socket for socket in sockets if socket.identifier == identifier)
