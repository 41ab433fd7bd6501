#include "scalar.h"

#include <algorithm>
#include <cmath>

#include "support.h"

namespace scalar {
namespace {

Key blend(const Key& a, const Key& b, float share) {
    Key key{};
    float dot = 0, square = 0;
    for (int axis = 0; axis < 3; ++axis) {
        key.translation[axis] = a.translation[axis] + (b.translation[axis] - a.translation[axis]) * share;
        key.scale[axis] = a.scale[axis] + (b.scale[axis] - a.scale[axis]) * share;
    }
    for (int axis = 0; axis < 4; ++axis) dot += a.rotation[axis] * b.rotation[axis];
    for (int axis = 0; axis < 4; ++axis) {
        key.rotation[axis] = a.rotation[axis] * (1 - share) + b.rotation[axis] * (dot < 0 ? -share : share);
        square += key.rotation[axis] * key.rotation[axis];
    }
    const float scale = 1 / std::sqrt(square);
    for (float& value : key.rotation) value *= scale;
    return key;
}

Matrix3x4 matrix_of(const Key& key) {
    const auto [x, y, z, w] = key.rotation;
    const float *s = key.scale, *t = key.translation;
    return {{{(1 - 2 * (y * y + z * z)) * s[0], 2 * (x * y - z * w) * s[1], 2 * (x * z + y * w) * s[2], t[0]},
             {2 * (x * y + z * w) * s[0], (1 - 2 * (x * x + z * z)) * s[1], 2 * (y * z - x * w) * s[2], t[1]},
             {2 * (x * z - y * w) * s[0], 2 * (y * z + x * w) * s[1], (1 - 2 * (x * x + y * y)) * s[2], t[2]}}};
}

Matrix3x4 product(const Matrix3x4& a, const Matrix3x4& b) {
    Matrix3x4 result{};
    for (int row = 0; row < 3; ++row) {
        for (int column = 0; column < 4; ++column) {
            result.m[row][column] =
                a.m[row][0] * b.m[0][column] + a.m[row][1] * b.m[1][column] + a.m[row][2] * b.m[2][column];
        }
        result.m[row][3] += a.m[row][3];
    }
    return result;
}

}  // namespace

Character::Character(std::FILE* file)
    : parents_(read_array<int32_t>(file)),
      inverse_bind_(read_array<Matrix3x4>(file)),
      model_(parents_.size()),
      keys_{read_array<Key>(file), read_array<Key>(file)} {}

Key Character::sample(int clip, float phase, size_t bone) const {
    const size_t bones = parents_.size(), spans = keys_[clip].size() / bones - 1;
    const float position = phase * static_cast<float>(spans);
    const size_t frame = std::min(static_cast<size_t>(position), spans - 1);
    const Key* before = &keys_[clip][frame * bones + bone];
    return blend(*before, before[bones], position - static_cast<float>(frame));
}

void Character::write_palette(float phase, float weight, Matrix3x4* palette) {
    for (size_t bone = 0; bone < parents_.size(); ++bone) {
        const Matrix3x4 local = matrix_of(blend(sample(0, phase, bone), sample(1, phase, bone), weight));
        model_[bone] = parents_[bone] < 0 ? local : product(model_[static_cast<size_t>(parents_[bone])], local);
        palette[bone] = product(model_[bone], inverse_bind_[bone]);
    }
}

}  // namespace scalar
