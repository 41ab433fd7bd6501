"""Export settings, operators and panels."""

from ._feature import Feature

FEATURE = Feature()
