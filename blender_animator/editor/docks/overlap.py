"""How a transition's two clips lie against each other in time."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ...model.errors import AnimatorError
from ...nodes.lookup import STATE, root_of, state_by_id
from ...nodes.overrides import Replacements, replacements_of
from ...preview.audition import EXAMPLE_EXIT
from ...scene.rate import scene_rate
from ..live import rig_of

_UNKNOWN_SECONDS = 1.0


@dataclass(frozen=True)
class Overlap:
    """Seconds since the source state started."""

    source_length: float  # one pass through its clip, at its speed
    target_length: float
    source_loops: bool
    target_loops: bool
    start: float  # of the cross-fade; without an exit time, an example
    end: float
    target_start: float  # where the target's first frame would be

    @property
    def span(self) -> float:
        """Enough time to show the source, the cross-fade, and the rest of the target's pass."""
        passes = max(math.ceil((self.end - self.target_start) / self.target_length), 1) if self.target_loops else 1
        return max(self.source_length, self.end + 0.1, self.target_start + passes * self.target_length)


def overlap_of(node: Any, transition: Any) -> Overlap:
    target = state_by_id(node.id_data, transition.target)
    swaps: Replacements = {}
    with suppress(AnimatorError):  # it is listed as a problem
        swaps = replacements_of(rig_of(root_of(node.id_data)))
    source_length, target_length = _seconds(node, swaps), _seconds(target, swaps)
    start = source_length * (transition.exit_time if transition.has_exit_time else EXAMPLE_EXIT)
    source_loops, target_loops = getattr(node, "loop", True), getattr(target, "loop", True)
    end, target_start = start + transition.duration, start - transition.offset * target_length
    return Overlap(source_length, target_length, source_loops, target_loops, start, end, target_start)


def _seconds(node: Any, swaps: Replacements) -> float:
    """A blend tree counts as the mean of its clips."""
    clips = node.clips() if node and node.bl_idname == STATE else []
    actions = [swaps.get(clip.action, clip.action) for clip in clips if clip.action]
    frames = [max(action.frame_range[1] - action.frame_range[0], 1) for action in actions]
    if not frames:
        return _UNKNOWN_SECONDS
    return sum(frames) / len(frames) / scene_rate() / (node.speed or 1)
