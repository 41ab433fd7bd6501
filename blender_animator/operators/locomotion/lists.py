"""Adding to, removing from and reordering locomotion's lists."""

from fnmatch import fnmatchcase
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ...model.locomotion import DEFAULT_SCHEMA, Feature
from ...nodes.edits import remove_where
from ...nodes.lookup import graph_of, states_of, trees_of
from ...scene.properties.locomotion.conversion import write_schema
from ...scene.properties.locomotion.settings import ACTIVE, item_at, locomotion_settings
from ...scene.properties.rigs import actions_of, armature_of, find_rig
from ...scene.read.world import SOLID_TYPES
from ...scene.translations import pgettext_iface, pgettext_tip
from ..reporting import Outcome, run_job
from .setup import LocomotionOperator


class _ListOperator(LocomotionOperator):
    bl_options = {"UNDO", "INTERNAL"}

    owner: StringProperty(options={"HIDDEN"})  # a path from the rig
    collection: StringProperty(options={"HIDDEN"})
    place: IntProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        rig = find_rig(context)
        try:
            owner = rig.path_resolve(self.owner)
            items = getattr(owner, self.collection)
        except (ValueError, AttributeError):
            self.report({"ERROR"}, "Use the buttons beside a list in the Locomotion panel")
            return {"CANCELLED"}
        try:
            active = self.edit(rig, items)
        except TypeError as refusal:  # Blender's way to say that the item belongs to an override's library
            self.report({"ERROR"}, f"'{rig.name}' takes this from its linked file. Change it there. ({refusal})")
            return {"CANCELLED"}
        if hasattr(owner, ACTIVE.get(self.collection, "")):  # a chooser row's databases have no active one
            setattr(owner, ACTIVE[self.collection], min(active, len(items) - 1))
        rig.update_tag()
        return {"FINISHED"}

    def edit(self, rig: Object, items: Any) -> int:
        """Returns the place of the item to make active."""
        raise NotImplementedError


class BLENDER_ANIMATOR_OT_locomotion_add(_ListOperator):
    bl_idname = "blender_animator.locomotion_add"
    bl_label = "Add"
    bl_description = "Add an item at the end of this list"

    def edit(self, rig: Object, items: Any) -> int:
        item = items.add()
        if self.collection == "databases":
            item.name = "Database"
        elif self.collection == "markers":
            item.action = _unmarked_action(rig)
        elif self.collection == "overrides":
            settings = locomotion_settings(rig)
            database = item_at(settings.databases, settings.active_database)
            take = database and item_at(database.takes, database.active_take)
            item.action = take.action if take and all(take.action != other.action for other in items) else None
        elif self.collection == "schema":
            item.kind = "BONE_POSITION"
            for seconds in Feature.times:
                item.times.add().seconds = seconds
        return len(items) - 1


def _unmarked_action(rig: Object) -> bpy.types.Action | None:
    """The likeliest next one: that of a distance-matching state, or else the rig's active action."""
    root, marked = graph_of(rig), {marker.action for marker in locomotion_settings(rig).markers}
    states = [state for tree in trees_of(root) for state in states_of(tree)] if root else []
    likely = [state.clip.action for state in states if state.motion == "DISTANCE"]
    likely.append(rig.animation_data.action if rig.animation_data else None)
    return next((action for action in likely if action and action not in marked), None)


class BLENDER_ANIMATOR_OT_locomotion_remove(_ListOperator):
    bl_idname = "blender_animator.locomotion_remove"
    bl_label = "Remove"
    bl_description = "Remove this item"

    def edit(self, rig: Object, items: Any) -> int:
        if item := item_at(items, self.place):
            settings, name = locomotion_settings(rig), item.name
            items.remove(self.place)
            if self.collection == "databases":
                for uses in (settings.fallback, *(row.databases for row in settings.rows)):
                    remove_where(uses, lambda use: use.name == name)
        return self.place


class BLENDER_ANIMATOR_OT_locomotion_move(_ListOperator):
    bl_idname = "blender_animator.locomotion_move"
    bl_label = "Move"
    bl_description = "Move this row. The first row that passes is the one used"

    step: IntProperty(options={"HIDDEN"})

    def edit(self, rig: Object, items: Any) -> int:
        if not (item_at(items, self.place) and item_at(items, self.place + self.step)):
            return self.place
        items.move(self.place, self.place + self.step)
        return self.place + self.step


class BLENDER_ANIMATOR_OT_locomotion_select(_ListOperator):
    bl_idname = "blender_animator.locomotion_select"
    bl_label = "Search Database"
    bl_description = "Search this database, or stop searching it"

    database: StringProperty(options={"HIDDEN"})

    def edit(self, rig: Object, items: Any) -> int:
        if self.database in items:
            remove_where(items, lambda use: use.name == self.database)
        else:
            items.add().name = self.database
        return 0


def _matching_actions(rig: Object, database: Any, pattern: str) -> list[bpy.types.Action]:
    listed = {take.action for take in database.takes}
    return [it for it in actions_of(rig) if it not in listed and fnmatchcase(it.name.lower(), f"*{pattern.lower()}*")]


class BLENDER_ANIMATOR_OT_add_takes(LocomotionOperator):
    bl_idname = "blender_animator.add_takes"
    bl_label = "Add Takes by Name"
    bl_description = "Add many actions to the active database at once"
    bl_options = {"UNDO", "INTERNAL"}

    pattern: StringProperty(
        name="Name Contains",
        description="Part of the actions' names, where * stands for anything. Leave it empty for all",
        options={"TEXTEDIT_UPDATE"},
    )
    mirror: BoolProperty(name="Mirror", description="Also search them with left and right swapped", default=True)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        cls.poll_message_set(pgettext_tip("Add a database first"))
        return cls._database(context) is not None

    @staticmethod
    def _database(context: Context) -> Any:
        settings = locomotion_settings(find_rig(context))
        return item_at(settings.databases, settings.active_database)

    def invoke(self, context: Context, _event: bpy.types.Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "pattern", text="", icon="VIEWZOOM", placeholder="Name Contains")
        self.layout.prop(self, "mirror")
        count = len(_matching_actions(find_rig(context), self._database(context), self.pattern))
        self.layout.label(text=pgettext_iface("Actions to add: {}").format(count), translate=False)

    def execute(self, context: Context) -> Outcome:
        database = self._database(context)
        actions = _matching_actions(find_rig(context), database, self.pattern)
        if not actions:
            self.report({"WARNING"}, f"No action outside '{database.name}' has '{self.pattern}' in its name.")
            return {"CANCELLED"}
        for action in actions:
            take = database.takes.add()
            take.action, take.mirror = action, self.mirror
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_add_obstacles(LocomotionOperator):
    bl_idname = "blender_animator.add_obstacles"
    bl_label = "Add Selected Objects"
    bl_description = "Let the characters walk on and bump into the selected objects"
    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Context) -> Outcome:
        rig = find_rig(context)
        obstacles = locomotion_settings(rig).preview.obstacles
        known = {item.object for item in obstacles}
        solids = [obj for obj in context.selected_objects if obj.type in SOLID_TYPES and armature_of(obj) != rig]
        if known.issuperset(solids):
            self.report({"WARNING"}, "Select the meshes to collide with. The character's own don't count.")
            return {"CANCELLED"}
        for obj in solids:
            if obj not in known:
                obstacles.add().object = obj
        rig.update_tag()
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_reset_schema(LocomotionOperator):
    bl_idname = "blender_animator.reset_schema"
    bl_label = "Reset Schema"
    bl_description = "Go back to the default features and weights"
    bl_options = {"UNDO", "INTERNAL"}

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda _report: write_schema(find_rig(context), DEFAULT_SCHEMA))


CLASSES = (
    BLENDER_ANIMATOR_OT_locomotion_add,
    BLENDER_ANIMATOR_OT_locomotion_remove,
    BLENDER_ANIMATOR_OT_locomotion_move,
    BLENDER_ANIMATOR_OT_locomotion_select,
    BLENDER_ANIMATOR_OT_add_takes,
    BLENDER_ANIMATOR_OT_add_obstacles,
    BLENDER_ANIMATOR_OT_reset_schema,
)
