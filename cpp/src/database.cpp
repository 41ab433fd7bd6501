#include "database.h"

#include <algorithm>

#include "container.h"

namespace blender_animator::detail {
namespace {

uint64_t key_of(const Database& database) {
    uint64_t key = file::crc32(database.stored->roots.items, database.stored->roots.count * sizeof(Row<float, 3>));
    for (const Clip& take : database.takes) key = (key ^ take.frames ^ take.packed->data.count << 32) * 0x100000001B3;
    return key;
}

bool make_searches(Database& database, Arena& arena) {
    const file::Features& features = *database.stored->features;
    const List<file::SearchSet> sets = database.locomotion->search_sets;
    database.columns = features.mean.size();
    auto* kinds = arena.make<file::FeatureKind>(database.columns);
    auto* indices = arena.make<PoseIndex>(sets.count);
    if (arena.failed()) return false;
    database.kinds = kinds;
    database.indices = indices;
    for (uint32_t place = 0; place < features.schema.size(); ++place) {
        kinds = std::fill_n(kinds, features.widths[place], features.schema[place].kind);
    }
    for (const file::SearchSet& set : sets) {
        if (!make_index(set, features, arena, *indices++)) return false;
    }
    return true;
}

bool make_curves(Database& database, Arena& arena) {
    auto* curves = arena.make<DistanceCurve>(database.stored->curves.count);
    database.curves = curves;
    for (const file::TakeCurve& stored : database.stored->curves) {
        const List<double> distances = stored.distance.distances;
        auto* reached = arena.make<double>(distances.count);
        if (!reached) return false;
        double least = kInfinity, most = -kInfinity;
        for (size_t key = 0; key < distances.count; ++key) {
            least = lesser(distances[key], least);
            reached[key] = most = greater(distances[key], most);
        }
        *curves++ = {&stored, reached, stored.distance.times[distances.count - 1], most - least};
    }
    return true;
}

bool find_trunk(Database& database, const file::AssetSkeleton& skeleton, Arena& arena) {
    const file::BipedBones& body = database.stored->body;
    auto* trunk = arena.make<uint32_t>(skeleton.parents.count);
    if (!trunk) return false;
    database.trunk = {trunk, 0};
    for (int32_t bone = 0; skeleton.parents.has(bone); ++bone) {
        if (skeleton.parents[bone] != body.hips || std::count(body.legs.begin(), body.legs.end(), bone)) continue;
        trunk[database.trunk.count++] = static_cast<uint32_t>(bone);
    }
    const int32_t above = skeleton.parents[body.hips];
    database.up = {0, 0, 1};
    if (above != kNone)
        database.up = unit(Vec3{skeleton.bind[above][8], skeleton.bind[above][9], skeleton.bind[above][10]});
    return true;
}

}  // namespace

uint32_t DistanceCurve::key_at(double at, double& share) const {
    const List<double> times = stored->distance.times;
    const double* after = std::upper_bound(times.begin() + 1, times.end() - 1, at);
    share = clamped((at - after[-1]) / (after[0] - after[-1]), 0.0, 1.0);
    return static_cast<uint32_t>(after - times.begin() - 1);
}

double DistanceCurve::distance_at(double at) const {
    double share = 0;
    const double* pair = &stored->distance.distances[key_at(at, share)];
    return share == 1 ? pair[1] : pair[0] + (pair[1] - pair[0]) * share;
}

double DistanceCurve::time_at(double distance) const {
    const List<double> times = stored->distance.times, distances = stored->distance.distances;
    const size_t last = times.count - 1;
    distance = clamped(distance, reached[0], reached[last]);
    const auto after = static_cast<size_t>(std::lower_bound(reached + 1, reached + last, distance) - reached);
    const double rise = distances[after] - distances[after - 1];
    const double share = rise > 0 ? (distance - distances[after - 1]) / rise : 0;
    return times[after - 1] + share * (times[after] - times[after - 1]);
}

uint32_t Database::take_of(uint32_t row) const {
    const Clip* after = std::upper_bound(takes.begin(), takes.end(), row,
                                         [](uint32_t own, const Clip& take) { return own < take.first_row; });
    return static_cast<uint32_t>(after - takes.begin() - 1);
}

const Database* make_database(const file::RuntimeFile& file, List<Clip> takes, Arena& arena) {
    auto* database = arena.make<Database>(1);
    if (!database) return nullptr;
    database->locomotion = &*file.locomotion;
    database->stored = &*file.locomotion->database;
    database->takes = takes;
    database->key = key_of(*database);
    for (const Clip& take : takes) database->animates_curves |= !take.packed->curve_tracks.empty();
    const bool made = (!database->stored->features || make_searches(*database, arena)) &&
                      make_curves(*database, arena) && find_trunk(*database, file.skeleton, arena);
    return made ? database : nullptr;
}

}  // namespace blender_animator::detail
