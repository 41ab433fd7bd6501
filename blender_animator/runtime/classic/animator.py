"""An animator that shows what a classic game will."""

import math
from dataclasses import replace

from ...model.character import Character
from ...model.errors import AnimatorError, Report
from ...model.graph import graph_of_clips
from ...offline.asset import AssetBuilder
from ...offline.graph.classic_compiler import compile_classic
from ...offline.graph.classic_problems import refusal_of
from ...offline.graph.classic_rules import USUAL_FPS
from ...offline.graph.classic_translation import translated
from ..animator import Animator
from ..arguments import asset_of, number_of
from ..rules import Rules
from .stepper import ClassicStepper


class ClassicAnimator(Animator):
    """Plays the graph as its Animator XML holds it, and as the classic engine does at `fps` updates a second."""

    def __init__(self, character: Character, count: int = 1, fps: float = USUAL_FPS) -> None:
        if not 0 < (fps := number_of(fps, "game's frame rate")) < math.inf:
            raise AnimatorError(f"The game's frame rate must be above 0, not {fps}. Most games run at 60.")
        self._fps, self._builder = fps, AssetBuilder()
        super().__init__(character, count)

    def _new_stepper(self, character: Character, old: Rules | None) -> Rules:
        asset_of(character)
        graph = translated(character.graph or graph_of_clips([clip.name for clip in character.clips]))
        if character.graph and (refusal := refusal_of(character.graph)):
            raise AnimatorError(f"{character.name}: {refusal}")
        # The engine's files hold the clips uncompressed, and with their root motion.
        asset = asset_of(self._builder.build(replace(character, graph=graph), None, Report(), locomotion=False))
        return ClassicStepper(asset, compile_classic(graph, asset.graphs[0]), self.count, self._fps, old)
