"""Blender's translation functions with their real types. Its stubs say that they return nothing."""

from collections.abc import Callable
from typing import cast

from bpy.app import translations

pgettext_iface = cast(Callable[[str], str], translations.pgettext_iface)
pgettext_tip = cast(Callable[[str], str], translations.pgettext_tip)
pgettext_data = cast(Callable[[str], str], translations.pgettext_data)
