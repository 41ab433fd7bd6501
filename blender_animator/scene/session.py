"""What lasts from enabling the add-on to disabling it, and is never saved."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, ClassVar, Self


class Session:
    """One feature's passing state. Registration makes it, and Blender's callbacks, which get no arguments, find it."""

    _current: ClassVar[Any] = None

    @classmethod
    def current(cls) -> Self:
        """While the add-on is disabled, an empty one that nobody keeps."""
        return cls._current or cls()

    def start(self, undo: ExitStack) -> None:
        cls = type(self)
        cls._current = self
        undo.callback(delattr, cls, "_current")
        undo.callback(self.close)

    def close(self) -> None:
        """Take back whatever is still running."""


def draw_until(undo: ExitStack, space: Any, draw: Callable[[], None], when: str = "POST_PIXEL") -> None:
    """Have every editor of the type `space` call `draw`, until `undo` closes."""
    undo.callback(space.draw_handler_remove, space.draw_handler_add(draw, (), "WINDOW", when), "WINDOW")
