"""Copy C++ Library."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ..formats.export.cpp_library import copy_cpp_library
from ..model.errors import AnimatorError, Report
from ..scene.properties.game import game_of
from .reporting import Outcome, run_job


class BLENDER_ANIMATOR_OT_copy_cpp_library(bpy.types.Operator):
    """Copy the C++ runtime's sources into a folder of the game, or update them there. Files you edited are backed up"""

    bl_idname = "blender_animator.copy_cpp_library"
    bl_label = "Copy C++ Library"

    directory: StringProperty(name="Folder", subtype="DIR_PATH", options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, _event: bpy.types.Event) -> Outcome:
        self.directory = self.directory or bpy.path.abspath(game_of(context.scene).folder)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, _context: bpy.types.Context) -> Outcome:
        def job(report: Report) -> None:
            if not self.directory:
                raise AnimatorError("Choose the folder of the game's source code to copy the library into.")
            copy_cpp_library(Path(bpy.path.abspath(self.directory)), report)

        return run_job(self, job)
