"""The function names that an event can be picked from."""

from collections.abc import Iterator
from typing import Any

import bpy

from ._lookup import as_tree, states_of


def is_function(name: str) -> bool:
    return "::" in name


def _in_use() -> Iterator[str]:
    for tree in filter(None, map(as_tree, bpy.data.node_groups)):
        for state in states_of(tree):
            yield from (event.function for clip in state.clips() for event in clip.events if event.function)
    for action in bpy.data.actions:
        yield from (marker.name for marker in action.pose_markers if is_function(marker.name))


def search_functions(_owner: Any, _context: bpy.types.Context, _typed: str) -> list[tuple[str, str]]:
    return [(name, "In use") for name in sorted(set(_in_use()))]
