"""A rig's own actions for those of a graph that it shares."""

from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, PointerProperty
from bpy.types import Action, Object

from ..scene.properties.export import set_clip_order
from ..scene.properties.rigs import actions_of
from ..scene.properties.saved import SAVED, SAVED_LIST, require_version, stamp_version
from .lookup import graph_of, used_actions
from .naming import name_words

GROUP, VERSION = "blender_animator_overrides", 1

Replacements = dict[Action, Action]


def _list_as_clip(row: Any, _context: object) -> None:
    rig = row.id_data
    if row.replacement and row.replacement not in (actions := actions_of(rig, left_out=True)):
        set_clip_order(rig, [*actions, row.replacement])


class AnimatorOverride(bpy.types.PropertyGroup):
    original: PointerProperty(type=Action, name="Original", description="An action that the graph plays", **SAVED)
    replacement: PointerProperty(
        type=Action,
        name="Override",
        description="What this character plays instead. Leave it empty for the original",
        update=_list_as_clip,
        **SAVED,
    )


class AnimatorOverrides(bpy.types.PropertyGroup):
    version: IntProperty(name="Version", description="The version of these settings", default=1, **SAVED)
    rows: CollectionProperty(type=AnimatorOverride, name="Overrides", description="Clip replacements", **SAVED_LIST)
    active_row: IntProperty(name="Override", description="The chosen row", min=0, **SAVED)


def overrides_of(rig: Object) -> AnimatorOverrides:
    return getattr(rig, GROUP)


def stamp_overrides() -> None:
    for obj in bpy.data.objects:
        stamp_version(obj, GROUP, VERSION)


def replacements_of(rig: Object | None) -> Replacements:
    if not rig or not rig.is_property_set(GROUP):
        return {}
    require_version(overrides_of(rig).version, VERSION, f"The overrides table of '{rig.name}'")
    return {row.original: row.replacement for row in overrides_of(rig).rows if row.original and row.replacement}


def played_actions(root: Any, rig: Object | None) -> set[Action]:
    replacements = replacements_of(rig)
    return {replacements.get(action, action) for action in used_actions(root) if action}


def foreign_actions(rig: Object) -> set[Action]:
    """Those that the rig's graph would play, but that aren't among its exported ones."""
    root = graph_of(rig)
    return played_actions(root, rig) - set(actions_of(rig)) if root else set()


def fill_overrides(rig: Object) -> None:
    """A row for each of the graph's actions. Where the rig lacks one, its own of the nearest name is filled in."""
    table, own = overrides_of(rig), actions_of(rig)
    listed, used = {row.original for row in table.rows}, used_actions(graph_of(rig))
    for action in sorted(filter(None, used - listed), key=lambda action: action.name):
        table.rows.add().original = action
    candidates = {action: _words(action) for action in own if action not in used}
    for row in table.rows:
        if row.original and not row.replacement and row.original not in own:
            row.replacement = _namesake(_words(row.original), candidates)


def _words(action: Action) -> set[str]:
    return {word.casefold() for word in name_words(action.name)}


def _namesake(wanted: set[str], candidates: dict[Action, set[str]]) -> Action | None:
    """The one that shares the most words, such as Orc_Walk for Knight|Walk. A tie is left to the user."""
    scores = {
        action: len(wanted & words) / len(wanted | words) for action, words in candidates.items() if wanted & words
    }
    best = sorted(scores, key=scores.__getitem__)[-2:]
    is_clear = best and scores[best[-1]] >= 1 / 3 and (len(best) == 1 or scores[best[0]] < scores[best[1]])
    return best[-1] if is_clear else None
