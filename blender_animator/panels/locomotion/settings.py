"""The Locomotion panel: what a newcomer needs on top, and all else in closed sections."""

from typing import Any

from bpy.types import Context, Object, UILayout

from ...nodes.lookup import graph_of, states_of, trees_of
from ...preview.locomotion.run import Steering, run_of
from ...preview.playback import playback_of
from ...scene.properties.locomotion.chooser import is_range
from ...scene.properties.locomotion.problems import locomotion_problems
from ...scene.properties.locomotion.settings import BONES, VERSION, LocomotionSettings, is_set_up, locomotion_settings
from ...scene.properties.rigs import actions_of, find_rig
from ...scene.translations import pgettext_iface
from ..base import ViewportPanel
from ..parameters import draw_transport
from ..widgets import button, hint, settings_column, wrapped
from .ik import BLENDER_ANIMATOR_PT_locomotion_ik
from .lists import draw_list, list_button

_MOST_PROBLEMS = 3


class BLENDER_ANIMATOR_PT_locomotion(ViewportPanel):
    bl_label = "Locomotion"
    bl_order = 44
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return find_rig(context) is not None

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, find_rig(context)
        if not is_set_up(rig):
            _draw_start(layout, context, rig)
            return
        run = run_of(rig)
        steering, driving = run.steering if run else None, bool(run and run.pilot)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.scale_y = 1.4
        row.operator(
            "blender_animator.drive", text="Stop Driving" if driving else "Drive", icon="AUTO", depress=driving
        )
        row = column.row(align=True)
        row.operator(
            "blender_animator.follow_curve", text="Curve", icon="CURVE_DATA", depress=steering is Steering.CURVE
        )
        row.operator("blender_animator.wander", icon="COMMUNITY", depress=steering is Steering.WANDER)
        if run:
            draw_transport(layout, rig)
            layout.operator("blender_animator.record_action", icon="REC")
        problems = [*locomotion_problems(rig), *_lack_of_databases(rig)] or ([playback_of(rig).problem] if run else [])
        for message in [*filter(None, (run.problem if run else "", *problems))][:_MOST_PROBLEMS]:
            column = layout.box().column(align=True)
            column.scale_y = 0.8
            for place, line in enumerate(wrapped(context, message, 90)):
                column.label(text=line, icon="BLANK1" if place else "ERROR", translate=False)


def _graph_uses(rig: Object) -> set[str]:
    """The kinds of motion in the rig's graph, and SOURCE if a parameter reads a locomotion value."""
    root = graph_of(rig)
    if root is None:
        return set()
    motions = {state.motion for tree in trees_of(root) for state in states_of(tree)}
    return motions | {"SOURCE" for parameter in root.parameters if parameter.source}


def _lack_of_databases(rig: Object) -> list[str]:
    uses, settings = _graph_uses(rig), locomotion_settings(rig)
    if settings.databases or (
        "MATCHING" not in uses and (uses & {"DISTANCE", "SOURCE"} or settings.ik.lock_all_states)
    ):
        return []
    return [pgettext_iface("There is no database to match. Under Databases, add one or press Set Up Again.")]


def _draw_start(layout: UILayout, context: Context, rig: Object) -> None:
    if not actions_of(rig):
        hint(layout, context, pgettext_iface("Add takes that stand, walk, run, turn and stop. Raw capture will do."))
        layout.operator("blender_animator.add_animations", icon="ACTION")
        return
    if _graph_uses(rig) & {"MATCHING", "DISTANCE", "SOURCE"}:
        hint(layout, context, pgettext_iface("The graph uses locomotion. Set it up to see the character move."))
    row = layout.row(align=True)
    row.scale_y = 1.4
    button(row, "set_up_locomotion", "ARMATURE_DATA", None)
    button(row, "set_up_locomotion", "FILE_BLANK", empty=True)


def _draw_group(layout: UILayout, owner: Any, *names: str) -> None:
    """All of the owner's numbers unless some are named."""
    column = settings_column(layout).column(align=True)
    for name in names or type(owner).__annotations__:
        column.prop(owner, name)


class _Section(ViewportPanel):
    bl_parent_id = "BLENDER_ANIMATOR_PT_locomotion"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        rig = find_rig(context)
        return is_set_up(rig) and locomotion_settings(rig).version <= VERSION

    def draw(self, context: Context) -> None:
        self.fill(self.layout, context, locomotion_settings(find_rig(context)))

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        raise NotImplementedError


class BLENDER_ANIMATOR_PT_locomotion_viewport(_Section):
    bl_label = "Viewport"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        column = settings_column(layout)
        for name in ("curve", "gait", "wander_radius"):
            column.prop(settings.preview, name)
        column = layout.column(align=True)
        for name in ("follow_view", "show_trajectories", "show_match"):
            column.prop(settings.preview, name)


class BLENDER_ANIMATOR_PT_locomotion_movement(_Section):
    bl_label = "Movement"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        layout.operator("blender_animator.fit_speeds", icon="DRIVER_DISTANCE")
        layout.row(align=True).operator_enum("blender_animator.set_feel", "feel")
        _draw_group(layout, settings.movement, "walk_speed", "run_speed", "sprint_speed", "crouch_speed")
        _draw_group(layout, settings.movement, "sideways_share", "backward_share")
        _draw_group(
            layout, settings.movement, "acceleration", "friction", "braking", "braking_friction", "turn_seconds"
        )
        _draw_group(layout, settings.movement, "jump_speed", "gravity", "air_control")


class BLENDER_ANIMATOR_PT_locomotion_collision(_Section):
    bl_label = "Collision"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        _, buttons = draw_list(layout, settings.preview, "obstacles")
        button(buttons, "add_obstacles", "RESTRICT_SELECT_OFF")
        row = layout.row()
        row.prop(settings.preview, "use_floor")
        height = row.row()
        height.active = settings.preview.use_floor
        height.prop(settings.preview, "floor", text="")
        _draw_group(layout, settings.movement, "radius", "height", "step_height", "max_slope")


class BLENDER_ANIMATOR_PT_locomotion_bones(_Section):
    bl_label = "Bones"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        column, armature = settings_column(layout), find_rig(context).data
        for role in BONES:
            column.prop_search(settings, role, armature, "bones")


class BLENDER_ANIMATOR_PT_locomotion_databases(_Section):
    bl_label = "Databases"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        button(layout, "set_up_locomotion", "FILE_REFRESH", "Set Up Again")
        database, _ = draw_list(layout, settings, "databases")
        if database is None:
            return
        settings_column(layout).prop(database, "kind")
        layout.label(text=pgettext_iface("Takes in {}").format(database.name), translate=False)
        take, buttons = draw_list(layout, database, "takes", rows=4)
        button(buttons, "add_takes", "VIEWZOOM")
        if take:
            layout.prop(take, "action", text="")
            row = layout.row(align=True)
            row.prop(take, "trim", toggle=True)
            frames = row.row(align=True)
            frames.enabled = take.trim
            frames.prop(take, "start", text="")
            frames.prop(take, "end", text="")


class BLENDER_ANIMATOR_PT_locomotion_roles(_Section):
    bl_label = "Roles"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        override, _ = draw_list(layout, settings, "overrides", rows=2)
        if override is None:
            hint(layout, context, pgettext_iface("Add an action to correct its role, loop, speed or direction."))
            return
        column = settings_column(layout)
        for name in ("action", "role", "loop"):
            column.prop(override, name)
        for name in ("speed", "direction"):
            row = column.row(align=True, heading=override.bl_rna.properties[name].name)
            row.prop(override, f"use_{name}", text="")
            value = row.row()
            value.active = getattr(override, f"use_{name}")
            value.prop(override, name, text="")
        button(layout, "set_up_locomotion", "FILE_REFRESH", "Set Up Again")


class BLENDER_ANIMATOR_PT_locomotion_chooser(_Section):
    bl_label = "Chooser"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        row, buttons = draw_list(layout, settings, "rows", rows=4)
        for icon, step in (("TRIA_UP", -1), ("TRIA_DOWN", 1)):
            list_button(buttons, "move", icon, settings, "rows", place=settings.active_row, step=step)
        if row:
            box = layout.box()
            box.label(text="When all of these hold:" if row.tests else "Always passes")
            for place in range(len(row.tests)):
                _draw_test(box, row, place)
            list_button(box, "add", "ADD", row, "tests", "Add Test")
            box.label(text="Search:")
            _draw_selection(box, settings, row, "databases")
        layout.label(text="When no row passes, search:" if settings.fallback else "When no row passes, search all")
        _draw_selection(layout, settings, settings, "fallback")


def _draw_test(layout: UILayout, owner: Any, place: int) -> None:
    test, column = owner.tests[place], layout.column(align=True)
    row = column.row(align=True)
    row.prop(test, "shown_value", text="")
    list_button(row, "remove", "X", owner, "tests", place=place)
    split = column.split(factor=0.22, align=True)
    split.prop(test, "negate", toggle=True)
    row = split.row(align=True)
    if not is_range(test):
        row.prop(test, "choice", text="")
        return
    for end in ("low", "high"):
        row.prop(test, f"use_{end}", text="", icon="TRIA_LEFT_BAR" if end == "low" else "TRIA_RIGHT_BAR")
        field = row.row(align=True)
        field.enabled = getattr(test, f"use_{end}")
        field.prop(test, end, text="")


def _draw_selection(layout: UILayout, settings: LocomotionSettings, owner: Any, items: str) -> None:
    """A toggle for each database, and for each missing one that is still selected."""
    uses, grid = getattr(owner, items), layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True)
    for name in dict.fromkeys(item.name for item in (*settings.databases, *uses)):
        call = grid.operator("blender_animator.locomotion_select", text=name, translate=False, depress=name in uses)
        call.owner, call.collection, call.database = owner.path_from_id(), items, name


class BLENDER_ANIMATOR_PT_locomotion_curves(_Section):
    bl_label = "Distance Curves"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        marker, _ = draw_list(layout, settings, "markers", rows=2)
        if marker is None:
            hint(
                layout, context, pgettext_iface("Add a start, stop or pivot clip to see its curve and move its marker.")
            )
            return
        column = settings_column(layout)
        for name in ("action", "kind", "mirror", "automatic", *["frame"] * (not marker.automatic)):
            column.prop(marker, name)
        layout.operator("blender_animator.edit_distance_curve", icon="GRAPH")


class BLENDER_ANIMATOR_PT_locomotion_matching(_Section):
    bl_label = "Matching"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        if "MATCHING" not in _graph_uses(find_rig(context)):
            layout.operator("blender_animator.add_matching_state", icon="NODETREE")
        _draw_group(layout, settings.matching)


class _MatchingSection(_Section):
    bl_parent_id = "BLENDER_ANIMATOR_PT_locomotion_matching"


class BLENDER_ANIMATOR_PT_locomotion_schema(_MatchingSection):
    bl_label = "Schema"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        feature, buttons = draw_list(layout, settings, "schema", rows=5)
        button(buttons, "reset_schema", "LOOP_BACK")
        if feature is None:
            return
        column = settings_column(layout)
        column.prop(feature, "kind")
        column.prop(feature, "weight")
        if feature.kind.startswith("BONE"):
            column.prop_search(feature, "bone", find_rig(context).data, "bones")
        elif feature.kind.startswith("TRAJECTORY"):
            column = layout.column(align=True)
            for place, time in enumerate(feature.times):
                row = column.row(align=True)
                row.prop(time, "seconds")
                list_button(row, "remove", "X", feature, "times", place=place)
            list_button(column, "add", "ADD", feature, "times", "Add Time")


class BLENDER_ANIMATOR_PT_locomotion_trajectory(_MatchingSection):
    bl_label = "Trajectory"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        _draw_group(layout, settings.trajectory, "history_seconds", "prediction_seconds")
        layout.label(text="While Idle")
        _draw_group(layout, settings.trajectory.idle)
        layout.label(text="While Moving")
        _draw_group(layout, settings.trajectory.moving)


class BLENDER_ANIMATOR_PT_locomotion_thresholds(_MatchingSection):
    bl_label = "Thresholds"

    def fill(self, layout: UILayout, context: Context, settings: LocomotionSettings) -> None:
        _draw_group(layout, settings.thresholds)


CLASSES = (
    BLENDER_ANIMATOR_PT_locomotion,
    BLENDER_ANIMATOR_PT_locomotion_viewport,
    BLENDER_ANIMATOR_PT_locomotion_movement,
    BLENDER_ANIMATOR_PT_locomotion_collision,
    BLENDER_ANIMATOR_PT_locomotion_ik,
    BLENDER_ANIMATOR_PT_locomotion_bones,
    BLENDER_ANIMATOR_PT_locomotion_databases,
    BLENDER_ANIMATOR_PT_locomotion_roles,
    BLENDER_ANIMATOR_PT_locomotion_chooser,
    BLENDER_ANIMATOR_PT_locomotion_curves,
    BLENDER_ANIMATOR_PT_locomotion_matching,
    BLENDER_ANIMATOR_PT_locomotion_schema,
    BLENDER_ANIMATOR_PT_locomotion_trajectory,
    BLENDER_ANIMATOR_PT_locomotion_thresholds,
)
