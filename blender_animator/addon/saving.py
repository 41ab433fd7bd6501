"""What every feature's saved settings need."""

import bpy

from ..scene.properties.overrides import prepare_overrides
from .registration import Feature

FEATURE = Feature(handlers=((bpy.app.handlers.save_pre, prepare_overrides),))
