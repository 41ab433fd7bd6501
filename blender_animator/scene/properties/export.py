"""Export settings, saved in the .blend on the armature, or on the root of a static model."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)
from bpy.types import Action, Object

from ..translations import OUR_SENSE
from ..versions import RELATIVE_PATH_OPTIONS
from .bone_links import names_a_bone
from .relations import helper_channels, is_helper
from .saved import SAVED, SAVED_LIST, require_version, stamp_version

VERSION = 1

MESH_DIALECTS = (
    ("standard", "Standard", "The layout that most engines read", 0),
    ("name-first", "Name First", "Each bone starts with its name", 1),
    ("aabb", "Bounding Boxes", "Each mesh ends with its bounding box", 2),
    ("parts", "Parts", "Each mesh lists a part for each material", 3),
    ("parts-named", "Named Parts", "Like Parts, and each mesh starts with its name", 4),
)
CLIP_DIALECTS = (
    ("standard", "Standard", "The layout that most engines read", 0),
    ("no-duration", "No Duration", "The header has no duration", 1),
    ("multi", "Multi", "The file starts with a count of clips", 2),
)
BONE_CHOICES = (
    ("DEFORM", "Deform", "Deform bones, and bones that hold props. Control bones are left out", 0),
    ("WEIGHTED", "Weighted", "Only the bones that move a vertex. Use it to fit the engine's bone limit", 1),
    ("ALL", "All", "Every bone, control bones too", 2),
)
PARTS = (
    ("EVERYTHING", "Everything", "Write the mesh, materials, clips and Animator", 0),
    ("CLIPS", "Chosen Clips", "Write the clips chosen in the Clips panel. The mesh and materials stay as they are", 1),
    ("ANIMATOR", "Animator Only", "Write the Animator. The mesh, materials and clips stay as they are", 2),
)
SCENE_UNITS = (
    ("UNSEEN", "Unseen", "These settings may be from release 1, which ignored Unit Scale", 0),
    ("UNDECIDED", "Undecided", "It counts unless Scale is set", 1),
    ("KEEP", "Keep Size", "It is ignored, because the model was exported that way before", 2),
    ("USE", "Use", "A metre is what Blender shows as one", 3),
    ("IGNORE", "Ignore", "A Blender unit is a metre", 4),
)
CLIP_SOURCES = (
    ("ACTION", "Action", "A whole action", 0),
    ("SLOT", "Slot", "One slot of an action, for as long as it has keys", 1),
    ("STRIP", "NLA Strip", "The frames that an NLA strip cuts out of its action", 2),
    ("MIX", "NLA Mix", "All NLA tracks and active actions together, as Blender plays them", 3),
)


class AnimatorClipSettings(bpy.types.PropertyGroup):
    action: PointerProperty(type=Action, name="Action", description="The action that becomes this clip", **SAVED)
    slot: StringProperty(
        name="Slot",
        description="The action's slot to play. Leave it empty for the one that fits the rig",
        search=lambda clip, _context, _text: [
            (it.identifier, it.name_display) for it in getattr(clip.action, "slots", ())
        ],
        **SAVED,
    )
    source: EnumProperty(name="Source", description="What the clip plays", items=CLIP_SOURCES, **SAVED)
    origin: PointerProperty(type=Action, name="From", description="The action of that slot or strip", **SAVED)
    slot_handle: IntProperty(name="Slot", description="That slot's number, which renaming keeps", **SAVED)
    strip: StringProperty(name="NLA Strip", description="The name of that strip", **SAVED)
    export: BoolProperty(name="Export", description="Make this action one of the model's clips", default=True, **SAVED)
    in_place: BoolProperty(
        name="In Place",
        description="Take out the travel over the ground and keep sway and height. Off, the clip has root motion",
        **SAVED,
    )
    extract_travel: BoolProperty(
        name="Travel", description="Move the character over the ground instead of its bones", default=True, **SAVED
    )
    extract_height: BoolProperty(
        name="Height", description="Move the character up and down instead of its bones, as for a climb", **SAVED
    )
    extract_turning: BoolProperty(
        name="Turning", description="Turn the character instead of its bones", default=True, **SAVED
    )
    follow_body: BoolProperty(
        name="Follow Body", description="Take the motion from the hips, although the rig has a root bone", **SAVED
    )
    recentre: BoolProperty(name="Recentre", description="Start at the origin, wherever the take was recorded", **SAVED)
    face_forward: BoolProperty(
        name="Face Forward", description="Turn the take so that it starts facing as the rest pose does", **SAVED
    )
    chosen: BoolProperty(
        name="Chosen", description="Write this clip when only the chosen clips are exported", default=True, **SAVED
    )


class AnimatorKeptBone(bpy.types.PropertyGroup):
    bone: StringProperty(
        name="Bone", description="A bone for the game to attach things to", update=names_a_bone, **SAVED
    )


def _is_graph(_settings: Any, tree: bpy.types.NodeTree) -> bool:
    return tree.bl_idname == "BlenderAnimatorTree" and not getattr(tree, "is_layer", False)


class AnimatorSettings(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of these settings", default=1, **SAVED)
    graph: PointerProperty(
        type=bpy.types.NodeTree,
        name="Animator",
        description="The graph of states that plays this character's clips",
        poll=_is_graph,
        update=names_a_bone,
        **SAVED,
    )
    clips: CollectionProperty(
        type=AnimatorClipSettings, name="Clips", description="Clips in animIndex order", **SAVED_LIST
    )
    active_clip: IntProperty(name="Clip", description="The clip being edited", min=0, **SAVED)
    root_bone: StringProperty(
        name="Root Bone",
        description="The bone that gives root motion. Leave it empty to have it found",
        update=names_a_bone,
        **SAVED,
    )
    only_used_clips: BoolProperty(
        name="Only Used Clips", description="Export just the clips that the graph or the locomotion plays", **SAVED
    )
    order_is_set: BoolProperty(
        name="Keep This Order",
        description="Export the clips in the order of this list. Off, clips that were exported before keep their "
        "animIndex from the model descriptor",
        **SAVED,
    )

    directory: StringProperty(
        name="Folder",
        description="The game's resource folder. Files go into Models and Textures inside it",
        subtype="DIR_PATH",
        options=RELATIVE_PATH_OPTIONS,
        override={"LIBRARY_OVERRIDABLE"},
    )
    model_name: StringProperty(
        name="Name", description="The model's name in the game. Leave it empty for the object's name", **SAVED
    )
    exported_as: StringProperty(
        name="Name", description="The object's and the model's name at the last export, to tell a duplicate by", **SAVED
    )
    parts: EnumProperty(name="Write", description="Which files to write", items=PARTS, **SAVED)
    export_mesh: BoolProperty(name="Export", description="Make this object part of the model", default=True, **SAVED)
    unit_scale: FloatProperty(
        name="Scale",
        translation_context=OUR_SENSE,
        description="Makes the model larger or smaller. At 1, a metre is 100 engine units",
        default=1.0,
        min=1e-6,
        soft_min=0.01,
        soft_max=100.0,
        precision=3,
        **SAVED,
    )
    scene_units: EnumProperty(
        name="Unit Scale", description="Whether the scene's Unit Scale counts", items=SCENE_UNITS, **SAVED
    )
    sample_rate: FloatProperty(
        name="Sample Rate",
        translation_context=OUR_SENSE,
        description="Frames a second in the clips. At 0, the scene's rate, and imported clips keep their own",
        min=0.0,
        max=1000.0,
        soft_max=120.0,
        step=100,
        **SAVED,
    )
    bones: EnumProperty(name="Bones", description="Which bones to export", items=BONE_CHOICES, **SAVED)
    kept_bones: CollectionProperty(
        type=AnimatorKeptBone, name="Attachment Points", description="Bones that are always exported", **SAVED_LIST
    )
    single_material: BoolProperty(
        name="Single Material",
        description="Merge all images and flat colours into one atlas, for engines that draw only the first material",
        **SAVED,
    )
    atlas_size: IntProperty(
        name="Largest Atlas",
        description="Images are made smaller if the atlas would be wider or taller than this",
        default=4096,
        min=64,
        max=16384,
        subtype="PIXEL",
        **SAVED,
    )
    keep_materials: BoolProperty(
        name="Keep Material File",
        description="Leave an existing material file and its images alone, such as one that you edited by hand",
        **SAVED,
    )
    ascii_names: BoolProperty(
        name="ASCII File Names",
        description="Spell file names in ASCII, because many engines can open no others. Names inside files are kept",
        default=True,
        **SAVED,
    )
    detail_levels: BoolProperty(
        name="Detail Levels", description="Also write simpler meshes for distant characters", **SAVED
    )
    precision: FloatProperty(
        name="Precision",
        description="How many metres compressing the clips may move any vertex. At 0, 0.1 mm for each 2 m of height",
        min=0.0,
        soft_max=0.01,
        step=0.001,
        precision=5,
        **SAVED,
    )
    runtime_only: BoolProperty(
        name="Runtime Only",
        description="Write just the runtime file and the images. The classic engine's limits don't apply then",
        **SAVED,
    )
    transform_texture: BoolProperty(
        name="Transform Texture",
        description="Also bake the clips into a .dds for the exported shaders. It is large, and nothing else reads it",
        default=True,
        **SAVED,
    )
    check: BoolProperty(
        name="Check Afterwards",
        description="Read the files back, and report their worst distance from Blender's own deformation",
        **SAVED,
    )
    mesh_dialect: EnumProperty(
        name="Mesh Dialect", description="The layout of .mesh files in your engine", items=MESH_DIALECTS, **SAVED
    )
    clip_dialect: EnumProperty(
        name="Clip Dialect", description="The layout of .clip files in your engine", items=CLIP_DIALECTS, **SAVED
    )
    max_bones: IntProperty(
        name="Bone Limit", description="The most bones that your engine holds", default=250, min=1, **SAVED
    )
    max_frames: IntProperty(
        name="Frame Limit", description="The most frames that your engine holds in a clip", default=500, min=2, **SAVED
    )


CLASSES = (AnimatorClipSettings, AnimatorKeptBone, AnimatorSettings)


def settings_of(obj: Object) -> AnimatorSettings:
    return obj.blender_animator  # type: ignore[attr-defined]


def require_known_version(rig: Object) -> None:
    require_version(settings_of(rig).version, VERSION, f"'{rig.name}'")


@persistent
def stamp_export_settings(*_: object) -> None:
    """Call before saving."""
    for obj in bpy.data.objects:
        stamp_version(obj, "blender_animator", VERSION)


def clip_settings(rig: Object, action: Action) -> AnimatorClipSettings | None:
    return next((clip for clip in settings_of(rig).clips if clip.action == action), None)


def set_clip_order(rig: Object, actions: Sequence[Action]) -> None:
    """List `actions` first, in this order. Other clips follow, and every clip keeps its settings."""
    clips = settings_of(rig).clips
    for index in reversed(range(len(clips))):
        if clips[index].action is None and not rig.override_library:  # an override can't lose the library's items
            clips.remove(index)
    listed, helpers = [clip.action for clip in clips], helper_channels()
    for place, action in enumerate(dict.fromkeys(actions)):
        if action not in listed:
            added = clips.add()
            added.action = action
            if is_helper(action, helpers):
                added.export = False
            listed.append(action)
        index = listed.index(action)
        if index != place and not rig.override_library:
            clips.move(index, place)
            listed.insert(place, listed.pop(index))
