"""What one layer shows: the current state over the one fading out, or over the pose as it stood when interrupted."""

from dataclasses import replace

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.clip_table import ClipTable
from ..model.graph import Blending
from ..model.pose import Pose
from ..model.threads import in_parts
from .curves import layer_mix
from .driver import Driver
from .evaluate import batches, layer_pose, skin_of
from .parameters import Parameters
from .samples import ExplicitPoses, LayerSamples, Samples
from .state_cursor import Chosen, StateCursor
from .tables import StateTable

FROZEN_SLOTS = 8  # an interrupted blend stays a list of samples until it needs more than this


class CrossFade:
    def __init__(
        self,
        table: StateTable,
        parameters: Parameters,
        clips: ClipTable,
        count: int,
        blending: Blending,
        additive: bool,
    ) -> None:
        self._table, self._clips, self._blending, self._additive = table, clips, blending, additive
        self.drivers: dict[int, Driver] = {}  # by state
        self.current, self.previous = StateCursor(table, parameters, count), StateCursor(table, parameters, count)
        self.fading = np.zeros(count, bool)  # the previous track plays
        self.frozen = np.zeros(count, bool)
        self.blend_start = np.full(count, -np.inf)
        self.blend_seconds = np.ones(count)
        self._frozen_clips = np.zeros((FROZEN_SLOTS, count), np.intp)
        self._frozen_seconds, self._frozen_weights = np.zeros((2, FROZEN_SLOTS, count))
        self._frozen_slots = np.zeros(count, np.int8)
        self._pose_weights = np.zeros(count)
        self._poses: Pose | None = None  # (instances, bones), made when first needed
        self._curves = np.zeros((count, 2, len(clips.named_curves))) if clips.curve_table.any_animated else None
        self._everyone = np.arange(count)

    def share(self, instances: Chosen, now: Floats) -> Floats:
        """The current state's weight."""
        share = now - self.blend_start[instances]
        share /= self.blend_seconds[instances]
        return share.clip(0, 1, out=share)

    def end_blend(self, instances: Ints) -> None:
        self.fading[instances] = self.frozen[instances] = False
        self.blend_start[instances], self.blend_seconds[instances] = -np.inf, 1

    def freeze(self, instances: Ints, now: Floats) -> None:
        """Make all that shows now the side that fades out."""
        stood = self._gathered(instances, now)
        used = stood.weights > 0
        counts = used.sum(axis=1)
        self._pose_weights[instances] = 0
        if stood.explicit:
            self._keep(instances[stood.explicit.instances], stood.explicit.poses, stood.explicit.weights)
            if self._curves is not None:
                self._curves[instances[stood.explicit.instances]] = stood.explicit.curves
        full = (counts > FROZEN_SLOTS).nonzero()[0]
        if len(full):
            whole = normalized(stood)
            for batch in batches(self._clips, full):
                self._keep(instances[batch], self._pose_of(whole, batch), whole.layer_weights[batch])
            if self._curves is not None:
                self._curves[instances[full]] = layer_mix(self._clips, whole, full, self._clips.curve_table.all)
            used[full], counts[full] = False, 0
        rows, columns = used.nonzero()
        slots, owners = (used.cumsum(axis=1) - 1)[rows, columns], instances[rows]
        self._frozen_weights[:, instances] = 0
        self._frozen_clips[slots, owners] = stood.clips[rows, columns]
        self._frozen_seconds[slots, owners] = stood.seconds[rows, columns]
        self._frozen_weights[slots, owners] = stood.weights[rows, columns]
        self._frozen_slots[instances] = counts
        self.fading[instances], self.frozen[instances] = False, True

    def samples(self, now: Floats) -> LayerSamples:
        """Every instance's. The weights sum to less than 1 where an empty state lets lower layers through."""
        return self._gathered(slice(None), now)

    def _gathered(self, instances: Chosen, now: Floats) -> LayerSamples:
        """The side that fades out comes first, so that freezing keeps the order in which rotations are summed."""
        fading, frozen = self.fading[instances], self.frozen[instances]
        held = int((self._frozen_slots[instances] * frozen).max()) if frozen.any() else 0
        slots = self._table.slots
        faded = slots * bool(fading.any())
        first = max(held, faded)
        clips, (seconds, weights) = np.empty((first + slots, len(now)), np.intp), np.empty((2, first + slots, len(now)))
        clips[faded:first] = seconds[faded:first] = weights[faded:first] = 0
        share, left = np.empty((2, len(now)))
        sides = [(self.previous, left, slice(faded))] * bool(faded) + [(self.current, share, slice(first, None))]

        def fill(part: slice) -> None:
            chosen = part if isinstance(instances, slice) else instances[part]
            share[part] = self.share(chosen, now[part])
            if faded:
                np.multiply(1 - share[part], fading[part], out=left[part])
            for cursor, shares, own in sides:
                clips[own, part] = cursor.clips[:, chosen]
                lengths = self._table.clip_seconds.take(clips[own, part])
                np.multiply(lengths, cursor.slot_phases(chosen, now[part]), out=seconds[own, part])
                np.multiply(cursor.weights[:, chosen], shares[part], out=weights[own, part])

        in_parts(len(now), fill)
        explicit: list[ExplicitPoses] = []
        if faded:
            explicit += self._drive(self.previous, instances, now, left, seconds[:slots], weights[:slots])
        if frozen.any():
            np.copyto(clips[:held], self._frozen_clips[:held, instances], where=frozen)
            np.copyto(seconds[:held], self._frozen_seconds[:held, instances], where=frozen)
            weights[:held] += self._frozen_weights[:held, instances] * ((1 - share) * frozen)
            rows = (frozen & (self._pose_weights[instances] > 0)).nonzero()[0]
            if self._poses and len(rows):
                owners = self._everyone[instances][rows]
                curves = None if self._curves is None else self._curves[owners]
                explicit.append(
                    ExplicitPoses(rows, self._pose_weights[owners] * (1 - share[rows]), self._poses[owners], curves)
                )
        explicit += self._drive(self.current, instances, now, share, seconds[first:], weights[first:])
        return LayerSamples(clips.T, seconds.T, weights.T, np.ones(len(now)), _merged(explicit), self._additive)

    def _drive(
        self, cursor: StateCursor, instances: Chosen, now: Floats, share: Floats, seconds: Floats, weights: Floats
    ) -> list[ExplicitPoses]:
        """Mend one side's (slots, count) arrays for the states that aren't timed. Returns the poses of its drivers."""
        for state in self._table.matching:  # its progress counts seconds, and its idle clip loops under that
            rows = (cursor.state[instances] == state).nonzero()[0]
            seconds[0, rows] = cursor.progress(instances, now)[rows] % self._table.clip_seconds[self._table.clip[state]]
        explicit = []
        for state, driver in self.drivers.items():
            if len(rows := ((cursor.state[instances] == state) & (share > 0)).nonzero()[0]):
                weights[:, rows], owners = 0, self._everyone[instances][rows]
                poses, curves = driver.shown(owners), None if self._curves is None else driver.curves(owners)
                explicit.append(ExplicitPoses(rows, share[rows], poses, curves))
        return explicit

    def _pose_of(self, layer: LayerSamples, rows: Ints) -> Pose:
        if self._blending is Blending.LOCAL:
            return layer_pose(self._clips, layer, rows)
        skeleton = self._clips.skeleton
        skin = skin_of(self._clips, Samples((layer,), Blending.MATRIX), rows)
        return Pose.from_matrices(skeleton.to_local(skin @ skeleton.bind))

    def _keep(self, instances: Ints, poses: Pose, weights: Floats) -> None:
        self._poses = self._poses or Pose.zeros(len(self.frozen), len(self._clips.skeleton))
        self._poses[instances] = poses
        self._pose_weights[instances] = weights


def normalized(layer: LayerSamples) -> LayerSamples:
    """The same samples with weights that sum to 1, and what they summed to as the layer's weights."""
    total = layer.weights.sum(axis=1)
    if explicit := layer.explicit:
        total[explicit.instances] += explicit.weights
    divisor = np.where(total > 0, total, 1)
    weights = layer.weights / divisor[:, None]
    weights[:, 0] += total <= 0
    if explicit:
        explicit = replace(explicit, weights=explicit.weights / divisor[explicit.instances])
    return replace(layer, weights=weights, layer_weights=total, explicit=explicit)


def _merged(parts: list[ExplicitPoses]) -> ExplicitPoses | None:
    """One pose an instance: where it has several, they blend bone by bone."""
    if len(parts) < 2:
        return parts[0] if parts else None
    instances = np.unique(np.concatenate([part.instances for part in parts]))
    poses, weights = Pose.zeros(len(instances), parts[0].poses.shape[1]), np.zeros(len(instances))
    curves = None if parts[0].curves is None else np.zeros((len(instances), *parts[0].curves.shape[1:]))
    for part in parts:
        rows = np.searchsorted(instances, part.instances)
        share = np.where(weights[rows] > 0, part.weights / np.maximum(weights[rows] + part.weights, 1e-300), 1)
        poses[rows] = poses[rows].blend(part.poses, share[:, None])
        if curves is not None and part.curves is not None:
            curves[rows] += (part.curves - curves[rows]) * share[:, None, None]
        weights[rows] += part.weights
    return ExplicitPoses(instances, weights, poses, curves)
