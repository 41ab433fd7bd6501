"""The crowd preview."""

from ._feature import Feature

FEATURE = Feature()
