"""What `simulate` knows beyond the asset. The runtime file holds it, so that `animator-play` needs no compiler."""

from dataclasses import replace

from ..model.character import Character
from ..model.compiled_classic import ClassicGraph
from ..model.graph import Target, graph_of_clips
from .graph.classic_compiler import compile_classic
from .graph.classic_translation import translated
from .graph.compiler import Links, compile_graph
from .graph.problem import Severity
from .graph.problems import problems_of


def graph_warnings(character: Character) -> tuple[str, ...]:
    """The problems that explain why something drawn doesn't happen."""
    assert character.asset
    clips = {clip.name: (clip.frames, clip.rate) for clip in character.asset.animation.clips}
    problems = problems_of(replace(character.graph, target=Target.FULL), clips) if character.graph else ()
    return tuple(it.message for it in problems if it.severity is Severity.ERROR or it.transition)


def classic_graph_of(character: Character) -> ClassicGraph:
    """On the asset's own clips, for a graph that the classic engine can hold."""
    assert character.asset
    clips = character.asset.animation.clips[: character.asset.named_clips]
    named = {clip.name: (place, (clip.frames - 1) / clip.rate) for place, clip in enumerate(clips) if clip.name}
    graph = translated(character.graph or graph_of_clips([clip.name for clip in clips]))
    return compile_classic(graph, compile_graph(graph, Links(character.skeleton.names, named, len(clips))))
