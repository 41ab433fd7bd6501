#include "ground.h"

namespace sample {

void add_box(std::vector<Vector3>& corners, Vector3 low, Vector3 high, float fall) {
    // A corner's bits are its x, y and z. Faces are clockwise from outside.
    constexpr int kFaces[6][4] = {{0, 2, 3, 1}, {5, 7, 6, 4}, {4, 6, 2, 0}, {1, 3, 7, 5}, {2, 6, 7, 3}, {4, 0, 1, 5}};
    for (const auto& face : kFaces) {
        for (const int corner : {face[0], face[1], face[2], face[0], face[2], face[3]}) {
            const float top = corner & 1 ? high.y - fall : high.y;
            corners.push_back({corner & 1 ? high.x : low.x, corner & 2 ? top : low.y, corner & 4 ? high.z : low.z});
        }
    }
}

Ground::Ground(float size) : size_(size) {
    float x = 1.5F, top = 0;
    const auto add = [&](float run, float rise, float fall) {
        top += rise;
        blocks_.push_back({size * Vector3{x, 0, -1}, size * Vector3{x + run, top, 1.5F}, size * fall});
        x += run;
    };
    for (int step = 0; step < 6; ++step) add(0.36F, 0.13F, 0);
    add(1.6F, 0.13F, 0);
    add(3.2F, 0, top);
    for (const Block& block : blocks_) add_box(corners_, block.low, block.high, block.fall);
}

float Ground::height(Vector3 at, Vector3* normal) const {
    for (const auto& [low, high, fall] : blocks_) {
        if (at.x >= low.x && at.x <= high.x && at.z >= low.z && at.z <= high.z) {
            if (normal) *normal = unit({fall, high.x - low.x, 0});
            return high.y - fall * (at.x - low.x) / (high.x - low.x);
        }
    }
    if (normal) *normal = {0, 1, 0};
    return 0;
}

}  // namespace sample
