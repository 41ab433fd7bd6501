"""Engine files: bytes to the model and back. Needs no Blender."""

from ..model.errors import AnimatorError, Report
from .load.character import load_character

__all__ = ["AnimatorError", "Report", "load_character"]
