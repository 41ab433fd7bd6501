"""The widgets that run a preview, for any panel or header that wants them."""

from bpy.types import Object, UILayout

from ..model.graph import ParameterKind
from ..preview.live import live_parameter
from ..preview.playback import playback_of

_FEW = 5  # with more parameters, Bools and triggers go two to a row
_PROPERTY = {ParameterKind.FLOAT: "as_float", ParameterKind.INT: "as_int", ParameterKind.BOOL: "as_bool"}


def draw_live_parameters(layout: UILayout, rig: Object) -> None:
    """Numbers, Bools and triggers, as the watched instance has them. Nothing unless the rig is being previewed."""
    playback = playback_of(rig)
    column = layout.column(align=True)
    column.use_property_split = False
    numbers = column.column(align=True)
    in_pairs = playback is not None and len(playback.parameters) > _FEW
    bools, triggers = (
        column.grid_flow(row_major=True, columns=1 + in_pairs, even_columns=True, align=True) for _ in range(2)
    )
    for parameter in playback.parameters if playback else ():
        item = live_parameter(playback, parameter.name)
        if item is None:
            continue
        if parameter.kind is ParameterKind.TRIGGER:
            trigger = triggers.operator(
                "blender_animator.fire_trigger", text=parameter.name, translate=False, depress=item.as_bool
            )
            trigger.rig, trigger.parameter = rig.name, parameter.name
        else:
            group = bools if parameter.kind is ParameterKind.BOOL else numbers
            group.prop(item, _PROPERTY[parameter.kind], text=parameter.name, translate=False)


def draw_transport(layout: UILayout, rig: Object | None) -> None:
    """Preview while it is closed; then play or pause, step, reset and stop."""
    playback, row = playback_of(rig), layout.row(align=True)
    if playback and playback.audition:
        row.operator("blender_animator.preview", text="Play Graph", icon="PLAY")
    elif playback and playback.playing:
        row.operator("blender_animator.pause_preview", icon="PAUSE")
    elif playback:
        row.operator("blender_animator.preview", text="Play", icon="PLAY")
    else:
        row.operator("blender_animator.preview", icon="PLAY")
        return
    row.operator("blender_animator.step_preview", text="", icon="FRAME_NEXT")
    row.operator("blender_animator.reset_preview", text="", icon="REW")
    row.operator("blender_animator.stop_preview", text="", icon="X")
