"""Sub-state machines, and the flat layer that plays the same. Also how far machines and blend trees may nest."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from itertools import islice

from .compiled_graph import MOST_SLOTS, MOST_TREE_DEPTH
from .errors import AnimatorError
from .graph import ANY_STATE, COPY, EXIT, BlendTree, Layer, Motion, State, Transition, entry_of

MOST_DEPTH = 16
MOST_ROUTES = 256  # of one transition

Way = tuple[tuple[Transition, ...], str]  # the branches taken at each Entry and Exit, and the state that they end in


@dataclass(frozen=True)
class Route(Transition):
    """One way that a transition takes through Entries and Exits. It has its own timing, and all their conditions."""

    via: tuple[str, ...] = ()  # ids of the branches
    inside: frozenset[str] = frozenset()  # the states of the machine that it was drawn to

    def restarts(self, state: str) -> bool:
        return state == self.target or state in self.inside


class Nesting:
    """The layer itself is the machine with the empty id. What names a missing machine lies there."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self.machines = {machine.id: machine for machine in layer.machines}
        self.parents = {it.id: it.machine * (it.machine in self.machines) for it in layer.members}
        self._members: dict[str, list[str]] = defaultdict(list)
        self._states: dict[str, set[str]] = defaultdict(set)
        self._leaving: dict[str, list[Transition]] = defaultdict(list)
        for key, parent in self.parents.items():
            self._members[parent].append(key)
            for machine in self.lineage(key):
                self._states[machine].update(() if key in self.machines else (key,))
        for transition in layer.transitions:
            self._leaving[transition.source].append(transition)
        self._entries = {entry_of(key): key for key in self.machines}

    def lineage(self, key: str) -> list[str]:
        """The machines round a state or a machine, innermost first and the layer last."""
        line = [self.parents[key]]
        while line[-1]:
            line.append(self.parents[line[-1]])
            if len(line) > MOST_DEPTH + 1:
                raise AnimatorError(
                    f"'{self._layer.names[key]}' lies more than {MOST_DEPTH} sub-state machines deep. Ungroup some."
                )
        return line

    def states_in(self, machine: str) -> set[str]:
        """At any depth."""
        return self._states[machine]

    def is_branch(self, transition: Transition) -> bool:
        """Whether it leaves a machine or an Entry. Such a one only chooses the way, and has no timing."""
        return transition.source in self.machines or transition.source in self._entries

    def is_joined(self, transition: Transition) -> bool:
        """Whether both of its ends exist and can be joined. An Entry leads only into its own machine."""
        if transition.source in self._entries:
            return self._can_enter(self._entries[transition.source], transition.target)
        if transition.source == ANY_STATE:
            return self._can_enter("", transition.target)
        return transition.source in self.parents and (
            transition.target == EXIT or self._can_enter("", transition.target)
        )

    def drawn_entry(self, machine: str) -> str:
        """Where its Entry points, or nothing if that is no place to start."""
        entry = self.machines[machine].entry if machine else self._layer.entry
        return entry if self._can_enter(machine, entry) else ""

    def entry(self, machine: str) -> str:
        """Its first member stands in for a missing entry."""
        members = (key for key in self._members[machine] if self._can_enter(machine, key))
        return self.drawn_entry(machine) or next(members, "")

    def first_state(self) -> str:
        key = self.entry("")
        while key in self.machines:
            key = self.entry(key)
        return key

    def routes(self, transition: Transition) -> list[Transition]:
        """In the order they are tried. A transition from a state to a state is its own."""
        if self.is_branch(transition) or not self.is_joined(transition):
            return []
        if transition.target != EXIT and transition.target not in self.machines:
            return [transition]
        if not (transition.conditions or transition.has_exit_time):
            return []
        ways = list(islice(self._ways(transition), MOST_ROUTES + 1))
        if len(ways) > MOST_ROUTES:
            raise AnimatorError(
                f"A transition from '{self._layer.names[transition.source]}' can take more than {MOST_ROUTES} ways "
                "through Entries and Exits. Lead it straight to a state."
            )
        drawn = {field.name: getattr(transition, field.name) for field in fields(Transition)}
        route = Route(
            **drawn, inside=frozenset(self._states[transition.target] if transition.source == ANY_STATE else ())
        )
        return [
            replace(
                route,
                id=f"{transition.id}{COPY}{number}",
                target=state,
                conditions=tuple(dict.fromkeys(c for part in (transition, *branches) for c in part.conditions)),
                via=tuple(branch.id for branch in branches),
            )
            for number, (branches, state) in enumerate(ways)
        ]

    def flat(self) -> Layer:
        layer = self._layer
        if not layer.machines and all(transition.target != EXIT for transition in layer.transitions):
            return layer
        return replace(
            layer,
            states=tuple(replace(state, machine="") for state in layer.states),
            transitions=tuple(route for transition in layer.transitions for route in self.routes(transition)),
            entry=self.first_state(),
            machines=(),
        )

    def _can_enter(self, machine: str, key: str) -> bool:
        has_states = key in self.parents and (key not in self.machines or bool(self._states[key]))
        return has_states and machine in self.lineage(key)

    def _ways(self, transition: Transition) -> Iterator[Way]:
        if transition.target != EXIT:
            return self._entering(transition.target)
        machine = self.parents[transition.source]
        return self._branching(machine, self.parents[machine]) if machine else self._entering("")

    def _entering(self, key: str) -> Iterator[Way]:
        if key and key not in self.machines:
            return iter([((), key)])
        return self._branching(entry_of(key), self.entry(key))

    def _branching(self, source: str, otherwise: str) -> Iterator[Way]:
        for branch in filter(self.is_joined, self._leaving[source] if source else ()):
            yield from (((branch, *later), state) for later, state in self._ways(branch))
            if not branch.conditions:
                return
        yield from self._entering(otherwise)


def flattened(layer: Layer) -> Layer:
    """With states alone. Refuses machines that nest too deep or branch too much."""
    return Nesting(layer).flat()


def check_size(state: State) -> None:
    """Refuses blend trees that nest too deep or mix too many clips."""

    def most_clips(motion: Motion, depth: int) -> int:
        if not isinstance(motion, BlendTree):
            return 1
        if depth > MOST_TREE_DEPTH:
            raise AnimatorError(
                f"The blend trees of '{state.name}' nest more than {MOST_TREE_DEPTH} deep. Remove some."
            )
        at_once = 3 if len(motion.parameters) > 1 else 2
        return sum(sorted(most_clips(child.motion, depth + 1) for child in motion.children)[-at_once:])

    if (most := most_clips(state.motion, 1)) > MOST_SLOTS:
        raise AnimatorError(
            f"The blend trees of '{state.name}' can play {most} clips at once, and the limit is {MOST_SLOTS}. "
            "Split the state."
        )
