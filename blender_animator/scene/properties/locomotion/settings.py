"""Locomotion settings, saved in the .blend on the armature. Times within an action are its own frame numbers."""

from math import tau
from typing import Any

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
from bpy.types import Action, Object

from ....model.names import distinct_as_blender
from ...translations import OUR_SENSE
from ..bone_links import names_a_bone
from ..export import settings_of
from ..rigs import actions_of
from ..saved import SAVED, SAVED_LIST
from . import chooser, numbers
from .ik import LocomotionIK

VERSION = 1
BONES = ("hips", "left_foot", "right_foot", "left_toe", "right_toe")

_FEATURE_KINDS = (
    ("FOOT_POSITION", "Foot Positions", "Where both feet are", 0),
    ("FOOT_VELOCITY", "Foot Velocities", "How both feet move", 1),
    ("HIP_VELOCITY", "Hip Velocity", "How the hips move", 2),
    ("TRAJECTORY_POSITION", "Trajectory Position", "Where the character is at other times", 3),
    ("TRAJECTORY_FACING", "Trajectory Facing", "Which way the character faces at other times", 4),
    ("BONE_POSITION", "Bone Position", "Where one more bone is", 5),
    ("BONE_VELOCITY", "Bone Velocity", "How one more bone moves", 6),
)
_MARKER_KINDS = (
    ("AUTO", "Automatic", "Whichever of the others the clip's travel shows", 0),
    ("START", "Start", "The marker is where the character sets off", 1),
    ("STOP", "Stop", "The marker is where the character comes to rest", 2),
    ("PIVOT", "Pivot", "The marker is where the character turns back", 3),
    ("TRAVEL", "Cycle", "The marker is the first frame", 4),
)
_DATABASE_KINDS = (
    ("SEARCH", "Search", "Motion matching: keep jumping to the frame that fits best", 0),
    ("BLEND", "Blend Loops", "Warp and blend an idle and some loops to every speed and direction", 1),
    ("ONCE", "Play Once", "Play the take that fits best from its start to its end", 2),
)
_ROLES = (
    ("AUTO", "Automatic", "Whichever role its name and motion show", 0),
    ("NONE", "Leave Out", "Keep it out of locomotion", 1),
    ("IDLE", "Idle", "It stands still", 2),
    ("WALK", "Walk", "It walks, in any direction", 3),
    ("RUN", "Run", "It runs, in any direction", 4),
    ("SPRINT", "Sprint", "It runs faster than the run", 5),
    ("CROUCH_IDLE", "Crouch Idle", "It keeps still, crouched", 6),
    ("CROUCH_WALK", "Crouch Walk", "It walks crouched, in any direction", 7),
    ("START", "Start", "It sets off from rest, with root motion", 8),
    ("STOP", "Stop", "It comes to rest, with root motion", 9),
    ("PIVOT", "Pivot", "It turns back while moving, with root motion", 10),
    ("TURN", "Turn in Place", "It turns on the spot", 11),
    ("JUMP", "Whole Jump", "It takes off, falls and lands", 12),
    ("TAKE_OFF", "Take Off", "It leaves the ground", 13),
    ("FALL", "Fall", "It is in the air", 14),
    ("LAND", "Land", "It lands", 15),
    ("HEAVY_LAND", "Heavy Landing", "It lands from a height", 16),
)
_LOOPS = (
    ("AUTO", "Automatic", "It loops if it ends on its first pose", 0),
    ("YES", "Loops", "It loops, even if its ends differ", 1),
    ("NO", "Doesn't Loop", "It doesn't loop, even if its ends match", 2),
)
_GAITS = (
    ("WALK", "Walk", "All walk", 0),
    ("RUN", "Run", "All run", 1),
    ("SPRINT", "Sprint", "All sprint", 2),
    ("MIXED", "Mixed", "Every fourth character runs, and the others walk", 3),
)


def _action(description: str) -> Any:
    def is_the_rigs(item: Any, action: Action) -> bool:
        return action in actions_of(item.id_data, left_out=True)

    return PointerProperty(type=Action, name="Action", description=description, poll=is_the_rigs, **SAVED)


def _frame(name: str, description: str, **details: Any) -> Any:
    return FloatProperty(name=name, description=description, step=100, precision=1, **SAVED, **details)


def _bone(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, update=names_a_bone, **SAVED)


def _index(description: str) -> Any:
    return IntProperty(description=description, min=0, **SAVED)


def _start_trimming(take: Any, _context: object) -> None:
    if take.trim and take.action and take.start >= take.end:
        take.start, take.end = take.action.frame_range


class LocomotionTake(bpy.types.PropertyGroup):
    action: _action("The action to search")
    mirror: BoolProperty(name="Mirror", description="Also search it with left and right swapped", **SAVED)
    trim: BoolProperty(name="Trim", description="Search only a part of the action", update=_start_trimming, **SAVED)
    start: _frame("Start", "The action's first frame to search")
    end: _frame("End", "The action's last frame to search")


def _follow_rename(database: Any, _context: object) -> None:
    """Keeps the name unique, and carries it over to the chooser and to the graph's states."""
    settings, old = locomotion_settings(database.id_data), database.known_as
    others = [other.name for other in settings.databases if other != database]
    new = distinct_as_blender([*others, database.name.strip() or "Database"])[-1]
    if new != database.name:
        database.name = new  # which calls this again
        return
    database.known_as = new
    if not old or old == new:
        return
    for use in (*settings.fallback, *(use for row in settings.rows for use in row.databases)):
        if use.name == old:
            use.name = new
    root = settings_of(database.id_data).graph
    trees = list(filter(None, (root, *(layer.tree for layer in getattr(root, "layers", ())))))
    for tree in trees:
        for node in tree.nodes:
            if getattr(node, "tree", None) and node.tree not in trees:  # a sub-state machine
                trees.append(node.tree)
            if tree.is_editable and getattr(node, "database", "") == old:
                node.database = new


class LocomotionDatabase(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="What the chooser and states call it", update=_follow_rename, **SAVED)
    known_as: StringProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})
    takes: CollectionProperty(type=LocomotionTake, description="The motion that it holds", **SAVED_LIST)
    active_take: _index("The take being edited")
    kind: EnumProperty(name="Play", description="How its takes are played", items=_DATABASE_KINDS, **SAVED)


class LocomotionOverride(bpy.types.PropertyGroup):
    action: _action("The action that you know better than the automatic set-up")
    role: EnumProperty(name="Role", description="What it is for. Set up again to apply", items=_ROLES, **SAVED)
    loop: EnumProperty(name="Loop", description="Whether it repeats", items=_LOOPS, **SAVED)
    use_speed: BoolProperty(name="Set Speed", description="Use this speed, and not the one its feet show", **SAVED)
    speed: FloatProperty(
        name="Speed",
        description="The ground speed at which the loop plays at its own rate",
        default=1.0,
        min=0.0,
        max=10_000.0,
        soft_max=20.0,
        unit="VELOCITY",
        **SAVED,
    )
    use_direction: BoolProperty(
        name="Set Direction", description="Use this direction, and not the one its feet show", **SAVED
    )
    direction: FloatProperty(
        name="Direction",
        description="Which way the loop travels: 0 is forward, and 90 is to the character's left",
        subtype="ANGLE",
        min=-tau,
        max=tau,
        step=100,
        precision=0,
        **SAVED,
    )


class LocomotionTime(bpy.types.PropertyGroup):
    seconds: FloatProperty(
        name="Time",
        description="How far ahead to compare the trajectory. Below zero, how far back",
        default=0.5,
        min=-10.0,
        max=10.0,
        unit="TIME_ABSOLUTE",
        **SAVED,
    )


class LocomotionFeature(bpy.types.PropertyGroup):
    kind: EnumProperty(name="Feature", description="What the search compares", items=_FEATURE_KINDS, **SAVED)
    weight: FloatProperty(
        name="Weight", description="How much it counts beside the others", default=1.0, min=0.0, soft_max=5.0, **SAVED
    )
    times: CollectionProperty(type=LocomotionTime, description="When a trajectory is compared", **SAVED_LIST)
    bone: _bone("Bone", "The bone to compare")


class LocomotionMarker(bpy.types.PropertyGroup):
    action: _action("The action that distance matching plays")
    kind: EnumProperty(
        name="Kind",
        description="What happens at the marker",
        items=_MARKER_KINDS,
        translation_context=OUR_SENSE,
        **SAVED,
    )
    automatic: BoolProperty(
        name="Find Marker", description="Find the marker's frame from the clip's travel", default=True, **SAVED
    )
    frame: _frame("Frame", "The action's frame at which the distance is zero", default=1.0)
    mirror: BoolProperty(
        name="Mirror",
        description="Let a stop play as its mirror image, to suit the foot that is down",
        default=True,
        **SAVED,
    )


class LocomotionObstacle(bpy.types.PropertyGroup):
    object: PointerProperty(type=Object, name="Object", description="Something to walk on or into", **SAVED)


class LocomotionPreview(bpy.types.PropertyGroup):
    """How the character is tried out in the viewport. None of it is exported."""

    curve: PointerProperty(
        type=Object,
        name="Curve",
        description="The curve for the character to follow",
        poll=lambda _settings, candidate: candidate.type == "CURVE",
        **SAVED,
    )
    gait: EnumProperty(
        name="Gait",
        description="How fast characters go when nobody drives them",
        items=_GAITS,
        default="MIXED",
        **SAVED,
    )
    wander_radius: FloatProperty(
        name="Range",
        description="How far a wandering character strays from where it started",
        default=6.0,
        min=0.01,
        soft_max=50.0,
        unit="LENGTH",
        **SAVED,
    )
    follow_view: BoolProperty(
        name="View Follows", description="Keep the character in the middle while you drive", default=True, **SAVED
    )
    show_trajectories: BoolProperty(
        name="Trajectories",
        description="Draw the wanted trajectory in blue, the matched one in orange and the predicted stop in red",
        default=True,
        **SAVED,
    )
    show_match: BoolProperty(
        name="Match",
        translation_context=OUR_SENSE,
        description="Show the chosen row, the clip and the cost of each feature",
        default=True,
        **SAVED,
    )
    look_target: PointerProperty(
        type=Object, name="Look At", description="An object for the characters in the preview to look at", **SAVED
    )
    obstacles: CollectionProperty(type=LocomotionObstacle, description="What characters collide with", **SAVED_LIST)
    active_obstacle: _index("The object being edited")
    use_floor: BoolProperty(
        name="Floor", description="Stand on an endless floor where no object is underfoot", default=True, **SAVED
    )
    floor: FloatProperty(name="Floor Height", description="The height of the endless floor", unit="LENGTH", **SAVED)


class LocomotionSettings(bpy.types.PropertyGroup):
    version: IntProperty(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})  # 0 until it is set up
    hips: _bone("Hips", "The bone that both legs hang from. Leave it empty to have it guessed")
    left_foot: _bone("Left Foot", "The bone at the left ankle. Leave it empty to have it guessed")
    right_foot: _bone("Right Foot", "The bone at the right ankle. Leave it empty to have it guessed")
    left_toe: _bone("Left Toe", "The bone at the ball of the left foot. Leave it empty to have it guessed")
    right_toe: _bone("Right Toe", "The bone at the ball of the right foot. Leave it empty to have it guessed")
    movement: PointerProperty(type=numbers.LocomotionMovement, description="How the character moves", **SAVED)
    trajectory: PointerProperty(type=numbers.LocomotionTrajectory, description="How its way is predicted", **SAVED)
    thresholds: PointerProperty(type=numbers.LocomotionThresholds, description="When the queries hold", **SAVED)
    matching: PointerProperty(type=numbers.LocomotionMatching, description="How matches are played", **SAVED)
    ik: PointerProperty(type=LocomotionIK, description="Its feet, footsteps and look-at", **SAVED)
    schema: CollectionProperty(type=LocomotionFeature, description="What the search compares", **SAVED_LIST)
    active_feature: _index("The feature being edited")
    databases: CollectionProperty(type=LocomotionDatabase, description="Sets of takes to search", **SAVED_LIST)
    active_database: _index("The database being edited")
    rows: CollectionProperty(type=chooser.LocomotionRow, description="The chooser table", **SAVED_LIST)
    active_row: _index("The row being edited")
    fallback: CollectionProperty(
        type=chooser.LocomotionName, description="What is searched when no row passes", **SAVED_LIST
    )
    markers: CollectionProperty(type=LocomotionMarker, description="Clips with distance curves", **SAVED_LIST)
    active_marker: _index("The distance curve being edited")
    overrides: CollectionProperty(type=LocomotionOverride, description="Roles and speeds set by hand", **SAVED_LIST)
    active_override: _index("The override being edited")
    preview: PointerProperty(type=LocomotionPreview, description="How it is tried out in the viewport", **SAVED)


CLASSES = (
    *numbers.CLASSES,
    *chooser.CLASSES,
    LocomotionIK,
    LocomotionTake,
    LocomotionDatabase,
    LocomotionOverride,
    LocomotionTime,
    LocomotionFeature,
    LocomotionMarker,
    LocomotionObstacle,
    LocomotionPreview,
    LocomotionSettings,
)


def locomotion_settings(rig: Any) -> LocomotionSettings:
    return rig.blender_animator_locomotion


def is_set_up(rig: Object | None) -> bool:
    return rig is not None and rig.type == "ARMATURE" and locomotion_settings(rig).version > 0


# The property that holds each list's active index.
ACTIVE = {
    "databases": "active_database",
    "takes": "active_take",
    "rows": "active_row",
    "schema": "active_feature",
    "markers": "active_marker",
    "overrides": "active_override",
    "obstacles": "active_obstacle",
}


def item_at(items: Any, place: int) -> Any:
    """None where a list's active index points past its end."""
    return items[place] if 0 <= place < len(items) else None
