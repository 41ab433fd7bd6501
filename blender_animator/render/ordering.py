"""Orders triangles so that a GPU, which remembers only the last few vertices, skins each as seldom as it can."""

from ..model.arrays import Ints

_REMEMBERED = 14  # vertices
_MOST_TRIANGLES = 100_000  # beyond this the ordering would delay the preview by more than it saves


def in_cache_order(triangles: Ints) -> Ints:
    """The same triangles as fans, each around a vertex that was used recently enough to be finished in time."""
    if len(triangles) > _MOST_TRIANGLES:
        return triangles
    corners = triangles.tolist()
    fans: list[list[int]] = [[] for _ in range(triangles.max() + 1)]
    for triangle, vertices in enumerate(corners):
        for vertex in vertices:
            fans[vertex].append(triangle)
    left = [len(fan) for fan in fans]
    skinned_at = [-_REMEMBERED - 1] * len(fans)
    done: dict[int, None] = {}  # in order
    earlier = list(range(len(fans)))[::-1]  # where to go on from a dead end, the latest last
    clock = 0
    while earlier:
        hub = earlier.pop()
        while left[hub]:
            ring = []
            for triangle in fans[hub]:
                if triangle not in done:
                    done[triangle] = None
                    ring += corners[triangle]
            for vertex in ring:
                left[vertex] -= 1
                if clock - skinned_at[vertex] > _REMEMBERED:
                    skinned_at[vertex], clock = clock, clock + 1
            earlier += ring
            fresh = [v for v in ring if left[v] and clock - skinned_at[v] + 2 * left[v] <= _REMEMBERED]
            hub = min(fresh, key=skinned_at.__getitem__, default=hub)
    return triangles[list(done)]
