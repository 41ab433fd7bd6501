"""Gives an animator's distance-matching and motion-matching states their drivers."""

from collections.abc import Callable

from ....model.compiled_graph import CompiledState, StateKind
from ....model.pose_database import CompiledLocomotion
from ..movement.snapshot import Snapshot
from .chooser import ChooserTable, PoseSearch
from .distance_matching import DistanceDriver
from .foot_phase import FootPhase
from .motion_matching import MatchingDriver

AnyDriver = MatchingDriver | DistanceDriver


class Drivers:
    """A DriverFactory. Drivers of `previous` play on where an edit leaves their state and the database as they were."""

    def __init__(
        self, locomotion: CompiledLocomotion, snapshot: Callable[[], Snapshot], previous: "Drivers | None" = None
    ) -> None:
        self.database, self._locomotion, self._snapshot = locomotion.database, locomotion, snapshot
        features = self.database.features if self.database else None
        self._searches = [PoseSearch(each, features) for each in locomotion.search_sets] if features else []
        self.by_state: dict[str, tuple[CompiledState, AnyDriver]] = {}
        self._earlier = previous.by_state if previous and previous.database is self.database else {}

    @property
    def phases(self) -> list[FootPhase]:
        """Of the distance-matched stops."""
        return [each.phase for _, each in self.by_state.values() if isinstance(each, DistanceDriver) and each.phase]

    def __call__(self, state: CompiledState) -> AnyDriver:
        assert self.database
        was, driver = self._earlier.get(state.id, (state, None))
        if (was.kind, was.curve, was.distance_mode, was.loop) != (
            state.kind,
            state.curve,
            state.distance_mode,
            state.loop,
        ):
            driver = None
        settings = self._locomotion.matching
        if state.kind is StateKind.MATCHING:
            chooser = ChooserTable(self._locomotion.choosers[state.chooser], self._searches)
            if not isinstance(driver, MatchingDriver):
                driver = MatchingDriver(self.database, chooser, settings, self._snapshot)
            driver.select(chooser)
        driver = driver or DistanceDriver(self.database, state, settings, self._snapshot)
        driver.player.settings = settings
        self.by_state[state.id] = state, driver
        return driver
