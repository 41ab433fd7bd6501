"""What Geometry Nodes, collections, particles and parents instance, as plain geometry."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

import numpy as np
from bpy.types import Depsgraph, Object

from ...model.arrays import Floats
from .surface import Surface, rewound

T = TypeVar("T")


def read_instances(
    holders: Collection[Object], graph: Depsgraph, read: Callable[[Object], T]
) -> dict[Object, list[tuple[T, Floats]]]:
    """Each holder's instances of meshes with faces: what `read` makes of one, and its world matrix.

    `read` is called once for each mesh, with an object that lasts only as long as the call.
    """
    found, known = defaultdict(list), dict[object, T]()
    for each in graph.object_instances if any(map(may_instance, holders)) else ():
        obj = each.object
        if each.is_instance and obj.type == "MESH" and (holder := each.parent.original) in holders:
            is_cage = holder.instance_type == "COLLECTION" and obj.original.hide_render
            if obj.data.polygons and not is_cage:  # type: ignore[union-attr]
                key = obj.original, obj.data.as_pointer()
                if key not in known:
                    known[key] = read(obj)
                found[holder].append((known[key], np.array(each.matrix_world, float)))
    return found


def may_instance(obj: Object) -> bool:
    return (
        obj.instance_type != "NONE"
        or obj.type != "MESH"
        or any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers)
    )


def joined(pieces: Sequence[tuple[Surface, Floats, int]]) -> Surface:
    """Each piece is a surface, the matrix that places it, and what is added to its material slots."""
    placed, start = [], 0
    for surface, matrix, first_slot in pieces:
        linear = matrix[:3, :3]
        facing = rewound(surface) if np.linalg.det(linear) < 0 else surface
        looks = facing.looks.copy()
        looks[:, :3], looks[:, 3:6] = looks[:, :3] @ np.linalg.pinv(linear), looks[:, 3:6] @ linear.T
        positions = facing.positions @ linear.T + matrix[:3, 3]
        placed.append((positions, facing.vertices + start, looks, facing.slots + first_slot))
        start += len(positions)
    return Surface(*map(np.concatenate, zip(*placed, strict=True)))
