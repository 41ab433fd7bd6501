// Some bones and their ancestors in model space, and edits to a local pose that are stated in that space.
#pragma once

#include "clips.h"
#include "vectors.h"

namespace blender_animator::detail {

struct Affine {
    Vec3 direction(Vec3 local) const { return x * local.x + y * local.y + z * local.z; }
    Vec3 point(Vec3 local) const { return direction(local) + origin; }

    Vec3 x, y, z, origin;
};

Quaternion rotation_of(const Block* pose, uint32_t bone);
void set_rotation(Block* pose, uint32_t bone, const Quaternion& rotation);
Vec3 translation_of(const Block* pose, uint32_t bone);
void set_translation(Block* pose, uint32_t bone, Vec3 translation);

// These bones and all above them, parents first.
List<uint32_t> chain_to(const Skeleton& skeleton, List<int32_t> ends, Arena& arena);

// Edits leave its matrices as they were.
class Chain {
public:
    // `model` has room for every bone of the skeleton.
    Chain(const Skeleton& skeleton, List<uint32_t> bones, Block* pose, Affine* model);

    const Affine& operator[](int32_t bone) const { return model_[bone]; }
    // About its head, and about model axes.
    void turn(int32_t bone, const Quaternion& by) const;
    void move(int32_t bone, Vec3 shift) const;

private:
    const Affine& parent_of(int32_t bone) const;

    const int32_t* parents_;
    Block* pose_;
    const Affine* model_;
};

}  // namespace blender_animator::detail
