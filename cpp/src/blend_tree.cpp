// The weights of a blend tree's clips: linear on a line, and barycentric over triangles in a plane.
#include "graph.h"

namespace blender_animator::detail {
namespace {

using file::BlendSpace;

struct Corners {
    int32_t points[3];
    double weights[3];
};

Corners on_line(const BlendSpace& space, double x) {
    int32_t left = 0;
    while (space.points.has(left + 2) && space.points[left + 1][0] <= x) ++left;
    const double start = space.points[left][0];
    const double share = clamped((x - start) / (space.points[left + 1][0] - start), 0.0, 1.0);
    return {{left, left + 1}, {1 - share, share}};
}

Corners on_outline(const BlendSpace& space, double x, double y) {
    Corners nearest{{}, {1}};
    double least = kInfinity;
    for (const Row<int32_t, 2>& side : space.outline) {
        const Row<double, 2>&start = space.points[side[0]], &end = space.points[side[1]];
        const double along_x = end[0] - start[0], along_y = end[1] - start[1], to_x = x - start[0], to_y = y - start[1];
        const double share =
            clamped((to_x * along_x + to_y * along_y) / (along_x * along_x + along_y * along_y), 0.0, 1.0);
        const double off_x = to_x - share * along_x, off_y = to_y - share * along_y;
        if (const double distance = off_x * off_x + off_y * off_y; distance < least) {
            least = distance;
            nearest = {{side[0], side[1]}, {1 - share, share}};
        }
    }
    return nearest;
}

Corners in_plane(const BlendSpace& space, double x, double y) {
    const auto weight = [&](uint32_t triangle, size_t corner) {
        const double* row = space.barycentric[triangle].values + 3 * corner;
        return row[0] * x + row[1] * y + row[2];
    };
    uint32_t best = 0;
    double deepest = -kInfinity;
    for (uint32_t triangle = 0; triangle < space.triangles.size(); ++triangle) {
        const double depth = lesser(lesser(weight(triangle, 0), weight(triangle, 1)), weight(triangle, 2));
        best = depth > deepest ? triangle : best;
        deepest = greater(depth, deepest);
    }
    const Row<int32_t, 3>& points = space.triangles[best];
    Corners corners = deepest < -kRounding ? on_outline(space, x, y)
                                           : Corners{{points[0], points[1], points[2]},
                                                     {weight(best, 0), weight(best, 1), weight(best, 2)}};
    for (double& own : corners.weights) own = own < kRounding ? 0 : own;
    return corners;
}

Corners corners_of(const BlendSpace& space, const double* parameters) {
    const auto input = [&](size_t axis) { return space.inputs[axis] == kNone ? 0 : parameters[space.inputs[axis]]; };
    if (space.triangles.empty() && space.points.size() == 1) return {{}, {1}};
    if (space.inputs.size() == 1) return on_line(space, input(0));
    return space.triangles.empty() ? on_outline(space, input(0), input(1)) : in_plane(space, input(0), input(1));
}

// Weights multiply on the way down. Returns the end of the slots.
Slot* add_clips(List<BlendSpace> trees, int32_t tree, double weight, const double* parameters, Slot* slots) {
    const BlendSpace& space = trees[tree];
    const Corners corners = corners_of(space, parameters);
    for (size_t corner = 0; corner < 3; ++corner) {
        const double own = corners.weights[corner] * weight;
        const int32_t point = corners.points[corner];
        if (!(own > 0)) continue;
        if (space.subtrees[point] == kNone) {
            *slots++ = {own, static_cast<uint32_t>(space.children[point])};
        } else {
            slots = add_clips(trees, space.subtrees[point], own, parameters, slots);
        }
    }
    return slots;
}

// `visits` stops at a tree that is reached twice.
uint32_t most_clips_of(List<BlendSpace> trees, int32_t tree, uint32_t depth, size_t& visits) {
    if (depth > kMostTreeDepth || ++visits > trees.count) return kMostSlots + 1;
    const BlendSpace& space = trees[tree];
    uint32_t most[3] = {};  // falling
    for (const int32_t subtree : space.subtrees) {
        uint32_t own = subtree == kNone ? 1 : most_clips_of(trees, subtree, depth + 1, visits);
        for (uint32_t& kept : most) {
            const uint32_t larger = greater(own, kept);
            own = lesser(own, kept);
            kept = larger;
        }
    }
    return space.triangles.empty() ? most[0] + most[1] : most[0] + most[1] + most[2];
}

}  // namespace

uint32_t most_clips(List<BlendSpace> trees) {
    size_t visits = 0;
    return trees.empty() ? 0 : most_clips_of(trees, 0, 1, visits);
}

uint32_t weigh_tree(List<BlendSpace> trees, const double* parameters, Slot* slots) {
    const auto count = static_cast<uint32_t>(add_clips(trees, 0, 1, parameters, slots) - slots);
    for (uint32_t sorted = 1; trees.size() > 1 && sorted < count; ++sorted) {  // nested trees sum in the clips' order
        const Slot next = slots[sorted];
        uint32_t place = sorted;
        for (; place && slots[place - 1].motion > next.motion; --place) slots[place] = slots[place - 1];
        slots[place] = next;
    }
    return count;
}

}  // namespace blender_animator::detail
