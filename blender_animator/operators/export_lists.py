"""The buttons beside the lists of clips and attachment points, and beside Scale."""

import math
from typing import Any, cast

from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty
from bpy.types import Context, Object, Operator

from ..formats.export.writing import existing_clip_order
from ..model.errors import AnimatorError, Report
from ..pipeline.export.job import saved_target
from ..scene.properties.clip_offers import add_offer, offers_of
from ..scene.properties.export import set_clip_order, settings_of
from ..scene.properties.rigs import actions_by_clip, actions_of, animating, find_animated, find_model
from ..scene.properties.units import scene_unit
from ..scene.translations import pgettext_tip
from .reporting import Outcome, run_job


class _OnRig(Operator):
    bl_options = {"INTERNAL", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_animated(context)
        if rig is None or rig.library:
            cls.poll_message_set(
                pgettext_tip("Make a library override of this rig first" if rig else "Select an armature")
            )
            return False
        return True


def _listed(context: Context) -> Any:
    """The rig's settings, with all of its actions in the list."""
    rig = find_animated(context)
    set_clip_order(rig, actions_of(rig, left_out=True))
    return settings_of(rig)


class BLENDER_ANIMATOR_OT_list_clips(_OnRig):
    """Add the rig's new actions to the end of the list, to reorder them or change their settings"""

    bl_idname = "blender_animator.list_clips"
    bl_label = "List New Actions"

    def execute(self, context: Context) -> Outcome:
        _listed(context)
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_add_clip(_OnRig):
    """Add a row in which to pick any action, such as one of another character with the same bones"""

    bl_idname = "blender_animator.add_clip"
    bl_label = "Add Clip"

    def execute(self, context: Context) -> Outcome:
        settings = _listed(context)
        settings.clips.add()
        settings.active_clip = len(settings.clips) - 1
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_add_as_clip(_OnRig):
    """Export this as a clip of its own. It follows later edits, and graphs can play it like any action"""

    bl_idname = "blender_animator.add_as_clip"
    bl_label = "Add as Clip"

    name: StringProperty(
        name="Name", description="The slot, NLA strip or mix. Leave it empty for all of them", options={"SKIP_SAVE"}
    )

    def execute(self, context: Context) -> Outcome:
        rig = find_animated(context)
        offers = [it for it in offers_of(rig) if (it.name == self.name if self.name else it.source != "ACTION")]
        if not offers:
            self.report({"ERROR"}, f"'{rig.name}' has no such slot, NLA strip or mix that isn't a clip yet.")
            return {"CANCELLED"}
        for offer in offers:
            add_offer(rig, offer)
        settings_of(rig).active_clip = len(settings_of(rig).clips) - 1
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_remove_clip(_OnRig):
    """Take the clip off the list. An action that animates this rig is only unticked, or it would come back as new"""

    bl_idname = "blender_animator.remove_clip"
    bl_label = "Remove Clip"

    def execute(self, context: Context) -> Outcome:
        rig = find_animated(context)
        settings = settings_of(rig)
        index = settings.active_clip
        if index >= len(settings.clips):
            return {"CANCELLED"}
        action = settings.clips[index].action
        if action and (rig.override_library or animating(rig, [action])):
            settings.clips[index].export = False
        elif not rig.override_library:
            settings.clips.remove(index)
            settings.active_clip = min(index, len(settings.clips) - 1)
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_move_clip(_OnRig):
    """Move the clip in the list. Its place is its animIndex in the game"""

    bl_idname = "blender_animator.move_clip"
    bl_label = "Move Clip"

    step: IntProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        rig = find_animated(context)
        settings = settings_of(rig)
        old, new = settings.active_clip, settings.active_clip + self.step
        if not (0 <= new < len(settings.clips) and old < len(settings.clips)):
            return {"CANCELLED"}
        if rig.override_library:
            self.report({"ERROR"}, f"'{rig.name}' is a library override. Change the order of its clips in the library.")
            return {"CANCELLED"}
        settings.clips.move(old, new)
        settings.active_clip, settings.order_is_set = new, True
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_set_all_clips(_OnRig):
    """Change this setting on every clip"""

    bl_idname = "blender_animator.set_all_clips"
    bl_label = "Set All Clips"

    setting: EnumProperty(
        items=[(name, name, "", number) for number, name in enumerate(("export", "in_place", "chosen"))],
        options={"HIDDEN"},
    )
    value: BoolProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        for clip in _listed(context).clips:
            setattr(clip, self.setting, self.value)
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_read_clip_order(_OnRig):
    """Put the clips in the order of the model descriptor in the export folder"""

    bl_idname = "blender_animator.read_clip_order"
    bl_label = "Read Order from Descriptor"

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: _read_order(find_animated(context), report))


def _read_order(rig: Object, report: Report) -> None:
    out, name = saved_target(rig)
    earlier = existing_clip_order(out, name, settings_of(rig).ascii_names) if out else []
    if not earlier:
        raise AnimatorError(
            f"The export folder has no descriptor with clips for '{name}'. Check the folder and the name."
        )
    actions = actions_by_clip(rig)
    set_clip_order(rig, [*(actions[name] for name in earlier if name in actions), *actions.values()])
    settings_of(rig).order_is_set = False
    if missing := [name for name in earlier if name not in actions]:
        report.warn(
            f"'{rig.name}' has no action for {', '.join(missing)}, so the clips after them get a new animIndex."
        )


class BLENDER_ANIMATOR_OT_add_kept_bone(_OnRig):
    """Always export a bone, for the game to attach things to. Takes the active bone, if there is one"""

    bl_idname = "blender_animator.add_kept_bone"
    bl_label = "Add Attachment Point"

    def execute(self, context: Context) -> Outcome:
        rig = find_animated(context)
        kept, active = settings_of(rig).kept_bones, rig.data.bones.active if rig.pose else None  # type: ignore[union-attr]
        is_new = active and all(each.bone != active.name for each in kept)
        kept.add().bone = active.name if is_new else ""
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_remove_kept_bone(_OnRig):
    """Stop keeping this bone. It is still exported if it deforms the mesh"""

    bl_idname = "blender_animator.remove_kept_bone"
    bl_label = "Remove Attachment Point"

    index: IntProperty(options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        rig = find_animated(context)
        kept = settings_of(rig).kept_bones
        if rig.override_library and self.index < len(
            settings_of(cast(Object, rig.override_library.reference)).kept_bones
        ):
            kept[self.index].bone = ""  # an override can't lose the library's items
        else:
            kept.remove(self.index)
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_use_unit_scale(Operator):
    """Make a metre, as Blender shows it, 100 engine units. A Scale that made up for Unit Scale goes back to 1"""

    bl_idname = "blender_animator.use_unit_scale"
    bl_label = "Use Unit Scale"
    bl_options = {"INTERNAL", "UNDO"}

    use: BoolProperty(default=True, options={"HIDDEN", "SKIP_SAVE"})

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select an armature"))
        return find_model(context) is not None

    def execute(self, context: Context) -> Outcome:
        settings = settings_of(find_model(context))
        settings.scene_units = "USE" if self.use else "IGNORE"
        if self.use and math.isclose(settings.unit_scale, scene_unit(), rel_tol=1e-5):
            settings.unit_scale = 1
        return {"FINISHED"}


CLASSES = (
    BLENDER_ANIMATOR_OT_use_unit_scale,
    BLENDER_ANIMATOR_OT_add_as_clip,
    BLENDER_ANIMATOR_OT_list_clips,
    BLENDER_ANIMATOR_OT_add_clip,
    BLENDER_ANIMATOR_OT_remove_clip,
    BLENDER_ANIMATOR_OT_move_clip,
    BLENDER_ANIMATOR_OT_set_all_clips,
    BLENDER_ANIMATOR_OT_read_clip_order,
    BLENDER_ANIMATOR_OT_add_kept_bone,
    BLENDER_ANIMATOR_OT_remove_kept_bone,
)
