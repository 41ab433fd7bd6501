"""The 80 bytes that the classic shader reads for each instance."""

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from ..model.asset import Asset
from ..model.clip import split_frames
from .cross_fade import CrossFade
from .samples import LayerSamples

_SIDE = np.dtype(
    [
        *(("clip", "<i4"), ("frame", "<u4"), ("next_frame", "<u4"), ("ratio", "<f4")),
        *(("time", "<f4"), ("speed", "<f4"), ("active", "<i4"), ("padding", "<f4")),
    ]
)
RECORD = np.dtype(
    [
        *(("blend_duration", "<f4"), ("blend_ratio", "<f4"), ("blend_time", "<f4"), ("padding", "<f4")),
        *(("current", _SIDE), ("next", _SIDE)),
    ]
)


def classic_records(asset: Asset, fade: CrossFade, layer: LayerSamples, now: Floats) -> np.ndarray:
    """The base layer, shape (instances,). Each side of a blend gives its heaviest sample."""
    everyone = np.arange(len(now))
    split = layer.clips.shape[1] - len(fade.current.clips)
    blending = (fade.fading | fade.frozen) & (split > 0)
    # At a blend's very start the target's samples weigh nothing yet.
    target = split + fade.current.weights.argmax(axis=0)
    source = np.where(blending, layer.weights[:, : max(split, 1)].argmax(axis=1), target)
    speed = fade.current.speeds(everyone, fade.current.state)
    source_speed = np.where(blending, fade.previous.speeds(everyone, fade.previous.state) * fade.fading, speed)
    records = np.zeros(len(now), RECORD)
    duration, ratio = fade.blend_seconds * blending, fade.share(everyone, now) * blending
    records["blend_duration"], records["blend_ratio"], records["blend_time"] = duration, ratio, duration * ratio
    for side, slots, speeds, active in (("current", source, source_speed, True), ("next", target, speed, blending)):
        clips, seconds = layer.clips[everyone, slots], layer.seconds[everyone, slots]
        _fill(records[side], asset, clips, seconds, speeds, np.broadcast_to(active, len(now)))
    return records


def _fill(side: np.ndarray, asset: Asset, clips: Ints, seconds: Floats, speeds: Floats, active: Bools) -> None:
    if len(asset.animation.clips) > asset.named_clips + 1:  # no texture has a mirror image, so its original stands in
        names = [clip.name for clip in asset.animation.clips]
        clips = np.array([names.index(name) if name else place for place, name in enumerate(names)])[clips]
    frames, rates = asset.animation.frames[clips], asset.animation.rates[clips]
    if asset.frame_limit > 1:
        thinned = np.minimum(frames, asset.frame_limit)
        frames, rates = thinned, rates * ((thinned - 1) / (frames - 1))
    frame, ratio = split_frames(seconds * rates, frames)
    active = active & (clips < asset.named_clips)  # the rest pose is in no exported texture
    side["clip"], side["active"] = np.where(active, clips, -1), active
    side["frame"], side["next_frame"], side["ratio"] = frame * active, (frame + 1) * active, ratio * active
    side["time"], side["speed"] = ratio / (rates * np.where(speeds > 0, speeds, 1)) * active, speeds * active
