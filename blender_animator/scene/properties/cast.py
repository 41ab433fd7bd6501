"""Who plays what. An action's slots may move the rig, a control rig, IK targets, props and their data all at once."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import bpy
from bpy.types import ID, Action, Object

from ..versions import all_channels, channels_in_use, channels_of, keyed_bones, players_of, slot_of
from .partners import partners_by_track, track_names
from .relations import (
    ancestors_of,
    deformers_of,
    following,
    helper_channels,
    influences_of,
    influencing,
    moves_object,
    reached,
    targets_of,
)
from .visibility import is_drawable, is_shown, never_renders

Roles = dict[ID, Any]  # the channels that each owner plays

# Where the owners of each type of slot are kept. Other types can't move a vertex.
_OWNERS = {
    "OBJECT": "objects",
    "ARMATURE": "armatures",
    "KEY": "shape_keys",
    "MESH": "meshes",
    "CURVE": "curves",
    "LATTICE": "lattices",
    "NODETREE": "node_groups",
}


def bone_names(owner: Any) -> set[str]:
    return set(owner.data.bones.keys()) if getattr(owner, "type", "") == "ARMATURE" else set()


class Cast:
    """All that takes part in a model's clips, found when first asked for. Make a new one once the scene has changed."""

    def __init__(self, rig: Object) -> None:
        self.rig = rig

    @cached_property
    def controls(self) -> list[Object]:
        """The armatures that are there to pose the rig."""
        others = [obj for obj in bpy.data.objects if obj.type == "ARMATURE" and obj != self.rig]
        if not others or not self.rig.pose:
            return []
        led = [{target for each in bone.constraints for target in targets_of(each)} for bone in self.rig.pose.bones]

        def is_character(owner: Any) -> bool:
            return owner in others and 2 * sum(owner in each for each in led) <= len(led) and has_skin(owner)

        # The search stops at another character: a horse's controls aren't its rider's.
        found = reached([self.rig], lambda owner: () if is_character(owner) else influences_of(owner))
        return [obj for obj in found if obj in others and not is_character(obj)]

    @property
    def leads(self) -> list[Object]:
        return [self.rig, *self.controls]

    @cached_property
    def followers(self) -> list[Object]:
        """The rig, what follows it or its controls, and the props that its actions move through slots of their own."""
        found = following([self.rig, *(obj for obj in self.controls if not has_skin(obj))])
        props = self._loose_props(set(self.leads if self.rig.pose else found)) - {*found, *ancestors_of(self.rig)}
        props = {obj for obj in props if not any(_is_rigged(each) for each in following([obj]))}
        return following([*found, *props]) if props else found

    @cached_property
    def armatures(self) -> list[Object]:
        """Those that pose the model: the rig, its controls, and the rigs of what it carries."""
        deformers = (each for obj in self.followers for each in deformers_of(obj))
        return [obj for obj in dict.fromkeys([*self.followers, *self.controls, *deformers]) if obj.pose]

    @cached_property
    def members(self) -> list[ID]:
        """The followers and all that they depend on."""
        return influencing(self.followers)

    @cached_property
    def movers(self) -> set[ID]:
        """The members that the meshes depend on. A lamp or a camera that the model carries is none."""
        return set(influencing(obj for obj in self.followers if is_drawable(obj)))

    @cached_property
    def helpers(self) -> set[Any]:
        return helper_channels()

    def roles(self, action: Action, chosen: Any = None) -> Roles:
        """`chosen` is channels of the action that play in place of those that fit the rig best."""
        bags = all_channels(action)
        main = chosen or self._main_channels(action, bags)
        roles: Roles = {self._performer(main): main} if main else {}
        rest = [bag for bag in bags if bag != main and bag.fcurves and bag not in self.helpers]
        for bag in rest:
            roles = dict.fromkeys(self.claimants(bag), bag) | roles
        for bag in rest:
            if bag not in roles.values() and (owner := self._only_fit(bag, roles)):
                roles[owner] = bag
        for name in track_names(action, self.leads) if self.partners else ():
            roles = {owner: bag for owner, bag in self.partners.get(name, {}).items() if owner in self.members} | roles
        return roles

    @cached_property
    def partners(self) -> dict[str, Roles]:
        return partners_by_track()

    def is_facial(self, action: Action) -> bool:
        """Whether it is a clip of nothing but the model's shape keys, and not a part of other clips."""
        paths = [curve.data_path for bag in all_channels(action) for curve in bag.fcurves[:1]]
        if not paths or not all(path.startswith("key_blocks") for path in paths):
            return False
        tracks = {name for name, own in self.partners.items() if any(bag.id_data == action for bag in own.values())}
        others = (other for other in bpy.data.actions if other != action) if tracks else ()
        is_partner = any(tracks.intersection(track_names(other, self.leads)) for other in others)
        keys = [it for it in self.roles(action) if it.id_type == "KEY" and it in self.movers]
        return not is_partner and any(not self._always_plays(key, action) for key in keys)

    def _always_plays(self, key: Any, action: Action) -> bool:
        """Shape keys that were simply keyed have one action, which Blender plays whichever one the rig has."""
        others = (bag for other in bpy.data.actions if other != action for bag in all_channels(other))
        is_active = action.users == 1 and key.animation_data and key.animation_data.action == action
        return bool(is_active) and not any(key in self.claimants(bag) for bag in others)

    def _main_channels(self, action: Action, bags: list[Any]) -> Any:
        main = channels_of(action, self.rig)
        if len(bags) > 1 and main in self.helpers:
            return next((bag for bag in bags if bag not in self.helpers and _fit(bag, self.rig)), None)
        return main

    def _performer(self, bag: Any) -> ID:
        """Who plays the channels that would otherwise go to the rig."""
        if not self._has_company and not bone_names(self.rig).isdisjoint(keyed_bones(bag)):
            return self.rig
        claimants = self.claimants(bag)

        def rank(owner: ID) -> tuple[bool, bool, int, bool]:
            fit = _fit(bag, owner)
            return fit > 0, owner in claimants, fit, owner in self.controls and fit > 0

        return max(self.members, key=rank)

    @cached_property
    def _has_company(self) -> bool:
        others = any(obj.type == "ARMATURE" and obj != self.rig for obj in bpy.data.objects)
        return others and any(bone_names(owner) for owner in self.members[1:])

    def claimants(self, bag: Any) -> list[ID]:
        """Those that use the channels, or else those that the slot is named after, or that last played its namesake."""
        users, known_as = self._usage
        if (slot := slot_of(bag)) is None:
            keys = bpy.data.shape_keys if bag.id_root == "KEY" else ()
            return users[bag] or [key for key in keys if any(resolves(key, it.data_path) for it in bag.fcurves)]
        named = getattr(bpy.data, _OWNERS.get(slot.target_id_type, ""), {}).get(slot.name_display)
        namesakes = ([named] if named else []) + known_as[slot.identifier]
        keys_bones = any(keyed_bones(bag))
        return [owner for owner in users[bag] or namesakes if not keys_bones or _fit(bag, owner)]

    @cached_property
    def _usage(self) -> tuple[dict[Any, list[ID]], dict[str, list[ID]]]:
        users, known_as = defaultdict(list), defaultdict(list)
        for owner in (owner for name in _OWNERS.values() for owner in getattr(bpy.data, name)):
            if data := owner.animation_data:
                known_as[getattr(data, "last_slot_identifier", "")].append(owner)
                for player in players_of(data):
                    users[channels_in_use(player)].append(owner)
        return users, known_as

    def _only_fit(self, bag: Any, taken: Roles) -> ID | None:
        """The member that a slot of no known owner must be for."""
        slot = slot_of(bag)
        free: list[Any] = [it for it in self.members if it not in taken and it.id_type == slot.target_id_type]
        if any(keyed_bones(bag)):
            best = max(_fit(bag, owner) for owner in self.members)
            free = [owner for owner in free if _fit(bag, owner) == best > 0]
        elif slot.target_id_type == "OBJECT":
            return None  # any object has a location
        free = [owner for owner in free if any(resolves(owner, curve.data_path) for curve in bag.fcurves)]
        return free[0] if len(free) == 1 else None

    def _loose_props(self, ours: set[Object]) -> set[Object]:
        props: set[Any] = set()
        for bags in filter(lambda bags: len(bags) > 1, map(all_channels, bpy.data.actions)):
            owners = {owner for bag in bags if moves_object(bag.fcurves) for owner in self.claimants(bag)}
            if any(owner in ours for bag in bags for owner in self.claimants(bag)):
                props |= owners
        return props.intersection(bpy.context.scene.objects) if props else props


def _fit(bag: Any, owner: ID) -> int:
    """How many of the owner's bones the channels key."""
    bones = bone_names(owner)
    return len(bones.intersection(keyed_bones(bag))) if bones else 0


def has_skin(armature: Object) -> bool:
    skins: Iterable[Object] = (obj for obj in bpy.context.scene.objects if armature in deformers_of(obj))
    return any(obj.type == "MESH" and is_shown(obj) and not never_renders(obj) for obj in skins)


def _is_rigged(obj: Object) -> bool:
    return obj.type == "ARMATURE" or any(deformers_of(obj)) or any(it.type == "ARMATURE" for it in ancestors_of(obj))


def resolves(owner: ID, path: str) -> bool:
    try:
        owner.path_resolve(path)
    except ValueError:
        return False
    return True
