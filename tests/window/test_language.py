import pytest


def test_the_window_speaks_korean_until_the_add_on_is_disabled(window):
    seen = window("language_scenario:in_korean", size=(1280, 1300)).result
    if seen is None:
        pytest.skip("this Blender has no Korean")
    assert seen["enabled"] == ["루트 모션", "애니메이터 열기"]
    assert "먼저 미리보기를 누르세요" in seen["disabled button"]
    assert seen["disabled"] == ["Root Motion", "Open Animator"]
