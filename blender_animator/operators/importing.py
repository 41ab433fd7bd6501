"""File > Import, Add Animations, and dropping files on the viewport."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event

from ..model.errors import AnimatorError, Report
from ..pipeline.convert.sources import add_animations, import_capture
from ..pipeline.importing import import_files
from ..scene.properties.rigs import find_model, find_rig, meshes_of
from ..scene.translations import pgettext_tip
from ..scene.write.body import add_body
from ..scene.write.state import all_or_nothing
from .reporting import Outcome, run_job


class _ChoosesFiles(bpy.types.Operator):
    filepath: StringProperty(
        name="File", description="The file to read", subtype="FILE_PATH", options={"HIDDEN", "SKIP_SAVE"}
    )
    directory: StringProperty(
        name="Folder", description="The folder of the files", subtype="DIR_PATH", options={"HIDDEN", "SKIP_SAVE"}
    )
    files: CollectionProperty(
        type=bpy.types.OperatorFileListElement,
        name="Files",
        description="The files to read",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> Outcome:
        if self._paths():  # they were dropped
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def _paths(self) -> list[Path]:
        single = Path(bpy.path.abspath(self.filepath))
        folder = Path(bpy.path.abspath(self.directory)) if self.directory else single.parent
        chosen = [folder / file.name for file in self.files if file.name]
        return chosen or ([single] if self.filepath and not single.is_dir() else [])


class BLENDER_ANIMATOR_OT_import_files(_ChoosesFiles):
    """Import engine models with their clips and materials. Without a .mesh, the files go onto the selected model"""

    bl_idname = "blender_animator.import_files"
    bl_label = "Import Engine Files"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.mesh;*.clip;*.xml;*.material", options={"HIDDEN"})
    weld: BoolProperty(
        name="Weld Vertices",
        description="Join vertices with the same position and weights. Hard edges and UV seams stay as they are",
        default=True,
    )
    fold_pivots: BoolProperty(
        name="Fold Pivots",
        description="Merge the converter's $AssimpFbx$ pivots into their bones. The motion is the same, "
        "but the game can no longer attach things to a pivot",
    )

    def execute(self, context: Context) -> Outcome:
        paths = self._paths()
        has_clips = any(path.suffix.lower() == ".clip" for path in paths)
        onto = (find_rig(context) if has_clips else None) or find_model(context)
        return run_job(self, lambda report: import_files(paths, report, onto, self.fold_pivots, self.weld))


class BLENDER_ANIMATOR_OT_add_animations(_ChoosesFiles):
    """Add the takes of FBX, glTF or BVH files to the selected armature. With none, BVH files make their own"""

    bl_idname = "blender_animator.add_animations"
    bl_label = "Add Animations"
    bl_options = {"UNDO"}

    filter_glob: StringProperty(default="*.fbx;*.glb;*.gltf;*.bvh;*.clip", options={"HIDDEN"})

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: _add(find_rig(context), self._paths(), report))


def _add(rig: bpy.types.Object | None, paths: list[Path], report: Report) -> None:
    if not paths:
        raise AnimatorError("No file was chosen. Choose FBX, glTF or BVH files.")
    with all_or_nothing() as additions:
        if rig is None:
            if paths[0].suffix.lower() != ".bvh":
                raise AnimatorError(f"There is no armature to add {paths[0].name} to. Select the character first.")
            rig, paths = import_capture(paths[0], report), paths[1:]
        add_animations(rig, paths, report)
        report.note(f"Actions added to '{rig.name}': {len(additions.actions())}.")


class BLENDER_ANIMATOR_OT_add_body(bpy.types.Operator):
    """Give a bare skeleton a simple mannequin, so that it can be previewed and exported"""

    bl_idname = "blender_animator.add_body"
    bl_label = "Add Simple Body"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_rig(context)
        if rig is None:
            cls.poll_message_set(pgettext_tip("Select an armature"))
        elif rig.mode == "EDIT":
            cls.poll_message_set(pgettext_tip("Leave Edit Mode first"))
        elif meshes_of(rig):
            cls.poll_message_set(pgettext_tip("This armature already has a mesh"))
        else:
            return True
        return False

    def execute(self, context: Context) -> Outcome:
        return run_job(self, lambda report: add_body(find_rig(context), report))


class _DroppedOnScene(bpy.types.FileHandler):
    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return bool(context.area and context.area.type in ("VIEW_3D", "OUTLINER"))


class BLENDER_ANIMATOR_FH_engine_files(_DroppedOnScene):
    bl_label = "Engine Files"
    bl_import_operator = BLENDER_ANIMATOR_OT_import_files.bl_idname
    bl_file_extensions = ".mesh;.clip;.xml;.material"


class BLENDER_ANIMATOR_FH_captures(_DroppedOnScene):
    bl_label = "Add Animations"
    bl_import_operator = BLENDER_ANIMATOR_OT_add_animations.bl_idname
    bl_file_extensions = ".bvh"


class BLENDER_ANIMATOR_FH_animations(_DroppedOnScene):
    """Offered beside Blender's own importers, and only while an armature is selected."""

    bl_label = "Add Animations"
    bl_import_operator = BLENDER_ANIMATOR_OT_add_animations.bl_idname
    bl_file_extensions = ".fbx;.glb;.gltf"

    @classmethod
    def poll_drop(cls, context: Context) -> bool:
        return super().poll_drop(context) and any(obj.type == "ARMATURE" for obj in context.selected_objects)


def draw_import_menu(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(BLENDER_ANIMATOR_OT_import_files.bl_idname, text="Engine Model (.mesh, .clip, .xml)")
    menu.layout.operator(
        BLENDER_ANIMATOR_OT_add_animations.bl_idname, text="Animations for Armature (.fbx, .glb, .bvh)"
    )
