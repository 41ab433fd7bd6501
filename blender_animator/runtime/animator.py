"""The runtime's public face."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..model.arrays import Bools, Floats, Ints
from ..model.character import Character
from ..model.curves import CurveKey, CurveKind
from ..model.errors import AnimatorError, ArgumentError
from ..model.graph import ParameterKind
from .arguments import Instances, all_instances, asset_of, chosen_of, numbers_of, of_type, step_of, warn_if_unknown
from .attachments import Attachment, world_transforms
from .curves import CurveOverrides
from .evaluate import skin_of
from .events import Log, PlaybackEvent, PlaybackEvents
from .ik.body_ik import BodyIK
from .ik.placement import GroundQuery, Tracker
from .rules import Rules
from .stepper import Stepper

Handler = TypeVar("Handler", bound=Callable[[Any], object])

_TYPES = {ParameterKind.FLOAT: float, ParameterKind.INT: int, ParameterKind.BOOL: bool, ParameterKind.TRIGGER: bool}


class Animator:
    """Plays a character's graph for `count` instances at once. Without a graph, each clip is a looping state."""

    def __init__(self, character: Character, count: int = 1) -> None:
        self._everyone = all_instances(count)
        self._positions, self._headings, self._speeds = np.zeros((count, 3)), np.zeros(count), np.ones(count)
        self._time, self._time_error = 0.0, 0.0
        self._attachments: dict[str, Attachment] = {}
        self._overrides = CurveOverrides(count)
        self._tracker = Tracker(count)
        self._ground: GroundQuery | None = None
        # These are for the rest of this package, such as the preview. They are not public.
        self.handlers: dict[str, list[Callable[[PlaybackEvent], object]]] = {}
        self.stepper = self._new_stepper(character, None)
        self.ik = self._new_ik(None)

    @property
    def count(self) -> int:
        return len(self._everyone)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the graph's parameters."""
        return tuple(parameter.name for parameter in self.stepper.graph.parameters)

    @property
    def curves(self) -> tuple[str, ...]:
        """The names of the shape keys and named curves."""
        return tuple(curve.name for curve in self.stepper.clips.named_curves if curve.kind is CurveKind.VALUE)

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
        self._positions[:] = numbers_of(values, self._positions.shape, "positions")

    @property
    def headings(self) -> Floats:
        """Radians about Z, shape (count,). At 0 a character faces -Y."""
        return self._headings

    @headings.setter
    def headings(self, values: ArrayLike) -> None:
        self._headings[:] = numbers_of(values, self._headings.shape, "headings")

    @property
    def speeds(self) -> Floats:
        """Each instance's time scale, 0 or more, shape (count,). It scales blends too."""
        return self._speeds

    @speeds.setter
    def speeds(self, values: ArrayLike) -> None:
        self._speeds[:] = numbers_of(values, self._speeds.shape, "speeds")

    @property
    def in_air(self) -> Bools:
        """Who is off the ground, shape (count,). Their feet are left as animated, and make no footsteps."""
        return self._tracker.in_air

    @in_air.setter
    def in_air(self, values: ArrayLike) -> None:
        self._tracker.in_air[:] = numbers_of(values, (self.count,), "in_air flags") != 0

    def set_ground(self, query: GroundQuery | None) -> None:
        """Fit feet and hips to the ground. Once a step, `query(points, instances)` returns heights and normals."""
        if query is not None and not callable(query):
            raise AnimatorError(f"The ground is a function of (points, instances), or None, not {query!r:.80}.")
        if query is not None:
            self._required_ik("feet to fit to the ground")
        self._ground = query

    def look_at(self, target: ArrayLike | None, weight: ArrayLike = 1.0, instances: Instances = None) -> None:
        """Turn the head and chest toward a world point, or toward one for each of `instances`. None looks away."""
        look, chosen = self._required_ik("look-at").look, self._chosen(instances).reshape(-1)
        if not look:
            raise AnimatorError("No bone of the character looks like a head. Choose one under Feet and Look-At.")
        weights = np.clip(numbers_of(weight, chosen.shape, "look's weight"), 0, 1)
        if target is not None:
            look.targets[chosen] = numbers_of(target, (len(chosen), 3), "look's target")
        look.weights[chosen] = weights * (target is not None)

    def set(self, name: str, value: ArrayLike = True, instances: Instances = None) -> None:
        """Set a parameter to one value, or to one for each of `instances`. `set("Jump")` sets a trigger."""
        (parameter, kind), chosen = self._parameter(name), self._chosen(instances).reshape(-1)
        values = numbers_of(value, chosen.shape, f"parameter '{name}'")
        if kind is ParameterKind.INT and (values != np.round(values)).any():
            raise AnimatorError(f"The parameter '{name}' is an Int. Give it whole numbers, or make it a Float.")
        if _TYPES[kind] is bool:
            values = (values != 0).astype(float)
        self.stepper.set(parameter, chosen, values)

    def get(self, name: str, instances: Instances = None) -> Any:
        """A parameter's values, as bool, int or float."""
        (parameter, kind), chosen = self._parameter(name), self._chosen(instances)
        values = self.stepper.parameters.get(parameter, chosen.reshape(-1))
        return _shaped(values.astype(_TYPES[kind]), chosen)

    def step(self, dt: float) -> PlaybackEvents:
        """Let `dt` seconds pass, call the handlers of the events that fired, and return all that happened."""
        if not (self._speeds.min() >= 0 and (fastest := self._speeds.max()) < math.inf):
            raise AnimatorError("The animator's speeds must be finite and 0 or more. An animator can't run backward.")
        dt = step_of(dt, fastest)
        start, stepper = self._time, self.stepper
        instances, seconds, labels = stepper.step(dt, self._speeds)
        stepper.move(self._positions, self._headings)
        if footsteps := self._step_ik(dt):
            log = Log()
            log.parts += (instances, seconds, labels), footsteps
            instances, seconds, labels = log.columns()
        self._time = max(start + (dt - self._time_error), start)
        self._time_error = (self._time - start) - (dt - self._time_error)
        times = start + seconds
        if self.handlers and len(labels):
            handled = stepper.labels.are_events(self.handlers)[labels]
            for event in PlaybackEvents(stepper.labels, instances[handled], times[handled], labels[handled]):
                for handler in self.handlers[event.name]:
                    handler(event)
        return PlaybackEvents(stepper.labels, instances, times, labels)

    def on(self, function: str, whole_event: bool = False) -> Callable[[Handler], Handler]:
        """A decorator: call the handler with the instance's index after each step in which `Script::Method` fires.

        With `whole_event` it gets the PlaybackEvent instead, which has the event's number and text.
        """
        if not isinstance(function, str):
            raise AnimatorError('Name the event that the handler is for, as in @animator.on("Player::Footstep").')
        function = function.removeprefix("class ")
        warn_if_unknown(function, {it.name for it in self.stepper.labels.codes if it.kind == "event"}, "event")

        def register(handler: Handler) -> Handler:
            if not callable(handler):
                raise ArgumentError(f"The handler for '{function}' must be a function, not {handler!r:.80}.")
            handlers = self.handlers.setdefault(function, [])
            handlers.append(lambda event: handler(event if whole_event else event.instance))
            return handler

        return register

    def state(self, instances: Instances = None, layer: str | int = 0) -> Any:
        """The names of the current states. A transition's target is current from the moment it starts."""
        place, chosen = self._layer(layer), self._chosen(instances)
        names = np.array(self._state_names(place) or [""])
        return _shaped(names[self.stepper.states(place, chosen.reshape(-1))], chosen)

    def progress(self, instances: Instances = None, layer: str | int = 0) -> Any:
        """How far the current states have played: 1 is the clip's end, and a loop keeps counting."""
        chosen = self._chosen(instances)
        return _shaped(self.stepper.progress(self._layer(layer), chosen.reshape(-1)), chosen)

    def play(
        self, state: str | None = None, progress: ArrayLike = 0.0, instances: Instances = None, layer: str | int = 0
    ) -> None:
        """Cut to `progress` in a state, or in the current one: `play(progress=rng.random(count))` spreads a crowd."""
        place, chosen = self._layer(layer), self._chosen(instances).reshape(-1)
        states = self.stepper.states(place, chosen)
        if state is not None:
            states[:] = _find("state", state, self._state_names(place))
        self.stepper.play(place, chosen, states, numbers_of(progress, chosen.shape, "progress"), state is not None)

    def set_layer_weight(self, layer: str | int, weight: ArrayLike, instances: Instances = None) -> None:
        """How much a layer above the base shows, from 0 to 1. Its weight parameter multiplies this."""
        place, chosen = self._layer(layer), self._chosen(instances).reshape(-1)
        if place == 0:
            raise AnimatorError("The base layer always has full weight. Name a layer above it.")
        self.stepper.set_layer_weight(place, chosen, np.clip(numbers_of(weight, chosen.shape, "layer weight"), 0, 1))

    def bone_transform(self, name: str, instances: Instances = None) -> Floats:
        """A bone's world matrices, for column vectors, shape (instances, 4, 4): where to put what it holds."""
        if of_type(name, str, "bone's name") not in self._attachments:
            self._attachments[name] = Attachment(self.stepper.clips, self.stepper.clips.skeleton.index(name))
        chosen = self._chosen(instances)
        rows = chosen.reshape(-1)
        model = self._attachments[name].model_transforms(self.stepper.samples(), rows)
        return (world_transforms(self._positions[rows], self._headings[rows]) @ model).reshape(*chosen.shape, 4, 4)

    def skin_matrices(self, instances: Instances = None) -> Floats:
        """Bind pose to posed model space, for column vectors, shape (instances, bones, 4, 4)."""
        chosen = self._chosen(instances)
        skin = skin_of(self.stepper.clips, self.stepper.samples(), chosen.reshape(-1))
        return skin.reshape(*chosen.shape, *skin.shape[1:])

    def curve(self, name: str, instances: Instances = None) -> Any:
        """The blended values of a named curve or a shape key."""
        return self._read_curve((CurveKind.VALUE, name), instances)

    def set_curve(self, name: str, value: ArrayLike | None, instances: Instances = None) -> None:
        """Hold a shape key or a curve at one value, or at one for each of `instances`. None lets it play again."""
        chosen = self._chosen(instances).reshape(-1)
        values = None if value is None else numbers_of(value, chosen.shape, f"curve '{name}'")
        self._overrides.set(self.stepper.clips, (CurveKind.VALUE, name), chosen, values)

    def mesh_visible(self, name: str, instances: Instances = None) -> Any:
        """Whether to draw the meshes of this name."""
        return self._read_curve((CurveKind.VISIBILITY, name), instances)

    def set_mesh_visible(self, name: str, visible: ArrayLike | None, instances: Instances = None) -> None:
        """Show or hide any mesh, whatever the clips say. None leaves it to them again."""
        chosen = self._chosen(instances).reshape(-1)
        values = None if visible is None else 1.0 * (numbers_of(visible, chosen.shape, f"visibility of '{name}'") != 0)
        self._overrides.set(self.stepper.clips, (CurveKind.VISIBILITY, name), chosen, values)

    def classic_records(self) -> np.ndarray:
        """The classic shader's 80-byte record for each instance, as a structured array to upload as it is."""
        return self.stepper.records()

    def reload(self, character: Character) -> None:
        """Play another version of the character, such as a new export, from where the instances stand."""
        clips, self.stepper = self.stepper.clips, self._new_stepper(character, self.stepper)
        self.ik = self._new_ik(self.ik)
        if self.stepper.clips is not clips:
            self._attachments.clear()

    def _new_stepper(self, character: Character, old: Rules | None) -> Rules:
        return Stepper(asset_of(character), self.count, old=old)

    def _new_ik(self, old: BodyIK | None) -> BodyIK | None:
        if not (isinstance(self.stepper, Stepper) and self.stepper.asset.ik):
            return None
        return BodyIK(self.stepper, old)

    def _required_ik(self, what: str) -> BodyIK:
        if not self.ik:
            raise AnimatorError(
                f"The character has no {what}. That needs two legs, the full rules and locomotion settings: "
                "turn on Feet and Look-At in the Locomotion panel, or export with --foot-ik or --locomotion."
            )
        return self.ik

    def _step_ik(self, dt: float) -> tuple[Ints, Floats, Ints] | None:
        """Returns the footsteps, if there are any."""
        if not self.ik or self.ik.is_idle(self._ground):
            self._tracker.forget()
            return None
        at = self._tracker.placement(self._positions, self._headings, self.ik.data.body.size, dt)
        return self.ik.step(at, self._ground, dt)

    def _read_curve(self, key: CurveKey, instances: Instances) -> Any:
        chosen, stepper = self._chosen(instances), self.stepper
        return _shaped(self._overrides.read(stepper.clips, stepper.samples(), key, chosen.reshape(-1)), chosen)

    def _state_names(self, place: int) -> list[str]:
        layer = self.stepper.graph.layers[place]
        return [] if layer.empty else [state.name for state in layer.states]

    def _parameter(self, name: str) -> tuple[int, ParameterKind]:
        place = _find("parameter", name, list(self.parameters))
        return place, self.stepper.graph.parameters[place].kind

    def _layer(self, layer: str | int) -> int:
        names = [known.name for known in self.stepper.graph.layers]
        if isinstance(layer, int | np.integer) and 0 <= layer < len(names):
            return int(layer)
        return _find("playing layer", layer, names)

    def _chosen(self, instances: Instances) -> Ints:
        return chosen_of(self._everyone, instances)


def _find(what: str, name: object, names: list[str]) -> int:
    if not isinstance(name, str) or name not in names:
        known = f"Choose from: {', '.join(names)}." if names else "It has none; add one in the Animator editor."
        raise AnimatorError(f"The graph has no {what} called {name!r}. {known}")
    return names.index(name)


def _shaped(values: np.ndarray, chosen: Ints) -> Any:
    return values if chosen.ndim else values.item()
