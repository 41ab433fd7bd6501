"""How a state that isn't played by time alone, such as distance or motion matching, plugs into an animator."""

from collections.abc import Callable
from typing import Protocol

from ..model.arrays import Bools, Floats, Ints
from ..model.compiled_graph import CompiledState
from ..model.pose import Pose


class Driver(Protocol):
    """Plays one state. Every array has one element for each of `instances`, which are distinct.

    The animator keeps the state's unwrapped progress, and spreads each advance evenly over its time. So exit times and
    events work as for any clip. Progress may go back; events and exit times then stay passed.
    """

    def enter(self, instances: Ints, offset: Floats) -> Floats:
        """The instances enter the state, at the transition's `offset`. Returns the progress they start at."""

    def advance(self, instances: Ints, progress: Floats, seconds: Floats) -> Floats:
        """Progress after `seconds` (0 or more, times the state's speed).

        Called once a step for instances in the state or fading out of it, and after `enter` for the rest of that step.
        """

    def shown(self, instances: Ints) -> Pose:
        """Local poses, shape (instances, bones)."""

    def contacts(self, instances: Ints) -> Floats:
        """How firmly each foot of `shown` is planted, 0 to 1, shape (instances, 2)."""

    def swings(self, instances: Ints) -> Floats:
        """How far each foot has yet to go before it is planted, shape (instances, 2)."""

    def is_firm(self, instances: Ints) -> Bools:
        """Where the foot lock must hold at once, even if that jolts the legs."""

    def curves(self, instances: Ints) -> Floats:
        """The mix of named curves that goes with `shown`. Asked only if some clip animates one."""


# Asked once for each distance-matching or motion-matching state, and again after the graph is edited; a new driver is
# then entered by those already in its state. Without a driver, such a state plays its clip by time.
DriverFactory = Callable[[CompiledState], Driver]
