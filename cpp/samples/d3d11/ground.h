// A floor with a bridge along X: stairs up, a landing, and a ramp down.
#pragma once

#include <vector>

#include "maths.h"

namespace sample {

// Appends the corners of a box's 12 triangles. Its top falls by `fall` toward +X.
void add_box(std::vector<Vector3>& corners, Vector3 low, Vector3 high, float fall = 0);

class Ground {
public:
    explicit Ground(float size = 1);  // 1 suits a person

    float size() const { return size_; }
    float height(Vector3 at, Vector3* normal = nullptr) const;
    const std::vector<Vector3>& bridge() const { return corners_; }  // three for each triangle

private:
    struct Block {
        Vector3 low, high;
        float fall;
    };

    float size_;
    std::vector<Block> blocks_;
    std::vector<Vector3> corners_;
};

}  // namespace sample
