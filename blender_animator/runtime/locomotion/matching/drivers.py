"""Gives an animator's distance-matching and motion-matching states their drivers."""

from collections.abc import Callable

from ....model.character import Character
from ....model.errors import Report
from ....model.graph import DistanceMotion, MatchingMotion, State
from ....model.locomotion import Chooser, LocomotionSet
from ....offline.locomotion.database import PoseDatabase, build_database, database_inputs
from ..movement.controller import Controller
from ..movement.snapshot import Snapshot
from .chooser import SearchSets
from .distance_matching import DistanceDriver
from .motion_matching import MatchingDriver

AnyDriver = MatchingDriver | DistanceDriver


class Drivers:
    """A DriverFactory. It keeps what `previous` built, and where it was playing, as far as an edit allows."""

    def __init__(
        self, character: Character, snapshot: Callable[[], Snapshot], report: Report, previous: "Drivers | None" = None
    ) -> None:
        self.settings, self._snapshot, self._report = character.locomotion or LocomotionSet(), snapshot, report
        self._inputs = database_inputs(character)
        kept = previous if previous and previous._inputs == self._inputs else None
        self.database: PoseDatabase | None = kept.database if kept else build_database(character, report)
        self.by_state: dict[str, tuple[State, AnyDriver]] = {}
        self._earlier = kept.by_state if kept else {}

    def __call__(self, state: State) -> AnyDriver | None:
        known = self.by_state.get(state.id) or self._earlier.get(state.id)
        old = known[1] if known and (known[0].motion, known[0].loop) == (state.motion, state.loop) else None
        driver: AnyDriver | None = None
        motion, matching = state.motion, self.settings.matching
        search_sets = self._search_sets(state.name, motion) if isinstance(motion, MatchingMotion) else None
        if self.database and search_sets:
            driver = old or MatchingDriver(self.database, search_sets, matching, self._snapshot)
            assert isinstance(driver, MatchingDriver)
            driver.select(search_sets)
        elif isinstance(motion, DistanceMotion) and self.database and motion.motion.clip in self.database.curves:
            driver = old or DistanceDriver(self.database, motion, state.loop, matching, self._snapshot)
        if driver:
            driver.player.settings = matching
            self.by_state[state.id] = state, driver
        return driver

    def _search_sets(self, state: str, motion: MatchingMotion) -> SearchSets | None:
        if not self.database or not self.database.features:
            self._report.warn(f"The state '{state}' has no poses to match, so it is empty. Add clips to a database.")
            return None
        if motion.database and motion.database not in self.database.databases:
            self._report.warn(
                f"The state '{state}' searches '{motion.database}', which is empty or missing, so it searches "
                "every database. Choose another."
            )
        chooser = Chooser((), (motion.database,)) if motion.database else self.settings.chooser
        return SearchSets(self.database, chooser, self.settings.matching.end_margin)


def standing_drivers(character: Character, count: int) -> Drivers:
    """For an animator with no controller: its matching states show characters that stand still."""
    snapshot = Controller(character, count).snapshot
    return Drivers(character, lambda: snapshot, Report())
