"""The runtime's public face."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Floats, Ints
from ..model.character import Character
from ..model.clip_table import ClipTable
from ..model.errors import AnimatorError
from ..model.graph import Parameter, ParameterKind
from .attachments import Attachment, world_transforms
from .classic.stepper import ClassicStepper
from .driver import DriverFactory
from .evaluate import skin_of
from .events import PlaybackEvents
from .playable import Playable
from .samples import Samples
from .standing import Standing
from .stepper import Stepper

# None for all, one index, a list of indices, a slice or a boolean mask. One index gives one result, not an array.
Instances = ArrayLike | slice | None
AnyStepper = Stepper | ClassicStepper
Handler = TypeVar("Handler", bound=Callable[[int], object])

_TYPES = {ParameterKind.FLOAT: float, ParameterKind.INT: int, ParameterKind.BOOL: bool, ParameterKind.TRIGGER: bool}


class Animator:
    """Plays a character's graph for `count` instances at once. Without a graph, each clip is a looping state."""

    def __init__(self, character: Character, count: int = 1) -> None:
        if not isinstance(character, Character):
            raise AnimatorError(f"An Animator plays a character, not {character!r}. Get one from load_character().")
        if not isinstance(count, int | np.integer) or count < 1:
            raise AnimatorError(f"An Animator needs a whole number of instances, 1 or more, not {count!r}.")
        self._everyone = np.arange(count)
        self._positions, self._headings, self._speeds = np.zeros((count, 3)), np.zeros(count), np.ones(count)
        self._time, self._time_error = 0.0, 0.0
        self._handlers: dict[str, list[Callable[[int], object]]] = {}
        self._drivers: DriverFactory | None = None  # locomotion sets it; the next `_reload` asks it
        self._standing = Standing(count)
        self._attachments: dict[str, Attachment] = {}
        self._posed: Samples | None = None
        self._stepper = self._new_stepper(character, None)

    @property
    def count(self) -> int:
        return len(self._everyone)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the graph's parameters."""
        return tuple(parameter.name for parameter in self._stepper.playable.graph.parameters)

    @property
    def time(self) -> float:
        """Seconds stepped so far."""
        return self._time

    @property
    def positions(self) -> Floats:
        """World positions in metres, Z up, shape (count, 3). Write to them freely; root motion adds to them."""
        return self._positions

    @positions.setter
    def positions(self, values: ArrayLike) -> None:
        self._positions[:] = _numbers(values, self._positions.shape, "positions")

    @property
    def headings(self) -> Floats:
        """Radians about Z, shape (count,). At 0 a character faces -Y."""
        return self._headings

    @headings.setter
    def headings(self, values: ArrayLike) -> None:
        self._headings[:] = _numbers(values, self._headings.shape, "headings")

    @property
    def speeds(self) -> Floats:
        """Each instance's time scale, 0 or more, shape (count,). It scales blends too."""
        return self._speeds

    @speeds.setter
    def speeds(self, values: ArrayLike) -> None:
        self._speeds[:] = _numbers(values, self._speeds.shape, "speeds")

    def set(self, name: str, value: ArrayLike = True, instances: Instances = None) -> None:
        """Set a parameter to one value, or to one for each of `instances`. `set("Jump")` sets a trigger."""
        parameter, chosen = self._parameter(name), self._chosen(instances).reshape(-1)
        values = _numbers(value, chosen.shape, f"parameter '{name}'")
        if parameter.kind is ParameterKind.INT and (values != np.round(values)).any():
            raise AnimatorError(f"The parameter '{name}' is an Int. Give it whole numbers, or make it a Float.")
        if _TYPES[parameter.kind] is bool:
            values = (values != 0).astype(float)
        self._stepper.parameters.set(parameter.id, chosen, values)
        self._posed = None

    def get(self, name: str, instances: Instances = None) -> Any:
        """A parameter's values, as bool, int or float."""
        parameter, chosen = self._parameter(name), self._chosen(instances)
        values = self._stepper.parameters.get(parameter.id, chosen.reshape(-1))
        return _shaped(values.astype(_TYPES[parameter.kind]), chosen)

    def step(self, dt: float) -> PlaybackEvents:
        """Let `dt` seconds pass, call the handlers of the events that fired, and return all that happened."""
        if not 0 <= dt < math.inf:
            raise AnimatorError(f"A step lasts 0 seconds or more, not {dt}. An animator can't run backward.")
        if not (self._speeds.min() >= 0 and self._speeds.max() < math.inf):
            raise AnimatorError("The animator's speeds must be finite and 0 or more. An animator can't run backward.")
        start, stepper, self._posed = self._time, self._stepper, None
        instances, seconds, labels = stepper.step(dt, self._speeds)
        stepper.move(self._positions, self._headings)
        self._time = max(start + (dt - self._time_error), start)
        self._time_error = (self._time - start) - (dt - self._time_error)
        events = PlaybackEvents(stepper.labels, instances, start + seconds, labels)
        if self._handlers and events:
            for event in events._events(list(self._handlers)):
                for handler in self._handlers[event.name]:
                    handler(event.instance)
        return events

    def on(self, function: str) -> Callable[[Handler], Handler]:
        """A decorator: call the handler with the instance's index after each step in which `Script::Method` fires."""
        if not isinstance(function, str):
            raise AnimatorError('Name the event that the handler is for, as in @animator.on("Player::Footstep").')

        def register(handler: Handler) -> Handler:
            self._handlers.setdefault(function.removeprefix("class "), []).append(handler)
            return handler

        return register

    def state(self, instances: Instances = None, layer: str | int = 0) -> Any:
        """The names of the current states. A transition's target is current from the moment it starts."""
        place, chosen = self._layer(layer), self._chosen(instances)
        names = np.array(self._state_names(place) or [""])
        return _shaped(names[self._stepper.states(place, chosen.reshape(-1))], chosen)

    def progress(self, instances: Instances = None, layer: str | int = 0) -> Any:
        """How far the current states have played: 1 is the clip's end, and a loop keeps counting."""
        chosen = self._chosen(instances)
        return _shaped(self._stepper.progress(self._layer(layer), chosen.reshape(-1)), chosen)

    def play(
        self, state: str | None = None, progress: ArrayLike = 0.0, instances: Instances = None, layer: str | int = 0
    ) -> None:
        """Cut to `progress` in a state, or in the current one: `play(progress=rng.random(count))` spreads a crowd."""
        place, chosen = self._layer(layer), self._chosen(instances).reshape(-1)
        states = self._stepper.states(place, chosen)
        if state is not None:
            states[:] = _find("state", state, self._state_names(place))
        self._stepper.play(place, chosen, states, _numbers(progress, chosen.shape, "progress"), state is not None)
        self._posed = None

    def set_layer_weight(self, layer: str | int, weight: ArrayLike, instances: Instances = None) -> None:
        """How much a layer above the base shows, from 0 to 1."""
        place, chosen = self._layer(layer), self._chosen(instances).reshape(-1)
        if place == 0:
            raise AnimatorError("The base layer always has full weight. Name a layer above it.")
        self._stepper.layer_weights[place][chosen] = np.clip(_numbers(weight, chosen.shape, "layer weight"), 0, 1)
        self._posed = None

    def bone_transform(self, name: str, instances: Instances = None) -> Floats:
        """A bone's world matrices, for column vectors, shape (instances, 4, 4): where to put what it holds."""
        if name not in self._attachments:
            self._attachments[name] = Attachment(self._bake, self._bake.skeleton.index(name))
        chosen = self._chosen(instances)
        rows = chosen.reshape(-1)
        model = self._attachments[name].model_transforms(self._samples(), rows)
        return (world_transforms(self._positions[rows], self._headings[rows]) @ model).reshape(*chosen.shape, 4, 4)

    def skin_matrices(self, instances: Instances = None) -> Floats:
        """Bind pose to posed model space, for column vectors, shape (instances, bones, 4, 4)."""
        chosen = self._chosen(instances)
        skin = skin_of(self._bake, self._samples(), chosen.reshape(-1))
        return skin.reshape(*chosen.shape, *skin.shape[1:])

    def classic_records(self) -> np.ndarray:
        """The classic shader's 80-byte record for each instance, as a structured array to upload as it is."""
        return self._stepper.records()

    @property
    def _bake(self) -> ClipTable:
        return self._stepper.playable.bake

    def _samples(self) -> Samples:
        """Shared until something changes, so only read them. The number of slots follows need."""
        if self._posed is None or self._drivers:  # a driver's pose may change at any time
            self._posed = self._stepper.samples()
        return self._posed

    def _status(self, instance: int, layer: int = 0) -> tuple[str, float, str, float]:
        """The state's id, its unwrapped progress, the id of the transition that is blending or "", and its share."""
        if layer >= len(self._stepper.playable.graph.layers):
            return "", 0.0, "", 1.0
        return self._stepper.status(layer, instance)

    def _reload(self, character: Character) -> None:
        """Play an edited character from where the old one stands. `_bake` stays the same object if its clips do."""
        bake = self._bake
        self._stepper, self._posed = self._new_stepper(character, self._stepper), None
        if self._bake is not bake:
            self._attachments.clear()

    def _new_stepper(self, character: Character, old: AnyStepper | None) -> AnyStepper:
        playable = Playable.of(character, old.playable if old else None)
        drivers = self._drivers or self._standing.drivers(character)
        return Stepper(playable, self.count, drivers, old if isinstance(old, Stepper) else None)

    def _state_names(self, layer: int) -> list[str]:
        return [state.name for state in self._stepper.playable.graph.layers[layer].states]

    def _parameter(self, name: str) -> Parameter:
        return self._stepper.playable.graph.parameters[_find("parameter", name, list(self.parameters))]

    def _layer(self, layer: str | int) -> int:
        names = [known.name for known in self._stepper.playable.graph.layers]
        if isinstance(layer, int | np.integer) and 0 <= layer < len(names):
            return int(layer)
        return _find("playing layer", layer, names)

    def _chosen(self, instances: Instances) -> Ints:
        """Indices, with no axis where `instances` is a single one."""
        if instances is None:
            return self._everyone
        try:
            index: Any = list(instances) if isinstance(instances, tuple) else instances
            chosen = np.asarray(self._everyone[index])
        except IndexError as error:
            raise AnimatorError(
                f"Instances are numbered 0 to {self.count - 1}. Give one number, a list, a slice or a mask: {error}"
            ) from None
        return chosen if chosen.ndim < 2 else chosen.reshape(-1)


def _find(what: str, name: object, names: list[str]) -> int:
    if name not in names:
        known = f"Choose from: {', '.join(names)}." if names else "It has none; add one in the Animator editor."
        raise AnimatorError(f"The graph has no {what} called {name!r}. {known}")
    return names.index(str(name))


def _numbers(values: ArrayLike, shape: tuple[int, ...], what: str) -> Floats:
    numbers = np.empty(shape)
    try:
        numbers[...] = values
    except (TypeError, ValueError):
        raise AnimatorError(f"For the {what}, give one number or an array of shape {shape}.") from None
    if not np.isfinite(numbers).all():
        raise AnimatorError(f"The {what} can't be NaN or infinite. Check the value's source.")
    return numbers


def _shaped(values: np.ndarray, chosen: Ints) -> Any:
    return values if chosen.ndim else values.item()
