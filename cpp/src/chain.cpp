#include "chain.h"

namespace blender_animator::detail {
namespace {

constexpr Affine kUnmoved{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};

Vec3 read_rows(const Block* pose, uint32_t bone, uint32_t first) {
    const auto& rows = pose[bone / kBlockBones].rows;
    const uint32_t lane = bone % kBlockBones;
    return {rows[first][lane], rows[first + 1][lane], rows[first + 2][lane]};
}

void write_rows(Block* pose, uint32_t bone, uint32_t first, Vec3 values) {
    auto& rows = pose[bone / kBlockBones].rows;
    rows[first][bone % kBlockBones] = static_cast<float>(values.x);
    rows[first + 1][bone % kBlockBones] = static_cast<float>(values.y);
    rows[first + 2][bone % kBlockBones] = static_cast<float>(values.z);
}

Affine local_matrix(const Skeleton& skeleton, const Block* pose, uint32_t bone) {
    const Quaternion q = rotation_of(pose, bone);
    const Vec3 twice = q.v * 2, x = twice * q.v.x, y = twice * q.v.y, w = twice * q.w;
    const double zz = twice.z * q.v.z;
    const Affine turn{{1 - y.y - zz, x.y + w.z, x.z - w.y},
                      {x.y - w.z, 1 - x.x - zz, y.z + w.x},
                      {x.z + w.y, y.z - w.x, 1 - x.x - y.y},
                      translation_of(pose, bone)};
    const uint32_t live = skeleton.live_rows[bone / kBlockBones];
    if (live == kStretch) return turn;
    const Vec3 scale = read_rows(pose, bone, kStretch);
    const Vec3 shear = live == kBlockRows ? read_rows(pose, bone, kStretch + 3) : Vec3{};
    return {turn.direction({scale.x, shear.x, shear.y}), turn.direction({shear.x, scale.y, shear.z}),
            turn.direction({shear.y, shear.z, scale.z}), turn.origin};
}

double determinant(const Affine& matrix) { return dot(matrix.x, cross(matrix.y, matrix.z)); }

}  // namespace

Quaternion rotation_of(const Block* pose, uint32_t bone) {
    return {read_rows(pose, bone, kRotation), pose[bone / kBlockBones].rows[kRotation + 3][bone % kBlockBones]};
}

void set_rotation(Block* pose, uint32_t bone, const Quaternion& rotation) {
    write_rows(pose, bone, kRotation, rotation.v);
    pose[bone / kBlockBones].rows[kRotation + 3][bone % kBlockBones] = static_cast<float>(rotation.w);
}

Vec3 translation_of(const Block* pose, uint32_t bone) { return read_rows(pose, bone, kTranslation); }

void set_translation(Block* pose, uint32_t bone, Vec3 translation) {
    write_rows(pose, bone, kTranslation, translation);
}

List<uint32_t> chain_to(const Skeleton& skeleton, List<int32_t> ends, Arena& arena) {
    auto* bones = arena.make<uint32_t>(skeleton.bones);
    if (!bones) return {};
    for (const int32_t end : ends) {
        for (int32_t bone = end; bone != kNone; bone = skeleton.parents[bone]) bones[bone] = 1;
    }
    size_t count = 0;
    for (uint32_t bone = 0; bone < skeleton.bones; ++bone) {
        if (bones[bone]) bones[count++] = bone;
    }
    return {bones, count};
}

Chain::Chain(const Skeleton& skeleton, List<uint32_t> bones, Block* pose, Affine* model)
    : parents_(skeleton.parents), pose_(pose), model_(model) {
    for (const uint32_t bone : bones) {
        const Affine own = local_matrix(skeleton, pose, bone);
        const Affine& above = parent_of(static_cast<int32_t>(bone));
        model[bone] = {above.direction(own.x), above.direction(own.y), above.direction(own.z), above.point(own.origin)};
    }
}

const Affine& Chain::parent_of(int32_t bone) const {
    return parents_[bone] == kNone ? kUnmoved : model_[parents_[bone]];
}

void Chain::turn(int32_t bone, const Quaternion& by) const {
    const Affine& above = parent_of(bone);
    const double volume = determinant(above);
    // Most bones are not scaled, and a cube root is slow.
    const double scale = std::fabs(volume - 1) < 1e-4 ? (2 + volume) / 3 : std::cbrt(volume + 1e-300);
    const Vec3 axis = Vec3{dot(above.x, by.v), dot(above.y, by.v), dot(above.z, by.v)} / scale;
    const auto own = static_cast<uint32_t>(bone);
    set_rotation(pose_, own, normalized(Quaternion{axis, by.w} * rotation_of(pose_, own)));
}

void Chain::move(int32_t bone, Vec3 shift) const {
    const Affine& above = parent_of(bone);
    const double volume = determinant(above);
    if (volume == 0) return;
    const Vec3 local{dot(cross(above.y, above.z), shift), dot(cross(above.z, above.x), shift),
                     dot(cross(above.x, above.y), shift)};
    const auto own = static_cast<uint32_t>(bone);
    set_translation(pose_, own, translation_of(pose_, own) + local / volume);
}

}  // namespace blender_animator::detail
