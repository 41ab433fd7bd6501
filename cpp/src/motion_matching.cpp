// Motion matching: a state that keeps jumping to the pose that best continues the body and the wanted path.
#include <algorithm>

#include "loop_player.h"

namespace blender_animator::detail {
namespace {

using file::DatabaseKind;

constexpr double kSharpMove = 0.3 + 1e-6;  // of full input
constexpr double kSharpTurn = radians(20) + 1e-6;
constexpr double kNearBehind = 0.5, kNearAhead = 0.2;  // seconds round the playhead, where a jump would only stutter
constexpr double kLeastGain = 0.4;                     // cost
constexpr double kWarpSeconds = 0.25;
constexpr double kLost = 0.6, kFollows = 0.4;  // errors in the path, as shares of its length
constexpr uint32_t kLostSearches = 4;
constexpr double kGolden = 0.6180339887;
constexpr double kForcedSearchSeconds = 0.07;  // a take is left this long before it runs out
constexpr double kFullStick = 0.9 - 1e-6;
constexpr double kStrafe = radians(10) + 1e-6;  // between the input and the wanted facing
constexpr double kAstray = 0.7;                 // of the most drift
constexpr double kSettling = 0.3;               // an adult's m/s, below which a landing, stop or turn plays to its end
constexpr double kLeeway = radians(8);          // of warp, which drift correction absorbs
constexpr double kSidestep = radians(25);       // of two ways about as near, forward or backward looks better
constexpr uint32_t kPlayOn = UINT32_MAX;

struct Matcher {
    Loops loops;
    double due;   // seconds until the next search
    double warp;  // radians from the facing to where the legs point
    // The input at the last search.
    Vec2 asked_move;
    double asked_heading;
    int32_t asked_gait;
    int32_t chosen;  // the chooser's row
    uint32_t lost;   // searches in a row that left the path far from the wanted one
    Flag aside;      // the input asks for a speed or a way that only loops have
    Flag gave_up;    // this row's takes couldn't follow, or have played
    Flag spare;
};

bool holds(const file::SearchSet& set, uint32_t take) {
    return std::find(set.takes.begin(), set.takes.end(), static_cast<int32_t>(take)) != set.takes.end();
}

// How far to turn the body so that travel at `direction` from the facing becomes nearly one of `covered`.
double warp_for(double direction, List<double> covered) {
    if (covered.empty()) return 0;
    const auto miss_of = [&](uint32_t way) { return wrapped(direction - covered[way]); };
    const double miss = miss_of(first_of_least(covered.size(), [&](uint32_t way) {
        return std::fabs(miss_of(way)) + kSidestep * std::fabs(turn_of(covered[way]).sin);
    }));
    return miss * clamped(std::fabs(miss) / kLeeway - 1, 0.0, 1.0);
}

// Picks the poses to search from the state of the character.
struct Chooser {
    // The first row that passes, or kNone for the fallback.
    int32_t choose(const Snapshot& now) const {
        const auto passes = [&](const file::CompiledTest& test) {
            const double value = value_of(now, locomotion.thresholds, static_cast<file::LocomotionValue>(test.value));
            return (test.low <= value && value <= test.high) != test.negate;
        };
        for (int32_t place = 0; stored.rows.has(place); ++place) {
            const file::CompiledRow& row = stored.rows[place];
            if (row.search_set != kNone && std::all_of(row.tests.begin(), row.tests.end(), passes)) return place;
        }
        return kNone;
    }

    int32_t place_of(int32_t row) const {
        return stored.rows.has(row) && stored.rows[row].search_set != kNone ? stored.rows[row].search_set
                                                                            : stored.fallback;
    }
    const file::SearchSet& set_of(int32_t row) const { return locomotion.search_sets[place_of(row)]; }
    bool is_of_a_pack() const { return set_of(kNone).kind == DatabaseKind::blend; }

    bool plays_once(uint32_t take) const {
        for (int32_t row = kNone; row < static_cast<int32_t>(stored.rows.count); ++row) {
            if (set_of(row).kind == DatabaseKind::once && holds(set_of(row), take)) return true;
        }
        return false;
    }

    const file::CompiledLocomotion& locomotion;
    const file::CompiledChooser& stored;
};

// One instance's step.
class Matching {
public:
    Matching(const Player& player, const Chooser& chooser, const Sampling& sampling, Scratch& scratch)
        : player_(player), chooser_(chooser), sampling_(sampling), scratch_(scratch) {}

    // Starts at the pose that suits the path best.
    void enter(uint32_t instance) {
        head_.body = now_.place_and_heading();
        own_.chosen = chooser_.choose(now_);
        own_.warp = own_.lost = own_.loops.playing = own_.aside = own_.gave_up = 0;
        std::fill_n(query_, database_.columns + 1, 0.0F);  // the average pose
        write_path();
        const uint32_t row = nearest_path(), take = database_.take_of(row);
        player_.start(take, row - database_.takes[take].first_row);
        change_over(0, true);
        const double turn = instance * kGolden;  // a crowd takes turns
        own_.due = (turn - floor_of(turn)) * player_.settings.search_seconds;
    }

    void advance(double seconds) {
        player_.play(seconds * database_.stored->rate * pace(), seconds);
        if (own_.loops.playing) {
            own_.warp = loops_.follow(own_.warp, seconds);
        } else {
            const double aside = warped(seconds) + turn_ahead();
            player_.correct_drift(now_.place_and_heading() + Vec3{0, 0, aside}, seconds, true);
        }
        own_.due -= seconds;
        const int32_t was = own_.chosen;
        own_.chosen = chooser_.choose(now_);
        if (own_.chosen != was) own_.gave_up = false;
        if (!change_over(seconds, false) && (own_.chosen != was || is_due())) search();
        player_.place(-own_.warp);
    }

private:
    const file::SearchSet& set() const { return chooser_.set_of(own_.chosen); }
    const PoseIndex& index() const { return database_.indices[chooser_.place_of(own_.chosen)]; }
    uint32_t nearest_path() const { return index().nearest({query_, set().path_weights.items}).row; }
    double pace() const { return own_.loops.playing ? loops_.pace(head_.take) : head_.drift_pace; }
    double strafe() const { return now_.effort > 0 ? wrapped(heading_of(now_.move) - now_.wanted_heading) : 0; }

    // The wanted path, as seen from the body.
    void write_path() {
        const file::Features& features = *database_.stored->features;
        const Vec2 place = now_.position.xy() + head_.body.xy() - now_.continuous_position.xy();
        const Turn back = turn_of(-head_.body.z);
        size_t column = 0;
        const auto write = [&](double raw) {
            query_[column] = static_cast<float>((raw - features.mean[column]) * features.scale[column]);
            ++column;
        };
        for (uint32_t at = 0; at < features.schema.size(); ++at) {
            const file::Feature& feature = features.schema[at];
            if (!is_path(feature.kind)) {
                column += static_cast<size_t>(features.widths[at]);
                continue;
            }
            for (const double time : feature.times) {
                const Placement then = sampling_.at(now_, time);
                const Vec2 raw = feature.kind == file::FeatureKind::trajectory_position
                                     ? turned(Vec2{then.x, then.y} - place, back)
                                     : facing_of(turn_of(then.heading + own_.warp - head_.body.z));
                write(raw.x);
                write(raw.y);
            }
        }
    }

    double warped(double seconds) {
        const double direction = strafe();
        const double wanted = std::fabs(direction) > 1e-3 ? warp_for(direction, set().directions) : 0;
        const double warp = own_.warp + wrapped(wanted - own_.warp) * eased(seconds, kWarpSeconds);
        own_.warp = std::fabs(warp) > 1e-4 ? warp : 0;
        return warp;
    }

    // A turn on the spot aims to end at the wanted facing, however quickly the controller gets there.
    double turn_ahead() const {
        if (!chooser_.plays_once(head_.take)) return 0;
        const List<Row<float, 3>> roots = database_.stored->roots;
        const float left = roots[player_.clip().first_row + player_.clip().frames - 1][2] - roots[player_.row()][2];
        return wrapped(now_.wanted_heading - now_.heading) - left;
    }

    bool is_ending() const {
        if (player_.take().loop || (player_.take().jumps && now_.now.in_air)) return false;
        const double left = (player_.clip().frames - 1 - head_.frame) / database_.stored->rate;
        return left <= lesser(kForcedSearchSeconds, player_.settings.end_margin / 2) + kHair;
    }

    // A landing, stop or turn plays to its end while a foot is down.
    bool plays_on() const {
        const Row<float, 2>& contacts = database_.stored->contacts[player_.row()];
        return now_.effort == 0 && now_.speed < kSettling * database_.stored->body.size && !is_ending() &&
               !now_.now.in_air && !player_.take().loop && greater(contacts[0], contacts[1]) > 0.5F;
    }

    // Plays loops where they are wanted. True where no search is.
    bool change_over(double seconds, bool entering) {
        if (database_.stored->grids.empty()) return false;
        const bool looping = own_.loops.playing != 0, once = set().kind == DatabaseKind::once;
        const bool blends = set().kind == DatabaseKind::blend;
        const int32_t level = own_.loops.level;
        own_.aside = now_.effort > 0 ? now_.effort < kFullStick || std::fabs(strafe()) > kStrafe
                                     : looping && level > kIdle && (own_.aside || level == kOnTheSpot);
        if (!looping) {
            const double gap = length(head_.body.xy() - now_.continuous_position.xy());
            own_.gave_up |= once ? is_ending() && holds(set(), head_.take) : gap > kAstray * player_.settings.max_drift;
        } else if (level == kIdle && now_.effort == 0 && !once) {
            own_.gave_up = false;  // rest is a new chance
        }
        if (blends && !looping && !entering && plays_on()) return true;
        if (set().grid == kNone || !(blends || own_.gave_up || (own_.aside && !once))) return false;
        if (!looping) loops_.leave_gap(own_.warp);
        loops_.play(database_.stored->grids[set().grid], seconds, entering, scratch_);
        return true;
    }

    bool is_due() const {
        return own_.due <= kHair || own_.loops.playing || now_.now.gait != own_.asked_gait || is_ending() ||
               length(now_.move - own_.asked_move) > kSharpMove ||
               std::fabs(wrapped(now_.wanted_heading - own_.asked_heading)) > kSharpTurn;
    }

    void search() {
        own_.asked_move = now_.move;
        own_.asked_heading = now_.wanted_heading;
        own_.asked_gait = now_.now.gait;
        own_.due = player_.settings.search_seconds;
        *std::copy_n(database_.features_of(player_.row()), database_.columns, query_) = 0;
        write_path();
        const bool looping = own_.loops.playing != 0, foreign = !holds(set(), head_.take);
        uint32_t row = kPlayOn;
        if (set().kind == DatabaseKind::search) {
            row = better_row(foreign || is_ending());
            // A pack has few takes, so the one with the best pose may be at the wrong point of its way.
            if (looping && chooser_.is_of_a_pack() && path_error(row) > kFollows) row = nearest_path();
        } else if (foreign) {
            row = index().nearest({query_}).row;
        }
        // Loops give way only to a take that goes about where the character will.
        if (looping && set().grid != kNone && set().kind != DatabaseKind::once && path_error(row) > kFollows) {
            own_.gave_up = true;
        } else if (row != kPlayOn) {
            const uint32_t take = database_.take_of(row);
            player_.switch_to(take, row - database_.takes[take].first_row, looping ? pace() : 1, 1, false, scratch_);
            if (looping) player_.reset_drift();
            own_.loops.playing = false;
        }
    }

    // The rows round the playhead.
    Range near_rows() const {
        const Clip& take = player_.clip();
        const uint32_t playing = player_.row();
        const double rate = database_.stored->rate;
        Range rows{playing, playing + 1};
        while (rows.first > take.first_row && (playing - rows.first + 1) / rate < kNearBehind) --rows.first;
        while (rows.end < take.first_row + take.frames && (rows.end - playing) / rate < kNearAhead) ++rows.end;
        return rows;
    }

    uint32_t better_row(bool must) {
        const uint32_t playing = player_.row();
        const Range around = near_rows();
        const auto is_near = [around](uint32_t row) { return row >= around.first && row < around.end; };
        double staying = 0;
        for (uint32_t column = 0; column < database_.columns; ++column) {
            staying += squared(static_cast<double>(database_.features_of(playing)[column]) - query_[column]);
        }
        const double worth = must ? kInfinity : staying * (1 - player_.settings.keep_bias) - kLeastGain;
        uint32_t row = playing;
        if (worth > 0) {
            const Found found = index().nearest({query_, nullptr, {}, worth});
            if (must || (found.cost < worth && !is_near(found.row))) row = found.row;
            if (must && is_near(row)) row = index().nearest({query_, nullptr, around}).row;
        }
        // With no start or stop among the takes, no change of pose ever looks worth it, however wrong the path is.
        const double error = path_error(row);
        own_.lost = error > kLost ? lesser(own_.lost, kLostSearches) + 1 : 0;
        if (own_.lost >= kLostSearches) {
            const uint32_t found = nearest_path();
            if (path_error(found) < 0.7 * error && !is_near(found)) row = found;
        }
        return must || row != playing ? row : kPlayOn;
    }

    double path_error(uint32_t row) const {
        const file::Features& features = *database_.stored->features;
        const float* values = database_.features_of(row == kPlayOn ? player_.row() : row);
        double apart = 0, wanted = 0, found = 0;
        for (uint32_t column = 0; column < database_.columns; ++column) {
            const double scale = features.scale[column];
            if (database_.kinds[column] != file::FeatureKind::trajectory_position || !(scale > 0)) continue;
            const double a = query_[column] / scale + features.mean[column];
            const double b = values[column] / scale + features.mean[column];
            apart += squared(a - b);
            wanted += a * a;
            found += b * b;
        }
        return std::sqrt(apart) / (std::sqrt(greater(wanted, found)) + 0.6 * database_.stored->body.size);
    }

    const Player& player_;
    const Chooser& chooser_;
    const Sampling& sampling_;
    Scratch& scratch_;
    const Database& database_ = player_.database;
    const Snapshot& now_ = player_.now;
    Playhead& head_ = player_.head;
    Matcher& own_ = player_.own<Matcher>();
    const LoopPlayer loops_{player_, own_.loops};
    float* query_ = scratch_.query;
};

class MatchingDriver final : public PlayerDriver {
public:
    MatchingDriver(const Driving& driving, const Part& part, const file::CompiledState& state)
        : PlayerDriver(driving, part),
          chooser_{*driving.data->file->locomotion, driving.data->file->locomotion->choosers[state.chooser]} {}

    // Progress counts seconds.
    double enter(uint32_t instance, double offset, Scratch& scratch) override {
        Matching(player(instance), chooser_, driving_.sampling, scratch).enter(instance);
        return offset;
    }

    double advance(uint32_t instance, double progress, double seconds, Scratch& scratch) override {
        if (!has_entered(instance)) enter(instance, 0, scratch);
        Matching(player(instance), chooser_, driving_.sampling, scratch).advance(seconds);
        return progress + seconds;
    }

    // Everywhere but in captured takes, which switch so often that a firm lock would jolt the legs.
    bool is_firm(uint32_t instance) const override {
        const Player own = player(instance);
        return own.own<Matcher>().loops.playing || chooser_.is_of_a_pack() || chooser_.plays_once(own.head.take);
    }

    Match match(uint32_t instance) const override {
        Match found = PlayerDriver::match(instance);
        found.row = player(instance).own<Matcher>().chosen;
        return found;
    }

    bool is_sound(uint32_t instance) const override {
        const Player own = player(instance);
        return PlayerDriver::is_sound(instance) && own.database.has_features(own.head.take) &&
               own.own<Matcher>().loops.way < uint32_t{kDirections};
    }

private:
    Chooser chooser_;
};

}  // namespace

Driver* make_matching_driver(Crowd& crowd, const StateData& state) {
    return make_driver<MatchingDriver, Matcher>(crowd, state, 0);
}

}  // namespace blender_animator::detail
