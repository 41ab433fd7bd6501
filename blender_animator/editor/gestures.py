"""What the mouse is in the middle of. The operator writes it and the overlay draws it."""

from dataclasses import dataclass, field
from typing import Any

from ..nodes.lookup import STATE
from ..nodes.selection import active_node, active_transition
from ..nodes.states import BLEND_TREES, SINGLE_CLIPS
from ..scene.session import Session
from .canvas import Canvas, Point
from .docks.blend import BlendDock
from .docks.dock import Dock
from .docks.event import EventDock
from .docks.transition import TransitionDock
from .words import is_timed


@dataclass(frozen=True)
class Pull:
    """A transition that is being dragged out of a node."""

    source: str  # node name
    mouse: Point


@dataclass
class Gestures(Session):
    """By region."""

    pulls: dict[int, Pull] = field(default_factory=dict)
    held_axes: dict[int, Any] = field(default_factory=dict)  # a dock's scale stays put while something on it is dragged


def dock_of(canvas: Canvas) -> Dock | None:
    """The dock that suits the selection, if there is room for it."""
    held, state = Gestures.current().held_axes.get(canvas.region.as_pointer()), active_node(canvas.tree, (STATE,))
    dock: Dock | None = None
    if pair := active_transition(canvas.tree):
        dock = TransitionDock(canvas, *pair, held) if is_timed(pair[0]) else None
    elif state and state.motion in SINGLE_CLIPS and state.clip.action:
        dock = EventDock(canvas, state)
    elif state and state.motion in BLEND_TREES and state.rows_of(state.shown_tree()):
        dock = BlendDock(canvas, state, held)
    return dock if dock and dock.fits else None


def hold(canvas: Canvas, dock: Dock) -> None:
    axes = dock.axes if isinstance(dock, BlendDock) else getattr(dock, "axis", None)
    Gestures.current().held_axes[canvas.region.as_pointer()] = axes


def let_go(region: int) -> None:
    Gestures.current().pulls.pop(region, None)
    Gestures.current().held_axes.pop(region, None)
