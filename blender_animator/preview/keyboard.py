"""Keys that set a preview's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..model.graph import ParameterKind
from .player import Playback


@dataclass(frozen=True)
class Binding:
    key: str  # Blender's name for the event
    parameter: str  # id
    mode: str  # HOLD, TOGGLE or SET
    value: float


class Keyboard:
    def __init__(self) -> None:
        self._held: list[Binding] = []
        self._resting: dict[str, float] = {}  # what each parameter was before its first key went down

    def press(self, playback: Playback, bindings: Sequence[Binding]) -> None:
        """`bindings` are those of the key."""
        parameters = {parameter.id: parameter for parameter in playback.parameters}
        for binding in bindings:
            if binding in self._held or not (parameter := parameters.get(binding.parameter)):
                continue
            now = float(playback.animator.get(parameter.name, playback.watched))
            if parameter.kind is ParameterKind.TRIGGER:
                playback.set_parameter(parameter.name)
            elif binding.mode == "HOLD":
                self._resting.setdefault(parameter.id, now)
                self._held.append(binding)
                self._follow_held(playback, parameter.id)
            elif binding.mode == "TOGGLE" and parameter.kind is ParameterKind.BOOL:
                _set(playback, parameter.id, not now)
            else:
                is_on = binding.mode == "TOGGLE" and now == binding.value
                _set(playback, parameter.id, parameter.default if is_on else binding.value)

    def release(self, playback: Playback, key: str | None = None) -> None:
        """One key, or all."""
        released = [binding for binding in self._held if key in (None, binding.key)]
        self._held = [binding for binding in self._held if binding not in released]
        for parameter in dict.fromkeys(binding.parameter for binding in released):
            self._follow_held(playback, parameter)

    def _follow_held(self, playback: Playback, parameter: str) -> None:
        """Held keys add up, so that W and S cancel, and Shift can add to W."""
        values = [binding.value for binding in self._held if binding.parameter == parameter]
        _set(playback, parameter, sum(values) if values else self._resting.pop(parameter))


def _set(playback: Playback, key: str, value: float) -> None:
    for parameter in playback.parameters:
        if parameter.id == key:
            playback.set_parameter(parameter.name, round(value) if parameter.kind is ParameterKind.INT else value)
