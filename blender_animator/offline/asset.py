"""A Character to the Asset that plays it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..model.arrays import Floats
from ..model.asset import Asset
from ..model.character import Character
from ..model.clip import Clip
from ..model.clip_table import ClipTable, PlayedClip
from ..model.compressed_clip import MAX_BONES, MAX_KEYS
from ..model.curves import Curve, resampled, tracks_of
from ..model.errors import AnimatorError, Report
from ..model.graph import Graph, graph_of_clips
from ..model.locomotion import LocomotionSet
from ..model.locomotion_checks import check_settings
from ..model.names import listed
from ..model.pose_database import CompiledLocomotion, PoseDatabase
from ..model.skeleton import AssetSkeleton
from .clips.compression import compress_clips
from .clips.curves import mirrored, named_curves_of
from .clips.root_motion import extract_root_motion, leaves_its_root, without_root_motion
from .clips.skin_error import SkinError, automatic_precision
from .graph.compiler import Links, compile_graph, mirrored_clips
from .locomotion.compiler import compile_locomotion, heeds_locomotion
from .locomotion.database import PreparedDatabase, database_inputs, prepare_database
from .locomotion.ik import IKBuilder
from .locomotion.search_sets import idle_frames, standing_set
from .locomotion.travel import with_travel
from .mirror_images import ClipMirror

AUTOMATIC = 0.0  # as a precision: one that follows the character's height


def build_asset(character: Character, precision: float | None = None, report: Report | None = None) -> Character:
    """The character with its asset. Its clips are compressed to `precision` metres, or exact where that is None."""
    return AssetBuilder().build(character, precision, report or Report())


class AssetBuilder:
    """Keeps what it has made, so that after an edit it builds only what the edit touches."""

    def __init__(self) -> None:
        self._clips: _ClipEncoder | None = None
        self._takes: _Takes | None = None
        self._ik = IKBuilder()

    @property
    def prepared(self) -> PreparedDatabase | None:
        """The exact takes behind the last asset's pose database."""
        return self._takes.prepared if self._takes else None

    def build(
        self, character: Character, precision: float | None, report: Report, locomotion: bool = True
    ) -> Character:
        """Without `locomotion`, distance-matching states play by time, and motion-matching states are empty."""
        curves = named_curves_of(character)
        if not self._clips or self._clips.basis != (character.skeleton, character.meshes, curves, precision):
            self._clips, self._takes = _ClipEncoder(character, curves, precision), None
        encoder, clips = self._clips, character.clips
        graphs = [character.graph or graph_of_clips([clip.name for clip in clips])]
        named = {clip.name: (place, float(clip.seconds)) for place, clip in enumerate(clips) if clip.name}
        links, poses, compiled, error = Links(encoder.skeleton.names, named, len(clips)), [encoder.rest], None, 0.0
        if locomotion and (character.locomotion or heeds_locomotion(character)):
            compiled, links, error = self._locomotion(character, encoder, links, graphs, poses, report)
        images = encoder.mirror_images(clips, mirrored_clips(graphs[0]))
        links = replace(links, mirrored={it.name: place for place, it in enumerate(images, len(clips) + len(poses))})
        animation, paths, worst = encoder.animation(clips, poses, images, graphs[0].root_motion, report)
        compiled_graphs = tuple(compile_graph(graph, links) for graph in graphs)
        skeleton, precision, worst = encoder.skeleton, encoder.precision, max(error, worst)
        return character.with_asset(
            Asset(
                skeleton,
                precision,
                worst,
                animation,
                len(clips),
                character.frame_limit,
                np.ascontiguousarray(paths[:, :3]),
                paths[:, 3].copy() if paths[:, 3].any() else np.zeros(0, paths.dtype),
                compiled_graphs,
                compiled,
                named_curves=curves,
                ik=self._ik.build(character, compiled.database if compiled else None, animation, paths[:, :3], report),
            )
        )

    def _locomotion(
        self,
        character: Character,
        encoder: "_ClipEncoder",
        links: Links,
        graphs: list[Graph],
        poses: list[Clip],
        report: Report,
    ) -> tuple[CompiledLocomotion, Links, float]:
        """Adds to `graphs` and `poses`. Also returns the takes' worst error."""
        own = Report(on_progress=report.on_progress)
        check_settings(character.locomotion or LocomotionSet(), own)
        if not self._takes or self._takes.inputs != database_inputs(character):
            self._takes = _Takes.of(character, encoder, Report(on_progress=report.on_progress))
        takes = self._takes
        own.warnings += takes.warnings
        compiled, searched, stand_in = compile_locomotion(character, takes.prepared, takes.database, own)
        graphs += filter(None, [stand_in])
        choosers = {}
        for place, name in enumerate(searched):
            idle = takes.idle_clip(compiled, place)
            poses += [idle] * (idle not in poses)
            choosers[name] = place, links.rest_clip + poses.index(idle)
        curves = {name: place for place, name in enumerate(takes.prepared.curves if takes.prepared else ())}
        return compiled, replace(links, curves=curves, choosers=choosers), takes.error


class _Encoded(NamedTuple):
    clip: PlayedClip
    error: float
    root_motion: Floats


class _ClipEncoder:
    """For one skeleton, set of meshes, set of named curves and precision."""

    def __init__(self, character: Character, curves: tuple[Curve, ...], precision: float | None) -> None:
        skeleton, meshes = character.skeleton, character.meshes
        self.basis, self._name, self._exact = (skeleton, meshes, curves, precision), character.name, skeleton
        self.curves = curves
        if precision is not None and len(skeleton) > MAX_BONES:
            raise AnimatorError(
                f"{character.name} has {len(skeleton):,} bones, and the runtime file holds {MAX_BONES:,}. Export fewer."
            )
        self.skeleton = AssetSkeleton.of(skeleton, float if precision is None else np.float32)
        self.precision = 0.0 if precision is None else precision or automatic_precision(meshes, skeleton)
        self.rest = Clip("", 1.0, self.skeleton.rest[None][np.zeros(2, int)])
        self._skin = SkinError(self.skeleton, meshes) if self.precision else None
        self._encoded: dict[tuple[Clip, bool], _Encoded] = {}
        self._table = ClipTable(self.skeleton, ())
        self._images: dict[Clip, Clip] = {}

    @cached_property
    def _mirror(self) -> ClipMirror:
        return ClipMirror(self._exact)

    def mirror_images(self, clips: Sequence[Clip], names: set[str]) -> list[Clip]:
        wanted = [clip for clip in clips if clip.name in names] if names else []
        self._images = {clip: self._images.get(clip) or self._image(clip) for clip in wanted}
        return list(self._images.values())

    def _image(self, clip: Clip) -> Clip:
        return replace(self._mirror.image(clip), curves=mirrored(clip.curves, self.curves))

    def animation(
        self, clips: Sequence[Clip], poses: Sequence[Clip], images: Sequence[Clip], root_motion: bool, report: Report
    ) -> tuple[ClipTable, Floats, float]:
        """The clips, the poses and the mirror images, their root motion if it is taken out, and the worst error."""
        wanted = [*((clip, root_motion) for clip in clips), *((pose, False) for pose in poses)]
        wanted += [(image, root_motion) for image in images]
        self._check_size([clip for clip, _ in wanted])
        new = [key for key in dict.fromkeys(wanted) if key not in self._encoded]
        if behind := [clip.name for clip, in_place in new if in_place and leaves_its_root(self._exact, clip)]:
            report.warn(
                f"The root bone stands still in {listed(behind)} while the body walks off, so there is no root motion. "
                "To take it from the hips, turn on Follow Body (--follow-body)."
            )
        sources, paths = [], []
        for clip, in_place in new:
            path = extract_root_motion(self._exact, clip) if in_place else np.zeros((clip.frames, 4))
            paths.append(path.astype(self.skeleton.bind.dtype))
            sources.append(without_root_motion(self._exact, clip, paths[-1].astype(float)) if path.any() else clip)
        for key, (played, error), path in zip(new, self.encoded(sources, report), paths, strict=True):
            self._encoded[key] = _Encoded(played, error, path)
        self._encoded = {key: self._encoded[key] for key in wanted}
        played_clips, errors, paths = zip(*(self._encoded[key] for key in wanted), strict=True)  # type: ignore[assignment]
        if played_clips != self._table.clips:
            previous, self._table = self._table, ClipTable(self.skeleton, played_clips, self.curves)
            self._table.adopt(previous)
        return self._table, np.concatenate(paths)[: None if root_motion else 0], max(errors)

    def encoded(self, clips: Sequence[Clip], report: Report) -> Sequence[tuple[PlayedClip, float]]:
        """Each with its worst error."""
        self._check_size(clips)
        if not self._skin:
            return [(clip, 0.0) for clip in clips]
        pairs = zip(clips, compress_clips(clips, self._skin, self.precision, report), strict=True)
        return [(replace(bones, curve_tracks=tracks_of(c.curves, self.curves)), error) for c, (bones, error) in pairs]

    def _check_size(self, clips: Sequence[Clip]) -> None:
        frames, most = sum(clip.frames for clip in clips), MAX_KEYS // max(len(self.skeleton), 1)
        if self._skin and frames > most:
            raise AnimatorError(
                f"{self._name} has {frames:,} frames in all, and with its bones the runtime file holds {most:,}. "
                "Export fewer clips, or lower the sample rate."
            )


@dataclass(frozen=True, eq=False)
class _Takes:
    inputs: object
    prepared: PreparedDatabase | None
    database: PoseDatabase | None
    error: float
    warnings: list[str]
    idle_clips: dict[tuple[int, tuple[int, ...]], Clip]

    @classmethod
    def of(cls, character: Character, encoder: _ClipEncoder, report: Report) -> "_Takes":
        databases = character.locomotion.databases if character.locomotion else ()
        prepared = prepare_database(with_travel(character, {t.clip for d in databases for t in d.takes}), report)
        encoded = encoder.encoded(prepared.clips if prepared else [], report)
        poses, error = (
            ClipTable(encoder.skeleton, tuple(c for c, _ in encoded), encoder.curves),
            max((e for _, e in encoded), default=0.0),
        )
        return cls(
            database_inputs(character),
            prepared,
            prepared.playing(poses) if prepared else None,
            error,
            report.warnings,
            {},
        )

    def idle_clip(self, locomotion: CompiledLocomotion, chooser: int) -> Clip:
        """What a matching state plays when nothing drives it."""
        assert self.prepared and self.database
        take, frames = key = idle_frames(
            self.database, locomotion.search_sets[standing_set(locomotion.choosers[chooser])]
        )
        source = self.prepared.takes[take]
        curves = resampled(source.curves, np.array(frames, float))
        return self.idle_clips.setdefault(key, Clip("", self.database.rate, source.keys[list(frames)], curves=curves))
