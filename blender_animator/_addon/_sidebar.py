"""The top of the sidebar, the sample character and translations."""

from ._feature import Feature

FEATURE = Feature()
