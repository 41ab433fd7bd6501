"""Importing engine files and adding animations."""

from ._feature import Feature

FEATURE = Feature()
