"""The interface in other languages."""

from contextlib import ExitStack

import bpy

from ..scene.translations import OUR_SENSE, catalogues
from .registration import Registration


def entries_of(catalogue: dict[str, dict[str, str]]) -> dict[tuple[str, str], str]:
    """The general entries also serve under "Operator", where Blender looks up what buttons say, and as our sense."""
    contexts = {**catalogue, "Operator": catalogue["*"], OUR_SENSE: catalogue["*"]}
    return {(context, text): said for context, entries in contexts.items() for text, said in entries.items() if said}


def _add(undo: ExitStack) -> None:
    bpy.app.translations.register(__name__, {locale: entries_of(it) for locale, it in catalogues().items()})  # type: ignore[misc]
    undo.callback(bpy.app.translations.unregister, __name__)


REGISTRATION = Registration(services=(_add,))
