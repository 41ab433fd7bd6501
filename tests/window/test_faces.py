def test_a_state_swells_a_shape_key_and_shows_a_prop(window):
    seen = window("faces_scenario:swell_and_draw", size=(800, 560)).result
    assert seen == {"clips": ["Bow", "Sway"], "Sway": [False, False], "Bow": [True, True]}
