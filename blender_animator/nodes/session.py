"""The graphs' unsaved state, and holding back their upkeep while code, rather than the user, changes a tree."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy

from ..scene.session import Session


@dataclass
class GraphSession(Session):
    handled_functions: Callable[[], Iterable[str]] = tuple  # the events that running previews have handlers for
    # Off at first: Blender updates trees between the registering of one class and the next, half readable as they are.
    upkeep: bool = False
    followed: dict[int, tuple[int, int]] = field(default_factory=dict)  # editor -> the rig and graph it last showed
    # The nodes that the editor being drawn will paint over. Their buttons would take clicks unseen, so they get none.
    painted_over: set[str] = field(default_factory=set)
    holders: dict[int, tuple[int, str]] = field(default_factory=dict)  # a machine's tree -> where its node last was


@contextmanager
def quiet() -> Iterator[None]:
    session = GraphSession.current()
    before, session.upkeep = session.upkeep, False
    try:
        yield
    finally:
        session.upkeep = before


def is_quiet() -> bool:
    return not GraphSession.current().upkeep


def on_edit(react: Callable[[Any], None]) -> Callable[[Any, bpy.types.Context], None]:
    """An `update` callback that runs `react` for the user's edits, and not for the changes it makes itself."""

    def update(owner: Any, _context: bpy.types.Context) -> None:
        if not is_quiet():
            with quiet():
                react(owner)

    return update
