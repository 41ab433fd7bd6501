"""Lists what a release promises, a line for each thing. `python -m tests.support.promises` prints it."""

import argparse
import importlib
import inspect

PACKAGES = ("", ".formats", ".runtime", ".runtime.locomotion")


def python_names():
    for package in (importlib.import_module(f"blender_animator{name}") for name in PACKAGES):
        for name in package.__all__:
            thing = getattr(package, name)
            yield from _with_arguments(f"python {package.__name__}.{name}", thing)
            for base in thing.__mro__ if inspect.isclass(thing) else ():
                members = vars(base).items() if base.__module__.startswith("blender_animator") else ()
                for member, value in members:
                    if not member.startswith("_"):
                        yield from _with_arguments(f"python {package.__name__}.{name}.{member}", value)


def _with_arguments(line, thing):
    yield line
    function = getattr(thing, "__init__", None) if inspect.isclass(thing) else thing
    if inspect.isfunction(function):
        arguments = [name for name in inspect.signature(function).parameters if name != "self"]
        yield from (f"{line} argument {place} {name}" for place, name in enumerate(arguments) if name[0] != "_")


def commands():
    from blender_animator.cli.main import _parser

    (group,) = (action for action in _parser()._actions if isinstance(action, argparse._SubParsersAction))
    for name, parser in group.choices.items():
        yield from (f"command {name} {flag}" for action in parser._actions for flag in action.option_strings)


def blender_names():
    """Operators' options, and every saved property with what gives a saved value its meaning."""
    import bpy

    from blender_animator.addon import FEATURES
    from blender_animator.preview.live import LiveParameter

    unsaved = bpy.types.WindowManager
    for feature in (module.REGISTRATION for module in FEATURES):
        yield from (f"saved {owner.__name__}.{name}" for owner, name, _ in feature.properties if owner is not unsaved)
        for cls in feature.classes:
            if issubclass(cls, bpy.types.Operator) and "INTERNAL" not in getattr(cls, "bl_options", ()):
                yield f"operator {cls.bl_idname}"
                yield from (f"operator {cls.bl_idname} {name}" for name, _ in _properties(cls))
            elif (
                issubclass(cls, (bpy.types.PropertyGroup, bpy.types.Node, bpy.types.NodeTree))
                and cls is not LiveParameter
            ):
                stored = [(name, made) for name, made in _properties(cls) if "get" not in made.keywords]
                yield from (line for name, made in stored for line in _saved(cls, name, made))


def _properties(cls):
    notes = {name: made for base in reversed(cls.__mro__) for name, made in inspect.get_annotations(base).items()}
    return [(name, made) for name, made in notes.items() if hasattr(made, "keywords")]


def _saved(cls, name, made):
    # Blender doesn't save a value that was never set, so a default is part of the format.
    default = made.keywords.get("default", "")
    line = f"saved {getattr(cls, 'bl_idname', cls.__name__)}.{name}"
    yield f"{line} {made.function.__name__} {round(default, 6) if isinstance(default, float) else default}".strip()
    items = made.keywords.get("items", ())
    yield from (f"{line} item {item[-1]} {item[0]}" for item in (() if callable(items) else items) if item)


def promises():
    return sorted({*python_names(), *commands(), *blender_names()})


if __name__ == "__main__":
    print(*promises(), sep="\n")
