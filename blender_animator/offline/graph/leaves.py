"""The clips of a state, with what the blend trees round them do to them."""

from collections.abc import Container, Iterator
from dataclasses import replace
from typing import NamedTuple

from ...model.graph import SLOWEST_CHILD, BlendTree, ClipMotion, Event, Motion, State

_SAME_PHASE = 1e-12


class Leaf(NamedTuple):
    motion: ClipMotion
    speed: float = 1.0
    offset: float = 0.0  # 0 to 1
    mirror: bool = False

    def events(self, loops: bool) -> list[Event]:
        """Those that can fire, in order, with their times as the state's progress."""
        events = sorted((e for e in self.motion.events if 0 <= e.time <= 1 and e.function), key=lambda e: e.time)
        ahead = [replace(e, time=max(e.time - self.offset, 0.0)) for e in events if e.time > self.offset - _SAME_PHASE]
        behind = events[: len(events) - len(ahead)] if loops else []
        return ahead + [replace(e, time=e.time + (1 - self.offset)) for e in behind]


def leaves_of(state: State) -> Iterator[Leaf]:
    """Depth first. On the way down, speeds multiply, offsets add, and two mirrors cancel."""

    def walk(motion: Motion, speed: float, offset: float, mirror: bool) -> Iterator[Leaf]:
        if isinstance(motion, ClipMotion):
            yield Leaf(motion, speed, offset % 1 if state.loop else min(max(offset, 0.0), 1.0), mirror)
        for child in motion.children if isinstance(motion, BlendTree) else ():
            pace = speed * max(child.speed, SLOWEST_CHILD)
            yield from walk(child.motion, pace, offset + child.offset, mirror != child.mirror)

    return walk(state.motion, 1.0, 0.0, state.mirror)


def pruned(tree: BlendTree, clips: Container[str]) -> BlendTree:
    """Without the children that have nothing to play."""
    children = (
        replace(c, motion=pruned(c.motion, clips)) if isinstance(c.motion, BlendTree) else c for c in tree.children
    )
    kept = (c for c in children if (c.motion.children if isinstance(c.motion, BlendTree) else c.motion.clip in clips))
    return replace(tree, children=tuple(kept))
