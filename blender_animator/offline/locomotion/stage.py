"""Where a pack's clips stand and which way they face, so that its loops and jumps all share one root."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...model import quaternions
from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.curves import resampled
from ...model.errors import AnimatorError
from ...model.ground import turned, wrapped
from ...model.locomotion import ClipRange
from ...model.pose import Pose
from ...model.pose_database import BipedBones
from ...model.skeleton import Skeleton, invert, lineage
from ...model.vectors import length
from .biped import branch_sizes
from .takes import PreparedTake

_ASKEW = np.radians(85)  # a strafe turns the hips up to this far from the way that the character faces
_OFF_CENTRE = 0.35  # an adult's metres from the origin, within which a clip is taken to be made round it


@dataclass(frozen=True, eq=False)
class Stage:
    skeleton: Skeleton
    body: BipedBones
    clips: Sequence[Clip]

    @cached_property
    def _starts(self) -> Floats:
        """Each clip's first pose."""
        return self.skeleton.to_model(np.stack([clip.keys[0].matrices() for clip in self.clips]).astype(float))

    @cached_property
    def facing(self) -> float | None:
        """The heading that most clips share. Raw capture has none."""
        headings = self.headings(self._starts)
        usual = float(headings[np.abs(wrapped(headings - headings[:, None])).sum(axis=1).argmin()])
        square = round(usual / (np.pi / 2)) * np.pi / 2
        usual = square if abs(usual - square) < 0.5 else usual
        return usual if (np.abs(wrapped(headings - usual)) < 0.8).mean() >= 0.5 else None

    @cached_property
    def floor(self) -> float:
        """The height of a planted toe in most clips."""
        return float(np.median(self._starts[:, self.body.toes + self.body.feet, 2, 3].min(axis=1)))

    @cached_property
    def hips_height(self) -> float:
        """Above the floor, when standing."""
        return float(np.percentile(self._starts[:, self.body.hips, 2, 3], 70, method="higher")) - self.floor

    @cached_property
    def spine(self) -> list[int]:
        """From above the hips to the chest, where the arms branch off."""
        skeleton, sizes, line = self.skeleton, branch_sizes(self.skeleton), [self.body.hips]
        for end in (*self.body.feet, *(self.body.thighs or ())):
            sizes[lineage(skeleton, end)] = 0
        while sizes[children := np.flatnonzero(skeleton.parents == line[-1])].any():
            if len(line) > 1 and (sizes[children] >= 3).sum() >= 2:
                break
            line.append(int(children[sizes[children].argmax()]))
        return line[1:]

    @cached_property
    def shin_tips(self) -> Floats:
        """Where each foot usually is as seen from its knee, shape (2, 4)."""
        assert self.body.knees
        return np.median((invert(self._starts[:, self.body.knees]) @ self._starts[:, self.body.feet])[..., 3], axis=0)

    def headings(self, model: Floats) -> Floats:
        """Of the hips."""
        across = model[:, self.body.hips, :3, :3] @ self.body.left
        return np.arctan2(across[:, 1], across[:, 0])

    def model(self, clip: Clip, take: ClipRange, rate: float) -> tuple[Floats, float]:
        """The stretch's model matrices at about `rate`, and its seconds."""
        start, end = max(take.start, 0.0), min(take.end, clip.seconds)
        if not start < end:
            raise AnimatorError(
                f"Trimming '{clip.name}' to {take.start:g}-{take.end:g} s leaves nothing of its {clip.seconds:.2f} s. "
                "Widen the range."
            )
        times = np.linspace(start, end, max(round((end - start) * rate), 1) + 1)
        return self.skeleton.to_model(clip.sample(times).matrices().astype(float)), end - start

    def centred(self, model: Floats, authored: bool) -> tuple[Floats, Floats]:
        """On the spot and facing -Y, and the travel (2,) that was taken out. Heights stay.

        An `authored` clip keeps its place and facing within the pack.
        """
        hips, heading = model[:, self.body.hips, :2, 3], float(np.unwrap(self.headings(model)).mean())
        if authored and self.facing is not None and abs(wrapped(np.array(heading - self.facing))) < _ASKEW:
            heading = self.facing
        travel = hips[-1] - hips[0]
        travel = travel * (length(travel) > 0.2 * self.body.size)
        path = np.linspace(0, 1, len(model))[:, None] * travel
        centre = (hips - path).mean(axis=0)
        if not authored or length(centre) > _OFF_CENTRE * self.body.size:
            path += centre
        model = model.copy()
        model[..., :2, 3] -= path[:, None]
        return yaw_matrix(-heading) @ model, turned(travel, np.array(-heading))

    def keys(self, model: Floats) -> Pose:
        """Local poses. Bones above the hips go to rest, as in every take."""
        model, above = model.copy(), lineage(self.skeleton, self.body.hips)[:-1]
        model[:, above] = self.skeleton.bind[above]
        keys = Pose.from_matrices(self.skeleton.to_local(model))
        return Pose(keys.translation, quaternions.continuous(keys.rotation), keys.stretch)

    def take(self, source: ClipRange, model: Floats, rate: float, contacts: Floats, times: Floats) -> PreparedTake:
        """A loop on the spot. `times` are its frames' seconds in the clip."""
        keys, clip = self.keys(model), next(clip for clip in self.clips if clip.name == source.clip)
        keys = Pose(*(part.astype(np.float32) for part in (keys.translation, keys.rotation, keys.stretch)))
        places, airborne = model[..., :3, 3].astype(np.float32), np.full(len(model), not contacts.any())
        root, curves = np.zeros((len(model), 3)), resampled(clip.curves, times * clip.rate)
        return PreparedTake(source, rate, True, True, keys, places, root, contacts, airborne, curves=curves)


def yaw_matrix(angle: float) -> Floats:
    matrix = np.eye(4)
    matrix[:2, :2] = (np.cos(angle), -np.sin(angle)), (np.sin(angle), np.cos(angle))
    return matrix
