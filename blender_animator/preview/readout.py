"""Figures and the transform texture, drawn over the viewport's bottom left corner."""

from collections.abc import Sequence
from statistics import median

import blf
import bpy

from ..model.character import Character
from ..scene.translations import pgettext_iface
from .settings import PreviewSettings
from .viewport import View

_MARGIN, _LINE = 16, 17  # pixels, at an interface scale of 1
_PICTURE = (320, 130)


def texture_size(character: Character) -> str:
    """That of the exported transform texture."""
    if not character.clips:
        return pgettext_iface("No clips, so no transform texture")
    width, height = 4 * len(character.skeleton), max(clip.frames for clip in character.clips)
    megabytes = width * height * len(character.clips) * 16 / 2**20
    text = pgettext_iface("{} x {} texels, {} layers, {:.2f} MB")
    return text.format(width, height, len(character.clips), megabytes)


def statistics(view: View, frame_seconds: Sequence[float]) -> list[str]:
    shown, count = sum(view.drawn.instances), view.playback.animator.count
    lines = [
        pgettext_iface("{:,} of {:,} in view").format(shown, count),
        pgettext_iface("{:,} triangles").format(view.drawn.triangles),
    ]
    if view.playback.playing and frame_seconds and view.cpu_seconds:
        times = 1000 * median(frame_seconds), 1000 * median(view.cpu_seconds)
        lines.append(pgettext_iface("{:.1f} ms a frame ({:.1f} ms CPU)").format(*times))
    return lines


def draw_readouts(shown: Sequence[tuple[View, PreviewSettings]], frame_seconds: Sequence[float]) -> None:
    """Stacked upward, one playback after another."""
    scale = bpy.context.preferences.system.ui_scale
    tools = next((region.width for region in bpy.context.area.regions if region.type == "TOOLS"), 0)
    beside_tools = bpy.context.preferences.system.use_region_overlap and not bpy.context.space_data.region_quadviews  # type: ignore[attr-defined]
    x, y = _MARGIN * scale + tools * beside_tools, _MARGIN * scale
    for view, settings in shown:
        character = view.playback.character
        if settings.show_texture and view.renderer and character.clips:
            clip = _draw_texture(view, x, y, scale)
            y = _write(f"{clip}  |  {texture_size(character)}", x, y + (_PICTURE[1] + 6) * scale, scale)
        if settings.show_statistics:
            y = _write("  |  ".join([character.name, *statistics(view, frame_seconds)]), x, y, scale)
        if view.playback.problem:
            y = _write(view.playback.problem, x, y, scale, (1.0, 0.45, 0.35))


def _draw_texture(view: View, x: float, y: float, scale: float) -> str:
    """The layer of the watched instance's heaviest clip. Returns that clip's name."""
    crowd, watched, region = view.playback.crowd(), view.playback.watched, bpy.context.region
    base, watched = crowd.samples.layers[0], 0 if view.playback.audition else watched
    slot = base.weights[watched].argmax()
    place = int(base.clips[watched, slot])
    clip = crowd.clips.clips[place]
    corners = x, y, x + _PICTURE[0] * scale, y + _PICTURE[1] * scale
    rectangle = [2 * value / side - 1 for value, side in zip(corners, 2 * (region.width, region.height), strict=True)]
    view.renderer.draw_texture(crowd.clips, place, float(base.seconds[watched, slot]) / clip.seconds, rectangle)
    return clip.name


def _write(text: str, x: float, y: float, scale: float, color: tuple[float, float, float] = (1.0, 1.0, 1.0)) -> float:
    """Returns the height of the next line."""
    blf.size(0, 11 * scale)
    blf.color(0, *color, 1.0)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0.0, 0.0, 0.0, 0.8)
    blf.shadow_offset(0, 0, 0)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
    blf.disable(0, blf.SHADOW)
    return y + _LINE * scale
