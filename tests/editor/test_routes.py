import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from blender_animator.editor.box_grid import BoxGrid
from blender_animator.editor.labels import Labels
from blender_animator.editor.routes import inside, route


def boxes_at(*corners):
    return np.array([(x, y, x + 150, y + 75) for x, y in corners], float)


@given(st.floats(0, 2 * np.pi), st.floats(260, 2000), st.integers(1, 3), st.integers(1, 3))
def test_each_arrow_between_two_states_points_its_way_and_can_be_picked(angle, distance, there, back):
    way = np.array([np.cos(angle), np.sin(angle)])
    boxes = boxes_at((0, 0), way * distance)
    routes = route(boxes, [(0, 1)] * there + [(1, 0)] * back)
    assert np.allclose(routes.directions, [way] * there + [-way] * back)
    assert [routes.nearest(head, 7) for head in routes.heads] == list(range(there + back))
    across = np.sort(routes.heads @ (way[1], -way[0]))
    assert np.diff(across).min() > 9
    assert not inside(routes.segments, boxes).any()


def test_an_arrow_runs_from_edge_to_edge():
    routes = route(boxes_at((0, 0), (400, 0)), [(0, 1)])
    assert np.allclose([routes.segments[0, 0], routes.segments[-1, 1]], [(150, 37.5), (400, 37.5)], atol=0.1)
    assert routes.nearest((200, 42), 7) == 0
    assert routes.nearest((200, 50), 7) is None


def test_an_arrow_bends_around_a_state_in_between():
    routes = route(boxes_at((0, 0), (250, 0), (500, 0)), [(0, 2), (2, 0)])
    for arrow in (0, 1):
        pieces = routes.segments[routes.owners == arrow]
        assert np.allclose(pieces[1:, 0], pieces[:-1, 1])  # unbroken
    assert np.linalg.norm(routes.heads[0] - routes.heads[1]) > 9


def test_loops_and_states_on_top_of_each_other():
    boxes = boxes_at((0, 0), (0, 0))
    routes = route(boxes, [(0, 0), (0, 0), (0, 1)])
    assert np.isfinite(routes.heads).all()
    assert [routes.nearest(head, 7) for head in routes.heads[:2]] == [0, 1]
    assert route(boxes, []).nearest((0, 0), 7) is None


@given(st.integers(0, 1000), st.integers(1, 60))
def test_the_grid_finds_what_a_plain_search_does(seed, count):
    random = np.random.default_rng(seed)
    corners = random.uniform(-1, 1, (count, 2)) * random.choice([10, 500, 1e5])
    boxes = np.hstack([corners, corners + random.uniform(20, 400, (count, 2))])
    points = random.choice(corners, (7, 30)) + random.uniform(-300, 600, (7, 30, 2))
    assert (BoxGrid(boxes).holds(points) == inside(points, boxes)).all()
    but = random.integers(0, count, (7, 2))
    wanted = [inside(row, np.delete(boxes, ends, axis=0)) for row, ends in zip(points, but, strict=True)]
    assert (BoxGrid(boxes).holds(points, but) == wanted).all()


def test_the_labels_of_a_fan_of_arrows_cover_neither_each_other_nor_a_node():
    boxes = boxes_at((0, 0), *((450, 100 * row) for row in range(-4, 5)))
    routes, half = route(boxes, [(0, target) for target in range(1, 10)]), np.array([50, 9])
    labels = Labels(boxes, routes.heads, 1)
    centres = np.array([labels.place(*arrow, half) for arrow in zip(routes.heads, routes.directions, strict=True)])
    apart = (np.abs(centres[:, None] - centres) >= 2 * half).any(axis=2)
    assert (apart | np.eye(9, dtype=bool)).all()
    assert not inside(centres, boxes + np.concatenate([-half, half])).any()
