"""The function names that an event can be picked from."""

import re
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

import bpy

from ..formats.classic.cpp_events import registered_functions
from ..scene.translations import pgettext_iface
from .lookup import all_trees, states_of
from .session import GraphSession

_HANDLER = re.compile(r"""\.on\(\s*["'](?:class )?([^"'\n]+::[^"'\n]+)["']""")
_RESCAN_SECONDS = 10  # Blender searches again at each key press


def is_function(name: str) -> bool:
    return "::" in name


def search_functions(_owner: Any, _context: bpy.types.Context, _typed: str) -> list[tuple[str, str]]:
    """Each known name, with where it was found."""
    found: dict[str, list[str]] = {}
    for origin, names in (("C++", _in_cpp()), ("Python", _in_python()), (pgettext_iface("In use"), _in_use())):
        for name in set(names):
            found.setdefault(name, []).append(origin)
    return [(name, ", ".join(origins)) for name, origins in sorted(found.items())]


def _in_use() -> Iterator[str]:
    for state in (state for tree in all_trees() for state in states_of(tree)):
        yield from (event.function for clip in state.clips() for event in clip.events if event.function)
    for action in bpy.data.actions:
        yield from (marker.name for marker in action.pose_markers if is_function(marker.name))


def _in_python() -> Iterator[str]:
    for text in bpy.data.texts:
        yield from _HANDLER.findall(text.as_string())
    yield from GraphSession.current().handled_functions()


def _in_cpp() -> Iterator[str]:
    for tree in all_trees():
        folder = Path(bpy.path.abspath(tree.source_folder, library=tree.library))
        if tree.source_folder and folder.is_dir():
            yield from _scan(folder, time.monotonic() // _RESCAN_SECONDS)


@lru_cache(maxsize=8)
def _scan(folder: Path, _period: float) -> list[str]:
    return registered_functions(folder)
