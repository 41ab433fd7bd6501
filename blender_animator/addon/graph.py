"""The Animator editor."""

from contextlib import ExitStack

import bpy
from bpy.app.handlers import persistent
from bpy.props import PointerProperty, StringProperty

from ..editor.gestures import Gestures
from ..editor.keys import add_keys
from ..editor.live import handled_functions
from ..editor.opening import Framings
from ..editor.overlay import start_drawing
from ..editor.surveys import Surveys
from ..nodes.clips import AnimatorClip, AnimatorEvent
from ..nodes.overrides import GROUP, AnimatorOverride, AnimatorOverrides, stamp_overrides
from ..nodes.parameters import AnimatorParameter, AnimatorParameterUse
from ..nodes.release import release_evaluated_graphs
from ..nodes.session import GraphSession
from ..nodes.states import AnimatorAnyState, AnimatorEntry, AnimatorExit, AnimatorMachine, AnimatorSocket, AnimatorState
from ..nodes.tidy import stamp_versions
from ..nodes.transitions import AnimatorCondition, AnimatorTransition
from ..nodes.tree import AnimatorLayer, AnimatorMaskBone, AnimatorTree
from ..operators.graph import audition, blend_trees, copying, finding, machines, overrides, tree
from ..operators.graph import events as graph_events
from ..operators.graph import lists as graph_lists
from ..operators.graph import mouse as graph_mouse
from ..operators.graph import states as graph_states
from ..panels.graph import actions as graph_actions
from ..panels.graph import menus, playing
from ..panels.graph import problems as graph_problems
from ..panels.graph import selection as graph_selection
from ..panels.graph import tree as graph_panels
from .registration import Registration

_DATA = (
    *(AnimatorParameter, AnimatorParameterUse, AnimatorCondition, AnimatorTransition, AnimatorEvent, AnimatorClip),
    *(AnimatorMaskBone, AnimatorLayer, AnimatorTree, AnimatorSocket, AnimatorEntry, AnimatorAnyState, AnimatorState),
    *(AnimatorMachine, AnimatorExit, AnimatorOverride, AnimatorOverrides),
)
_INTERFACE = (
    *(tree, graph_events, graph_lists, graph_mouse, graph_states, blend_trees, copying, machines, overrides),
    *(audition, finding, playing),
    *(graph_panels, graph_problems, graph_selection, graph_actions),
)


def _lead_context_menu(undo: ExitStack) -> None:
    bpy.types.NODE_MT_context_menu.prepend(menus.draw_node_menu)
    undo.callback(bpy.types.NODE_MT_context_menu.remove, menus.draw_node_menu)


@persistent
def _before_saving(*_: object) -> None:
    stamp_versions()
    stamp_overrides()


REGISTRATION = Registration(
    classes=(*_DATA, *(cls for module in _INTERFACE for cls in module.CLASSES), menus.BLENDER_ANIMATOR_MT_add_action),
    properties=(
        (
            bpy.types.Object,
            GROUP,
            PointerProperty(  # type: ignore[func-returns-value]
                type=AnimatorOverrides,
                name="Overrides",
                description="This rig's own actions for those of its graph",
                override={"LIBRARY_OVERRIDABLE"},
            ),
        ),
        (
            bpy.types.WindowManager,
            "blender_animator_action_search",
            StringProperty(  # type: ignore[func-returns-value]
                name="Search", description="Show only actions with these words", options={"TEXTEDIT_UPDATE"}
            ),
        ),
    ),
    handlers=((bpy.app.handlers.save_pre, _before_saving),),
    menus=(
        (bpy.types.NODE_MT_add, menus.draw_add_menu),
        (bpy.types.NODE_MT_select, menus.draw_select_menu),
        (bpy.types.NODE_MT_editor_menus, graph_panels.draw_header),
        (bpy.types.VIEW3D_MT_object_animation, menus.draw_animation_menu),
        (bpy.types.DOPESHEET_MT_marker, menus.draw_marker_menu),
    ),
    sessions=(lambda: GraphSession(handled_functions, upkeep=True), Gestures, Framings, Surveys),
    services=(start_drawing, add_keys, lambda undo: undo.callback(release_evaluated_graphs), _lead_context_menu),
)
