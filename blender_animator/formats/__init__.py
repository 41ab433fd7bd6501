"""Engine files: bytes to the model and back. Needs numpy alone."""

from ..model._errors import AnimatorError, Report
from ._load import load_character

__all__ = ["AnimatorError", "Report", "load_character"]
