#include "collision.h"

#include <algorithm>

namespace blender_animator::detail {
namespace {

constexpr double kMostSubsteps = 64;
constexpr int kPushes = 3;      // enough to settle in a corner
constexpr double kSkin = 1e-4;  // metres

Vec3 normal_of(const Triangle& triangle) {
    return cross(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]);
}

struct Box {
    Vec2 low{kInfinity, kInfinity}, high{-kInfinity, -kInfinity};

    void add(Vec2 point) {
        low = {lesser(point.x, low.x), lesser(point.y, low.y)};
        high = {greater(point.x, high.x), greater(point.y, high.y)};
    }
};

Box box_of(const Triangle& triangle, double margin) {
    Box box;
    for (const Vec3& corner : triangle.corners) box.add(corner.xy());
    return {box.low - Vec2{margin, margin}, box.high + Vec2{margin, margin}};
}

// Half as wide as the median triangle, unless that would take too many.
bool size_cells(Grid& grid, double margin, const Allocator& allocator) {
    Arena passing(allocator);
    const size_t count = grid.triangles.count;
    auto* sides = passing.make<double>(2 * uint64_t{count});
    if (!sides) return false;
    Box all;
    for (size_t place = 0; place < count; ++place) {
        const Box box = box_of(grid.triangles[place], margin);
        all.add(box.low);
        all.add(box.high);
        sides[2 * place] = box.high.x - box.low.x;
        sides[2 * place + 1] = box.high.y - box.low.y;
    }
    std::nth_element(sides, sides + count, sides + 2 * count);
    const double median = (*std::max_element(sides, sides + count) + sides[count]) / 2;
    grid.origin = all.low;
    grid.cell = greater(greater(all.high.x - all.low.x, all.high.y - all.low.y) / (Grid::kCells - 1), median / 2);
    return true;
}

bool fill(Grid& grid, double margin, Arena& arena) {
    if (grid.triangles.empty()) return true;
    constexpr uint32_t kAll = Grid::kCells * Grid::kCells;
    auto* starts = arena.make<uint32_t>(kAll + 1);
    if (!starts || !size_cells(grid, margin, arena.allocator())) return false;
    const auto for_cells = [&](auto visit) {
        for (uint32_t place = grid.triangles.size(); place-- > 0;) {
            const Box box = box_of(grid.triangles[place], margin);
            const uint32_t first = grid.cell_of(box.low), last = grid.cell_of(box.high);
            for (uint32_t x = first / Grid::kCells; x <= last / Grid::kCells; ++x) {
                for (uint32_t y = first % Grid::kCells; y <= last % Grid::kCells; ++y)
                    visit(x * Grid::kCells + y, place);
            }
        }
    };
    uint64_t total = 0;
    for_cells([&](uint32_t cell, uint32_t) { ++starts[cell], ++total; });
    auto* members = total >> 32 ? nullptr : arena.make<uint32_t>(total);
    if (!members) return false;
    for (uint32_t cell = 1; cell <= kAll; ++cell) starts[cell] += starts[cell - 1];
    for_cells([&](uint32_t cell, uint32_t place) { members[--starts[cell]] = place; });
    grid.starts = starts;
    grid.members = members;
    return true;
}

// Calls `visit` with each walkable face over or under a point, and its height there.
template <class Visit>
void for_crossings(const Grid& grid, Vec2 point, Visit visit) {
    for (const uint32_t member : grid.at(point)) {
        const Vec3* corners = grid.triangles[member].corners;
        const Vec2 a = corners[0].xy() - point, b = corners[1].xy() - point, c = corners[2].xy() - point;
        const Vec3 areas{b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x};
        const Vec3 shares = areas / (areas.x + areas.y + areas.z);
        if (shares.x > -kHair && shares.y > -kHair && shares.z > -kHair) {
            visit(grid.triangles[member], dot(shares, {corners[0].z, corners[1].z, corners[2].z}));
        }
    }
}

// From the nearest point at which a wall crosses a height, to `point`.
Vec2 away_from(const Triangle& wall, double height, Vec2 point) {
    const auto crossing = [&](int from, int to) {
        const Vec3 start = wall.corners[from], side = wall.corners[to] - start;
        return start.xy() + side.xy() * ((height - start.z) / greater(side.z, 1e-12));
    };
    const Vec2 start = crossing(0, 2), along = (height < wall.corners[1].z ? crossing(0, 1) : crossing(1, 2)) - start;
    const Vec2 away = point - start;
    return away - along * clamped(dot(away, along) / greater(dot(along, along), 1e-24), 0.0, 1.0);
}

// Out of the deepest wall first.
void push_out(const World& world, Vec3& place) {
    const List<uint32_t> members = world.walls.at(place.xy());
    for (int push = 0; push < kPushes; ++push) {
        double deepest = 0;
        Vec2 way{};
        for (const uint32_t member : members) {
            const Triangle& wall = world.walls.triangles[member];
            const double heights[] = {greater(wall.corners[0].z, place.z + world.movement.step_height) + kSkin,
                                      lesser(wall.corners[2].z, place.z + world.movement.height) - kSkin};
            if (!(heights[0] < heights[1])) continue;
            for (const double height : heights) {
                const Vec2 away = away_from(wall, height, place.xy());
                const double depth = world.movement.radius - length(away);
                if (!(depth > deepest + kHair)) continue;
                deepest = depth;
                way = away;
            }
        }
        if (deepest == 0) return;
        place = place + with_z(unit(way) * deepest, 0);
    }
}

void fall(const World& world, Mover& mover, double seconds) {
    const file::Movement& movement = world.movement;
    const double z = mover.place.z, gravity = movement.gravity, step = movement.step_height + kHair;
    double ground = world.floor, ceiling = kInfinity;
    for_crossings(world.grounds, mover.place.xy(), [&](const Triangle&, double height) {
        if (height <= z + step) {
            ground = greater(height, ground);
        } else {
            ceiling = lesser(height, ceiling);
        }
    });
    mover.in_air = mover.in_air || z - ground > step;
    const double height = z + (mover.rising - gravity * seconds / 2) * seconds;
    if (mover.in_air && height <= ground + kHair && mover.rising < gravity * seconds) {
        mover.landing = -std::sqrt(squared(mover.rising) + 2 * gravity * greater(z - ground, 0.0));
        mover.in_air = false;
    }
    const bool bumps = mover.rising > 0 && height + movement.height > ceiling;
    mover.rising = mover.in_air && !bumps ? mover.rising - gravity * seconds : 0;
    mover.place.z = mover.in_air ? greater(bumps ? z : height, ground) : ground;
}

}  // namespace

uint32_t Grid::cell_of(Vec2 point) const {
    const Vec2 cells = (point - origin) / cell;
    const auto whole = [](double value) { return static_cast<uint32_t>(clamped(value, 0.0, kCells - 1.0)); };
    return whole(cells.x) * kCells + whole(cells.y);
}

List<uint32_t> Grid::at(Vec2 point) const {
    if (triangles.empty()) return {};
    const uint32_t own = cell_of(point);
    return {members + starts[own], starts[own + 1] - starts[own]};
}

void World::move(Mover& mover, Vec2 shift, double seconds) const {
    const double needed = triangles.empty() ? 1 : std::ceil(length(shift) / (0.8 * movement.radius) - kHair);
    const double substeps = clamped(needed, 1.0, kMostSubsteps);
    for (auto left = static_cast<int>(substeps); left > 0; --left) {
        mover.place = mover.place + with_z(shift / substeps, 0);
        push_out(*this, mover.place);
        fall(*this, mover, seconds / substeps);
    }
}

Hit World::ground(Vec3 point) const {
    double highest = floor;
    const Triangle* face = nullptr;
    for_crossings(grounds, point.xy(), [&](const Triangle& triangle, double height) {
        if (!(height <= point.z && height >= floor)) return;
        if (!face || height > highest + kSkin) face = &triangle;  // where faces meet, the first
        highest = greater(height, highest);
    });
    const Vec3 normal = face ? unit(normal_of(*face)) : Vec3{0, 0, 1};
    return {std::isfinite(highest) ? highest : std::nan(""), normal * (normal.z < 0 ? -1 : 1)};
}

bool make_grids(World& world) {
    if (world.triangles.empty()) return true;
    const double least = greater(std::cos(world.movement.max_slope), 1e-3) - kHair;
    auto* next = world.arena.make<Triangle>(world.triangles.count);
    if (!next) return false;
    const auto gather = [&](bool level) {
        const Triangle* first = next;
        for (Triangle triangle : world.triangles) {
            const Vec3 normal = normal_of(triangle);
            if (!(length(normal) > 1e-12) || (std::fabs(unit(normal).z) >= least) != level) continue;
            for (int pass = 0; !level && pass < 3; ++pass) {
                Vec3* pair = triangle.corners + pass % 2;
                if (pair[1].z < pair[0].z) exchange(pair[0], pair[1]);
            }
            *next++ = triangle;
        }
        return List<Triangle>{first, static_cast<size_t>(next - first)};
    };
    world.grounds.triangles = gather(true);
    world.walls.triangles = gather(false);
    return fill(world.grounds, kSkin, world.arena) && fill(world.walls, world.movement.radius, world.arena);
}

}  // namespace blender_animator::detail
