"""The Animator editor."""

import bpy

from ..editor._keys import add_keys, remove_keys
from ..editor._live import handled_functions
from ..editor._opening import stop_framing
from ..editor._overlay import start_drawing, stop_drawing
from ..nodes._clips import AnimatorClip, AnimatorEvent
from ..nodes._functions import running_handlers
from ..nodes._parameters import AnimatorParameter, AnimatorParameterUse
from ..nodes._quiet import start_upkeep, stop_upkeep
from ..nodes._release import release_evaluated_graphs
from ..nodes._states import AnimatorAnyState, AnimatorEntry, AnimatorSocket, AnimatorState
from ..nodes._transitions import AnimatorCondition, AnimatorTransition
from ..nodes._tree import AnimatorLayer, AnimatorMaskBone, AnimatorTree
from ..operators import _graph, _graph_events, _graph_lists, _graph_mouse, _graph_states
from ..panels import _graph as graph_panels
from ..panels import _graph_menus as menus
from ..panels import _graph_problems, _graph_selection
from ._feature import Feature

_DATA = (
    *(AnimatorParameter, AnimatorParameterUse, AnimatorCondition, AnimatorTransition, AnimatorEvent, AnimatorClip),
    *(AnimatorMaskBone, AnimatorLayer, AnimatorTree, AnimatorSocket, AnimatorEntry, AnimatorAnyState, AnimatorState),
)
_INTERFACE = (
    *(_graph, _graph_events, _graph_lists, _graph_mouse, _graph_states),
    *(graph_panels, _graph_problems, _graph_selection),
)


def _lead_context_menu() -> None:
    bpy.types.NODE_MT_context_menu.prepend(menus.draw_node_menu)


FEATURE = Feature(
    classes=(*_DATA, *(cls for module in _INTERFACE for cls in module.CLASSES), menus.BLENDER_ANIMATOR_MT_add_action),
    menus=(
        (bpy.types.NODE_MT_add, menus.draw_add_menu),
        (bpy.types.NODE_MT_editor_menus, graph_panels.draw_header),
        (bpy.types.VIEW3D_MT_object_animation, menus.draw_animation_menu),
        (bpy.types.DOPESHEET_MT_marker, menus.draw_marker_menu),
    ),
    handlers=((running_handlers, handled_functions),),  # type: ignore[arg-type]
    services=(
        (start_upkeep, stop_upkeep),
        (start_drawing, stop_drawing),
        (add_keys, remove_keys),
        (lambda: None, stop_framing),
        (lambda: None, release_evaluated_graphs),
        (_lead_context_menu, lambda: bpy.types.NODE_MT_context_menu.remove(menus.draw_node_menu)),
    ),
)
