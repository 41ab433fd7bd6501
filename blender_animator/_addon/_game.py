"""Export to Game, and Animators from game scenes."""

from ._feature import Feature

FEATURE = Feature()
