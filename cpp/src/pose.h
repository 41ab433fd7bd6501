// Local poses, eight bones to a block, and the steps from them to matrices. docs/pose-maths.md has the formulas.
// Poses and the matrices between bones are in Blender's space; only palettes are in Direct3D's.
#pragma once

#include "schema.h"

namespace blender_animator::detail {

constexpr uint32_t kBlockBones = 8;
constexpr uint32_t kRotation = 0, kTranslation = 4, kStretch = 7, kBlockRows = 13;

constexpr Matrix3x4 kIdentity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

// A row for each component: the rotation's x, y, z and w, the translation, and the stretch's xx, yy, zz, xy, xz and yz.
struct Block {
    float rows[kBlockRows][kBlockBones];
};

// One bone's part of a pose.
struct Transform {
    float rotation[4], translation[3], stretch[6];
};

// The blocks from `first` up to `end`.
struct Blocks {
    uint32_t first, end;
};

struct Joint {
    uint32_t bone, parent;
};

struct Skeleton {
    uint32_t bones, blocks;
    const int32_t* parents;
    // By depth, so that neighbours don't wait for each other's results. A root is its own parent.
    List<Joint> roots, children;
    // For each block, the rows that are read and written: 7 where no clip scales it, 10 where none shears it, or 13.
    const uint8_t* live_rows;
    const Block* rest;
    const Matrix3x4* bind;          // in Direct3D's space
    const Matrix3x4* inverse_bind;  // from Direct3D's space to Blender's

    Blocks all() const { return {0, blocks}; }
    Blocks up_to(uint32_t bone) const { return {0, bone / kBlockBones + 1}; }
};

Transform transform_of(const Skeleton& skeleton, const Block* pose, uint32_t bone);
void set_transform(Block* pose, uint32_t bone, const Transform& transform);

// Two neighbouring frames of a clip. Parts of blocks that never move are in `still` alone.
struct Keys {
    const float *before, *after;
    const Block* still;
    const Row<int32_t, 3>* offsets;  // in a frame, of each block's rotation, translation and stretch, or kNone
    float share;                     // of the way from one to the other
};

// A weighted sum: `start` with the first term, `add` the others, and `normalize`.
void start_sum(const Skeleton& skeleton, Blocks blocks, const Keys& keys, float weight, Block* sum);
void add_to_sum(const Skeleton& skeleton, Blocks blocks, const Keys& keys, float weight, Block* sum);
void start_sum(const Skeleton& skeleton, Blocks blocks, const Block* pose, float weight, Block* sum);
void add_to_sum(const Skeleton& skeleton, Blocks blocks, const Block* pose, float weight, Block* sum);
void normalize(Blocks blocks, Block* pose);

// Makes `pose` its change since `first`.
void subtract(const Skeleton& skeleton, Blocks blocks, const Block* first, Block* pose);
// Each bone's share is `weight` times its place in `mask`, which has whole blocks; null stands for all ones.
void blend_toward(const Skeleton& skeleton, Blocks blocks, const Block* other, float weight, const float* mask,
                  Block* pose);
void add_change(const Skeleton& skeleton, Blocks blocks, const Block* change, float weight, const float* mask,
                Block* pose);

// Parent-local matrices, for whole blocks. The rotations need not be normalised.
void to_matrices(const Skeleton& skeleton, Blocks blocks, const Block* pose, Matrix3x4* matrices);
// From parent-local matrices, which it uses up.
void to_palette(const Skeleton& skeleton, Matrix3x4* matrices, Matrix3x4* palette);
// One bone's matrix in model space, from parent-local ones.
Matrix3x4 model_matrix(const Skeleton& skeleton, const Matrix3x4* matrices, uint32_t bone);

// result = a * a_weight + b * b_weight + sum, where `sum` may be null or the result.
void mix_matrices(size_t count, const Matrix3x4* a, float a_weight, const Matrix3x4* b, float b_weight,
                  const Matrix3x4* sum, Matrix3x4* result);

// Between Blender's space and Direct3D's, either way.
Matrix3x4 with_axes_swapped(const Matrix3x4& matrix);

}  // namespace blender_animator::detail
