"""Steps any number of animators at once, without Blender."""

from ..model._errors import AnimatorError
from ._animator import Animator
from ._happenings import Happening, Happenings

__all__ = ["Animator", "AnimatorError", "Happening", "Happenings"]
