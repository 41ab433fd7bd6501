"""What an Animator needs of the rules that it plays by: ours, or the classic engine's."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ..model.arrays import Floats, Ints
from ..model.asset import Asset
from ..model.compiled_graph import CompiledGraph
from .events import Labels
from .parameters import Parameters
from .samples import Samples


class Status(NamedTuple):
    state: str  # id
    progress: float  # unwrapped
    transition: str = ""  # id of the one that is blending
    share: float = 1.0  # of that blend


class Rules(ABC):
    """Layers, states and parameters are given by their places."""

    def __init__(self, asset: Asset, graph: CompiledGraph, count: int, old: "Rules | None") -> None:
        self.asset, self.graph, self.clips, self.labels = asset, graph, asset.animation, Labels()
        self.parameters = Parameters(graph, count)
        self.layer_weights = [np.full(count, layer.weight) for layer in graph.layers]
        if old:
            self.parameters.carry_on(old.parameters)

    def set(self, parameter: int, instances: Ints, values: Floats) -> None:
        self.parameters.set(parameter, instances, values)

    def set_layer_weight(self, layer: int, instances: Ints, weights: Floats) -> None:
        self.layer_weights[layer][instances] = weights

    @abstractmethod
    def step(self, dt: float, speeds: Floats) -> tuple[Ints, Floats, Ints]:
        """Returns who met what: instances, seconds into the step, and labels."""

    @abstractmethod
    def move(self, positions: Floats, headings: Floats) -> None:
        """Add the last step's root motion."""

    @abstractmethod
    def play(self, layer: int, instances: Ints, states: Ints, progress: Floats, announce: bool) -> None: ...

    @abstractmethod
    def states(self, layer: int, instances: Ints) -> Ints: ...

    @abstractmethod
    def progress(self, layer: int, instances: Ints) -> Floats: ...

    @abstractmethod
    def status(self, layer: int, instance: int) -> Status: ...

    @abstractmethod
    def samples(self) -> Samples:
        """They may be shared until something changes, so only read them. The number of slots follows need."""

    @abstractmethod
    def records(self) -> np.ndarray:
        """The classic shader's."""
