"""The Animator editor."""

from ._feature import Feature

FEATURE = Feature()
