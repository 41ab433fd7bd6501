"""The crowd preview."""

import bpy
from bpy.props import CollectionProperty, PointerProperty

from ..operators import keys
from ..operators import preview as operators
from ..panels import preview as panels
from ..preview.live import LiveParameter, LiveParameters
from ..preview.playback import Previews, stop_all
from ..preview.settings import KeyBinding, ParameterVariety, PreviewSettings, stamp_previews
from .registration import Registration

_SETTINGS = PointerProperty(  # type: ignore[func-returns-value]
    type=PreviewSettings, name="Preview", description="How this model is previewed", override={"LIBRARY_OVERRIDABLE"}
)
_LIVE = CollectionProperty(type=LiveParameter, options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[func-returns-value]

REGISTRATION = Registration(
    classes=(
        KeyBinding,
        ParameterVariety,
        PreviewSettings,
        LiveParameter,
        *operators.CLASSES,
        *keys.CLASSES,
        *panels.CLASSES,
    ),
    properties=(
        (bpy.types.Object, "blender_animator_preview", _SETTINGS),
        (bpy.types.WindowManager, "blender_animator_live", _LIVE),
    ),
    # stop_all is always there: a handler that removed itself would make Blender skip the next add-on's.
    handlers=((bpy.app.handlers.load_pre, stop_all), (bpy.app.handlers.save_pre, stamp_previews)),
    sessions=(LiveParameters, Previews),
)
