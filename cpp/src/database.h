// The pose database, with what playing it looks up.
#pragma once

#include "clips.h"
#include "search.h"
#include "vectors.h"

namespace blender_animator::detail {

constexpr int32_t kDirections = 8;  // in a grid of loops, evenly spaced to the left from straight ahead

// How far a clip is from its marker at each moment, and the reverse.
struct DistanceCurve {
    double distance_at(double at) const;
    // The first time that the distance is reached. Clamps at both ends.
    double time_at(double distance) const;
    // The key before a time, never the last, and the share of the way to the next.
    uint32_t key_at(double at, double& share) const;

    const file::TakeCurve* stored;
    const double* reached;  // the greatest distance up to each key
    double seconds, cycle;
};

struct Database {
    uint32_t take_of(uint32_t row) const;
    const float* features_of(uint32_t row) const { return stored->features->values.items + size_t{row} * columns; }
    bool has_features(uint32_t take) const {
        return uint64_t{takes[take].first_row + takes[take].frames} * columns <= stored->features->values.count;
    }

    const file::CompiledLocomotion* locomotion;
    const file::PoseDatabase* stored;
    List<Clip> takes;
    uint64_t key;  // the same for two exports whose playheads mean the same
    uint32_t columns;
    const file::FeatureKind* kinds;  // of each column
    const PoseIndex* indices;        // of each search set
    const DistanceCurve* curves;
    List<uint32_t> trunk;  // what the hips carry, except the legs
    Vec3 up;               // in the space of their parent, which is at rest in every take
    bool animates_curves;
};

inline bool is_path(file::FeatureKind kind) {
    return kind == file::FeatureKind::trajectory_position || kind == file::FeatureKind::trajectory_facing;
}

// Null if memory runs out.
const Database* make_database(const file::RuntimeFile& file, List<Clip> takes, Arena& arena);

}  // namespace blender_animator::detail
