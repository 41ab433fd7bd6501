from tests.support.mocap import write_bvh


def test_the_bone_map_draws_and_the_path_appears(window, tmp_path):
    before, after = window("retarget_scenario:map_and_path", take=str(write_bvh(tmp_path / "Stagger.bvh"))).result
    assert after > before + 100
