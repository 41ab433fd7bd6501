"""Export to Game, and Import Animator."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ..formats.folder.layout import Game
from ..formats.load.graphs import animator_choices
from ..model.errors import AnimatorError, Report
from ..pipeline.game import game_target, import_animator
from ..scene.properties.game import game_of
from ..scene.properties.rigs import find_rig
from ..scene.translations import pgettext_iface, pgettext_tip
from .export import Exporter
from .reporting import Outcome, run_job

_MOST_BUTTONS = 12

# Blender doesn't copy the strings of a dynamic enum, so they have to stay alive here.
_choices: list[tuple[str, str, str]] = []


class BLENDER_ANIMATOR_OT_export_to_game(Exporter):
    """Put the model's files and its descriptor where the game reads them, and update its object in the scene file"""

    bl_idname = "blender_animator.export_to_game"
    bl_label = "Export to Game"
    bl_options = {"UNDO"}
    confirmed_by = "export_to_game"

    allow_lost_bones: BoolProperty(
        name="Allow Lost Bones",
        description="Don't ask before replacing a mesh that has bones which this one lacks",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not game_of(context.scene).folder:
            cls.poll_message_set(pgettext_tip("Choose the game's folder in the Game panel first"))
            return False
        return super().poll(context)

    def target(self, model: Object) -> tuple[Path, str, Game | None]:
        return game_target(model, bpy.context.scene)

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return self.execute(context)

    def execute(self, context: Context) -> Outcome:
        return self.export(context, protect_bones=not self.allow_lost_bones)


class BLENDER_ANIMATOR_OT_import_animator(Operator):
    """Give the selected armature the Animator from a game scene, a prefab, an Animator XML or a graph file"""

    bl_idname = "blender_animator.import_animator"
    bl_label = "Import Animator"
    bl_options = {"UNDO"}

    filepath: StringProperty(name="File", description="The file to read", subtype="FILE_PATH", options={"HIDDEN"})
    filter_glob: StringProperty(default="*.xml;*.json", options={"HIDDEN"})
    object_name: StringProperty(
        name="Object",
        description="The game object whose Animator to take, where the file has several",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> Outcome:
        self.filepath = self.filepath or bpy.path.abspath(game_of(context.scene).scene_file)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Outcome:
        path = Path(bpy.path.abspath(self.filepath))
        if self.options.is_invoke and not self.object_name and _offer_choices(path):
            bpy.ops.blender_animator.choose_animator("INVOKE_DEFAULT", filepath=str(path))  # type: ignore[attr-defined]
            return {"CANCELLED"}
        return _import(self, context, path, self.object_name)


def _offer_choices(path: Path) -> bool:
    """Whether there is more than one."""
    try:
        found = animator_choices(path)
    except AnimatorError:  # the import itself says why
        return False
    label = pgettext_iface("{}   (model: {}, states: {})")
    _choices[:] = [(owner, label.format(owner, model or "-", states), "") for owner, model, states in found if owner]
    return len(_choices) > 1


class BLENDER_ANIMATOR_OT_choose_animator(Operator):
    """Choose which of the file's Animators to import"""

    bl_idname = "blender_animator.choose_animator"
    bl_label = "Which Animator?"
    bl_options = {"INTERNAL", "UNDO"}

    filepath: StringProperty(options={"HIDDEN", "SKIP_SAVE"})
    choice: EnumProperty(
        name="Object",
        description="The game object whose Animator to take",
        items=lambda _operator, _context: _choices,
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return context.window_manager.invoke_props_dialog(self, width=380, confirm_text="Import")

    def draw(self, _context: Context) -> None:
        self.layout.label(text=Path(self.filepath).name, icon="FILE", translate=False)
        self.layout.column().prop(self, "choice", expand=len(_choices) <= _MOST_BUTTONS)

    def execute(self, context: Context) -> Outcome:
        return _import(self, context, Path(self.filepath), self.choice)


def _import(operator: Operator, context: Context, path: Path, object_name: str) -> Outcome:
    def job(report: Report) -> None:
        import_animator(path, find_rig(context), report, object_name)

    return run_job(operator, job)


def draw_import_menu(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(BLENDER_ANIMATOR_OT_import_animator.bl_idname, text="Animator Graph (.xml, .json)")
