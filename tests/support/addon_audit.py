"""Lists what enabling the add-on adds to Blender, without knowing what to expect. Run in a Blender of its own."""

import sys

import bpy

_PREFIX = "blender_animator"


def subclasses(cls):
    for child in cls.__subclasses__():
        yield child
        yield from subclasses(child)


def our_classes():
    ours = {cls for cls in subclasses(bpy.types.bpy_struct) if _PREFIX in cls.__module__.split(".")}
    return sorted((cls for cls in ours if "bl_rna" in vars(cls)), key=lambda cls: cls.__name__)


def everything_registered():
    """A sorted list of strings, one for each class, property, menu entry, handler, timer and shortcut."""
    found = [f"class {cls.__name__}" for cls in our_classes()]
    for name in dir(bpy.types):
        cls = getattr(bpy.types, name)
        if hasattr(cls, "bl_rna"):
            found += [f"property {name}.{p.identifier}" for p in cls.bl_rna.properties if p.is_runtime]
        found += [
            f"menu {name} {f.__name__}" for f in getattr(getattr(cls, "draw", None), "_draw_funcs", ()) if _ours(f)
        ]
    for name in dir(bpy.app.handlers):
        if isinstance(handlers := getattr(bpy.app.handlers, name), list):
            found += [f"handler {name} {handler!r}" for handler in handlers]
    for module in [module for name, module in sys.modules.items() if _PREFIX in name.split(".")]:
        found += [f"timer {f!r}" for f in vars(module).values() if callable(f) and bpy.app.timers.is_registered(f)]
    for keymap in getattr(bpy.context.window_manager.keyconfigs.addon, "keymaps", ()):
        found += [f"shortcut {keymap.name} {item.idname}" for item in keymap.keymap_items]
    return sorted(found)


def _ours(function):
    return _PREFIX in function.__module__.split(".")


def without_tooltip():
    """Our operators, properties and enum items that would show no help."""
    owners = [(cls.__name__, _rna_of(cls)) for cls in our_classes()]
    missing = [cls.__name__ for cls in our_classes() if _is_operator(cls) and not _has_description(cls)]
    shown = [(name, p) for name, rna in owners for p in rna.properties if p.is_runtime and p.identifier != "name"]
    for cls in (bpy.types.WindowManager, *subclasses(bpy.types.ID)):
        if hasattr(cls, "bl_rna") and cls.__module__ in ("bpy.types", "bpy_types", "_bpy_types"):
            shown += [(cls.__name__, p) for p in cls.bl_rna.properties if p.is_runtime and _is_ours(p)]
    for owner, p in shown:
        if not p.is_hidden and not p.description:
            missing.append(f"{owner}.{p.identifier}")
    return sorted(set(missing))


def _is_ours(added_property):
    return "animator" in added_property.identifier


def _is_operator(cls):
    return issubclass(cls, bpy.types.Operator)


def _rna_of(cls):
    if not _is_operator(cls):
        return cls.bl_rna
    group, name = cls.bl_idname.split(".")
    return getattr(getattr(bpy.ops, group), name).get_rna_type()


def _has_description(operator):
    text = _rna_of(operator).description
    return bool(text) and text not in ("(undocumented operator)", operator.bl_label)
