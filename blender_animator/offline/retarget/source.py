"""Motion from a file that was not made for our rig."""

from dataclasses import dataclass

import numpy as np

from ...model.arrays import Floats
from ...model.clip import Clip
from ...model.pose import Pose
from ...model.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class SourceAnimation:
    name: str
    rate: float  # frames a second
    skeleton: Skeleton  # its bind matrices are the file's rest pose
    joints: Floats  # (frames, bones, 4, 4) in the skeleton's model space; two frames or more

    @property
    def moves(self) -> bool:
        return not np.allclose(self.joints, self.joints[0], rtol=1e-5, atol=1e-6)

    def clip(self) -> Clip:
        return Clip(self.name, self.rate, Pose.from_matrices(self.skeleton.to_local(self.joints)))


def limb_span(skeleton: Skeleton) -> float:
    """The longest way along the bones between two joints, whatever the pose: on a person, from hand to foot."""
    heads = skeleton.bind[:, :3, 3]
    reach, longest = np.zeros(len(skeleton)), 0.0
    for bone, parent in reversed(list(enumerate(skeleton.parents.tolist()))):
        if parent >= 0:
            through = reach[bone] + float(np.linalg.norm(heads[bone] - heads[parent]))
            longest = max(longest, reach[parent] + through)
            reach[parent] = max(reach[parent], through)
    return longest
