#include "feet.h"

namespace blender_animator::detail {
namespace {

constexpr double kFarthest =
    1;  // at which a foot looks for its foothold: a ray further off would start above a ceiling
constexpr double kLookSeconds = 0.1;                       // by which a swinging foot sees the ground ahead
constexpr double kFallSeconds = 0.2, kClimbSeconds = 0.1;  // for nine tenths of a change in that ground
constexpr double kTiltSeconds = 0.04;
constexpr double kDipSeconds = 0.25, kRiseSeconds = 0.4;  // for the hips
constexpr double kStride = 0.3, kStrideSeconds = 0.3;     // the body keeps to the lower of the ground ahead and behind
constexpr double kSmoothed = 1.5;  // the longest way over which it does: a fast body would cut through a crest
constexpr double kDipSpeed = 1.2, kDipPace = 0.2;  // beyond that spring's; and a share of the body's speed
constexpr double kDeepestDip = 0.55;
constexpr double kSteepest = 1;                        // rise over run
constexpr double kEdge = 0.021;                        // the least rise that counts as one
constexpr double kUphill = 0.3, kSteepestGrade = 0.6;  // feet land this far uphill, times the grade
constexpr double kNudgeSpeed = 2, kLongestNudge = 0.33;
constexpr double kTie = 1e-6;
// Shares of a foot's length.
constexpr double kMargin = 0.12, kBallMargin = 0.05;  // from a riser to the heel or tip, and from an edge to the ball
constexpr double kLongestPush = 0.15;                 // in a step, or it would skip a narrow foothold
constexpr uint32_t kPoints = 4, kFirstHold = 4, kHolds = 6, kFirstAhead = 10, kBodySample = 12;

// A foothold is sampled at these distances from the ball.
struct Along {
    Along(const file::CompiledIK& ik, uint32_t side) {
        const file::Sole& sole = sole_of(ik, side);
        const double foot = sole.behind + sole.ahead, ball = kBallMargin * foot;
        const double heel = -sole.behind - kMargin * foot, tip = sole.ahead + kMargin * foot;
        const double all[] = {heel, heel / 2, -ball, ball, tip / 2, tip};
        std::memcpy(at, all, sizeof at);
    }
    double span() const { return at[5] - at[0]; }

    double at[kHolds]{};
};

// The answers. What is out of reach is level with the instance.
struct Ground {
    Ground(const Foothold& hold, const Standing& at) {
        for (uint32_t sample = 0; sample < Foothold::kSamples; ++sample) {
            const Hit& hit = hold.hits[sample];
            const double height = hit.height - at.position.z;
            if (!(std::fabs(height) <= hold.samples[sample].z) || at.in_air) continue;
            heights[sample] = height;
            unevenness = greater(std::fabs(height), unevenness);
            if (std::isfinite(hit.normal.x + hit.normal.y + hit.normal.z) && std::fabs(hit.normal.z) > 1e-6) {
                slopes[sample] = limited(hit.normal.xy() / -hit.normal.z, kSteepest);
            }
        }
    }

    double heights[Foothold::kSamples]{}, unevenness = 0;
    Vec2 slopes[Foothold::kSamples]{};
};

// A spring toward `wanted`. An instance that isn't known yet starts there.
void follow(double& value, double& rate, double wanted, double settling, double seconds, bool known) {
    double gap = value - wanted;
    Spring(settling, seconds).settle(gap, rate);
    value = known ? wanted + gap : wanted;
    rate = known && std::fabs(rate) > 1e-100 ? rate : 0;  // denormal numbers are slow
}

// Follows the foothold's slope, and gives its heights without that.
void lean(GroundFit::Side& own, const Ground& ground, const Along& along, Vec2 way, double share, double* heights) {
    const double* sampled = ground.heights + kFirstHold;
    const Vec2* slopes = ground.slopes + kFirstHold;
    const double heel = dot(slopes[0], way), tip = dot(slopes[5], way);
    // A foot spans a crease, but stays level over a step.
    const double pitch = clamped((sampled[5] - sampled[0]) / along.span(), lesser(heel, tip), greater(heel, tip));
    const Vec2 slope = slopes[2] + way * (pitch - dot(slopes[2], way));
    own.slope = own.slope + (slope - own.slope) * share;
    for (uint32_t sample = 0; sample < kHolds; ++sample) heights[sample] = sampled[sample] - pitch * along.at[sample];
}

// The shorter way to get a ball onto what bears its foot: 1 is forward, -1 back, and 0 no need. A planted foot only
// goes down off a step. One that is longer than the tread would else go to and fro.
double push_of(const double* heights, double size, double swinging) {
    const auto rises = [&](int sample) { return heights[sample] - lesser(heights[2], heights[3]) > kEdge * size; };
    if (rises(0) == rises(5)) return 0;
    if (rises(0)) return rises(1) ? -swinging : 1;
    return rises(4) ? swinging : -1;
}

Vec2 stride_of(const file::CompiledIK& ik, const Standing& at) {
    return limited(at.velocity * kStrideSeconds, kStride * ik.body.size);
}

double smoothing_of(const file::CompiledIK& ik, const Standing& at) {
    return lesser(ik.settings.height_seconds, kSmoothed * ik.body.size / (length(at.velocity) + 1e-9));
}

// Follows a foot on its way to its landing, and returns how it moved in the world.
Vec2 track(GroundFit::Side& own, const Foot& foot, const Standing& at, double size, bool known, double seconds,
           Foothold& hold) {
    const Vec2 ball = (foot.sole[1] + foot.shift).xy(), move = known ? ball - own.ball + at.move.xy() : Vec2{};
    const double to_go = lesser(foot.swing, kFarthest * size) * (1 - foot.contact), moved = length(move);
    const Vec2 way_left = limited(at.velocity / (0.1 * size), 1.0) * to_go;
    if (!known) own.slope = own.nudge = own.aim = {};
    hold.drift = known ? length(move + way_left - own.way_left) : 0;
    hold.left = length(own.way_left = way_left);
    hold.landing = (own.ball = ball) + way_left + own.aim;
    hold.arrival = 1 - ramp(hold.left, 0, 0.1 * size);
    hold.share = greater(moved / (moved + hold.left + 0.01 * size), hold.arrival * eased(seconds, kTiltSeconds));
    const Vec2 aim = own.aim * (1 - ramp(hold.left, kFarthest * size / 2, kFarthest * size));
    own.nudge = own.nudge + (aim - own.nudge) * hold.share;
    return move;
}

struct Fitting {
    // Improves the foot's aim, and returns the height of the tread that it leads to.
    double seek(GroundFit::Side& own, const Along& along, double swinging, const Foothold& hold,
                const Ground& ground) const {
        const double size = ik.body.size, speed = kNudgeSpeed * size + length(at.velocity) * swinging / 2;
        double heights[kHolds];
        lean(own, ground, along, hold.way, hold.share, heights);
        const double push = lesser(speed * seconds, kLongestPush * along.span()) * push_of(heights, size, swinging);
        // What was learnt of a foothold wears off as the place of landing moves.
        const Vec2 aim = uphill + (own.aim - uphill) * std::exp(-2 * hold.drift / along.span());
        own.aim = limited(aim + hold.way * push, greater(kLongestNudge * size, along.span() / 2));
        return greater(heights[2], heights[3]);
    }

    // Sets the ankle's shift, and returns how far the hips may rise.
    double fit(GroundFit::Side& own, uint32_t side, const Foot& foot, const Foothold& hold, const Ground& ground,
               Vec3& shift) const {
        const double swinging = 1 - foot.contact, tread = seek(own, Along(ik, side), swinging, hold, ground);
        const Vec2 ball = hold.points[1].xy();
        double clearance = kInfinity, gap = -kInfinity, wanted = -kInfinity;
        for (const Vec3& point : foot.sole) clearance = lesser((point.z + foot.shift.z) * (1 - uneven), clearance);
        for (uint32_t point = 0; point < kPoints; ++point)
            gap = greater(ground.heights[point] - hold.points[point].z, gap);
        for (size_t end = 0; end < 2; ++end) {
            wanted =
                greater(ground.heights[kFirstAhead + end] - dot(own.slope, hold.points[2 * end].xy() - ball), wanted);
        }
        wanted += (tread - wanted) * hold.arrival;
        own.height -= climb;
        follow(own.height, own.height_rate, wanted, wanted < own.height - kTie ? kFallSeconds : kClimbSeconds, seconds,
               known);
        if (!at.in_air) own.height = greater(own.height, gap + lesser(clearance, 0.0));
        own.height = own.height * swinging + (gap + clearance) * foot.contact;
        own.height_rate *= swinging;
        shift = hold.ankle - foot.ankle + Vec3{0, 0, own.height};
        // The hips make ready for a step down. A slope needs no more than the body's own descent.
        const double down = lesser(tread - dot(own.slope, hold.landing - ball) - own.height, 0.0);
        return headroom(foot, shift) + down * swinging * (1 - ramp(hold.left, 0, 0.4 * ik.body.size));
    }

    const file::CompiledIK& ik;
    const Standing& at;
    Vec2 uphill;
    double seconds, uneven, climb;
    bool known;
};

}  // namespace

void GroundFit::ask(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds, Foothold* holds) {
    const double size = ik.body.size;
    for (uint32_t side = 0; side < 2; ++side) {
        Side& own = sides[side];
        const Foot& foot = feet[side];
        Foothold& hold = holds[side];
        const Vec2 move = track(own, foot, at, size, known != 0, seconds, hold);
        hold.tilt =
            normalized(Quaternion{{own.slope.y, -own.slope.x, 0}, 1 + std::sqrt(1 + dot(own.slope, own.slope))});
        const auto leant = [&](Vec3 point) {
            return rotated(point - foot.sole[1], hold.tilt) + foot.sole[1] + foot.shift + with_z(own.nudge, 0);
        };
        for (uint32_t point = 0; point < 3; ++point) hold.points[point] = leant(foot.sole[point]);
        hold.points[3] = (hold.points[0] + hold.points[1]) / 2;
        hold.ankle = leant(foot.ankle);
        hold.way = unit((foot.sole[2] - foot.sole[0]).xy() + facing_of(at.heading) * (0.02 * size));
        const double lead = dot((foot.ankle - foot.hip).xy(), at.velocity) / squared(size);
        hold.trailing = (1 - foot.contact) * ramp(-lead, 0, 0.1);  // and still slow, though it won't stay so
        const Vec2 ahead =
            limited((move / greater(seconds, 1e-9) + at.velocity * hold.trailing) * kLookSeconds, hold.left);
        const auto sample = [&](uint32_t number, Vec2 place) {
            hold.samples[number] =
                with_z(place, greater(ik.step_height / 2 + kSteepest * length(place), ik.step_height));
        };
        const Along along(ik, side);
        for (uint32_t point = 0; point < kPoints; ++point) sample(point, hold.points[point].xy());
        for (uint32_t point = 0; point < kHolds; ++point) {
            sample(kFirstHold + point, hold.landing + hold.way * along.at[point]);
        }
        sample(kFirstAhead, hold.points[0].xy() + ahead);
        sample(kFirstAhead + 1, hold.points[2].xy() + ahead);
        sample(kBodySample, at.velocity * Spring::lag(smoothing_of(ik, at)) + stride_of(ik, at) * (side ? 1 : -1));
    }
}

Bend GroundFit::answer(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds,
                       const Foothold* holds) {
    const double size = ik.body.size;
    const Ground grounds[] = {{holds[0], at}, {holds[1], at}};
    const double behind = grounds[0].heights[kBodySample], ahead = grounds[1].heights[kBodySample];
    const Vec2 stride = stride_of(ik, at);
    const Vec2 grade =
        limited(stride * ((ahead - behind) / (2 * dot(stride, stride) + squared(0.1 * size))), kSteepestGrade);
    // On level ground the animation is left as it is, hovering or not.
    const double nudged = greater(length(sides[0].nudge), length(sides[1].nudge));
    const double uneven = ramp(greater(greater(grounds[0].unevenness, grounds[1].unevenness), nudged), 0, kEdge * size);
    // What was smoothed stays where it is in the world, unless the body flies.
    const double climb = at.in_air || was_in_air ? 0 : at.move.z;
    const Fitting fitting{ik, at, grade * (kUphill * size), seconds, uneven, climb, known != 0};
    body -= climb;
    follow(body, body_rate, lesser(behind, ahead), smoothing_of(ik, at), seconds, fitting.known);
    Bend bend{};
    double needs[2];
    for (uint32_t side = 0; side < 2; ++side) {
        const double room = fitting.fit(sides[side], side, feet[side], holds[side], grounds[side], bend.shifts[side]);
        needs[side] = clamped(room - body, -kDeepestDip * size, 0.0) * uneven * (1 - holds[side].trailing);
        bend.tilts[side] = holds[side].tilt;
    }
    const double wanted = lesser(needs[0], needs[1]), fastest = kDipSpeed * size + kDipPace * length(at.velocity);
    follow(dip, dip_rate, wanted, wanted < dip - kTie ? kDipSeconds : kRiseSeconds, seconds, fitting.known);
    const double urgent = greater((dip - needs[0]) * feet[0].contact, (dip - needs[1]) * feet[1].contact);
    dip -= clamped(urgent, 0.0, fastest * seconds);  // a planted foot can't wait
    known = true;
    was_in_air = at.in_air;
    bend.rise = body + dip;
    bend.uneven = uneven;
    return bend;
}

}  // namespace blender_animator::detail
