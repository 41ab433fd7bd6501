"""Adds takes that were made for another two-legged skeleton."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Action, Object

from ...model.arrays import Floats, Ints
from ...model.errors import AnimatorError, Report
from ...model.names import listed
from ...model.skeleton import Skeleton, lineage
from ...offline.retarget.biped_transfer import BipedTransfer
from ...offline.retarget.roles import FINGER_ROLES, ROLES, SIDES, Biped, NotBiped, sided
from ...offline.retarget.source import SourceAnimation
from ...scene.properties.bone_map import bone_map_of, names_in, set_names
from ...scene.write.armature import bones_for
from ...scene.write.controls import ControlRig
from .bone_maps import body_of_pack, body_of_rig, known_pack, listed_pack

_WHOLE = 0.9  # of a skeleton's bones


@dataclass(frozen=True, eq=False)
class Retargeting:
    source: Biped
    target: Biped

    def actions(
        self, rig: Object, to_model: Floats, takes: dict[str, SourceAnimation], path: Path, report: Report
    ) -> list[Action]:
        """`takes` are by the names for their actions."""
        transfer = BipedTransfer(list(takes.values()), self.source, self.target)
        controls, actions = ControlRig(rig, self.target, to_model), []
        for done, (name, take) in enumerate(takes.items()):
            report.progress(done / len(takes), name)
            actions.append(controls.action(name, take.rate, transfer.joints(take), report))
        controls.warn(report)
        pack = listed_pack(rig, self.source.skeleton, path.stem)
        set_names(bone_map_of(rig), self.target.names)
        set_names(pack, self.source.names)
        for action, take in zip(actions, takes.values(), strict=True):
            row = pack.takes.add()
            row.action, row.take, row.file = action, take.name, _saved(path)
        if (note := self._summary(rig, pack.name)) not in report.notes:
            report.note(note)
        return actions

    def _summary(self, rig: Object, pack: str) -> str:
        def alone(biped: Biped, other: Biped) -> str:
            roles = [role for role in ROLES[1:] if role in biped.bones and role not in other.bones]
            return listed(list(dict.fromkeys("fingers" if role in FINGER_ROLES else role for role in roles)), 12)

        said = [f"The bones of {pack} are not those of '{rig.name}', so it was retargeted by the Bone Map."]
        said += [f"Only the pack has {parts}." for parts in [alone(self.source, self.target)] if parts]
        said += [f"Only the character has {parts}." for parts in [alone(self.target, self.source)] if parts]
        return " ".join(said)


def retargeting_for(
    rig: Object, target: Skeleton, to_model: Floats, takes: Sequence[SourceAnimation], pairs: Ints, path: Path
) -> Retargeting | None:
    """None where the bones can go by their names, as `pairs` has them. Refuses a file that fits in neither way."""
    source = takes[0].skeleton
    paired, bone_map = int((pairs >= 0).sum()), bone_map_of(rig)
    is_chosen = bone_map.always or bool((pack := known_pack(rig, source)) and names_in(pack))
    if not is_chosen and paired >= _WHOLE * len(target) and _keeps_hierarchy(target, source, pairs):
        return None
    which = f"'{rig.name}'"
    try:
        ours = body_of_rig(rig, to_model)
        which = path.name
        poses = np.concatenate([take.joints[:: len(take.joints) // 8 + 1] for take in takes])
        theirs = body_of_pack(rig, source, poses, path.suffix.lower() != ".bvh")
    except NotBiped as cause:
        if not is_chosen and paired >= max(0.2 * min(len(target), len(source)), 1):
            return None
        listed_pack(rig, source, path.stem)
        raise AnimatorError(
            f"{path.name} was made for another skeleton: its bones are called {listed(source.names[1:], 3)}, and those "
            f"of '{rig.name}' {listed(target.names, 3)}. Only two-legged skeletons can be retargeted, and {which} "
            f"isn't one: {cause}. If it is, choose its bones in the Bone Map (--bone-map)."
        ) from cause
    return Retargeting(theirs, ours) if is_chosen or not _names_suffice(rig, target, ours, source, pairs) else None


def _keeps_hierarchy(target: Skeleton, source: Skeleton, pairs: Ints) -> bool:
    """Whether namesakes also hang from namesakes. Names such as Bone.007 mean something else in each rig."""
    links = [(pairs[bone], pairs[parent]) for bone, parent in enumerate(target.parents.tolist()) if parent >= 0]
    kept = [above in lineage(source, bone) for bone, above in links if min(bone, above) >= 0]
    return sum(kept) >= _WHOLE * len(kept)


def _names_suffice(rig: Object, target: Skeleton, body: Biped, source: Skeleton, pairs: Ints) -> bool:
    """Whether the take names every bone from the hips out to the elbows and feet, and nothing overrules those."""
    partners = {bone.name: pair for bone, pair in zip(bones_for(rig, target), pairs.tolist(), strict=True)}
    ends = [role for side in SIDES for role in sided(side, "foot", "forearm") if role in body.bones]
    bones = [rig.pose.bones[body.skeleton.names[bone]] for end in ends for bone in body.between("hips", end)]
    is_held = any(it.enabled and it.type.startswith("COPY") for bone in bones for it in bone.constraints)
    if is_held and 2 * (pairs >= 0).sum() > len(target) + len(body.skeleton):
        is_held = False  # the take has the controls too
    return not is_held and min(partners[bone.name] for bone in bones) >= 0 and _keeps_hierarchy(target, source, pairs)


def _saved(path: Path) -> str:
    try:
        return str(bpy.path.relpath(str(path.absolute())) if bpy.data.filepath else path.absolute())
    except ValueError:  # it is on another drive
        return str(path.absolute())
