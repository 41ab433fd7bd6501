"""An animator that shows what a classic game will."""

import math
from dataclasses import replace

from ...model.character import Character
from ...model.errors import AnimatorError
from ...offline.graph.classic_problems import obstacles
from ...offline.graph.classic_rules import USUAL_FPS, translated
from ..animator import Animator, AnyStepper
from ..playable import Playable
from .stepper import ClassicStepper


class ClassicAnimator(Animator):
    """Plays the graph as its Animator XML holds it, and as the classic engine does at `fps` updates a second."""

    def __init__(self, character: Character, count: int = 1, fps: float = USUAL_FPS) -> None:
        if not 0 < fps < math.inf:
            raise AnimatorError(f"The game's frame rate must be above 0, not {fps}. Most games run at 60.")
        self._fps = fps
        super().__init__(character, count)

    def _new_stepper(self, character: Character, old: AnyStepper | None) -> AnyStepper:
        if character.graph:
            if reasons := " ".join(problem.message for problem in obstacles(character.graph)):
                raise AnimatorError(f"{character.name}: {reasons} Remove that, or play it by the full rules.")
            character = replace(character, graph=translated(character.graph))
        playable = Playable.of(character, old.playable if old else None)
        return ClassicStepper(playable, self.count, self._fps, old if isinstance(old, ClassicStepper) else None)
