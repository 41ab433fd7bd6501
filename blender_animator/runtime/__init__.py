"""Steps any number of animators at once, without Blender."""

from ..model._errors import AnimatorError
from ._animator import Animator
from ._classic_animator import ClassicAnimator
from ._happenings import Happening, Happenings

__all__ = ["Animator", "AnimatorError", "ClassicAnimator", "Happening", "Happenings"]
