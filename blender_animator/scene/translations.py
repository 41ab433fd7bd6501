"""The catalogues, and Blender's translation functions with their real types. Its stubs say that they return nothing."""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import cast

from bpy.app import translations

pgettext_tip = cast(Callable[[str], str], translations.pgettext_tip)
pgettext_data = cast(Callable[[str], str], translations.pgettext_data)

# Translation contexts. Blender's own catalogue wins over ours, but it has nothing under these.
OUR_SENSE = "Animator"  # for a word that means something else elsewhere in Blender
USERS_NAMES = "Animator Names"  # for a menu of names, so that a parameter called Speed stays Speed
_PROBLEM = "Problem"


def pgettext_iface(text: str, context: str = OUR_SENSE) -> str:
    return cast(Callable[[str, str], str], translations.pgettext_iface)(text, context)


@cache
def catalogues() -> dict[str, dict[str, dict[str, str]]]:
    """By locale, context and English text."""
    paths = sorted((Path(__file__).parents[1] / "languages").glob("*.json"))
    return {path.stem: json.loads(path.read_text(encoding="utf-8"))["messages"] for path in paths}


def problem_text(english: str, translate: Callable[[str, str], str] = pgettext_iface) -> str:
    """The model words its problems without Blender, so the template is recognised in the finished sentence."""
    template, values = _recognised(english)
    if not template:
        return english
    is_name = [before.endswith("'") for before in template.split("{}")]
    said = (value if name else problem_text(value, translate) for value, name in zip(values, is_name, strict=False))
    return translate(template, _PROBLEM).format(*said)


@lru_cache(maxsize=1024)
def _recognised(english: str) -> tuple[str, tuple[str, ...]]:
    """The longest template that fits, and its values."""
    templates = {template for catalogue in catalogues().values() for template in catalogue.get(_PROBLEM, ())}
    for template in sorted(templates, key=len, reverse=True):
        if match := re.fullmatch("(.*?)".join(map(re.escape, template.split("{}"))), english):
            return template, match.groups()
    return "", ()
