"""The nodes: State, Sub-State Machine, Entry, Exit and Any State."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from ..model.names import unique_name
from ..scene.properties.locomotion.settings import locomotion_settings
from ..scene.translations import pgettext_iface
from .clips import TREE_MOTIONS, AnimatorClip, BlendsChildren
from .lookup import (
    ANY,
    ENTRY,
    EXIT_NODE,
    MACHINE,
    SOCKET,
    STATE,
    TREE,
    graph_of,
    layer_tree,
    members_in,
    root_of,
    states_of,
)
from .naming import new_id
from .parameters import NUMBERS, AnimatorParameterUse, choice_view
from .session import GraphSession, quiet
from .stored import add_views_of_all
from .transitions import AnimatorTransition

MOTIONS = (
    ("CLIP", "Clip", "Play one action", "ACTION", 0),
    *TREE_MOTIONS,
    ("DISTANCE", "Distance Matching", "Play an action by distance, so that feet don't slide", "DRIVER_DISTANCE", 3),
    ("MATCHING", "Motion Matching", "Search a database for the pose that best suits the movement", "VIEWZOOM", 4),
)
SINGLE_CLIPS, BLEND_TREES = ("CLIP", "DISTANCE"), ("BLEND_1D", "BLEND_2D")
_DISTANCE_MODES = (
    ("TO_TARGET", "To Target", "Show the frame as far from its marker as the character is from its target", 0),
    ("ADVANCE", "Advance", "Move through the clip by the distance travelled", 1),
    ("SCALE_RATE", "Scale Rate", "Play by time, faster or slower to suit the ground speed", 2),
)
STATE_WIDTH = 150
_LETTER_WIDTH = 6.5
STATE_SETTINGS = "loop", "speed", "mirror"


def _as_label(name: str) -> str:
    """As much of it as a node's label holds."""
    return name.encode()[:63].decode(errors="ignore")


def _database_names(state: Any, _context: object, _typed: str) -> list[str]:
    """Those of the rigs that play this graph."""
    rigs = (obj for obj in bpy.data.objects if graph_of(obj) == root_of(state.id_data))
    return sorted({database.name for rig in rigs for database in locomotion_settings(rig).databases})


class AnimatorSocket(bpy.types.NodeSocket):
    """Drag from here to another state to make a transition"""

    bl_idname = SOCKET
    bl_label = "Transition"

    def draw(self, _context: bpy.types.Context, layout: bpy.types.UILayout, node: Any, _text: str) -> None:
        # The sockets' rows are the whole body, which keeps a state as small as Blender allows.
        if node.bl_idname == STATE and node.name not in GraphSession.current().painted_over:
            node.draw_row(layout, self.is_output)
        else:
            layout.label(text="")

    @classmethod
    def draw_color_simple(cls) -> Any:
        return 0.8, 0.8, 0.8, 1.0


class _AnimatorNode(bpy.types.Node):
    copied: BoolProperty(description="Duplicated or pasted, and not yet fitted into its graph", options={"HIDDEN"})

    @classmethod
    def poll(cls, tree: bpy.types.NodeTree) -> bool:
        return tree.bl_idname == TREE

    def copy(self, _original: bpy.types.Node) -> None:
        self.copied = True  # ids are sorted out once every node of the batch has arrived

    def init(self, _context: bpy.types.Context) -> None:
        self.outputs.new(SOCKET, "Out")


class TransitionSource(_AnimatorNode):
    transitions: CollectionProperty(type=AnimatorTransition, description="The transitions that leave this node")


class AnimatorEntry(TransitionSource):
    """Points at the state in which the layer or the sub-state machine starts"""

    bl_idname = ENTRY
    bl_label = "Entry"
    bl_icon = "PLAY"
    bl_width_default = 110

    target: StringProperty(description="The id of the state in which the layer starts", options={"HIDDEN"})


class AnimatorExit(_AnimatorNode):
    """A transition to it leaves the sub-state machine, and goes on by that machine's transitions"""

    bl_idname = EXIT_NODE
    bl_label = "Exit"
    bl_icon = "SCREEN_BACK"
    bl_width_default = 110

    def init(self, _context: bpy.types.Context) -> None:
        self.inputs.new(SOCKET, "In")


class AnimatorAnyState(TransitionSource):
    """Its transitions can start from every state of the layer. Add several to keep arrows short"""

    bl_idname = ANY
    bl_label = "Any State"
    bl_icon = "STICKY_UVS_DISABLE"
    bl_width_default = 110


class _Member(TransitionSource):
    bl_width_default = STATE_WIDTH

    uid: StringProperty(description="Stays the same when the state is renamed", options={"HIDDEN"})
    long_name: StringProperty(description="The whole name, when the label can't hold it", options={"HIDDEN"})
    title: StringProperty(
        name="Name",
        description="The name by which the game knows the state",
        get=lambda state: state.long_name if _as_label(state.long_name) == state.label else state.label,
        set=lambda state, name: state.rename_uniquely(name),
    )

    def init(self, _context: bpy.types.Context) -> None:
        self.uid = new_id()
        self.outputs.new(SOCKET, "Out")
        self.inputs.new(SOCKET, "In")

    def draw_label(self) -> str:
        """Its name. Until it has one, Blender's name for the node keeps it apart from the others."""
        return self.title or self.name

    def rename(self, name: str) -> None:
        self.label = _as_label(name)
        self.long_name = "" if self.label == name else name
        self.follow_label()

    def follow_label(self) -> None:
        """Blender's Find Node lists the node's own name."""
        if self.label and self.name != self.label:
            with quiet():
                self.name = self.label

    def rename_uniquely(self, name: str) -> None:
        others = members_in(layer_tree(self.id_data))
        self.rename(unique_name(name.strip(), {other.draw_label() for other in others if other != self}))
        self.width = max(self.width, min(_LETTER_WIDTH * len(self.label) + 20, 320))


class AnimatorMachine(_Member):
    """Holds states of its own. Tab goes in and out"""

    bl_idname = MACHINE
    bl_label = "Sub-State Machine"
    bl_icon = "NODETREE"

    tree: PointerProperty(type=bpy.types.NodeTree, description="Holds its nodes")


class AnimatorState(BlendsChildren, _Member):
    """Plays an action, a blend tree or locomotion"""

    bl_idname = STATE
    bl_label = "State"

    motion: EnumProperty(
        name="Motion", description="What the state plays", items=MOTIONS, default="CLIP", options=set()
    )
    clip: PointerProperty(type=AnimatorClip, description="What a clip or distance matching state plays")
    children: CollectionProperty(type=AnimatorClip, description="What a blend tree mixes")
    shown: StringProperty(description="The id of the nested blend tree that is being edited", options={"HIDDEN"})
    distance_mode: EnumProperty(
        name="Mode",
        description="How distance picks the frame",
        items=_DISTANCE_MODES,
        default="TO_TARGET",
        options=set(),
    )
    database: StringProperty(
        name="Database",
        description="The pose database to search. Leave it empty to let the chooser table decide",
        search=_database_names,
    )
    loop: BoolProperty(
        name="Loop",
        description="Start again at the end, instead of holding the last frame",
        default=True,
        options=set(),
    )
    speed: FloatProperty(
        name="Speed", description="How fast it plays: 1 is the action's own pace", default=1, min=0, options=set()
    )
    speed_parameter: PointerProperty(type=AnimatorParameterUse, description="Multiplies the speed")
    speed_choice: choice_view("speed_parameter", NUMBERS, "Multiplier", "A parameter that multiplies the speed")

    def clips(self) -> list[AnimatorClip]:
        """The clips that the chosen kind of motion plays."""
        if self.motion in BLEND_TREES:
            return [row for row in self.children if not row.uid]
        return [self.clip] if self.motion in SINGLE_CLIPS else []

    def rows_of(self, tree: Any) -> list[AnimatorClip]:
        """The children of the state's own blend tree, or of a nested one."""
        return [row for row in self.children if row.parent == ("" if tree == self else tree.uid)]

    def shown_tree(self) -> Any:
        return next((row for row in self.children if row.uid and row.uid == self.shown), self)

    def path_to(self, tree: Any) -> list[AnimatorClip]:
        """The nested trees down to this one."""
        parent = next((row for row in self.children if tree != self and row.uid and row.uid == tree.parent), self)
        return [] if tree == self else [*self.path_to(parent), tree]

    def draw_row(self, layout: bpy.types.UILayout, upper: bool) -> None:
        layout.alignment = "EXPAND"
        row = layout.row(align=True)
        icon: Any = next(motion[3] for motion in MOTIONS if motion[0] == self.motion)
        if not upper:
            row.prop(self, "loop", text="", icon="FILE_REFRESH" if self.loop else "FORWARD")
            row.prop(self, "speed")
        elif self.motion in SINGLE_CLIPS:
            absent = self.clip.missing or pgettext_iface("Action")
            row.prop(self.clip, "action", text="", icon=icon, placeholder=absent, translate=False)
        elif self.motion == "MATCHING":
            row.label(text=self.database or pgettext_iface("Motion Matching"), icon=icon, translate=False)
        else:
            row.label(text=self.blend_title(), icon=icon, translate=False)


add_views_of_all(
    AnimatorState,
    (*STATE_SETTINGS, "speed_choice"),
    lambda state: [other for other in states_of(state.id_data) if other.select],
)
