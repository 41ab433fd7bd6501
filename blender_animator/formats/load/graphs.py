"""Graphs from any file that holds one: our graph file, an Animator's own file, a scene or a prefab."""

from collections.abc import Sequence
from pathlib import Path

from ...model.errors import AnimatorError, Report
from ...model.graph import Graph
from ...model.names import listed
from ..classic.animator_xml import StoredAnimator, read_animators
from ..classic.descriptor import read_descriptor
from ..files import find_file, folded
from ..folder.clip_list import clips_listed_in
from ..folder.layout import ANIMATOR, DESCRIPTOR, descriptor_named
from ..native.graph import read_graph


def is_graph_file(path: Path) -> bool:
    return folded(path.suffix) == ".json"


def animator_choices(path: Path) -> list[tuple[str, str, int]]:
    """The object, model and number of states of each Animator in an XML file."""
    animators = [] if is_graph_file(path) else read_animators(path)
    return [(each.owner, each.model, len(each.element.all("Clip"))) for each in animators]


def chosen_animator(path: Path, report: Report, owner: str = "", model: str = "") -> StoredAnimator:
    """That of the object `owner`, else the first for `model`, else the only one. Others' faults aren't reported."""
    animators = read_animators(path)
    if not animators:
        raise AnimatorError(f"{path} holds no Animator. Choose a scene or prefab that has one, or an .animator.xml.")
    fitting = [each for each in animators if (each.owner == owner if owner else model and each.model == model)]
    if not fitting and (owner or len(animators) > 1):
        owners = listed([each.owner for each in animators])
        wanted = f"none on an object called '{owner}'" if owner else "it isn't clear which is meant"
        raise AnimatorError(f"{path} holds the Animators of {owners}, and {wanted}. Choose one with Import Animator.")
    if len(fitting) > 1:
        report.warn(f"{path.name} has {len(fitting)} such Animators. That of '{fitting[0].owner}' was taken.")
    return (fitting or animators)[0]


def graph_for_clips(
    path: Path, clips: Sequence[str], report: Report, owner: str = "", descriptors: Path | None = None
) -> tuple[Graph, list[str]]:
    """The file's graph for a rig that has `clips`, and the clip order that keeps its animIndex values.

    An animIndex is looked up in the model's descriptor. Without one, the states' names count if all are clips' names,
    and else the order of `clips`.
    """
    if is_graph_file(path):
        return read_graph(path), list(clips)
    animator = chosen_animator(path, report, owner)
    spelt = {folded(name): name for name in clips} | {name: name for name in clips}

    def as_spelt(name: str) -> str:
        return spelt.get(name) or spelt.get(folded(name), name)

    order = [as_spelt(name) for name in _described_clips(path, animator, descriptors, report)]
    if order and (not clips or set(order) & set(clips)):
        return animator.graph(order, report), order
    named = [(index, as_spelt(name)) for name, index in animator.indices()]
    by_index = dict(sorted(named))
    if len(set(named)) == len(by_index) and (not clips or set(by_index.values()) <= set(clips)):
        return animator.graph(by_index, report), list(by_index.values())
    report.warn(
        f"No descriptor of these clips was found for {path.name}, so each animIndex counts along the rig's clip list. "
        "Check that the states play the right actions."
    )
    return animator.graph(clips, report), list(clips)


def _described_clips(path: Path, animator: StoredAnimator, descriptors: Path | None, report: Report) -> list[str]:
    found = descriptor_named(animator.model, path, descriptors, report) if animator.model else None
    if folded(path.name).endswith(ANIMATOR) and (
        own := find_file(path.parent, path.name[: -len(ANIMATOR)] + DESCRIPTOR)
    ):
        found = own, read_descriptor(own)
    return [clip.name for clip in clips_listed_in(found[0], found[1].clips, None)] if found else []
