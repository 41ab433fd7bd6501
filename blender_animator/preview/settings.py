"""How a rig is previewed. Saved in the .blend, on the armature or on a static model's root."""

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

from ..model.errors import AnimatorError
from ..render.variety import TICKS_A_SECOND, Choice
from ..scene.properties.saved import SAVED, SAVED_LIST, stamp_version
from ..scene.translations import OUR_SENSE

VERSION = 1
_SHARE: dict[str, Any] = {"min": 0.0, "max": 1.0, "subtype": "FACTOR", **SAVED}

LAYOUTS = (
    ("GRID", "Grid", "Rows beside and behind the rig", 0),
    ("SCATTER", "Scatter", "An uneven disc around the rig", 1),
    ("POINTS", "Points", "One character on each vertex or point of another object", 2),
)
COLORINGS = (
    ("MATERIAL", "Material", "The materials as they are exported", 0),
    ("WEIGHTS", "Weights", "A color for each bone. In Pose Mode, the weights of the active bone", 1),
    ("DETAIL", "Detail", "A color for each level of detail: grey for full detail, then green, yellow and red", 2),
)
_KEY_MODES = (
    ("HOLD", "Hold", "It has the value while the key is down. The values of several keys add up", 0),
    ("TOGGLE", "Toggle", "Each press switches between the value and the default", 1),
    ("SET", "Set", "A press gives it the value, and it stays", 2),
)


def _has_points(_settings: object, candidate: bpy.types.Object) -> bool:
    return candidate.type in {"MESH", "CURVE", "CURVES", "POINTCLOUD", "SURFACE", "FONT"}


class ParameterVariety(bpy.types.PropertyGroup):
    """Its name is the parameter's id."""

    varies: BoolProperty(name="Vary", description="Let it differ from one character to the next", **SAVED)
    share: FloatProperty(
        name="Share",
        description="The share of characters that start with the opposite of its default",
        default=0.5,
        **_SHARE,
    )
    per_minute: FloatProperty(
        name="Per Minute",
        description="How many times a minute it fires for each character, on average",
        default=4.0,
        min=0.0,
        soft_max=60.0,
        max=60.0 * TICKS_A_SECOND,
        **SAVED,
    )


class KeyBinding(bpy.types.PropertyGroup):
    key: StringProperty(description="Blender's name for the key", **SAVED)
    parameter: StringProperty(description="The id of the parameter that it sets", **SAVED)
    mode: EnumProperty(
        name="Mode",
        description="What the key does",
        items=_KEY_MODES,
        default="HOLD",
        translation_context=OUR_SENSE,
        **SAVED,
    )
    value: FloatProperty(name="Value", description="What the key sets the parameter to", default=1.0, **SAVED)


def key_name(key: str) -> str:
    item = bpy.types.Event.bl_rna.properties["type"].enum_items.get(key)  # type: ignore[attr-defined]
    return item.name if item else "?"


class PreviewSettings(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})  # 0 until it is saved
    count: IntProperty(
        name="Instances",
        description="How many characters to show. Each runs its own copy of the graph",
        default=1,
        min=1,
        soft_max=100_000,
        max=1_000_000,
        **SAVED,
    )
    layout: EnumProperty(
        name="Layout", description="Where the characters stand", items=LAYOUTS, default="GRID", **SAVED
    )
    spacing: FloatProperty(
        name="Spacing",
        description="Distance between neighbors. At zero it follows the character's size",
        min=0.0,
        soft_max=10.0,
        unit="LENGTH",
        **SAVED,
    )
    points: PointerProperty(
        type=bpy.types.Object,
        name="Points",
        description="The object whose vertices or points, after its modifiers, the characters stand on",
        poll=_has_points,
        **SAVED,
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same crowd", min=0, **SAVED)
    vary_phase: FloatProperty(
        name="Phase", description="How far into the first state each character may start", default=1.0, **_SHARE
    )
    vary_speed: FloatProperty(
        name="Speed", description="How much faster or slower each character may play", default=0.1, **_SHARE
    )
    vary_heading: FloatProperty(name="Heading", description="How far each character may be turned", **_SHARE)
    vary_parameters: FloatProperty(
        name="Parameters",
        description="The share of characters that start with random numbers, in the range that the graph uses",
        **_SHARE,
    )
    varied: CollectionProperty(type=ParameterVariety, description="How each parameter varies", **SAVED_LIST)
    bindings: CollectionProperty(type=KeyBinding, description="The keys that set parameters", **SAVED_LIST)
    watched: IntProperty(
        name="Watch",
        description="The character whose state the panels and the Animator editor show. A ring marks it",
        min=0,
        **SAVED,
    )
    watched_only: BoolProperty(
        name="Watched Only", description="Set parameters for the watched character alone, not for all", **SAVED
    )
    time_scale: FloatProperty(
        name="Time Scale",
        translation_context=OUR_SENSE,
        description="How fast time passes",
        default=1.0,
        min=0.0,
        soft_max=4.0,
        max=100.0,
        **SAVED,
    )
    classic: BoolProperty(
        name="As Classic Engine",
        description="Step as the classic engine does, to see what a game built on it will show",
        **SAVED,
    )
    classic_fps: IntProperty(
        name="Game FPS",
        description="The game's frame rate. The classic engine advances at most one clip frame in each of its own",
        default=60,
        min=1,
        soft_max=240,
        max=1000,
        **SAVED,
    )
    use_detail: BoolProperty(
        name="Levels of Detail",
        description="In a large crowd, draw simpler meshes for characters that are small on screen",
        default=True,
        **SAVED,
    )
    coloring: EnumProperty(
        name="Color", description="What the characters' color shows", items=COLORINGS, default="MATERIAL", **SAVED
    )
    show_skeleton: BoolProperty(name="Skeleton", description="Draw the bones in front of the bodies", **SAVED)
    show_texture: BoolProperty(
        name="Transform Texture",
        description="Show the texture layer that the watched character plays, with a line at its frame",
        **SAVED,
    )
    show_statistics: BoolProperty(
        name="Statistics", description="Show instances, triangles and frame time", default=True, **SAVED
    )


def preview_settings(rig: Any) -> PreviewSettings:
    return rig.blender_animator_preview


def choices_of(rig: bpy.types.Object) -> tuple[Choice, ...]:
    return tuple(Choice(row.name, row.varies, row.share, row.per_minute) for row in preview_settings(rig).varied)


@persistent
def stamp_previews(*_: object) -> None:
    """Call before saving."""
    for obj in bpy.data.objects:
        stamp_version(obj, "blender_animator_preview", VERSION)


def check_version(rig: bpy.types.Object) -> None:
    if preview_settings(rig).version > VERSION:
        raise AnimatorError(
            f"The preview settings of '{rig.name}' were saved by a newer Blender Animator. Update the add-on."
        )
