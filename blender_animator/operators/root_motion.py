"""Root motion settings for many clips at once."""

import bpy
from bpy.types import Context

from ..scene.properties.export import settings_of
from ..scene.properties.rigs import find_rig
from ..scene.translations import pgettext_tip
from .reporting import Outcome

_COPIED = ("extract_travel", "extract_height", "extract_turning", "follow_body", "recentre", "face_forward")


class BLENDER_ANIMATOR_OT_copy_root_motion(bpy.types.Operator):
    """Give every clip in the list this clip's root motion settings"""

    bl_idname = "blender_animator.copy_root_motion"
    bl_label = "Copy to All Clips"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set(pgettext_tip("Select an armature, and one of its clips"))
        rig = find_rig(context)
        return rig is not None and settings_of(rig).active_clip < len(settings_of(rig).clips)

    def execute(self, context: Context) -> Outcome:
        settings = settings_of(find_rig(context))
        for clip in settings.clips:
            for name in _COPIED:
                setattr(clip, name, getattr(settings.clips[settings.active_clip], name))
        return {"FINISHED"}
