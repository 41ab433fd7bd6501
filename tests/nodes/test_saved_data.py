"""A .blend holds our names, the numbers of enum items, and nothing for a property that was left at its default.

So changing any of these changes what old files mean. Add to the table freely; change it only with a migration.
"""

import pytest

KINDS = {"BOOL": 0, "INT": 1, "FLOAT": 2, "TRIGGER": 3}
TRANSITION = {"uid": "", "target": "", "rank": 0, "select": False, "conditions": None, "mute": False}
TIMING = {"has_exit_time": True, "exit_time": 1, "offset": 0, "duration": 0.3, "interruptible": False, "to_self": False}

# By class: each saved property's default, with an enum's numbers. None stands for a pointer or a collection.
SAVED = {
    "AnimatorParameter": {"uid": "", "name": "", "kind": ("FLOAT", KINDS), "default": 0, "source": ""},
    "AnimatorParameterUse": {"uid": "", "kind": ("FLOAT", KINDS), "default": 0, "source": ""},
    "AnimatorCondition": {
        "parameter": None,
        "comparison": ("EQUALS", {"EQUALS": 0, "NOT_EQUAL": 1, "GREATER": 2, "LESS": 3}),
        "value": 1,
    },
    "AnimatorTransition": TRANSITION | TIMING,
    "AnimatorEvent": {"time": 0, "function": ""},
    "AnimatorClip": {"action": None, "missing": "", "events": None, "use_markers": True, "position": (0, 0)},
    "AnimatorMaskBone": {"name": "", "children": False},
    "AnimatorLayer": {
        **{"uid": "", "name": "", "tree": None, "weight": 1, "use_mask": False, "mask": None, "active_bone": 0},
        "mode": ("OVERRIDE", {"OVERRIDE": 0, "ADDITIVE": 1}),
    },
    "BlenderAnimatorTree": {
        **{"version": 0, "is_layer": False, "parameters": None, "layers": None, "root_motion": False},
        **{"source_folder": "", "active_parameter": 0, "active_transition": ""},
        "blending": ("MATRIX", {"MATRIX": 0, "LOCAL": 1}),
        "target": ("FULL", {"FULL": 0, "CLASSIC": 1}),
    },
    "BlenderAnimatorSocket": {},
    "BlenderAnimatorEntry": {"copied": False, "target": ""},
    "BlenderAnimatorAnyState": {"copied": False, "transitions": None},
    "BlenderAnimatorState": {
        **{"copied": False, "uid": "", "long_name": "", "database": "", "loop": True, "speed": 1},
        **dict.fromkeys(("transitions", "clip", "children", "blend_x", "blend_y", "speed_parameter")),
        "motion": ("CLIP", {"CLIP": 0, "BLEND_1D": 1, "BLEND_2D": 2, "DISTANCE": 3, "MATCHING": 4}),
        "distance_mode": ("TO_TARGET", {"TO_TARGET": 0, "ADVANCE": 1, "SCALE_RATE": 2}),
    },
    "PreviewSettings": {
        **{"version": 0, "count": 1, "spacing": 0, "points": None, "seed": 0, "watched": 0, "watched_only": False},
        **{"vary_phase": 1, "vary_speed": 0.1, "vary_heading": 0, "vary_parameters": 0, "time_scale": 1},
        **{"classic": False, "classic_fps": 60, "use_detail": True},
        **{"show_skeleton": False, "show_texture": False, "show_statistics": True},
        "layout": ("GRID", {"GRID": 0, "SCATTER": 1, "POINTS": 2}),
        "coloring": ("MATERIAL", {"MATERIAL": 0, "WEIGHTS": 1, "DETAIL": 2}),
    },
}


def default_of(prop):
    if prop.type in ("POINTER", "COLLECTION"):
        return None
    if prop.type == "ENUM":
        return prop.default, {item.identifier: item.value for item in prop.enum_items}
    if prop.type == "FLOAT":
        return pytest.approx(tuple(prop.default_array) if prop.is_array else prop.default)
    return prop.default


def saved_properties(cls):
    declared = {name: it for base in cls.__mro__ for name, it in getattr(base, "__annotations__", {}).items()}
    stored = [name for name, it in declared.items() if "get" not in getattr(it, "keywords", ("get",))]
    return {name: default_of(cls.bl_rna.properties[name]) for name in stored}


def test_names_defaults_and_enum_numbers_stay_as_they_were_saved(blender):
    from blender_animator._addon._graph import _DATA
    from blender_animator.preview._settings import PreviewSettings

    classes = {getattr(cls, "bl_idname", cls.__name__): cls for cls in (*_DATA, PreviewSettings)}
    assert {name: saved_properties(cls) for name, cls in classes.items()} == SAVED
