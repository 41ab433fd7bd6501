"""What every feature's saved settings need."""

import bpy

from ..scene.properties.overrides import prepare_overrides
from .registration import Registration

REGISTRATION = Registration(handlers=((bpy.app.handlers.save_pre, prepare_overrides),))
