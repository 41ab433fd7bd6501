"""What happens to the pose after all layers are blended: foot lock, ground IK and look-at. It also finds footsteps."""

from dataclasses import replace

import numpy as np

from ...model.arrays import Floats, Ints
from ...model.compiled_ik import CompiledIK
from ...model.ground import ramp, turned
from ...model.pose import Pose
from ...model.vectors import length
from ..curves import curves_of
from ..evaluate import batches, local_pose
from ..samples import ExplicitPoses, Samples
from ..stepper import Stepper
from .foot_lock import FootLock
from .footsteps import Footsteps
from .ground_fit import Feet, GroundFit
from .look_at import LookAt
from .placement import GroundQuery, Placement
from .planting import firmness, planting
from .soles import Soles
from .two_bone import Legs

_LEAST_LOCK = 1e-6
_FEET = (0.0, "left"), (1.0, "right")  # a footstep's number and text
_KEEPING_PACE = 0.1, 0.3  # of a cycle's pace: a slower body is on a treadmill, where no foot can stay


class _FeetState:
    def __init__(self, ik: CompiledIK, count: int) -> None:
        self.lock, self.footsteps = FootLock(ik.body, ik.max_stretch, count), Footsteps(count)
        # What the last step decided, in model space.
        self.bent = np.zeros(count, bool)
        self.shifts, self.tilts, self.rises = np.zeros((count, 2, 3)), np.zeros((count, 2, 4)), np.zeros(count)


class BodyIK:
    def __init__(self, stepper: Stepper, old: "BodyIK | None") -> None:
        """Finishes the samples of `stepper` from now on, carrying on from `old`."""
        asset, count, self._stepper = stepper.asset, len(stepper.clock), stepper
        assert asset.ik
        self.data, self._clips, body = asset.ik, asset.animation, asset.ik.body
        self._legs = Legs(asset.skeleton, body) if body.thighs else None
        self.feet, self._fit = _FeetState(self.data, count), GroundFit(self.data, count)
        self.look = LookAt(asset.skeleton, self.data.gaze, self.data.settings, count) if self.data.gaze else None
        self._soles = Soles(self.data)
        self._roots = np.flatnonzero(asset.skeleton.parents < 0)
        self.contacts, self.toes = np.zeros((count, 2)), np.zeros((count, 2, 2))  # toes: as locked, in the world
        self._shown: tuple[Samples, Samples] | None = None  # a blend, and what is shown in its place
        event, layer = self.data.settings.footstep_event.removeprefix("class "), stepper.graph.layers[0].name
        self.footstep_event = event
        self._labels = np.array([stepper.labels.code("event", event, layer, *foot) for foot in _FEET if event])
        stepper.finish = self._finished
        if old:
            self._adopt(old)

    def _adopt(self, old: "BodyIK") -> None:
        """Carry on after an edit that leaves the bones' roles alone."""
        if old.data.body == self.data.body and old.data.max_stretch == self.data.max_stretch:
            self.feet = old.feet
        if self.look and old.look:
            self.look.targets, self.look.weights = old.look.targets, old.look.weights

    def is_idle(self, ground: GroundQuery | None) -> bool:
        """Whether a step would change nothing, so that a plain crowd pays nothing."""
        settings = self.data.settings
        if settings.footstep_event or settings.lock_all_states or self.feet.bent.any() or (ground and settings.ground):
            return False
        return not (any(machine.fade.drivers for machine in self._stepper.machines) or len(self._lookers()))

    def step(self, at: Placement, ground: GroundQuery | None, dt: float) -> tuple[Ints, Floats, Ints] | None:
        """Returns the footsteps: instances, seconds into the step, and labels."""
        settings, blend = self.data.settings, self._stepper.blended()
        contacts, paces, matched, swings = planting(self._stepper, self.data)
        contacts *= ~at.in_air[:, None]
        ground = ground if settings.ground else None
        locks = np.maximum(matched * (matched > _LEAST_LOCK), settings.lock_all_states) * (self.data.max_stretch > 0)
        self.feet.bent = (locks.any(axis=1) | bool(ground)) & bool(self._legs)
        self.feet.lock.firm = firmness(self._stepper)
        self.feet.lock.forget(~locks.any(axis=1))
        self._fit.known &= bool(ground)
        instances = self._active()
        pose = self._blended(blend, instances)
        if len(rows := self.feet.bent[instances].nonzero()[0]):
            chosen = instances[rows]
            feet = np.stack([contacts, locks, paces, swings])[:, chosen]
            self._step_feet(chosen, _part(pose, rows), at[chosen], feet, ground, dt)
        self._apply_feet(instances, pose)
        if self.look and len(lookers := self._lookers()):
            self.look.step(lookers, pose[np.searchsorted(instances, lookers)], at[lookers], dt)
        self._apply_look(instances, pose)
        self._shown = blend, self._replaced(blend, instances, pose)
        self.contacts = contacts * ~self.feet.lock.is_stepping()
        if not len(self._labels):
            return None
        instances, sides, seconds = self.feet.footsteps.step(self.contacts, dt)
        return instances, seconds, self._labels[sides]

    def _finished(self, blend: Samples) -> Samples:
        """`blend`, bent as the last step decided. It may have changed since, as by a cut."""
        if not self._shown or self._shown[0] is not blend:
            if not len(instances := self._active()):
                return blend
            pose = self._blended(blend, instances)
            self._apply_feet(instances, pose)
            self._apply_look(instances, pose)
            self._shown = blend, self._replaced(blend, instances, pose)
        return self._shown[1]

    def _lookers(self) -> Ints:
        return self.look.active().nonzero()[0] if self.look else np.zeros(0, int)

    def _active(self) -> Ints:
        return (self.feet.bent | (self.look.active() if self.look else False)).nonzero()[0]

    def _blended(self, blend: Samples, instances: Ints) -> Pose:
        own = blend.layers[0].explicit
        if own and len(blend.layers) == 1 and np.array_equal(own.instances, instances) and (own.weights == 1).all():
            return own.poses[np.arange(len(instances))]
        pose = Pose.zeros(len(instances), len(self._clips.skeleton))
        for rows in batches(self._clips, np.arange(len(instances))) if len(instances) else ():
            pose[rows] = local_pose(self._clips, blend, instances[rows])
        return pose

    def _step_feet(
        self,
        instances: Ints,
        pose: Pose,
        at: Placement,
        planted: Floats,
        ground: GroundQuery | None,
        dt: float,
    ) -> None:
        assert self._legs
        contacts, locks, paces, swings = planted
        model, headings = self._legs.place(pose), at.headings[:, None]
        hips, knees, ankles, toes = turned(self._legs.joints(model), headings)
        keeping_pace = ramp((length(at.velocities)[:, None] + 1e-6) / (paces + 1e-6), *_KEEPING_PACE)
        shifts = self.feet.lock.step(instances, toes, at, contacts * keeping_pace * (locks > 0), dt) * locks[..., None]
        self.toes[instances] = (toes + shifts + at.positions[:, None])[..., :2]
        tilts, (rises, uneven) = np.tile((0.0, 0.0, 0.0, 1.0), (len(instances), 2, 1)), np.zeros((2, len(instances)))
        if ground:
            soles = turned(self._soles.points(self._legs.frames(model)), headings[..., None])
            contacts = contacts * ~self.feet.lock.is_stepping()[instances]
            feet = Feet(hips, knees, ankles, soles, shifts, contacts, swings)
            shifts, tilts, rises, uneven = self._fit.step(instances, feet, at, ground, dt)
        self.feet.shifts[instances], self.feet.tilts[instances] = turned(shifts, -headings), turned(tilts, -headings)
        self.feet.rises[instances] = rises
        if len(rows := uneven.nonzero()[0]):
            # Skin that partly follows the shin leaves the sole's points as the ankle bends, so try the bend first.
            self._apply_feet(chosen := instances[rows], trial := pose[rows])
            depths = self._soles.depths(self._legs.frames(self._legs.place(trial)), self.feet.tilts[chosen])
            self.feet.shifts[chosen, :, 2] += depths * uneven[rows, None]

    def _apply_feet(self, instances: Ints, pose: Pose) -> None:
        if self._legs and len(rows := self.feet.bent[instances].nonzero()[0]):
            chosen, part = instances[rows], _part(pose, rows)
            lifts = self.feet.rises[chosen, None, None] * (0, 0, 1)
            part.translation[:, self._roots] += lifts
            self._legs.shift_ankles(
                part, self._legs.place(part), self.feet.shifts[chosen] - lifts, self.feet.tilts[chosen]
            )
            if part is not pose:
                pose[rows] = part

    def _apply_look(self, instances: Ints, pose: Pose) -> None:
        if self.look and len(lookers := self._lookers()):
            rows = np.searchsorted(instances, lookers)
            self.look.apply(lookers, part := pose[rows])
            pose[rows] = part

    def _replaced(self, blend: Samples, instances: Ints, pose: Pose) -> Samples:
        """The samples with `pose` as all that `instances` show."""
        if not len(instances):
            return blend
        base, others = blend.layers[0], np.ones(len(blend.layers[0].clips), bool)
        others[instances] = False
        table, curves = self._clips.curve_table, None
        if table.any_animated:
            values = curves_of(self._clips, blend, instances, table.all)
            curves = np.stack([values, np.ones_like(values)], axis=1)
        explicit = ExplicitPoses(instances, np.ones(len(instances)), pose, curves)
        if own := base.explicit_of(rest := others.nonzero()[0]):
            explicit = _joined(explicit, replace(own, instances=rest[own.instances]))
        base = replace(base, weights=base.weights * others[:, None], explicit=explicit)
        above = (replace(layer, layer_weights=layer.layer_weights * others) for layer in blend.layers[1:])
        return replace(blend, layers=(base, *above))


def _part(pose: Pose, rows: Ints) -> Pose:
    """The pose itself where `rows` are all of it, which saves a crowd's copy."""
    return pose if len(rows) == pose.shape[0] else pose[rows]


def _joined(first: ExplicitPoses, second: ExplicitPoses) -> ExplicitPoses:
    parts = zip(vars(first.poses).values(), vars(second.poses).values(), strict=True)
    curves = first.curves
    if curves is not None:
        rest = np.zeros((len(second.weights), *curves.shape[1:])) if second.curves is None else second.curves
        curves = np.concatenate([curves, rest])
    return ExplicitPoses(
        np.concatenate([first.instances, second.instances]),
        np.concatenate([first.weights, second.weights]),
        Pose(*map(np.concatenate, parts)),
        curves,
    )
