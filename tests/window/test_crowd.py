def test_a_crowd_is_baked_cancelled_replaced_and_undone(window):
    seen = window("crowd_scenario:bake_cancel_and_undo", size=(800, 560)).result
    assert seen.pop("error") < 1e-3
    assert seen == {"bowed": True, "busy": True, "counts": [[5], [7], [5], [], [5]]}
