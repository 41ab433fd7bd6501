"""Poses and root motion over the reference animator. It plays the graph as drawn, so it checks the compiler too."""

import cmath
import math
from copy import copy

from blender_animator.model.graph import Blending, BlendTree
from tests.support.reference_animator import ReferenceAnimator, ReferenceLayer

from .file import PlainClip
from .pose import IDENTITY, added, blended, change, skin_of, summed

TICK = 1 / 30
MOST_FROZEN = 8
STILL = (0j, 0.0, 0.0)  # a move is x + iy, a turn and a rise


class Player(ReferenceAnimator):
    def __init__(self, file, graph):
        self.file, self.graph = file, graph
        clips, named = [PlainClip(file, n) for n in range(len(file["animation.clips.name"]))], file["named_clips"][0]
        self.clips = {(clip.name, place > named): clip for place, clip in enumerate(clips)}
        self.clips["", False] = self.clips["", True] = clips[named]
        self.inputs_changed = False
        super().__init__(graph, {clip.name: clip.seconds for clip in clips} | {"": 1.0}, PlayingLayer)

    def set(self, name, value=True):
        states = [state for layer in self.graph.layers for state in layer.states]
        inputs = {key for state in states for key in (state.speed_parameter, *inputs_of(state.motion))}
        self.inputs_changed |= self.ids[name] in inputs and self.values[self.ids[name]] != value
        super().set(name, value)

    def step(self, dt):
        log, self.inputs_changed = super().step(dt), False
        return log

    def place(self):
        """x, y, z and heading."""
        move, turn, rise = self.layers[0].travelled()
        return [move.real, move.imag, rise, turn]

    def skin(self):
        base, *above = self.layers
        if self.graph.blending is Blending.MATRIX:
            frames = [it for clip, *rest in base.samples() for it in around(self.clips[clip], *rest)]
            return sum(skin_of(self.file, keys) * weight for keys, weight in frames)
        pose = base.pose(base.samples())[0]
        for layer in above:
            own, total = layer.pose(layer.samples())
            for bone, name in enumerate(self.file.texts("skeleton.names") if total else ()):
                share = total * layer.weight() * (layer.drawn.mask is None or name in layer.drawn.mask)
                if layer.adds:
                    pose[bone] = added(pose[bone], blended(IDENTITY, own[bone], share))
                else:
                    pose[bone] = blended(pose[bone], own[bone], share)
        return skin_of(self.file, pose)

    def curves(self):
        """By name. Visibility is 1 or 0."""
        found = {}
        for curve, name in enumerate(self.file.texts("named_curves.name")):
            value = default = self.file["named_curves.default"][curve]
            for layer in self.layers:
                total, cover = layer.curve_mix(layer.samples(), curve)
                share = 1 if layer.is_base else layer.weight()
                value = value * (1 if layer.adds else 1 - share * cover) + share * total
            is_shown = default if abs(value - 0.5) <= 1e-6 else value > 0.5
            found[name] = float(is_shown) if self.file["named_curves.kind"][curve] else value
        return found


class PlayingLayer(ReferenceLayer):
    """A sample whose clip is None holds a pose and its curves' mixes in place of its time."""

    def __init__(self, animator, drawn):
        super().__init__(animator, drawn)
        self.is_base = drawn is animator.graph.layers[0]
        self.adds = drawn.additive and not self.is_base
        self.kept, self.frozen_rate = STILL, STILL
        self.mix, self.since = None, 0.0  # the layer as it was at the last change, and the seconds since

    def pose(self, samples):
        """With the weight that it has."""
        terms = []
        for clip, at, weight in sorted(self.showing(samples), key=lambda sample: sample[0] is None):
            pose = None if clip else at[0]
            if clip:
                played = self.animator.clips[clip]
                (before, _), (after, share) = around(played, at, 1)
                pose = [blended(a, b, share) for a, b in zip(before, after, strict=True)]
                pose = list(map(change, played.keys[0], pose)) if self.adds else pose
            terms.append((pose, weight))
        total, bones = sum(weight for _, weight in terms), range(len(terms[0][0]) if terms else 0)
        return [summed((pose[bone], weight / total) for pose, weight in terms) for bone in bones], total

    def curve_mix(self, samples, curve):
        """The weighted sum of the samples that have a track, and their weight."""
        total = cover = 0
        for clip, at, weight in self.showing(samples):
            if clip is None:
                total, cover = total + weight * at[1][curve][0], cover + weight * at[1][curve][1]
            elif track := self.animator.clips[clip].curves.get(curve):
                (before, _), (after, share) = around(self.animator.clips[clip], at, 1, track)
                share = share >= 0.9999 if self.animator.file["named_curves.kind"][curve] else share
                total += weight * (before + (after - before) * share - track[0] * self.adds)
                cover += weight
        return total, cover

    def showing(self, samples):
        return [it for it in samples if it[2] > 0 and (self.is_base or it[0] is None or it[0][0])]

    def freeze(self):
        self.frozen_rate = tuple(part / TICK for part in self.moved(0, TICK, 0))
        samples = self.showing(self.samples())
        if sum(it[0] is not None for it in samples) <= MOST_FROZEN or self.animator.graph.blending is Blending.MATRIX:
            return samples  # a sum of matrices is the same either way
        pose, total = self.pose(samples)
        mixes = [self.curve_mix(samples, curve) for curve in range(len(self.animator.file["named_curves.name"]))]
        return [(None, (pose, [(a / total, b / total) for a, b in mixes]), total)]

    def begin(self, transition, target):
        super().begin(transition, target)
        self.settle()

    def end_blend(self):
        super().end_blend()
        self.settle()

    def follow_parameters(self):
        super().follow_parameters()
        states = [head.state for head in (self.previous, self.current) if head]
        varies = any(state.speed_parameter or isinstance(state.motion, BlendTree) for state in states)
        if self.mix is None or (varies and self.animator.inputs_changed):
            self.settle()

    def advance(self, seconds):
        self.since += seconds
        super().advance(seconds)

    def settle(self):
        self.kept, self.since, self.mix = self.travelled(), 0.0, copy(self)
        self.mix.previous, self.mix.current = copy(self.previous), copy(self.current)

    def travelled(self):
        total = self.kept
        for tick in range(math.ceil(self.since / TICK) if self.mix else 0):
            start, end = tick * TICK, min((tick + 1) * TICK, self.since)
            total = then(total, self.mix.moved(start, end, (start + end) / 2))
        return total

    def moved(self, start, end, weighed_at):
        """Between two times from now."""
        if not (self.is_base and self.animator.graph.root_motion):
            return STILL
        share = min((self.blend_time + weighed_at) / self.blend.duration, 1) if self.blend else 1
        terms = [(self.frozen_rate, (1 - share) * (end - start))] if self.blend and not self.previous else []
        for head, side in ((self.previous, 1 - share), (self.current, share)):
            for motion, weight, _, offset, mirror in head.parts if head else ():
                ends = (head.progress + head.rate * time + offset for time in (start, end))
                a, b = (root_at(self.animator.clips[motion.clip, mirror], at, head.state.loop) for at in ends)
                terms.append((((b[0] - a[0]) * cmath.exp(-1j * a[1]), b[1] - a[1], b[2] - a[2]), weight * side))
        return tuple(sum(move[part] * weight for move, weight in terms) for part in range(3))


def inputs_of(motion):
    if not isinstance(motion, BlendTree):
        return []
    return [*motion.parameters, *(key for child in motion.children for key in inputs_of(child.motion))]


def around(clip, seconds, weight, rows=None):
    """The two frames' keys, each with its part of the weight."""
    position, rows = min(seconds * clip.rate, clip.frames - 1), rows or clip.keys
    frame = min(int(position), clip.frames - 2)
    return (rows[frame], weight * (1 - position + frame)), (rows[frame + 1], weight * (position - frame))


def root_at(clip, progress, loops):
    def at(phase):
        (a, first), (b, second) = around(clip, phase * clip.seconds, 1, clip.root)
        x, y, turn, rise = (u * first + v * second for u, v in zip(a, b, strict=True))
        return complex(x, y), turn, rise

    total, laps = STILL, int(progress) if loops else 0
    for _ in range(laps):
        total = then(total, at(1))
    return then(total, at(progress - laps))


def then(first, second):
    return first[0] + second[0] * cmath.exp(1j * first[1]), first[1] + second[1], first[2] + second[2]
