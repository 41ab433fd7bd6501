#include "feet.h"

namespace blender_animator::detail {

void find_sole(const Chain& chain, const file::CompiledIK& ik, uint32_t side, Vec3* points) {
    const file::Sole& sole = sole_of(ik, side);
    points[0] = chain[ik.body.feet[side]].point(vector_of(sole.heel));
    points[1] = chain[ik.body.toes[side]].point(vector_of(sole.ball));
    points[2] = chain[ik.body.toes[side]].point(vector_of(sole.tip));
}

double skin_depth(const Chain& chain, const file::CompiledIK& ik, uint32_t side, const Quaternion& tilt) {
    const file::Sole& sole = sole_of(ik, side);
    if (sole.skin.empty()) return 0;
    const int32_t bones[] = {(*ik.body.knees)[side], ik.body.feet[side], ik.body.toes[side]};
    const Vec3 normal = rotated(Vec3{0, 0, 1}, tilt);
    Vec3 points[3];
    find_sole(chain, ik, side, points);
    double rigid = kInfinity, skin = kInfinity;
    for (const Vec3& point : points) rigid = lesser(dot(point, normal), rigid);
    for (const Row<float, 12>& vertex : sole.skin) {
        Vec3 place{};
        for (size_t bone = 0; bone < 3; ++bone) {
            const float* part = &vertex[4 * bone];
            const Affine& frame = chain[bones[bone]];
            place = place + frame.direction({part[0], part[1], part[2]}) + frame.origin * part[3];
        }
        skin = lesser(dot(place, normal), skin);
    }
    const double deepest = 0.1 * ik.body.size;
    return clamped((rigid - skin) / normal.z, -deepest, deepest);
}

}  // namespace blender_animator::detail
