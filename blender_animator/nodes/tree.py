"""The Animator node tree and its layers."""

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..model.names import unique_name
from ..scene.properties.bone_links import names_a_bone
from ..scene.properties.rigs import find_rig
from ..scene.translations import OUR_SENSE
from ..scene.versions import RELATIVE_PATH_OPTIONS
from .lookup import TREE, all_trees, graph_of, machines_of, root_of
from .parameters import NUMBERS, AnimatorParameter, AnimatorParameterUse, choice_view
from .session import GraphSession, is_quiet, on_edit
from .tidy import tidy

_LAYER_MODES = (
    ("OVERRIDE", "Override", "Replace the pose of the layers before it", 0),
    ("ADDITIVE", "Additive", "Add each clip's change since its first frame to the layers before it", 1),
)
_BLENDINGS = (
    ("MATRIX", "Matrix", "Mix skin matrices, as the classic shader does. Limbs shrink between unlike poses", 0),
    ("LOCAL", "Local", "Mix rotations bone by bone. Limbs keep their length, and layers need it", 1),
)
_TARGETS = (
    ("FULL", "Full Runtime", "The game plays the whole graph, as the preview does", 0),
    ("CLASSIC", "Classic Engine", "Also list everything that the classic engine would play differently", 1),
)


class AnimatorMaskBone(bpy.types.PropertyGroup):
    name: StringProperty(name="Bone", description="A bone that the layer moves", update=names_a_bone)
    children: BoolProperty(name="With Children", description="Also move every bone below this one", options=set())


def _keep_name_unique(layer: "AnimatorLayer") -> None:
    others = {other.name for other in root_of(layer.id_data).layers if other != layer}
    layer.name = unique_name(layer.name.strip() or "Layer", others)
    if layer.tree and layer.tree.is_editable:
        layer.tree.name = f".{layer.name}"  # it shows in the editor's path


class AnimatorLayer(bpy.types.PropertyGroup):
    uid: StringProperty(description="Stays the same when the layer is renamed", options={"HIDDEN"})
    name: StringProperty(
        name="Name", description="The name by which the game knows the layer", update=on_edit(_keep_name_unique)
    )
    tree: PointerProperty(type=bpy.types.NodeTree, description="Holds its nodes. The base layer's are in the graph")
    weight: FloatProperty(
        name="Weight",
        description="How much the layer counts at the start",
        default=1,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
    )
    weight_parameter: PointerProperty(type=AnimatorParameterUse, description="Multiplies the weight")
    weight_choice: choice_view(
        "weight_parameter", (*NUMBERS, "BOOL"), "Multiplier", "A parameter, from 0 to 1, that multiplies the weight"
    )
    mode: EnumProperty(
        name="Mode",
        description="How it joins the layers before it",
        items=_LAYER_MODES,
        default="OVERRIDE",
        translation_context=OUR_SENSE,
        options=set(),
    )
    use_mask: BoolProperty(name="Bone Mask", description="Move only the listed bones", options=set())
    mask: CollectionProperty(type=AnimatorMaskBone, description="The bones that the layer moves")
    active_bone: IntProperty(name="Bone", description="The chosen row of the mask", options=set())


class AnimatorTree(bpy.types.NodeTree):
    """A state machine that chooses and blends a character's actions"""

    bl_idname = TREE
    bl_label = "Animator"
    bl_icon = "ARMATURE_DATA"
    bl_use_group_interface = False

    version: IntProperty(description="The version of the saved data; 0 until the tree is set up", options={"HIDDEN"})
    is_layer: BoolProperty(description="Holds a layer or a machine of another graph", options={"HIDDEN"})
    is_machine: BoolProperty(description="Holds a sub-state machine", options={"HIDDEN"})
    parameters: CollectionProperty(type=AnimatorParameter, description="The values that the game sets")
    layers: CollectionProperty(type=AnimatorLayer, description="The base layer, then those that play over it")
    blending: EnumProperty(
        name="Blending", description="How poses are mixed", items=_BLENDINGS, default="MATRIX", options=set()
    )
    root_motion: BoolProperty(
        name="Root Motion", description="The clips' travel moves the character instead of its bones", options=set()
    )
    target: EnumProperty(
        name="Target", description="What will play the graph", items=_TARGETS, default="FULL", options=set()
    )
    source_folder: StringProperty(
        name="C++ Folder",
        description="The game's source code. Methods in its REGISTER_MONOBEHAVIOR_METHOD lines are offered for events",
        subtype="DIR_PATH",
        options=RELATIVE_PATH_OPTIONS,
    )
    active_parameter: IntProperty(name="Parameter", description="Double-click to rename it", options=set())
    active_action: IntProperty(name="Action", description="Press + to give it a state", options=set())
    active_transition: StringProperty(description="The id of the transition in the sidebar", options={"HIDDEN"})

    @classmethod
    def get_from_context(cls, context: bpy.types.Context) -> tuple[bpy.types.NodeTree | None, None, None]:
        """Follow the active rig when it changes. In between, the user may browse other graphs."""
        space, rig = context.space_data, find_rig(context)
        shown = getattr(space, "node_tree", None)
        if space and rig:
            graph = graph_of(rig)
            now = (rig.session_uid, graph.session_uid if graph else 0)
            followed = GraphSession.current().followed
            before, followed[space.as_pointer()] = followed.get(space.as_pointer()), now
            if not shown or (before and before != now):
                shown = graph
        return shown, None, None

    def update(self) -> None:
        # Trees outside bpy.data come here too: those of a file being opened, and Blender 5's clipboard, which has no
        # version and lacks what wasn't copied. Copying a machine's tree from either would crash.
        if not is_quiet() and (self in all_trees() or (self.version and not machines_of(self))):
            tidy(self)
