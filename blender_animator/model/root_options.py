"""What the artist chooses about a clip's root motion."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RootOptions:
    """The first three say what is extracted. The rest of the motion stays in the pose."""

    travel: bool = True
    height: bool = False
    turning: bool = True
    bone: str = ""  # the rig's root bone; empty to find it
    from_body: bool = False  # follow the body even where there is a root bone
    # These are worked into the keys when an action is read.
    in_place: bool = False  # what is extracted is thrown away
    recentre: bool = False
    face_forward: bool = False

    @property
    def moves_keys(self) -> bool:
        return self.in_place or self.recentre or self.face_forward
