"""Everything the add-on registers, a module for each feature."""

from contextlib import ExitStack

from . import _exporting, _game, _graph, _importing, _language, _locomotion, _preview, _saving, _sidebar
from ._exit import let_go_at_exit

_FEATURES = (_language, _sidebar, _exporting, _importing, _graph, _preview, _locomotion, _game, _saving)
_undo = ExitStack()


def register() -> None:
    with ExitStack() as attempt:
        for module in _FEATURES:
            module.FEATURE.enable(attempt)
        _undo.push(attempt.pop_all())
    let_go_at_exit()


def unregister() -> None:
    _undo.close()
