"""The classic engine's Animator element, in its own file or in a scene or prefab."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from ...model.conditions import holds
from ...model.errors import AnimatorError, Report
from ...model.graph import (
    ClipMotion,
    Comparison,
    Condition,
    Event,
    Graph,
    Layer,
    Parameter,
    ParameterKind,
    State,
    Target,
    Transition,
)
from ...model.names import distinct_names, plain_function
from .xml import Element, flag_text, legal_text, number_text, read_xml

Choice = TypeVar("Choice")

_KINDS = (ParameterKind.BOOL, ParameterKind.INT, ParameterKind.FLOAT)
_COMPARISONS = (Comparison.EQUALS, Comparison.NOT_EQUAL, Comparison.GREATER, Comparison.LESS)


@dataclass(frozen=True, eq=False)
class StoredAnimator:
    """An Animator whose states still name their clips by animIndex."""

    owner: str  # its GameObject's name; empty in a file of its own
    model: str  # the descriptor that the object's MeshRenderer names
    element: Element

    def indices(self) -> list[tuple[str, int]]:
        """Each state's name and animIndex."""
        return [(_name_of(clip), clip.whole("animIndex", 0)) for clip in self.element.all("Clip")]

    def graph(self, clips: Sequence[str] | Mapping[int, str], report: Report) -> Graph:
        """With `clips` by animIndex. A state whose index has no clip takes the clip of its own name."""
        known = clips if isinstance(clips, Mapping) else dict(enumerate(clips))
        states = []
        for place, (element, (name, index)) in enumerate(zip(self.element.all("Clip"), self.indices(), strict=True)):
            if index not in known:
                report.warn(f"{element.place}: '{name}' has animIndex {index}, but the model has {len(known)} clips.")
            states.append(_state_of(element, f"state{place}", known.get(index, name)))
        return _graph_of(self.element, tuple(states), report)


def read_animators(path: Path) -> list[StoredAnimator]:
    """Every Animator in the file, in its order."""
    root = read_xml(path).root
    if root.named("Animator"):
        return [StoredAnimator("", "", root)]
    return [
        StoredAnimator(owner.get("name"), model_of(owner), animator)
        for owner in root.walk()
        for animator in owner.all("Animator")
    ]


def model_of(owner: Element) -> str:
    renderer = owner.first("MeshRenderer")
    return renderer.get("model") if renderer else ""


def event_functions(animator: Element | None) -> list[str]:
    """Sorted `Script::Method` names."""
    events = [element for element in animator.walk() if element.named("Event")] if animator else []
    return sorted({plain_function(event.get("function")) for event in events})


def struct_scripts(root: Element) -> set[str]:
    """The scripts that any event below `root` spells with `struct`."""
    names = (element.get("function") for element in root.walk() if element.named("Event"))
    return {plain_function(name).rpartition("::")[0] for name in names if _kept(name) != plain_function(name)}


def spell_events(animator: Element, structs: Collection[str]) -> None:
    """Name each event's script as Visual C++ does, or the engine drops it. `structs` are more that are declared so."""
    structs = {*structs, *struct_scripts(animator)}
    for event in (element for element in animator.walk() if element.named("Event")):
        plain = plain_function(event.get("function"))
        script = plain.rpartition("::")[0]
        kind = "class" if structs.isdisjoint((script, script.rpartition("::")[2])) else "struct"
        event.attributes["function"] = f"{kind} {plain}"


def scripts_of(owner: Element) -> tuple[str, ...]:
    return tuple(plain_function(script.get("type")) for script in owner.all("Script"))


def _graph_of(animator: Element, states: tuple[State, ...], report: Report) -> Graph:
    parameters = tuple(
        Parameter(f"parameter{place}", _name_of(element), _choice(element, "type", _KINDS), element.number("value", 0))
        for place, element in enumerate(animator.all("Parameter"))
    )
    state_ids = _ids_by_name(states, animator, report)
    parameter_ids = _ids_by_name(parameters, animator, report)
    transitions = []
    for place, element in enumerate(animator.all("Transition")):
        if unknown := [name for name in (element.get("clipA"), element.get("clipB")) if name not in state_ids]:
            report.warn(f"{element.place}: a transition names the missing state '{unknown[0]}', and was left out.")
            continue
        transitions.append(_transition_of(element, f"transition{place}", state_ids, parameter_ids, report))
    entry = animator.first("EntryClip")
    entry_id = state_ids.get(entry.get("name"), "") if entry else ""
    if states and not entry_id:
        entry_id = states[0].id
        report.warn(f"{animator.place}: no <EntryClip> names a state, so '{states[0].name}' is now the entry.")
    return Graph((Layer("base", "Base", states, tuple(transitions), entry_id),), parameters, target=Target.CLASSIC)


def _ids_by_name(items: Sequence[State | Parameter], animator: Element, report: Report) -> dict[str, str]:
    ids = {item.name: item.id for item in items}
    for item in items:
        if ids[item.name] != item.id:
            report.warn(f"{animator.place}: '{item.name}' is defined twice. Transitions use the last one.")
    return ids


def _state_of(element: Element, identifier: str, clip: str) -> State:
    name = _name_of(element)
    events = tuple(Event(event.number("time", 0), _kept(event.get("function"))) for event in element.all("Event"))
    position = element.number("posX", 0), element.number("posY", 0)
    motion = ClipMotion(clip, events)
    return State(identifier, name, motion, element.flag("isLoop"), element.number("speed", 1), position=position)


def _transition_of(
    element: Element, identifier: str, states: Mapping[str, str], parameters: Mapping[str, str], report: Report
) -> Transition:
    conditions = []
    for child in element.all("Condition"):
        name = child.get("parameterName")
        if name not in parameters:
            report.warn(f"{child.place}: a condition names the missing parameter '{name}', so it never holds.")
        comparison = _choice(child, "compareType", _COMPARISONS)
        conditions.append(Condition(parameters.get(name, ""), comparison, child.number("value", 0)))
    if conditions and not element.flag("hasCondition"):
        report.warn(f'{element.place}: a transition has conditions, but no hasCondition="true". They now count.')
    return Transition(
        identifier,
        states[element.get("clipA")],
        states[element.get("clipB")],
        tuple(conditions),
        element.flag("hasExitTime"),
        element.number("ExitTime", 0),
        element.number("transitionOffset", 0),
        element.number("transitionDuration", 0),
    )


def _name_of(element: Element) -> str:
    if not element.get("name"):
        raise element.refusal("the name is missing or empty", "Give it one.")
    return element.get("name")


def _choice(element: Element, name: str, choices: Sequence[Choice]) -> Choice:
    number = element.whole(name, 0)
    if not 0 <= number < len(choices):
        raise element.refusal(f"{name} is {number}", f"Use 0 to {len(choices) - 1}.")
    return choices[number]


def _kept(function: str) -> str:
    """`class` goes without saying."""
    return ("struct " if function.split()[:1] == ["struct"] else "") + plain_function(function)


def animator_element(graph: Graph, clips: Sequence[str]) -> Element:
    """From a graph that `to_classic` gave, with `clips` in animIndex order."""
    (layer,) = graph.layers
    names, parameter_names = _stored_names(layer.states, "State"), _stored_names(graph.parameters, "Parameter")
    parameters = {
        parameter.id: replace(parameter, name=parameter_names[parameter.id]) for parameter in graph.parameters
    }
    children = [Element("EntryClip", {"name": names[layer.entry]})]
    for parameter in parameters.values():
        value = _value_text(parameter.kind, parameter.default)
        children.append(
            Element("Parameter", {"name": parameter.name, "type": str(_KINDS.index(parameter.kind)), "value": value})
        )
    children += [_clip_element(state, names[state.id], clips) for state in layer.states]
    children += [_transition_element(transition, names, parameters) for transition in layer.transitions]
    animator = Element("Animator", children=children)
    spell_events(animator, ())
    return animator


def _stored_names(items: Sequence[State | Parameter], unnamed: str) -> dict[str, str]:
    """The XML has no ids, so names must tell things apart."""
    names = distinct_names([legal_text(item.name).strip() or unnamed for item in items])
    return {item.id: name for item, name in zip(items, names, strict=True)}


def _clip_element(state: State, name: str, clips: Sequence[str]) -> Element:
    assert isinstance(state.motion, ClipMotion)
    if state.motion.clip not in clips:
        raise AnimatorError(f"State '{name}' plays '{state.motion.clip}', which isn't exported. Export that clip too.")
    attributes = {
        "name": name,
        "animIndex": str(clips.index(state.motion.clip)),
        "isLoop": flag_text(state.loop),
        "posX": number_text(state.position[0]),
        "posY": number_text(state.position[1]),
        "speed": number_text(state.speed),
    }
    events = [
        Element("Event", {"time": number_text(event.time), "function": event.function}) for event in state.motion.events
    ]
    return Element("Clip", attributes, events)


def _transition_element(
    transition: Transition, names: Mapping[str, str], parameters: Mapping[str, Parameter]
) -> Element:
    conditions = [(condition, parameters[condition.parameter]) for condition in transition.conditions]
    held = all(holds(condition, parameter.kind, np.array(parameter.default)) for condition, parameter in conditions)
    attributes = {
        "clipA": names[transition.source],
        "clipB": names[transition.target],
        "transitionDuration": number_text(transition.duration),
        "transitionOffset": number_text(transition.offset),
        "hasExitTime": flag_text(transition.has_exit_time),
        "ExitTime": number_text(transition.exit_time),
        "flag": flag_text(conditions and held),
        "hasCondition": flag_text(conditions),
    }
    children = [
        Element(
            "Condition",
            {
                "parameterName": parameter.name,
                "parameterType": str(_KINDS.index(parameter.kind)),
                "compareType": str(_COMPARISONS.index(condition.comparison)),
                "value": _value_text(parameter.kind, condition.value),
            },
        )
        for condition, parameter in conditions
    ]
    return Element("Transition", attributes, children)


def _value_text(kind: ParameterKind, value: float) -> str:
    if kind is ParameterKind.BOOL:
        return flag_text(value)
    return str(round(value)) if kind is ParameterKind.INT and np.isfinite(value) else number_text(value)
