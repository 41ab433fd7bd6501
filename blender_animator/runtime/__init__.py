"""Steps any number of animators at once, without Blender."""

from ..model.errors import AnimatorError
from .animator import Animator
from .classic.animator import ClassicAnimator
from .events import PlaybackEvent, PlaybackEvents

Happening, Happenings = PlaybackEvent, PlaybackEvents  # their first names

__all__ = ["Animator", "AnimatorError", "ClassicAnimator", "Happening", "Happenings", "PlaybackEvent", "PlaybackEvents"]
