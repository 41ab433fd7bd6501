"""Exporting from the File menu, and again with one click."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ..formats.export.writing import Game
from ..model.errors import AnimatorError, Cancelled, Report
from ..panels.export_settings import draw_dialog
from ..pipeline.export.job import BonesWouldVanish, Extras, export_character, export_steps, saved_target
from ..pipeline.export.log import remember
from ..pipeline.export.namesakes import require_own_name, rival_of
from ..scene.properties.export import settings_of
from ..scene.properties.rigs import find_model
from ..scene.translations import pgettext_iface, pgettext_tip
from ..scene.versions import RELATIVE_PATH_OPTIONS
from .reporting import Outcome, run_job
from .stepping import SteppedJob, SteppedOperator

_BONES_SHOWN = 12


def _invoke(name: str, **options: object) -> None:
    getattr(bpy.ops.blender_animator, name)("INVOKE_DEFAULT", **options)  # type: ignore[attr-defined]


class Exporter(SteppedOperator):
    """Called from a script, it exports at once. Invoked in a window, it shows progress and asks before losing bones."""

    confirmed_by = "export_again"  # the operator that goes on, given `allow_lost_bones`
    _model: Object

    @classmethod
    def poll(cls, context: Context) -> bool:
        if find_model(context) is None:
            cls.poll_message_set(pgettext_tip("Select an armature, or the meshes of a static model"))
            return False
        return True

    def target(self, model: Object) -> tuple[Path, str, Game | None]:
        """The folder, the model's name, and the game to put it into."""
        out, name = saved_target(model)
        if out is None:
            raise AnimatorError(f"'{model.name}' has no export folder yet. Choose one in the Export panel.")
        require_own_name(model)
        return out, name, None

    def export(self, context: Context, protect_bones: bool) -> Outcome:
        model = self._model = find_model(context)
        if not self.shows_progress(context):
            return run_job(self, lambda report: self._export_at_once(model, report))
        try:
            out, name, game = self.target(model)
        except AnimatorError as refusal:
            self.report({"ERROR"}, str(refusal))
            return {"CANCELLED"}
        extras = Extras(protect_bones=protect_bones, game=game)
        return self.start(
            context, SteppedJob("Exporting", lambda report: export_steps(model, out, name, report, extras))
        )

    def _export_at_once(self, model: Object, report: Report) -> None:
        out, name, game = self.target(model)
        export_character(model, out, name, report, Extras(game=game))
        remember(model, report)

    def succeeded(self, report: Report) -> None:
        remember(self._model, report)
        super().succeeded(report)

    def refused(self, refusal: Exception, report: Report) -> None:
        if isinstance(refusal, BonesWouldVanish):
            _invoke("confirm_export", bones="\n".join(refusal.bones), then=self.confirmed_by)
            return
        if not isinstance(refusal, Cancelled):
            remember(self._model, report, str(refusal))
        super().refused(refusal, report)


class BLENDER_ANIMATOR_OT_export_model(Exporter):
    """Choose a folder, then write the model's mesh, clips, materials and Animator for the game"""

    bl_idname = "blender_animator.export_model"
    bl_label = "Export Model"
    bl_options = {"UNDO"}

    directory: StringProperty(
        name="Folder",
        description="Gets Models/NAME and Textures/NAME. It is saved for the next export",
        subtype="DIR_PATH",
        options={"SKIP_SAVE", *RELATIVE_PATH_OPTIONS},
    )
    filename: StringProperty(
        name="Name",
        description="The model's name in the game. It is saved too",
        subtype="FILE_NAME",
        options={"SKIP_SAVE"},
    )
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self, context: Context, _event: Event) -> Outcome:
        model = find_model(context)
        settings = settings_of(model)
        self.directory = self.directory or bpy.path.abspath(settings.directory or "//")
        self.filename = self.filename or _suggested_name(model)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: Context) -> None:
        if model := find_model(context):
            draw_dialog(self.layout, model, self.filename)

    def execute(self, context: Context) -> Outcome:
        settings = settings_of(find_model(context))
        # A relative folder stays relative unless another one was chosen.
        if self.directory and not (
            settings.directory and Path(bpy.path.abspath(settings.directory)) == Path(self.directory)
        ):
            settings.directory = self.directory
        settings.model_name = self.filename or settings.model_name
        return self.export(context, protect_bones=True)


def _suggested_name(model: Object) -> str:
    if saved := settings_of(model).model_name:
        return model.name if rival_of(model) else saved
    unnamed = model.name.partition(".")[0].lower() in ("armature", "rig", "root", "rootnode")
    return Path(bpy.data.filepath).stem if unnamed and bpy.data.filepath else model.name


class BLENDER_ANIMATOR_OT_export_again(Exporter):
    """Export with the saved folder and settings. The first time, it asks for the folder"""

    bl_idname = "blender_animator.export_again"
    bl_label = "Export"
    bl_options = {"UNDO"}

    allow_lost_bones: BoolProperty(
        name="Allow Lost Bones",
        description="Don't ask before replacing a mesh that has bones which this one lacks",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> Outcome:
        if not settings_of(find_model(context)).directory:
            _invoke("export_model")
            return {"CANCELLED"}
        return self.execute(context)

    def execute(self, context: Context) -> Outcome:
        return self.export(context, protect_bones=not self.allow_lost_bones)


class BLENDER_ANIMATOR_OT_confirm_export(Operator):
    """Replace the mesh although some of its bones will be gone"""

    bl_idname = "blender_animator.confirm_export"
    bl_label = "Bones Will Vanish"
    bl_options = {"INTERNAL"}

    bones: StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    then: StringProperty(default="export_again", options={"HIDDEN", "SKIP_SAVE"})

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, width=380, confirm_text="Replace Mesh")

    def draw(self, _context: Context) -> None:
        names = self.bones.split("\n")
        self.layout.label(text="The mesh being replaced has bones that the new one lacks:", icon="ERROR")
        listing = self.layout.box().column(align=True)
        for name in names[:_BONES_SHOWN]:
            listing.label(text=name, icon="BONE_DATA", translate=False)
        if len(names) > _BONES_SHOWN:
            listing.label(text=pgettext_iface("and {} more").format(len(names) - _BONES_SHOWN), translate=False)
        advice = self.layout.column(align=True)
        advice.label(text="What the game attaches to them will come loose.")
        advice.label(text="To keep them, cancel and add them as attachment points.")

    def execute(self, _context: Context) -> Outcome:
        if self.then not in ("export_again", "export_to_game"):
            self.report({"ERROR"}, "There is no export to confirm")
            return {"CANCELLED"}
        try:
            _invoke(self.then, allow_lost_bones=True)
        except RuntimeError as refusal:  # how an operator's error report reaches its caller
            self.report({"ERROR"}, str(refusal).removeprefix("Error: ").rpartition(".poll() ")[2].strip())
            return {"CANCELLED"}
        return {"FINISHED"}


def draw_menu_entry(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(BLENDER_ANIMATOR_OT_export_model.bl_idname, text="Animator Model (.mesh, .clip)")


CLASSES = (BLENDER_ANIMATOR_OT_export_model, BLENDER_ANIMATOR_OT_export_again, BLENDER_ANIMATOR_OT_confirm_export)
