// What locomotion and IK rely on in a file, beyond the types, counts and indices of its table.
#include "database.h"
#include "tables.h"

namespace blender_animator::file {
namespace {

constexpr double kLongestSeconds = 10;  // of a trajectory, and of smoothing

template <class... Numbers>
bool none_negative(Numbers... numbers) {
    return ((numbers >= 0) && ...);
}

template <class... Numbers>
bool all_positive(Numbers... numbers) {
    return ((numbers > 0) && ...);
}

bool is_sound(const Prediction& own) {
    return own.speed_scale >= 0 && all_positive(own.acceleration_scale, own.turn_scale);
}

bool has_sound_settings(const CompiledLocomotion& locomotion) {
    const Movement& m = locomotion.movement;
    const Thresholds& t = locomotion.thresholds;
    const Matching& matching = locomotion.matching;
    const TrajectorySettings& path = locomotion.trajectory;
    return none_negative(m.walk_speed, m.run_speed, m.sprint_speed, m.crouch_speed, m.sideways_share, m.backward_share,
                         m.friction, m.braking_friction, m.jump_speed, m.air_control, m.step_height, m.max_slope) &&
           all_positive(m.acceleration, m.braking, m.turn_seconds, m.gravity, m.radius, m.height,
                        matching.drift_seconds) &&
           none_negative(t.moving_speed, t.starting_gain, t.pivot_angle, t.turn_in_place_angle, t.spin_angle,
                         t.heavy_landing_speed, t.landed_seconds, t.traversed_seconds) &&
           none_negative(matching.search_seconds, matching.keep_bias, matching.end_margin, matching.blend_seconds,
                         matching.max_drift, matching.max_foot_stretch) &&
           is_sound(path.idle) && is_sound(path.moving) && std::fabs(path.history_seconds) <= kLongestSeconds &&
           std::fabs(path.prediction_seconds) <= kLongestSeconds;
}

bool hangs_from(List<int32_t> parents, int32_t bone, int32_t ancestor) {
    for (int32_t above = parents[bone]; above != kNone; above = parents[above]) {
        if (above == ancestor) return true;
    }
    return false;
}

Error check_legs(List<int32_t> parents, const BipedBones& body) {
    if (!body.thighs != !body.knees) return damaged("its legs lack thighs or knees");
    for (int side = 0; body.thighs && side < 2; ++side) {
        const int32_t knee = (*body.knees)[side], foot = body.feet[side];
        if (!hangs_from(parents, knee, (*body.thighs)[side]) || foot == knee || hangs_from(parents, knee, foot)) {
            return damaged("a knee doesn't hang from its thigh");
        }
    }
    return {};
}

template <class T>
bool rises(List<T> values, T by = 0) {
    for (size_t place = 1; place < values.count; ++place) {
        if (!(values[place] - values[place - 1] > by)) return false;
    }
    return true;
}

Error check_curve(const TakeCurve& curve, List<CompressedClip> takes) {
    const List<double> times = curve.distance.times;
    const int32_t frames = takes[curve.take].frames;
    if (times.count != static_cast<size_t>(frames) || times[0] != 0 || !rises(times, 1e-4) ||
        !(curve.distance.marker >= 0 && curve.distance.marker <= times[frames - 1])) {
        return damaged("a distance curve doesn't fit its take");
    }
    if ((curve.mirror != kNone && takes[curve.mirror].frames != frames) ||
        curve.toes.count != (curve.distance.kind == MarkerKind::stop ? times.count : 0)) {
        return damaged("a stop is malformed");
    }
    return {};
}

bool are_sound(const Features& features) {
    uint64_t columns = 0;
    for (uint32_t place = 0; place < features.schema.size(); ++place) {
        const auto width = static_cast<size_t>(features.widths[place]);
        if (detail::is_path(features.schema[place].kind) && width != 2 * features.schema[place].times.count)
            return false;
        columns += width;
    }
    return columns > 0 && columns == features.mean.count && features.values.count % features.mean.count == 0;
}

// Checks the parts that name rows and takes.
class Rows {
public:
    Rows(const PoseDatabase& database, uint32_t* starts, uint8_t* marks)
        : database_(database), starts_(starts), marks_(marks) {
        for (const CompressedClip& take : database.poses.clips) {
            starts[1] = starts[0] + static_cast<uint32_t>(take.frames);
            ++starts;
        }
    }

    uint32_t count() const { return starts_[database_.takes.count]; }

    Error check(const LoopGrid& grid) const {
        const auto first = static_cast<size_t>(grid.idle), end = first + 2 + detail::kDirections * grid.speeds.count;
        if (end > database_.takes.count || !database_.features) return damaged("a grid lacks its loops");
        const List<CompressedClip> takes = database_.poses.clips;
        bool fits = have_features(end - 1) && rises(grid.speeds);
        for (size_t take = first; take < end; ++take) {
            fits = fits && database_.takes[take].loop && (take == first || takes[take].frames == takes[end - 1].frames);
        }
        return fits ? Error{} : damaged("the loops of a grid don't fit together");
    }

    Error check(const SearchSet& set) const {
        bool fits = set.path_weights.count == database_.features->mean.count + 1 && rises(set.rows);
        std::memset(marks_, 0, database_.takes.count);
        for (const int32_t take : set.takes) {
            fits = fits && have_features(static_cast<size_t>(take));
            marks_[take] = 1;
        }
        size_t take = 0;
        for (const int32_t row : set.rows) {
            while (starts_[take + 1] <= static_cast<uint32_t>(row)) ++take;
            fits = fits && marks_[take];
        }
        if (!fits) return damaged("a search set doesn't fit the features");
        return set.grid == kNone && set.kind == DatabaseKind::blend ? damaged("a search set blends no loops") : Error{};
    }

private:
    bool have_features(size_t take) const {
        return starts_[take + 1] <= database_.features->values.count / database_.features->mean.count;
    }

    const PoseDatabase& database_;
    const uint32_t* starts_;
    uint8_t* marks_;
};

Error check_database(const CompiledLocomotion& locomotion, List<int32_t> parents, const Allocator& allocator) {
    const PoseDatabase& database = *locomotion.database;
    Arena passing(allocator);
    auto* starts = passing.make<uint32_t>(database.takes.count + 1);
    auto* marks = passing.make<uint8_t>(database.takes.count);
    if (passing.failed()) return out_of_memory();
    const Rows rows(database, starts, marks);
    if (database.roots.count != rows.count()) return damaged("the roots of its takes don't fit their poses");
    if (Error error = check_legs(parents, database.body)) return error;
    if (database.features && !are_sound(*database.features)) return damaged("its features don't fit their schema");
    for (const TakeCurve& curve : database.curves) {
        if (Error error = check_curve(curve, database.poses.clips)) return error;
    }
    for (const LoopGrid& grid : database.grids) {
        if (Error error = rows.check(grid)) return error;
    }
    for (const SearchSet& set : locomotion.search_sets) {
        if (Error error = rows.check(set)) return error;
    }
    return {};
}

Error check_ik(const CompiledIK& ik, const RuntimeFile& file) {
    if (Error error = check_legs(file.skeleton.parents, ik.body)) return error;
    uint64_t rows = 0;
    for (const CompressedClip& clip : file.animation.clips) rows += static_cast<uint64_t>(clip.frames);
    if (ik.contacts.count != rows) return damaged("its contacts don't fit its clips");
    if (ik.gaze && ik.gaze->chest != kNone && !hangs_from(file.skeleton.parents, ik.gaze->head, ik.gaze->chest)) {
        return damaged("its chest lacks its head");
    }
    return {};
}

}  // namespace

Error check_locomotion(const RuntimeFile& file, const Allocator& allocator) {
    if (Error error = file.ik ? check_ik(*file.ik, file) : Error{}) return error;
    if (!file.locomotion) return {};
    const CompiledLocomotion& locomotion = *file.locomotion;
    if (!has_sound_settings(locomotion)) return damaged("a setting of its locomotion is out of range");
    if (!locomotion.search_sets.empty() && !(locomotion.database && locomotion.database->features)) {
        return damaged("it has poses to search, but no features");
    }
    return locomotion.database ? check_database(locomotion, file.skeleton.parents, allocator) : Error{};
}

}  // namespace blender_animator::file
