from pathlib import Path

from tests.support.promises import promises


def test_all_that_was_released_is_still_there(addon):
    released = Path(__file__).with_name("promises.txt").read_text(encoding="utf-8").splitlines()
    assert len(released) > 500
    assert sorted(set(released) - set(promises())) == []
