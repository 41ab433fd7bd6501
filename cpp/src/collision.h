// The ground and walls that characters meet: an upright cylinder against triangles, found through a grid.
#pragma once

#include "schema.h"
#include "vectors.h"

namespace blender_animator::detail {

struct Triangle {
    Vec3 corners[3];
};

// Which triangles lie within a margin of a point, seen from above.
struct Grid {
    static constexpr uint32_t kCells = 128;  // along each side

    uint32_t cell_of(Vec2 point) const;
    List<uint32_t> at(Vec2 point) const;

    List<Triangle> triangles;
    Vec2 origin;
    double cell;
    const uint32_t *starts, *members;
};

// What falls, or follows the ground.
struct Mover {
    Vec3 place;
    double rising;
    bool in_air;
    double landing = 1;  // the upward speed at which it came down, if it did
};

struct Hit {
    double height;  // NaN for none
    Vec3 normal;
};

struct World {
    explicit World(Arena&& own) : arena(static_cast<Arena&&>(own)) {}

    void move(Mover& mover, Vec2 shift, double seconds) const;
    // The first walkable face or floor straight below.
    Hit ground(Vec3 point) const;

    Arena arena;
    List<Triangle> triangles{};
    double floor = 0;
    file::Movement movement{};
    Grid grounds{}, walls{};  // the corners of a wall rise
};

// Sorts the world's triangles into its grids. False if memory runs out.
bool make_grids(World& world);

}  // namespace blender_animator::detail
