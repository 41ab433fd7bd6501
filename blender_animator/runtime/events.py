"""What a step reports: the states entered and the events fired."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, overload

import numpy as np

from ..model.arrays import Bools, Floats, Ints
from .arguments import number_of, warn_if_unknown


class _Fields(NamedTuple):
    time: float  # seconds since the animator was made
    kind: str  # "enter" or "event"
    name: str  # the state's, or the event's Script::Method
    instance: int
    layer: str


class PlaybackEvent(_Fields):
    """What an event carries is no part of the tuple, which programs unpack into five names."""

    number: float = 0.0
    text: str = ""

    def __repr__(self) -> str:
        carried = "".join(f", {name}={value!r}" for name, value in vars(self).items())
        return f"{super().__repr__()[:-1]}{carried})"


class Label(NamedTuple):
    kind: str
    name: str
    layer: str
    number: float
    text: str

    def event(self, time: float, instance: int) -> PlaybackEvent:
        event = PlaybackEvent(time, self.kind, self.name, instance, self.layer)
        if self.number or self.text:
            event.number, event.text = self.number, self.text
        return event


class Labels:
    """Numbers each label, so that a step records plain arrays."""

    def __init__(self) -> None:
        self.codes: dict[Label, int] = {}

    def code(self, kind: str, name: str, layer: str, number: float = 0.0, text: str = "") -> int:
        return self.codes.setdefault(Label(kind, name, layer, number, text), len(self.codes))

    def are_events(self, functions: Container[str]) -> Bools:
        """For each code, whether it is an event that calls one of `functions`."""
        return np.array([label.kind == "event" and label.name in functions for label in self.codes])


class Log:
    """One step's records, in the order that each instance met them."""

    def __init__(self) -> None:
        self.parts: list[tuple[Ints, Floats, Ints]] = []

    def add(self, instances: Ints, times: Floats, codes: Ints) -> None:
        if len(instances):
            self.parts.append((instances, times, codes))

    def columns(self) -> tuple[Ints, Floats, Ints]:
        if not self.parts:
            return np.zeros(0, int), np.zeros(0), np.zeros(0, int)
        instances, times, codes = map(np.concatenate, zip(*self.parts, strict=True))
        return instances, times, codes


class PlaybackEvents(Sequence[PlaybackEvent]):
    """What one step did, in time order. A crowd's records stay in arrays until they are read."""

    def __init__(self, labels: Labels, instances: Ints, times: Floats, codes: Ints) -> None:
        self._labels, self._instances, self._times, self._codes = labels, instances, times, codes

    def of(self, instance: int) -> list[PlaybackEvent]:
        """Those of one instance."""
        return self._where(self._instances == number_of(instance, "instance"))

    def instances(self, name: str) -> Ints:
        """The instances that entered the state or fired the event called `name`, once for each time."""
        warn_if_unknown(name, {label.name for label in self._labels.codes}, "state or event")
        codes = [code for label, code in self._labels.codes.items() if label.name == name]
        return self._instances[np.isin(self._codes, codes)]

    def __len__(self) -> int:
        return len(self._codes)

    def __iter__(self) -> Iterator[PlaybackEvent]:
        return iter(self._all)

    @overload
    def __getitem__(self, index: int) -> PlaybackEvent: ...
    @overload
    def __getitem__(self, index: slice) -> list[PlaybackEvent]: ...
    def __getitem__(self, index: int | slice) -> PlaybackEvent | list[PlaybackEvent]:
        return self._all[index]

    def __repr__(self) -> str:
        return f"PlaybackEvents({self._all})"

    @cached_property
    def _all(self) -> list[PlaybackEvent]:
        return self._where(np.ones(len(self), bool))

    def _where(self, chosen: np.ndarray) -> list[PlaybackEvent]:
        rows = chosen.nonzero()[0]
        if not len(rows):
            return []
        rows = rows[np.argsort(self._times[rows], kind="stable")]
        labels = list(self._labels.codes)
        columns = self._times[rows].tolist(), self._codes[rows].tolist(), self._instances[rows].tolist()
        return [labels[code].event(time, instance) for time, code, instance in zip(*columns, strict=True)]
