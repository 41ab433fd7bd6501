"""The Bone Map panel: for each part of the body, the character's bone beside the pack's."""

from typing import Any

from bpy.types import Context, UILayout

from ..offline.retarget.roles import FINGER_ROLES, REQUIRED, ROLES
from ..scene.properties.bone_map import bone_map_of, names_in
from ..scene.properties.rigs import find_rig
from ..scene.translations import pgettext_iface
from .base import ViewportPanel

_PARTS = {
    **{"root": "Root", "hips": "Hips", "chest": "Chest", "neck": "Neck", "head": "Head"},
    **{"shoulder": "Shoulder", "upper_arm": "Upper Arm", "forearm": "Forearm", "hand": "Hand"},
    **{"thigh": "Thigh", "shin": "Shin", "foot": "Foot", "toe": "Toe"},
    **{"thumb": "Thumb", "index": "Index Finger", "middle": "Middle Finger", "ring": "Ring Finger"},
    "little": "Little Finger",
}
_SIDES = {"left": "Left", "right": "Right"}
_SHOWN = 6  # unmapped parts


def _label(role: str) -> str:
    side, _, part = role.partition("_") if "_" in role else ("", "", role)
    name = pgettext_iface(_PARTS[part.rstrip("_123")]) + (f" {part[-1]}" if role in FINGER_ROLES else "")
    return f"{pgettext_iface(_SIDES[side])} {name}" if side else name


def _active_pack(bone_map: Any) -> Any:
    return bone_map.packs[bone_map.active_pack] if bone_map.active_pack < len(bone_map.packs) else None


class BLENDER_ANIMATOR_PT_bone_map(ViewportPanel):
    bl_label = "Bone Map"
    bl_order = 46
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool((rig := find_rig(context)) and rig.pose)

    def draw(self, context: Context) -> None:
        rig, layout = find_rig(context), self.layout
        bone_map = bone_map_of(rig)
        row = layout.row(align=True)
        row.operator("blender_animator.guess_bone_map", icon="ARMATURE_DATA")
        row.operator("blender_animator.load_bone_map", text="", icon="FILE_FOLDER")
        row.operator("blender_animator.save_bone_map", text="", icon="FILE_TICK")
        layout.prop(bone_map, "always")
        if pack := _active_pack(bone_map):
            layout.template_list("UI_UL_list", "bone_map_packs", bone_map, "packs", bone_map, "active_pack", rows=2)
            row = layout.row(align=True)
            row.operator("blender_animator.retarget_again", icon="FILE_REFRESH")
            row.operator("blender_animator.forget_pack", text="", icon="X")
            _draw_unmapped(layout, names_in(bone_map), names_in(pack))
        if bone_map.roles:
            _draw_table(layout.column(align=True), [(bone_map, rig.data), *[(pack, pack)] * bool(pack)])
            layout.prop(bone_map, "show_fingers")


def _draw_unmapped(layout: UILayout, ours: dict[str, str], theirs: dict[str, str]) -> None:
    odd = [role for role in ROLES[1:] if (role in ours) != (role in theirs)]
    labels = list(dict.fromkeys(pgettext_iface("Fingers") if role in FINGER_ROLES else _label(role) for role in odd))
    if labels:
        grid = layout.box()
        grid.label(text="Unmapped", icon="INFO")
        grid = grid.grid_flow(columns=2, align=True)
        for label in labels[:_SHOWN] + ["…"] * (len(labels) > _SHOWN):
            grid.label(text=label, translate=False)


def _draw_table(layout: UILayout, columns: list[tuple[Any, Any]]) -> None:
    """Each column is what holds the roles, and what holds the bones to choose from."""
    rows = [{row.role: row for row in owner.roles} for owner, _ in columns]
    heads = layout.row(align=True)
    for title in ("Character", "Pack")[: len(columns)]:
        heads.box().label(text=title)
    for role in ROLES:
        if all(role in it for it in rows) and (role not in FINGER_ROLES or columns[0][0].show_fingers):
            layout.label(text=_label(role), translate=False)  # on a line of its own, or the names have no room
            line = layout.row(align=True)
            for by_role, (_, bones) in zip(rows, columns, strict=True):
                cell, name = line.row(align=True), by_role[role].bone
                cell.alert = name not in bones.bones if name else role in REQUIRED
                cell.prop_search(by_role[role], "bone", bones, "bones", text="", icon="BONE_DATA")
