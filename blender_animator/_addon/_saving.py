"""What every feature's saved settings need."""

import bpy

from ..scene._overrides import prepare_overrides
from ._feature import Feature

FEATURE = Feature(handlers=((bpy.app.handlers.save_pre, prepare_overrides),))
