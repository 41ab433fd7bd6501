// The baseline: sampling, blending, hierarchy and palette a bone at a time, from uncompressed keys, with no graph.
#pragma once

#include <blender_animator/types.h>

#include <cstdio>
#include <vector>

namespace scalar {

using blender_animator::Matrix3x4;

struct Key {
    float translation[3], rotation[4], scale[3];
};

// In Direct3D's space.
class Character {
public:
    // From what benchmarks/cpp_runtime.py writes.
    explicit Character(std::FILE* file);

    // Both clips at one phase, with `weight` of the second.
    void write_palette(float phase, float weight, Matrix3x4* palette);

private:
    Key sample(int clip, float phase, size_t bone) const;

    std::vector<int32_t> parents_;
    std::vector<Matrix3x4> inverse_bind_, model_;
    std::vector<Key> keys_[2];
};

}  // namespace scalar
