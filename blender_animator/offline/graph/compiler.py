"""A Graph to a CompiledGraph. What the user left unfinished gets a harmless meaning here."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...model.compiled_graph import (
    INSTANT,
    NONE,
    BlendSpace,
    CompiledCondition,
    CompiledEvent,
    CompiledGraph,
    CompiledLayer,
    CompiledMotion,
    CompiledParameter,
    CompiledState,
    CompiledTransition,
    StateKind,
)
from ...model.graph import (
    ANY_STATE,
    Blending,
    BlendTree,
    ClipMotion,
    Condition,
    DistanceMotion,
    Graph,
    Layer,
    MatchingMotion,
    Parameter,
    ParameterKind,
    State,
    Transition,
    by_source,
    clip_motions,
    graph_of_clips,
    tried_from,
)
from ...model.locomotion import LOCOMOTION_VALUES
from ...model.names import plain_function
from ...model.nesting import check_size, flattened
from .leaves import Leaf, leaves_of, pruned
from .triangulation import blend_space

EMPTY_SECONDS = 1.0  # how long a state without a clip lasts, and a unit of a matching state's progress
_SOURCES = {value.name: place for place, value in enumerate(LOCOMOTION_VALUES)}


@dataclass(frozen=True)
class Links:
    """Where the things that a graph names are in the asset."""

    bones: Sequence[str]
    clips: Mapping[str, tuple[int, float]]  # place and seconds
    rest_clip: int
    curves: Mapping[str, int] = field(default_factory=dict)  # by clip
    choosers: Mapping[str, tuple[int, int]] = field(default_factory=dict)  # with its idle clip, by a state's database
    mirrored: Mapping[str, int] = field(default_factory=dict)  # the place of a clip's mirror image


def playing_layers(graph: Graph) -> tuple[Layer, ...]:
    """Matrices can't be masked or added. The problems list says so, and offers local blending."""
    return graph.layers[: 1 if graph.blending is Blending.MATRIX else None] or graph_of_clips([]).layers


def mirrored_clips(graph: Graph) -> set[str]:
    """Those whose mirror images the graph plays."""
    states = (state for layer in playing_layers(graph) for state in layer.states)
    return {leaf.motion.clip for state in states for leaf in leaves_of(state) if leaf.mirror}


def _tried(state: State, transitions: Sequence[Transition]) -> list[Transition]:
    return [t for t in tried_from(state.id, transitions) if state.loop or not t.has_exit_time or t.exit_time <= 1]


def compile_graph(graph: Graph, links: Links) -> CompiledGraph:
    compiler = _Compiler(graph.parameters, links)
    layers = tuple(compiler.layer(flattened(it), is_base=not place) for place, it in enumerate(playing_layers(graph)))
    return CompiledGraph(graph.blending, compiler.parameters, tuple(compiler.conditions), layers)


class _Compiler:
    def __init__(self, parameters: Sequence[Parameter], links: Links) -> None:
        self._links = links
        self._places = {parameter.id: place for place, parameter in enumerate(parameters)}
        self.parameters = tuple(
            CompiledParameter(p.id, p.name, p.kind, _starting_value(p), _SOURCES.get(p.source, NONE))
            for p in parameters
        )
        self.conditions: dict[CompiledCondition, int] = {}

    def layer(self, layer: Layer, is_base: bool) -> CompiledLayer:
        drawn = layer.states or (State("", "", ClipMotion("")),)
        places = {state.id: place for place, state in enumerate(drawn)}
        live = [t for t in layer.transitions if t.target in places and self._can_start(t)]
        transitions = tuple(self._transition(t, places[t.target], drawn[places[t.target]].loop) for t in live)
        numbers = {id(transition): number for number, transition in enumerate(live)}
        leaving = by_source(live)
        choices = ([numbers[id(t)] for t in _tried(s, leaving[ANY_STATE] + leaving[s.id])] for s in drawn)
        states = tuple(self._state(s, own, transitions, is_base) for s, own in zip(drawn, choices, strict=True))
        bones = self._links.bones
        mask = np.ones(len(bones)) if is_base or layer.mask is None else np.isin(bones, layer.mask)
        weight = 1.0 if is_base else min(max(float(layer.weight), 0.0), 1.0)
        additive, entry = layer.additive and not is_base, places.get(layer.entry, 0)
        return CompiledLayer(
            layer.id,
            layer.name,
            not layer.states,
            weight,
            additive,
            mask.astype(np.float32),
            entry,
            states,
            transitions,
            NONE if is_base else self._optional(layer.weight_parameter),
        )

    def _optional(self, parameter: str) -> int:
        return self._places.get(parameter, NONE) if parameter else NONE

    def _can_start(self, transition: Transition) -> bool:
        known = all(condition.parameter in self._places for condition in transition.conditions)
        return known and bool(transition.conditions or transition.has_exit_time)

    def _transition(self, drawn: Transition, target: int, loops: bool) -> CompiledTransition:
        return CompiledTransition(
            drawn.id,
            target,
            tuple(dict.fromkeys(map(self._condition, drawn.conditions))),
            float(drawn.exit_time) if drawn.has_exit_time else -math.inf,
            min(max(float(drawn.offset), 0.0), math.inf if loops else 1.0),
            float(drawn.duration) if drawn.duration > INSTANT else 0.0,
            drawn.interruptible,
            drawn.interrupts and drawn.source == ANY_STATE,
        )

    def _condition(self, drawn: Condition) -> int:
        place = self._places[drawn.parameter]
        condition = CompiledCondition(place)
        if self.parameters[place].kind is not ParameterKind.TRIGGER:
            condition = CompiledCondition(place, drawn.comparison, float(drawn.value))
        return self.conditions.setdefault(condition, len(self.conditions))

    def _state(
        self, drawn: State, choices: list[int], transitions: Sequence[CompiledTransition], is_base: bool
    ) -> CompiledState:
        check_size(drawn)
        motion, links = drawn.motion, self._links
        first = Leaf(
            next(iter(clip_motions(motion)), ClipMotion("")), mirror=drawn.mirror and isinstance(motion, ClipMotion)
        )
        state = CompiledState(
            drawn.id,
            drawn.name,
            StateKind.TIMED,
            drawn.loop,
            max(float(drawn.speed), 0.0),
            self._optional(drawn.speed_parameter),
            (self._motion(first, drawn.loop, is_base),),
            (),
            tuple(choices),
            tuple(sorted({transitions[choice].exit_time for choice in choices} - {-math.inf})),
        )
        if isinstance(motion, BlendTree) and (tree := pruned(motion, links.clips)).children:
            motions = tuple(self._motion(leaf, drawn.loop, is_base) for leaf in leaves_of(replace(drawn, motion=tree)))
            return replace(state, motions=motions, trees=tuple(self._spaces(tree, 0, itertools.count())))
        if isinstance(motion, DistanceMotion) and motion.motion.clip in links.curves:
            curve = links.curves[motion.motion.clip]
            return replace(state, kind=StateKind.DISTANCE, curve=curve, distance_mode=motion.mode)
        if isinstance(motion, MatchingMotion) and motion.database in links.choosers:
            chooser, idle = links.choosers[motion.database]
            return replace(
                state, kind=StateKind.MATCHING, chooser=chooser, motions=(CompiledMotion(idle, EMPTY_SECONDS),)
            )
        return state

    def _spaces(self, tree: BlendTree, place: int, motions: Iterator[int]) -> list[BlendSpace]:
        """The tree's, which will be at `place`, and then those in it. `motions` numbers the clips as they are met."""
        below: list[BlendSpace] = []
        children = []
        for child in tree.children:
            if isinstance(child.motion, BlendTree):
                children.append((NONE, place + 1 + len(below)))
                below += self._spaces(child.motion, children[-1][1], motions)
            else:
                children.append((next(motions), NONE))
        axes = tuple(self._places.get(key, NONE) for key in tree.parameters[:2]) or (NONE,)
        space = blend_space(axes, [child.position for child in tree.children])
        clips, subtrees = np.array(children)[space.children].T
        return [replace(space, children=clips, subtrees=subtrees), *below]

    def _motion(self, leaf: Leaf, loops: bool, is_base: bool) -> CompiledMotion:
        links, name = self._links, leaf.motion.clip
        clip, seconds = links.clips.get(name, (links.rest_clip if is_base else NONE, EMPTY_SECONDS))
        events = tuple(
            CompiledEvent(float(e.time), plain_function(e.function), float(e.number), e.text)
            for e in leaf.events(loops)
        )
        clip = links.mirrored.get(name, clip) if leaf.mirror else clip
        return CompiledMotion(clip, seconds / leaf.speed, events, leaf.offset)


def _starting_value(parameter: Parameter) -> float:
    if parameter.kind is ParameterKind.FLOAT:
        return float(parameter.default)
    return float(round(parameter.default) if parameter.kind is ParameterKind.INT else parameter.default != 0)
