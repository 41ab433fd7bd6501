"""The Bone Map's buttons."""

from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event

from ..pipeline.convert.animations import retarget_again
from ..pipeline.convert.bone_maps import guess_bone_map, load_bone_map, save_bone_map
from ..scene.properties.bone_map import bone_map_of
from ..scene.properties.rigs import find_rig
from ..scene.translations import pgettext_tip
from .reporting import Outcome, run_job


class _OnArmature(bpy.types.Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select an armature"))
        return bool((rig := find_rig(context)) and rig.pose)


class _OnPack(bpy.types.Operator):
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select an armature that has a retargeted pack"))
        return bool((rig := find_rig(context)) and bone_map_of(rig).active_pack < len(bone_map_of(rig).packs))


class _WithFile(_OnArmature):
    filepath: StringProperty(name="File", description="The Bone Map file", subtype="FILE_PATH")
    filter_glob: StringProperty(default="*.json", options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self.filepath = self.filepath or f"{bpy.path.clean_name(find_rig(context).name)}.bonemap.json"
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def _path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))


class BLENDER_ANIMATOR_OT_guess_bone_map(_OnArmature):
    """Find the character's parts from its shape and its bones' names"""

    bl_idname = "blender_animator.guess_bone_map"
    bl_label = "Guess Bones"

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda _report: guess_bone_map(find_rig(context)))


class BLENDER_ANIMATOR_OT_retarget_again(_OnPack):
    """Read this pack's files again, and replace its actions by the Bone Map as it is now"""

    bl_idname = "blender_animator.retarget_again"
    bl_label = "Retarget Again"

    def execute(self, context: Context) -> Outcome:
        rig = find_rig(context)
        return run_job(self, lambda report: retarget_again(rig, bone_map_of(rig).active_pack, report))


class BLENDER_ANIMATOR_OT_forget_pack(_OnPack):
    """Take this pack out of the Bone Map, so that its bones are guessed anew. Its actions stay"""

    bl_idname = "blender_animator.forget_pack"
    bl_label = "Forget Pack"

    def execute(self, context: Context) -> Outcome:
        bone_map = bone_map_of(find_rig(context))
        bone_map.packs.remove(bone_map.active_pack)
        bone_map.active_pack = max(bone_map.active_pack - 1, 0)
        return {"FINISHED"}


class BLENDER_ANIMATOR_OT_save_bone_map(_WithFile):
    """Write the Bone Map to a file, for other characters and for the command line"""

    bl_idname = "blender_animator.save_bone_map"
    bl_label = "Save Bone Map"

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: save_bone_map(find_rig(context), self._path(), report))


class BLENDER_ANIMATOR_OT_load_bone_map(_WithFile):
    """Read a Bone Map file. One that was saved with another character still gives its packs"""

    bl_idname = "blender_animator.load_bone_map"
    bl_label = "Load Bone Map"

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: load_bone_map(find_rig(context), self._path(), report))


CLASSES = (
    BLENDER_ANIMATOR_OT_guess_bone_map,
    BLENDER_ANIMATOR_OT_retarget_again,
    BLENDER_ANIMATOR_OT_forget_pack,
    BLENDER_ANIMATOR_OT_save_bone_map,
    BLENDER_ANIMATOR_OT_load_bone_map,
)
