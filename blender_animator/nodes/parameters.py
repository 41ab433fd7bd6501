"""Parameters, and the references that conditions and states keep to them."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..model.locomotion import LOCOMOTION_VALUES
from ..model.names import unique_name
from ..scene.translations import USERS_NAMES, pgettext_iface, pgettext_tip
from .lookup import all_parameter_uses, all_sources_of, parameter_by_id, root_of
from .naming import kept_items
from .session import on_edit

KINDS = (
    ("FLOAT", "Float", "A number, such as a speed", "EVENT_F", 2),
    ("INT", "Int", "A whole number, such as a weapon's index", "EVENT_I", 1),
    ("BOOL", "Bool", "True or false", "EVENT_B", 0),
    ("TRIGGER", "Trigger", "Stays set until a transition uses it", "EVENT_T", 3),
)
KIND_ICONS = {kind[0]: kind[3] for kind in KINDS}
NUMBERS = ("FLOAT", "INT")


def whole_view(stored: str, name: str, description: str) -> Any:
    """Shows the float property `stored` as an integer, and stores nothing itself."""
    return IntProperty(
        name=name,
        description=description,
        min=-(2**24),  # what a float holds exactly
        max=2**24,
        options=set(),
        get=lambda owner: round(max(min(getattr(owner, stored), 2**24), -(2**24))),
        set=lambda owner, value: setattr(owner, stored, value),
    )


def _keep_uses_current(parameter: "AnimatorParameter") -> None:
    root = root_of(parameter.id_data)
    others = {other.name for other in root.parameters if other != parameter}
    parameter.name = unique_name(parameter.name.strip() or "Parameter", others)
    for use in all_parameter_uses(root):
        # Making a deleted parameter again mends whatever used it.
        if use.uid == parameter.uid or (use.uid and use.name == parameter.name and not use.find()):
            use.point_at(parameter)


def _kind_changed(parameter: "AnimatorParameter") -> None:
    if parameter.kind != "FLOAT":
        parameter.default = {"INT": round(parameter.default), "BOOL": parameter.default != 0}.get(parameter.kind, 0)
    _keep_uses_current(parameter)
    for node in all_sources_of(root_of(parameter.id_data)):
        for condition in (condition for transition in node.transitions for condition in transition.conditions):
            if condition.parameter.uid == parameter.uid:
                condition.suit_parameter()


def _sources(parameter: "AnimatorParameter") -> list[tuple[str, str, str]]:
    """Name, kind and description of what may set the parameter. A name we don't know stays on offer."""
    known = [(value.name, value.kind.name, value.description) for value in LOCOMOTION_VALUES]
    if parameter.source and all(parameter.source != name for name, _, _ in known):
        known.append((parameter.source, parameter.kind, ""))
    return [("", parameter.kind, pgettext_tip("Your game sets it, or you do in the preview")), *known]


def _source_items(parameter: "AnimatorParameter", _context: bpy.types.Context | None) -> list[tuple[Any, ...]]:
    return kept_items(
        (
            name or "GAME",
            name or pgettext_iface("Game Code"),
            description,
            KIND_ICONS[kind] if name else "SCRIPT",
            place,
        )
        for place, (name, kind, description) in enumerate(_sources(parameter))
    )


def _choose_source(parameter: "AnimatorParameter", place: int) -> None:
    parameter.source, kind, _ = _sources(parameter)[place]
    if kind != parameter.kind:
        parameter.kind = kind


class AnimatorParameter(bpy.types.PropertyGroup):
    uid: StringProperty(description="Stays the same when the parameter is renamed", options={"HIDDEN"})
    name: StringProperty(
        name="Name", description="The name by which the game sets it", update=on_edit(_keep_uses_current)
    )
    kind: EnumProperty(
        name="Type",
        description="What the parameter holds",
        items=KINDS,
        default="FLOAT",
        options=set(),
        update=on_edit(_kind_changed),
    )
    default: FloatProperty(
        name="Default", description="The value at the start", options=set(), update=on_edit(_keep_uses_current)
    )
    source: StringProperty(
        name="Source",
        description="The locomotion value that sets it each tick, if any",
        update=on_edit(_keep_uses_current),
    )

    default_int: whole_view("default", "Default", "The value at the start")
    default_bool: BoolProperty(
        name="Default",
        description="The value at the start",
        options=set(),
        get=lambda parameter: parameter.default != 0,
        set=lambda parameter, value: setattr(parameter, "default", value),
    )
    source_choice: EnumProperty(
        name="Set By",
        description="What gives the parameter its value: the game, or the character's locomotion",
        items=_source_items,
        options=set(),
        get=lambda parameter: [name for name, _, _ in _sources(parameter)].index(parameter.source),
        set=_choose_source,
    )


def choice_view(use_of: str, kinds: tuple[str, ...], name: str, description: str) -> Any:
    """A menu of the graph's parameters of `kinds`, which sets the owner's AnimatorParameterUse called `use_of`."""

    def offered(owner: Any) -> list[AnimatorParameter]:
        uid = getattr(owner, use_of).uid
        return [it for it in root_of(owner.id_data).parameters if it.kind in kinds or it.uid == uid]

    def items(owner: Any, _context: bpy.types.Context | None) -> list[tuple[Any, ...]]:
        use, parameters = getattr(owner, use_of), offered(owner)
        rows = [("NONE", pgettext_iface("None"), pgettext_tip("No parameter"), "NONE", 0)]
        rows += [(it.uid, it.name, "", KIND_ICONS[it.kind], place) for place, it in enumerate(parameters, 1)]
        if use.uid and not use.find():
            label = pgettext_iface("{} (missing)").format(use.name)
            rows.append((use.uid, label, pgettext_tip("This parameter was deleted"), "ERROR", len(rows)))
        return kept_items(rows)

    def get(owner: Any) -> int:
        uids, uid = ["", *(it.uid for it in offered(owner))], getattr(owner, use_of).uid
        return uids.index(uid) if uid in uids else len(uids)

    def choose(owner: Any, place: int) -> None:
        choices = [None, *offered(owner)]
        if place < len(choices):
            getattr(owner, use_of).point_at(choices[place])
            if hasattr(owner, "suit_parameter"):
                owner.suit_parameter()

    return EnumProperty(
        name=name,
        description=description,
        items=items,
        options=set(),
        get=get,
        set=choose,
        translation_context=USERS_NAMES,
    )


class AnimatorParameterUse(bpy.types.PropertyGroup):
    """Refers by id. It also carries a copy of the parameter, so a node pasted into another graph can bring it along."""

    uid: StringProperty(description="The parameter's id; empty for none", options={"HIDDEN"})
    kind: EnumProperty(description="The parameter's type", items=KINDS, default="FLOAT", options={"HIDDEN"})
    default: FloatProperty(description="The parameter's value at the start", options={"HIDDEN"})
    source: StringProperty(description="The locomotion value that sets the parameter", options={"HIDDEN"})

    def find(self) -> AnimatorParameter | None:
        return parameter_by_id(root_of(self.id_data), self.uid)

    def point_at(self, parameter: AnimatorParameter | None) -> None:
        if parameter is None:
            self.uid = self.name = ""
        else:
            copy_parameter(parameter, self)


def copy_parameter(source: Any, target: Any) -> None:
    for field in ("uid", "name", "kind", "default", "source"):
        setattr(target, field, getattr(source, field))
