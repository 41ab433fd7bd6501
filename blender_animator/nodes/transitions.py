"""A transition is stored on the node it leaves, so it is copied, pasted and deleted with that node."""

from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..scene.translations import OUR_SENSE
from .lookup import layer_tree, members_in, state_by_id, transitions_of
from .naming import kept_items
from .parameters import KIND_ICONS, AnimatorParameterUse, choice_view, whole_view
from .stored import add_views_of_all

TRANSITION_SETTINGS = "has_exit_time", "exit_time", "offset", "duration", "interruptible", "to_self", "interrupts"
_COMPARISONS = (
    ("EQUALS", "Equals", "The parameter has this value", 0),
    ("NOT_EQUAL", "Not Equal", "The parameter has any other value", 1),
    ("GREATER", "Greater", "The parameter is above this value", 2),
    ("LESS", "Less", "The parameter is below this value", 3),
)
_ALLOWED = {
    "FLOAT": ("GREATER", "LESS"),
    "INT": ("EQUALS", "NOT_EQUAL", "GREATER", "LESS"),
    "BOOL": ("EQUALS", "NOT_EQUAL"),
    "TRIGGER": ("EQUALS",),
}


def _comparison_items(condition: "AnimatorCondition", _context: bpy.types.Context | None) -> list[tuple[Any, ...]]:
    # An imported graph may compare floats for equality, and must still show what it does.
    allowed = (*_ALLOWED[condition.parameter.kind], condition.comparison)
    return kept_items(item for item in _COMPARISONS if item[0] in allowed)


def _set_truth(condition: "AnimatorCondition", truth: int) -> None:
    condition.comparison, condition.value = "EQUALS", truth


class AnimatorCondition(bpy.types.PropertyGroup):
    parameter: PointerProperty(type=AnimatorParameterUse, description="The parameter that is tested")
    comparison: EnumProperty(
        name="Comparison", description="How to compare", items=_COMPARISONS, default="EQUALS", options=set()
    )
    value: FloatProperty(name="Value", description="What the parameter is compared with", default=1, options=set())

    parameter_choice: choice_view("parameter", tuple(KIND_ICONS), "Parameter", "The parameter that is tested")
    value_int: whole_view("value", "Value", "What the parameter is compared with")
    comparison_choice: EnumProperty(
        name="Comparison",
        description="How the parameter is compared with the value",
        items=_comparison_items,
        translation_context=OUR_SENSE,
        options=set(),
        get=lambda condition: [item[0] for item in _COMPARISONS].index(condition.comparison),
        set=lambda condition, number: setattr(condition, "comparison", _COMPARISONS[number][0]),
    )
    truth: EnumProperty(
        name="Value",
        description="What the parameter must be",
        items=(("TRUE", "True", "The parameter is on", 1), ("FALSE", "False", "The parameter is off", 0)),
        options=set(),
        get=lambda condition: int((condition.value != 0) != (condition.comparison == "NOT_EQUAL")),
        set=_set_truth,
    )

    def suit_parameter(self) -> None:
        """Make the comparison and the value ones that the parameter's type allows."""
        kind = self.parameter.kind
        if self.comparison not in _ALLOWED[kind]:
            self.comparison, self.value = _ALLOWED[kind][0], kind != "FLOAT"
        if kind != "FLOAT":
            self.value = self.value_int if kind == "INT" else self.value != 0


def _targets(transition: Any) -> dict[str, str]:
    return {node.draw_label(): node.uid for node in members_in(layer_tree(transition.id_data))}


def _target_name(transition: Any) -> str:
    target = state_by_id(transition.id_data, transition.target)
    return "" if target is None else target.draw_label() if hasattr(target, "uid") else target.bl_label


class AnimatorTransition(bpy.types.PropertyGroup):
    uid: StringProperty(description="Identifies the transition in its graph", options={"HIDDEN"})
    target: StringProperty(description="The id of the state it leads to", options={"HIDDEN"})
    rank: IntProperty(description="Transitions with a lower rank are tried first", options={"HIDDEN"})
    select: BoolProperty(name="Select", description="Whether its arrow is selected", options=set())
    conditions: CollectionProperty(type=AnimatorCondition, description="All of these must hold")
    mute: BoolProperty(name="Mute", description="Leave the transition out of the preview and the export", options=set())
    has_exit_time: BoolProperty(
        name="Has Exit Time",
        description="Wait until the state has played up to the exit time. Turn it off to react to conditions at once",
        default=True,
        options=set(),
    )
    exit_time: FloatProperty(
        name="Exit Time",
        description="How far the state must have played: 1 is the end of its clip, 2.5 the middle of its third loop",
        default=1,
        min=0,
        soft_max=10,
        step=1,
        precision=3,
        options=set(),
    )
    offset: FloatProperty(
        name="Offset",
        description="Where the next state starts: 0 is the start of its clip, 1 the end",
        min=0,
        soft_max=1,
        step=1,
        precision=3,
        options=set(),
    )
    duration: FloatProperty(
        name="Duration (s)",
        description="How long the cross-fade takes, in seconds. 0 is a cut",
        default=0.3,
        min=0,
        soft_max=5,
        step=1,
        precision=3,
        options=set(),
    )
    interruptible: BoolProperty(
        name="Can Be Interrupted",
        description="Let the next state's transitions, and Any State's, start before this cross-fade has ended",
        options=set(),
    )
    to_self: BoolProperty(
        name="Can Restart Itself",
        description="Also fire while the target is already the current state, which starts it again",
        options=set(),
    )
    interrupts: BoolProperty(
        name="Interrupts Cross-Fades",
        description="Start at once even during another cross-fade, as a hit or a death should",
        options=set(),
    )
    target_choice: StringProperty(
        name="To",
        description="Where it leads. It can be a state in any sub-state machine of the layer",
        search=lambda transition, _context, _typed: list(_targets(transition)),
        get=_target_name,
        set=lambda transition, name: setattr(transition, "target", _targets(transition).get(name, transition.target)),
    )


add_views_of_all(
    AnimatorTransition,
    (*TRANSITION_SETTINGS, "mute"),
    lambda transition: [other for _, other in transitions_of(transition.id_data) if other.select],
)
