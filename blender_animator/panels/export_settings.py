"""The export settings, as the sidebar and the file dialog both show them."""

from collections.abc import Callable

from bpy.types import Object, UILayout

from ..scene.properties.export import settings_of
from ..scene.properties.rigs import actions_of, drawn_of
from ..scene.properties.units import scene_unit, uses_scene_units
from ..scene.properties.visibility import is_shown, never_renders
from ..scene.translations import OUR_SENSE


def draw_dialog(layout: UILayout, model: Object, name: str) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    where = layout.box().column(align=True)
    where.label(text="Writes into this folder:", icon="FILE_FOLDER")
    for kind in ("Models", "Textures"):
        where.label(text=f"{kind}/{name or model.name}", icon="BLANK1", translate=False)
    draw_settings(layout, model, "dialog")


def draw_settings(layout: UILayout, model: Object, place: str) -> None:
    """`place` keeps apart which sections are open here and elsewhere."""
    settings = settings_of(model)
    if (_is_animated(model) and not settings.runtime_only) or settings.parts != "EVERYTHING":
        layout.prop(settings, "parts")
    layout.prop(settings, "runtime_only")
    layout.prop(settings, "check")
    sections: list[tuple[str, Callable[[UILayout, Object], None]]] = [("Model", _draw_model), ("Meshes", _draw_meshes)]
    if model.type == "ARMATURE":
        sections.append(("Skeleton", _draw_skeleton))
    for title, draw in (*sections, ("Engine", _draw_engine)):
        closed = place != "dialog" or title == "Meshes"
        header, body = layout.panel(f"blender_animator_{place}_{title}", default_closed=closed)
        header.label(text=title, text_ctxt=OUR_SENSE)
        if body:
            draw(body, model)


def _is_animated(model: Object) -> bool:
    return bool(model.pose or actions_of(model))


def _draw_model(layout: UILayout, model: Object) -> None:
    settings = settings_of(model)
    layout.prop(settings, "unit_scale")
    if scene_unit() != 1:
        used = uses_scene_units(model)
        layout.operator(
            "blender_animator.use_unit_scale", icon="CHECKBOX_HLT" if used else "CHECKBOX_DEHLT"
        ).use = not used
    if _is_animated(model):
        layout.prop(settings, "sample_rate")
        layout.prop(settings, "precision")
    layout.prop(settings, "single_material")
    if settings.single_material:
        layout.prop(settings, "atlas_size")
    layout.prop(settings, "keep_materials")
    layout.prop(settings, "detail_levels")


def _draw_meshes(layout: UILayout, model: Object) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    meshes = drawn_of(model, left_out=True)
    for obj in meshes:
        row = column.row()
        row.active = is_shown(obj) and not never_renders(obj)
        row.prop(settings_of(obj), "export_mesh", text=obj.name, translate=False)
    if not meshes:
        column.label(text="No visible mesh follows it", icon="ERROR")


def _draw_skeleton(layout: UILayout, rig: Object) -> None:
    settings = settings_of(rig)
    layout.prop(settings, "bones")
    column = layout.column(align=True)
    for index, kept in enumerate(settings.kept_bones):
        row = column.row(align=True)
        row.prop_search(kept, "bone", rig.data, "bones", text="")
        row.operator("blender_animator.remove_kept_bone", text="", icon="REMOVE").index = index
    column.operator("blender_animator.add_kept_bone", icon="ADD")


def _draw_engine(layout: UILayout, model: Object) -> None:
    animated = (
        ("clip_dialect", "max_bones", "max_frames", "transform_texture") if _is_animated(model) else ("max_bones",)
    )
    classic = layout.column()
    classic.active = not settings_of(model).runtime_only
    for name in ("mesh_dialect", *animated):
        classic.prop(settings_of(model), name)
    layout.prop(settings_of(model), "ascii_names")
