"""Keeps the poses of a driven run. Steering and live edits can't be played again, as a graph's run can."""

import math
from collections import deque

import numpy as np

from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.errors import AnimatorError
from ...model.pose import Pose
from ...runtime.animator import Animator
from ...runtime.attachments import world_transforms
from ...runtime.evaluate import local_pose

_LONGEST = 300.0  # seconds
_CLOSEST = 1 / 65  # seconds between poses


class PoseRecorder:
    """Of one instance. It starts over when another is watched, or the skeleton changes."""

    def __init__(self) -> None:
        self._subject: object = None
        self._times: deque[float] = deque()
        self._poses: deque[Floats] = deque()  # (bones, 4, 4) parent-local, with the roots in the world

    def add(self, animator: Animator, instance: int) -> None:
        skeleton, instances = animator.stepper.clips.skeleton, np.array([instance])
        if (instance, skeleton.names) != self._subject:
            self._subject, self._times, self._poses = (instance, skeleton.names), deque(), deque()
        if self._times and animator.time - self._times[-1] < _CLOSEST:
            return
        local, roots = (
            local_pose(animator.stepper.clips, animator.stepper.samples(), instances).matrices()[0],
            skeleton.parents < 0,
        )
        local[roots] = world_transforms(animator.positions[instances], animator.headings[instances]) @ local[roots]
        self._times.append(animator.time)
        self._poses.append(local.astype(np.float32))
        while self._times[0] < animator.time - _LONGEST:
            self._times.popleft()
            self._poses.popleft()

    def clip(self, name: str, rate: float, last_seconds: float) -> Clip:
        """The end of the run, sampled at `rate`."""
        known = np.array(self._times)
        steps = math.floor(min(np.ptp(known) if len(known) else 0, last_seconds) * rate + 1e-6)
        if steps < 1:
            raise AnimatorError("The character has not moved for a whole frame yet. Drive it, then record.")
        places = np.interp(known[-1] - np.arange(steps, -1, -1) / rate, known, np.arange(len(known)))
        before, poses = np.minimum(places.astype(int), len(known) - 2), np.array(self._poses)
        earlier, later = (Pose.from_matrices(poses[before + step].astype(float)) for step in (0, 1))
        return Clip(name, rate, earlier.blend(later, (places - before)[:, None]))
