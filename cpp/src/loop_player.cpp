#include "loop_player.h"

namespace blender_animator::detail {
namespace {

constexpr double kSector = 2 * kPi / kDirections;
constexpr double kKeepWay = radians(28);
constexpr double kKeepLevel = 1.04;  // ratio past the middle between two speeds
constexpr double kCreep = 0.2;       // of the slowest speed: below it the feet step on the spot
constexpr double kFastest = 3;       // times a loop's own pace
constexpr double kTurning = radians(12);
constexpr double kSettlingCycles = 0.55;  // on the spot, so that the foot that was planted gets its step too
constexpr double kWarpSeconds = 0.05, kLagSeconds = 0.25, kTurnSeconds = 0.12;

double direction_of(const Snapshot& now, const Loops& loops) {
    return wrapped(heading_of(now.velocity.xy() + now.current_velocity * 1e-3) - now.heading - loops.gap.z);
}

int32_t level_for(List<double> speeds, double speed) {
    int32_t level = speed > kCreep * speeds[0];
    while (level && speeds.has(level) && speed > std::sqrt(speeds[level] * speeds[level - 1])) ++level;
    return level;
}

// Steps on the spot end once both feet have had one, and both are down.
bool rests(const Player& player, Loops& loops, int32_t level, int32_t was, double seconds) {
    const Snapshot& now = player.now;
    const bool calm = level == kOnTheSpot && std::fabs(wrapped(now.wanted_heading - player.head.body.z)) < kTurning &&
                      (now.effort == 0 || !now.now.moving);
    const double cycles = seconds * player.take().pace * player.database.stored->rate / (player.clip().frames - 1);
    loops.settling = calm && loops.playing && was == kOnTheSpot ? loops.settling + cycles : 0;
    const Row<float, 2>& contacts = player.database.stored->contacts[player.row()];
    const bool down = lesser(contacts[0], contacts[1]) > 0.5F;
    return calm && (was == kIdle || !loops.playing || (down && loops.settling >= kSettlingCycles - kHair));
}

// The phase of a loop that is most like the playing pose.
uint32_t nearest_frame(const Player& player, const Clip& loop) {
    const Database& database = player.database;
    const float* playing = database.features_of(player.row());
    return first_of_least(loop.frames - 1, [&](uint32_t frame) {
        const float* row = database.features_of(loop.first_row + frame);
        double cost = 0;
        for (uint32_t column = 0; column < database.columns; ++column) {
            if (!is_path(database.kinds[column])) cost += squared(static_cast<double>(row[column]) - playing[column]);
        }
        return cost;
    });
}

// The foot on the side that it goes or turns to leads: from mid-swing, or on the spot from before it lifts.
double first_phase(const Snapshot& now, int32_t level, double direction) {
    if (level > kOnTheSpot) return std::sin(direction) > 0.01 ? 0.5 : 0;
    return std::sin(now.wanted_heading - now.heading) > 0.01 ? 0.25 : 0.75;
}

}  // namespace

double LoopPlayer::pace(uint32_t take) const {
    const Database& database = player.database;
    const double own = database.stored->takes[take].pace;
    if (loops.level <= kOnTheSpot) return own;
    const double speed = length(vector_of(database.stored->velocities[database.takes[take].first_row]).xy());
    return lesser(player.now.speed / greater(speed, 1e-12), kFastest * own);
}

double LoopPlayer::follow(double warp, double seconds) const {
    const Snapshot& now = player.now;
    const bool going = loops.level > kOnTheSpot;
    const double wanted =
        going ? clamped(wrapped(direction_of(now, loops) - loops.way * kSector), -kKeepWay, kKeepWay) : 0;
    // On the spot the chest leads a turn, and the legs step after it.
    warp = clamped(going ? warp : warp - wrapped(now.heading - now.last_heading), -kMostTwist, kMostTwist);
    warp += (wanted - warp) * eased(seconds, going ? kWarpSeconds : kLagSeconds);
    // A gap closes with the way covered, since that would show on a body at rest.
    const double covered = now.speed * seconds / player.database.stored->body.size;
    loops.gap = with_z(loops.gap.xy() * std::exp(-covered),
                       loops.gap.z * (loops.level > kIdle ? std::exp(-seconds / kTurnSeconds) : 1));
    player.head.body = now.place_and_heading() + loops.gap + Vec3{0, 0, warp};
    return warp;
}

void LoopPlayer::leave_gap(double warp) const {
    loops.gap = player.head.body - player.now.place_and_heading();
    loops.gap.z = wrapped(loops.gap.z - warp);
}

void LoopPlayer::play(const file::LoopGrid& grid, double seconds, bool entering, Scratch& scratch) const {
    const Snapshot& now = player.now;
    const bool looping = loops.playing != 0;
    const double old_pace = looping ? pace(player.head.take) : 1;
    const double speed = (now.speed + length(now.current_velocity)) / 2, direction = direction_of(now, loops);
    const int32_t was = looping ? loops.level : kOnTheSpot;
    int32_t level =
        clamped(was, level_for(grid.speeds, speed * (1 / kKeepLevel)), level_for(grid.speeds, speed * kKeepLevel));
    if (rests(player, loops, level, was, seconds)) level = kIdle;
    const uint32_t old_way = loops.way;
    if (!(was > kOnTheSpot && std::fabs(wrapped(direction - loops.way * kSector)) < kKeepWay)) {
        loops.way = static_cast<uint32_t>(clamped(direction / kSector + 0.499 + kDirections, 0.0, 16.0)) % kDirections;
    }
    loops.level = level;
    loops.playing = true;
    const int32_t place =
        level > kOnTheSpot ? 2 + (level - 1) * kDirections + static_cast<int32_t>(loops.way) : level + 1;
    const auto take = static_cast<uint32_t>(grid.idle + place);
    if (entering) return player.start(take, 0);
    if (take == player.head.take) return;
    const Clip& loop = player.database.takes[take];
    double frame = player.head.frame;
    if (level == kIdle) {
        frame = 0;
    } else if (!looping) {
        frame = nearest_frame(player, loop);
    } else if (was == kIdle) {
        frame = first_phase(now, level, direction) * (loop.frames - 1);
    } else if (const uint32_t turn = (loops.way + kDirections - old_way) % kDirections;
               was > kOnTheSpot && level > kOnTheSpot && turn >= 3 && turn <= 5 && frame > 0) {
        // A foot that trailed now leads, so the opposite phase has the feet where they are.
        frame = greater(loop.frames - 1 - frame, 0.0);
    }
    player.switch_to(take, frame, old_pace, pace(take), true, scratch);
}

}  // namespace blender_animator::detail
