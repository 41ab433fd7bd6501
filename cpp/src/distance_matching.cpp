// Distance matching: a state whose clip is played by distance over the ground instead of by time. The body moves
// exactly as the clip does, so feet slide only by what it takes to stay with the controller.
#include "player.h"

namespace blender_animator::detail {
namespace {

using file::DistanceMode;
using file::MarkerKind;

constexpr double kFastest = 2;  // times the clip's own pace, where the controller stops more sharply than the actor did
constexpr double kMostRate = 3;
constexpr double kArrived = 1e-6;  // metres
constexpr double kMostAim = radians(15);
constexpr double kVelocitySeconds = 0.15;  // turns a toe's velocity into a length
constexpr double kDistanceWeight = 0.5;    // of the miss between a frame's distance to the stop and the character's

struct Covered {
    double distance;  // where on the curve the controller is; it counts on through loops
    Vec2 place;
    double time;   // unwrapped seconds of the clip
    double scale;  // of the character's distance to the stop, to give the clip's
};

// How unlike a frame of a stop the toes are.
double toe_cost(const file::TakeCurve& stop, const FootPhase& phase, uint32_t frame, bool mirrored) {
    const List<double> times = stop.distance.times;
    const uint32_t before = frame ? frame - 1 : 0, after = lesser(frame + 1, times.size() - 1);
    double cost = 0;
    for (uint32_t side = 0; side < 2; ++side) {
        const auto toe = [&](uint32_t at) {
            const float* own = &stop.toes[at][mirrored ? 2 - 2 * side : 2 * side];
            return Vec2{mirrored ? -own[0] : own[0], own[1]};
        };
        const Vec2 gap = toe(frame) - phase.toes[side];
        const Vec2 faster = (toe(after) - toe(before)) / (times[after] - times[before]) - phase.velocities[side];
        cost += dot(gap, gap) + dot(faster, faster) * squared(kVelocitySeconds);
    }
    return cost;
}

// The frame that suits the feet, counting on through the mirror image. Only those within `slack` metres of the
// character's distance are tried, or else the nearest.
uint32_t fitting_frame(const file::TakeCurve& stop, const FootPhase& phase, double left, double slack, double size) {
    const file::DistanceCurve& curve = stop.distance;
    const uint32_t frames = curve.times.size();
    const auto miss_at = [&](uint32_t frame) {
        const bool tried = curve.times[frame] < curve.marker && curve.distances[frame] < 0;
        return tried ? std::fabs(curve.distances[frame] + left) : kInfinity;
    };
    double least = kInfinity;
    for (uint32_t frame = 0; frame < frames; ++frame) least = lesser(miss_at(frame), least);
    return first_of_least(stop.mirror == kNone ? frames : 2 * frames, [&](uint32_t place) {
        const double miss = miss_at(place % frames);
        if (miss > greater(least, slack)) return kInfinity;
        return (toe_cost(stop, phase, place % frames, place >= frames) + squared(kDistanceWeight * miss)) /
               squared(size);
    });
}

class DistanceDriver final : public PlayerDriver {
public:
    DistanceDriver(const Driving& driving, const Part& part, const file::CompiledState& state)
        : PlayerDriver(driving, part),
          curve_(driving.data->database->curves[state.curve]),
          baked_(*curve_.stored),
          mode_(state.distance_mode),
          stops_(baked_.distance.kind == MarkerKind::stop),
          targeted_(mode_ == DistanceMode::to_target && (stops_ || baked_.distance.kind == MarkerKind::pivot)),
          loop_(state.loop && !targeted_) {}

    double enter(uint32_t instance, double offset, Scratch&) override {
        const Player own = player(instance);
        Covered covered{0, own.now.continuous_position.xy(), offset * curve_.seconds, 1};
        if (mode_ == DistanceMode::to_target) covered.time = greater(covered.time, baked_.distance.marker);
        covered.distance = targeted_ ? -own.now.stop_distance : distance_at(covered.time);
        if (targeted_) covered.time = curve_.time_at(covered.distance);
        int32_t take = baked_.take;
        const FootPhase& phase = driving_.of(instance).phase;
        if (targeted_ && stops_ && phase.steps > 1 && baked_.distance.distances[0] < 0) {
            // The locked feet make up for a frame that is nearer to the stop, or further, than the character.
            const double slack = own.settings.foot_lock ? own.settings.max_foot_stretch : 0;
            const List<double> times = baked_.distance.times;
            const uint32_t frame =
                fitting_frame(baked_, phase, -covered.distance, slack, own.database.stored->body.size);
            if (frame >= times.size()) take = baked_.mirror;
            if (slack > 0 && covered.distance < -kArrived) {
                covered.time = times[frame % times.size()];
                covered.scale = curve_.distance_at(covered.time) / covered.distance;
            }
        }
        own.start(static_cast<uint32_t>(take), frame_at(covered.time));
        own.own<Covered>() = covered;
        return covered.time / curve_.seconds;
    }

    double advance(uint32_t instance, double, double seconds, Scratch& scratch) override {
        if (!has_entered(instance)) enter(instance, 0, scratch);
        const Player own = player(instance);
        auto& covered = own.own<Covered>();
        const double before = covered.time, was_left = -covered.distance;
        const bool fresh = own.head.fresh != 0;
        covered.distance += length(own.now.continuous_position.xy() - covered.place);
        covered.place = own.now.continuous_position.xy();
        covered.time = lesser(greater(later(covered, own.now, seconds), before), loop_ ? kInfinity : curve_.seconds);
        own.play((covered.time - before) * own.database.stored->rate, seconds);
        own.head.frame = frame_at(covered.time);
        if (targeted_ && (stops_ ? own.now.effort == 0 : was_left > kArrived)) {
            home(own, covered, was_left, fresh);
        } else {
            own.correct_drift(own.now.place_and_heading(), seconds, false);
        }
        own.place(0);
        return covered.time / curve_.seconds;
    }

    bool is_firm(uint32_t) const override { return true; }

private:
    // The clip's time at the end of this step.
    double later(Covered& covered, const Snapshot& now, double seconds) const {
        const double before = covered.time;
        if (mode_ == DistanceMode::scale_rate) {
            return before + seconds * clamped(now.speed / greater(baked_.speed, 1e-6), 0.0, kMostRate);
        }
        if (!targeted_) return time_at(covered.distance);
        const bool nearing = now.stop_distance > kArrived && before < baked_.distance.marker - kHair;
        covered.distance = nearing ? -now.stop_distance : stops_ ? 0 : greater(covered.distance, 0.0);
        const double time = lesser(curve_.time_at(covered.distance * covered.scale), before + kFastest * seconds);
        return stops_ && !nearing ? greater(time, before + seconds) : time;
    }

    // Spreads over the way that is left whatever would make the clip's stop or pivot miss the target.
    void home(const Player& own, const Covered& covered, double was_left, bool fresh) const {
        const Vec3 here = root_at(covered.time), end = root_at(stops_ ? curve_.seconds : baked_.distance.marker);
        Vec2 ahead = turned((end - here).xy(), turn_of(-here.z)), place = own.head.body.xy();
        if (own.head.take != static_cast<uint32_t>(baked_.take)) ahead.x = -ahead.x;  // the mirror image
        double heading = own.head.body.z;
        if (was_left > kArrived) {
            const Vec2 wanted = covered.place + own.now.to_stop - place;
            // Turning a little at the outset, under the transition's blend, costs no slide at all.
            const double aim = wrapped(heading_of(wanted) - heading_of(ahead) - heading);
            if (fresh && std::fabs(aim) < kMostAim) heading += aim;
            const double share = clamped(1 - own.now.stop_distance / was_left, 0.0, 1.0);
            place = place + (wanted - turned(ahead, turn_of(heading))) * share;
        }
        own.head.body = with_z(covered.place - limited(covered.place - place, own.settings.max_drift), heading);
    }

    Vec3 root_at(double time) const {
        const Database& database = *driving_.data->database;
        double share = 0;
        const Row<float, 3>* pair =
            &database.stored->roots[database.takes[baked_.take].first_row + curve_.key_at(time, share)];
        return vector_of(pair[0]) + (vector_of(pair[1]) - vector_of(pair[0])) * share;
    }

    double cycles_at(double time) const { return loop_ ? floor_of(time / curve_.seconds) : 0; }

    double frame_at(double time) const {
        return lesser(time - cycles_at(time) * curve_.seconds, curve_.seconds) * driving_.data->database->stored->rate;
    }

    double distance_at(double time) const {
        return curve_.distance_at(time - cycles_at(time) * curve_.seconds) + cycles_at(time) * curve_.cycle;
    }

    double time_at(double distance) const {
        const bool repeats = loop_ && curve_.cycle > kArrived;
        const double cycles = repeats ? floor_of((distance - baked_.distance.distances[0]) / curve_.cycle) : 0;
        return curve_.time_at(distance - cycles * curve_.cycle) + cycles * curve_.seconds;
    }

    const DistanceCurve& curve_;
    const file::TakeCurve& baked_;
    DistanceMode mode_;
    bool stops_, targeted_, loop_;
};

}  // namespace

Driver* make_distance_driver(Crowd& crowd, const StateData& state) {
    const file::CompiledState& stored = *state.stored;
    const bool stops = crowd.data->database->stored->curves[stored.curve].distance.kind == MarkerKind::stop;
    crowd.driving->watches_feet |= stops && stored.distance_mode == DistanceMode::to_target;
    const uint64_t key = 8 * static_cast<uint64_t>(stored.curve) + 2 * static_cast<uint64_t>(stored.distance_mode);
    return make_driver<DistanceDriver, Covered>(crowd, state, 1 + key + stored.loop);
}

}  // namespace blender_animator::detail
