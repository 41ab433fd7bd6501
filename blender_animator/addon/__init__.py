"""Everything the add-on registers, a module for each feature."""

from contextlib import ExitStack

from . import (
    crowd,
    exporting,
    game,
    graph,
    importing,
    language,
    locomotion,
    preview,
    retargeting,
    root_motion,
    saving,
    sidebar,
)
from .exit import let_go_at_exit

FEATURES = (
    language,
    sidebar,
    exporting,
    root_motion,
    importing,
    retargeting,
    graph,
    preview,
    crowd,
    locomotion,
    game,
    saving,
)
_undo = ExitStack()


def register() -> None:
    with ExitStack() as attempt:
        for module in FEATURES:
            module.REGISTRATION.enable(attempt)
        _undo.push(attempt.pop_all())
    let_go_at_exit(unregister)


def unregister() -> None:
    _undo.close()
