"""The chooser table as saved properties."""

from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, StringProperty

from ....model.graph import ParameterKind
from ....model.locomotion import LOCOMOTION_VALUES, LocomotionValue
from ...translations import OUR_SENSE
from ..saved import SAVED, SAVED_LIST

_PLACES = {value.name: place for place, value in enumerate(LOCOMOTION_VALUES)}
_VALUES = [(it.name, it.name.replace("_", " ").title(), it.description, _PLACES[it.name]) for it in LOCOMOTION_VALUES]
# Kept for good, because Blender doesn't copy the strings that an items function returns.
CHOICES = {
    value.name: [(str(number), label, "", number) for number, label in enumerate(value.choices or ("False", "True"))]
    for value in LOCOMOTION_VALUES
}


def value_of(test: Any) -> LocomotionValue | None:
    return LOCOMOTION_VALUES[_PLACES[test.value]] if test.value in _PLACES else None


def is_range(test: Any) -> bool:
    """False where the test is for one choice of an enum or a boolean."""
    value = value_of(test)
    if value is None or value.kind is ParameterKind.FLOAT:
        return True
    return not (test.use_low and test.use_high and test.low == test.high in range(len(CHOICES[value.name])))


def _pick_value(test: Any, place: int) -> None:
    value = LOCOMOTION_VALUES[place]
    if value.name != test.value:
        test.value, test.use_low, test.use_high = value.name, True, True
        test.low, test.high = float(value.kind is ParameterKind.BOOL), float(value.kind is not ParameterKind.INT)


def _pick_choice(test: Any, number: int) -> None:
    test.low = test.high = number


class LocomotionTest(bpy.types.PropertyGroup):
    """The value is saved by name. The enums only show it, so that the list of values is free to grow."""

    value: StringProperty(default="is_moving", options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"})
    low: FloatProperty(name="From", description="The least value that passes", default=1.0, **SAVED)
    high: FloatProperty(
        name="To", translation_context=OUR_SENSE, description="The greatest value that passes", default=1.0, **SAVED
    )
    use_low: BoolProperty(name="From", description="The range has a lower end", default=True, **SAVED)
    use_high: BoolProperty(
        name="To", translation_context=OUR_SENSE, description="The range has an upper end", default=True, **SAVED
    )
    negate: BoolProperty(
        name="Not", translation_context=OUR_SENSE, description="Pass when the value is anything else", **SAVED
    )
    shown_value: EnumProperty(
        name="Value",
        description="What to test about the character",
        items=_VALUES,
        get=lambda test: _PLACES.get(test.value, -1),
        set=_pick_value,
        options=set(),
    )
    choice: EnumProperty(
        name="Choice",
        translation_context=OUR_SENSE,
        description="What the value must be",
        items=lambda test, _context: CHOICES.get(test.value, []),
        get=lambda test: round(test.low),
        set=_pick_choice,
        options=set(),
    )


class LocomotionName(bpy.types.PropertyGroup):
    name: StringProperty(name="Database", description="A database to search", **SAVED)


class LocomotionRow(bpy.types.PropertyGroup):
    name: StringProperty(name="Name", description="What the viewport calls this row", default="Row", **SAVED)
    tests: CollectionProperty(type=LocomotionTest, description="All must pass", **SAVED_LIST)
    databases: CollectionProperty(type=LocomotionName, description="What the row searches", **SAVED_LIST)


CLASSES = (LocomotionTest, LocomotionName, LocomotionRow)
