"""Motion-matching states in an animator that no locomotion steers."""

from ..model.character import Character
from ..model.graph import MatchingMotion
from .driver import DriverFactory


class Standing:
    """Shows them standing still. The pose databases are slow to build, so they outlast edits to the graph."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._made: tuple[object, DriverFactory] | None = None

    def drivers(self, character: Character) -> DriverFactory | None:
        states = [state for layer in character.graph.layers for state in layer.states] if character.graph else []
        if not character.locomotion or not any(isinstance(state.motion, MatchingMotion) for state in states):
            return None
        inputs = character.skeleton, character.clips, character.locomotion
        if not self._made or self._made[0] != inputs:
            from .locomotion.matching.drivers import standing_drivers  # locomotion imports the animator

            self._made = inputs, standing_drivers(character, self._count)
        factory = self._made[1]
        return lambda state: factory(state) if isinstance(state.motion, MatchingMotion) else None
