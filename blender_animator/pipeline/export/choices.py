"""Export settings given by name, as on the command line."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from bpy.types import Action, Object

from ...formats.names import short_name
from ...model.errors import AnimatorError
from ...model.names import listed
from ...model.steps import T
from ...scene.properties.clip_offers import add_offer, offers_of
from ...scene.properties.export import clip_settings, set_clip_order, settings_of
from ...scene.properties.rigs import actions_by_clip, actions_of, drawn_of


@dataclass(frozen=True)
class Choices:
    values: Mapping[str, object]  # by the name of the setting
    left_out: Sequence[str] = ()  # mesh objects
    kept_bones: Sequence[str] = ()
    clips: Sequence[str] = ()  # in order; none leaves the saved ones
    chosen: Sequence[str] = ()  # the clips of a partial export
    root_bone: str = ""
    per_clip: Sequence[tuple[str, str, bool]] = ()  # a clip or "all", the name of its setting, and the value
    added: Sequence[str] = ()  # slots, NLA strips and the mix; may hold "all"


def apply_choices(rig: Object, choices: Choices) -> None:
    settings = settings_of(rig)
    for name, value in choices.values.items():
        known = settings.bl_rna.properties[name]
        if known.type in ("INT", "FLOAT") and not known.hard_min <= value <= known.hard_max:  # type: ignore[attr-defined]
            raise AnimatorError(f"{known.name} can't be {value}. Give {known.hard_min:g} to {known.hard_max:g}.")  # type: ignore[attr-defined]
        setattr(settings, name, value)
    for obj in _named({obj.name: obj for obj in drawn_of(rig, left_out=True)}, choices.left_out, "mesh", rig):
        settings_of(obj).export_mesh = False
    bones = dict(rig.pose.bones.items()) if rig.pose else {}
    for bone in _named(bones, choices.kept_bones, "bone", rig):
        settings.kept_bones.add().bone = bone.name
    if choices.root_bone:
        settings.root_bone = _named(bones, [choices.root_bone], "bone", rig)[0].name
    if choices.added or choices.clips or choices.chosen:
        _add_clips(rig, choices)
    if choices.clips or choices.per_clip or choices.chosen:
        _choose_clips(rig, choices)


def _add_clips(rig: Object, choices: Choices) -> None:
    """Naming one as a clip to export adds it too."""
    offers, actions = {offer.name: offer for offer in offers_of(rig)}, actions_by_clip(rig)
    names = [name for name in choices.added if name not in actions and (name != "all" or name in offers)]
    if "all" in choices.added and "all" not in offers:
        names += [name for name, offer in offers.items() if offer.source != "ACTION"]
    names += [
        name for name in (*choices.clips, *choices.chosen) if name in offers and name not in map(short_name, actions)
    ]
    for offer in _named(offers, list(dict.fromkeys(names)), "slot, NLA strip or mix", rig):
        add_offer(rig, offer)
    for action in (actions[name] for name in choices.added if name in actions):
        set_clip_order(rig, actions_of(rig, left_out=True))
        clip_settings(rig, action).export = True


def _choose_clips(rig: Object, choices: Choices) -> None:
    actions = actions_by_clip(rig)
    exported, chosen = (_named_actions(actions, names, rig) for names in (choices.clips, choices.chosen))
    set_clip_order(rig, [*exported, *actions.values()])
    settings = settings_of(rig)
    settings.order_is_set |= bool(exported)
    for clip in settings.clips:
        clip.export = clip.action in exported if exported else clip.export
        clip.chosen = clip.action in chosen
    for name, setting, value in choices.per_clip:
        every = name == "all" and name not in actions
        for action in actions.values() if every else _named_actions(actions, [name], rig):
            setattr(clip_settings(rig, action), setting, value)


def _named_actions(actions: Mapping[str, Action], names: Sequence[str], rig: Object) -> list[Action]:
    """By whole name, or else by the short one: `Run` for `Armature|Run`."""
    shorts = {short_name(whole): action for whole, action in actions.items()}
    for name in (name for name in names if name not in actions):
        if len(rivals := [whole for whole in actions if short_name(whole) == name]) > 1:
            raise AnimatorError(f"'{name}' could mean {listed(rivals)} of '{rig.name}'. Give the whole name.")
    return _named({**shorts, **actions}, names, "action", rig)


def _named(known: Mapping[str, T], names: Sequence[str], kind: str, rig: Object) -> list[T]:
    for name in names:
        if name not in known:
            near = get_close_matches(name, known, 4, 0.5) or list(known)
            raise AnimatorError(f"'{rig.name}' has no {kind} called '{name}'. It has {listed(near) or 'none'}.")
    return [known[name] for name in names]
