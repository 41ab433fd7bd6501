"""A character's graph and clips, made ready to play."""

from dataclasses import dataclass, replace

import numpy as np

from ..model.arrays import Floats
from ..model.character import Character
from ..model.clip import Clip
from ..model.clip_table import ClipTable
from ..model.graph import Blending, Graph, Layer, clip_motions, graph_of_clips
from ..offline.clips.root_motion import extract_root_motion, without_root_motion


@dataclass(frozen=True, eq=False)
class Playable:
    character: Character
    graph: Graph  # with at least one layer
    bake: ClipTable  # the character's clips in order, in place under root motion, and then perhaps the rest pose
    rest_clip: int  # what the base layer's empty states show
    travels: tuple[Floats, ...]  # under root motion, one (frames, 3) for each clip of the bake

    @classmethod
    def of(cls, character: Character, previous: "Playable | None" = None) -> "Playable":
        """Reuses the work of `previous` for clips that are the very same objects."""
        graph = _graph_of(character)
        if previous and previous.character.skeleton is not character.skeleton:
            previous = None
        clips = [*character.clips]
        if _shows_rest(graph.layers[0], {clip.name for clip in clips}):
            had_rest = previous and len(previous.bake.clips) > len(previous.character.clips)
            clips.append(previous.bake.clips[-1] if previous and had_rest else _rest_clip(character))
        travels: list[Floats] = []
        if graph.root_motion:
            clips, travels = _split(character, clips, previous)
        bake = previous.bake if previous else None
        if not bake or bake.clips != tuple(clips):
            bake = ClipTable.of(character.skeleton, clips, bake)
        return cls(character, graph, bake, len(clips) - 1, tuple(travels))


def _graph_of(character: Character) -> Graph:
    graph = character.graph or graph_of_clips([clip.name for clip in character.clips])
    if not graph.layers:
        return replace(graph, layers=graph_of_clips([]).layers)
    # Matrices can't be masked or added. The problems list says so, and offers local blending.
    return replace(graph, layers=graph.layers[:1]) if graph.blending is Blending.MATRIX else graph


def _shows_rest(base: Layer, names: set[str]) -> bool:
    plays = [any(motion.clip in names for motion in clip_motions(state.motion)) for state in base.states]
    return not plays or not all(plays)


def _rest_clip(character: Character) -> Clip:
    return Clip("", 1.0, character.skeleton.rest[None][np.zeros(2, int)])


def _split(character: Character, clips: list[Clip], previous: Playable | None) -> tuple[list[Clip], list[Floats]]:
    """The clips in place, and their travels."""
    known = {}
    if previous and previous.travels:
        done = zip(previous.bake.clips, previous.travels, strict=True)
        known = dict(zip((*previous.character.clips, previous.bake.clips[-1]), done, strict=False))
    for clip in clips:
        if clip not in known:
            travel = extract_root_motion(character.skeleton, clip)
            known[clip] = without_root_motion(character.skeleton, clip, travel), travel
    return [known[clip][0] for clip in clips], [known[clip][1] for clip in clips]
