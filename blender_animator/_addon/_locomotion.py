"""Locomotion settings, driving and panels."""

from ._feature import Feature

FEATURE = Feature()
