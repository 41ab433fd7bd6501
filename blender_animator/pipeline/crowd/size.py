"""How much memory a baked crowd may take."""

from collections.abc import Sequence

from ...model.character import Character
from ...model.errors import AnimatorError
from ...model.mesh import Mesh
from ...offline.pose_library import weighted_bones
from ...scene.properties.crowd import CrowdSettings

MOST_BYTES = 16e9  # this also keeps every array under the 2 GB that a .blend of Blender 4 can hold
_PLACE, _BONE, _CURVE = 24, 48, 16  # bytes for each character at each moment
_SHARING = 8  # characters to a pose that are counted on with Share Meshes
_COPIES = 2  # ours and Blender's
_CHARACTER, _TRIANGLE = 2000, 130  # bytes in Cycles


def require_room(
    character: Character, meshes: Sequence[Mesh], count: int, moments: int, settings: CrowdSettings
) -> None:
    """Before it plays. Without Share Meshes, it is assumed that no two poses are alike."""
    pose = _BONE * len(weighted_bones(meshes)) + _CURVE * len({key for clip in character.clips for key in clip.curves})
    pose //= _SHARING if settings.share_meshes else 1
    triangles = settings.detail * sum(len(mesh.triangles) for mesh in meshes) * (not settings.share_meshes)
    needed = count * (_COPIES * moments * (_PLACE + pose) + _CHARACTER + _TRIANGLE * triangles)
    if needed > MOST_BYTES:
        cheaper = "" if settings.share_meshes else ", turn on Share Meshes"
        raise AnimatorError(
            f"{count:,} of '{character.name}' over {(moments - 1) // settings.steps:,} frames could need "
            f"{needed / 1e9:,.1f} GB of memory, and the limit is {MOST_BYTES / 1e9:.0f} GB. Shorten the frame range"
            f"{cheaper}, or lower Instances to {int(count * MOST_BYTES / needed):,}."
        )


def require_room_left(name: str, used: int, share: float) -> None:
    """While it plays, in case poses are shared less than was counted on. `share` of the range took `used` bytes."""
    if _COPIES * used > MOST_BYTES:
        raise AnimatorError(
            f"Few of '{name}' are in like poses, so the crowd would need about {_COPIES * used / share / 1e9:,.1f} GB "
            f"of memory, and the limit is {MOST_BYTES / 1e9:.0f} GB. Raise the Tolerance, or shorten the frame range."
        )
