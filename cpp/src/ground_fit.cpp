#include "feet.h"

namespace blender_animator::detail {
namespace {

constexpr double kFootSeconds = 0.15;    // for nine tenths of a change in a swinging foot's ground
constexpr double kPushOffSeconds = 0.1;  // a trailing foot is still slow, so it also looks ahead at the body's speed
constexpr double kTiltSeconds = 0.04;
constexpr double kDipSeconds = 0.15, kRiseSeconds = 0.6;  // the hips go down quickly, and come back up at leisure
constexpr double kStride = 0.3, kStrideSeconds = 0.3;     // the body keeps to the lower of the ground ahead and behind
constexpr double kDipSpeed = 1.2;                         // beyond that spring's
constexpr double kDeepestDip = 0.55;
constexpr double kSteepest = 1;    // rise over run
constexpr double kMargin = 0.012;  // between an edge and the heel, ball or tip
constexpr double kEdge = 0.021;    // the least rise that counts as one
constexpr double kNudgeSpeed = 2;
constexpr uint32_t kFirstHold = 3, kHolds = 6, kBodySample = 9;

// A foothold is sampled at these distances from the ball.
struct Along {
    Along(const file::CompiledIK& ik, uint32_t side) {
        const file::Sole& sole = side ? ik.right_sole : ik.left_sole;
        const double margin = kMargin * ik.body.size, heel = -sole.behind - margin, tip = sole.ahead + margin;
        const double all[] = {heel, heel / 2, -margin, margin, tip / 2, tip};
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
void lean(GroundFit::Side& own, const Ground& ground, const Along& along, Vec2 way, double seconds, double* heights) {
    const double* sampled = ground.heights + kFirstHold;
    const Vec2* slopes = ground.slopes + kFirstHold;
    const double heel = dot(slopes[0], way), tip = dot(slopes[5], way);
    // A foot spans a crease, but stays level over a step.
    const double pitch = clamped((sampled[5] - sampled[0]) / along.span(), lesser(heel, tip), greater(heel, tip));
    const Vec2 slope = slopes[2] + way * (pitch - dot(slopes[2], way));
    own.slope = own.slope + (slope - own.slope) * eased(seconds, kTiltSeconds);
    for (uint32_t sample = 0; sample < kHolds; ++sample) heights[sample] = sampled[sample] - pitch * along.at[sample];
}

// The shorter way to get a ball onto what bears its foot.
struct Edges {
    Edges(const double* heights, double size) {
        const auto rises = [&](int sample) { return heights[sample] - lesser(heights[2], heights[3]) > kEdge * size; };
        const bool behind = rises(0) && !rises(5), ahead = rises(5) && !rises(0);
        if (behind) push = rises(1) ? -1 : 1;
        if (ahead) push = rises(4) ? 1 : -1;
        leaving[0] = behind && push > 0;
        leaving[2] = ahead && push < 0;
    }

    double push = 0;    // 1 is forward, -1 back, and 0 no need
    bool leaving[3]{};  // which of heel, ball and tip that takes off a higher step
};

struct Fitting {
    // Sets the ankle's shift, and returns how far the hips may rise.
    double fit(GroundFit::Side& own, uint32_t side, const Foot& foot, const Foothold& hold, const Ground& ground,
               Vec3& shift) const {
        const Along along(ik, side);
        const double size = ik.body.size, swinging = 1 - foot.contact;
        double heights[kHolds], highest = -kInfinity, deepest = kInfinity;
        lean(own, ground, along, hold.way, seconds, heights);
        for (const double height : heights) highest = greater(height, highest), deepest = lesser(height, deepest);
        const Edges edges(heights, size);
        // A nudge wears off as the foot travels.
        const Vec2 push = hold.way * (kNudgeSpeed * size * edges.push * (1 - hold.trailing) * seconds);
        own.nudge = limited(own.nudge * std::exp(-2 * hold.moved / along.span()) + push, along.span());
        const bool leaves = (edges.leaving[0] || edges.leaving[2]) && hold.trailing < 0.5 - 1e-6;
        double clearance = kInfinity, resting = -kInfinity, lowest = -kInfinity;
        for (uint32_t point = 0; point < 3; ++point) {
            const double gap = ground.heights[point] - hold.points[point].z;
            clearance = lesser((foot.sole[point].z + foot.shift.z) * (1 - uneven), clearance);
            resting = edges.leaving[point] ? resting : greater(gap, resting);
            lowest = at.in_air ? lowest : greater(gap, lowest);
        }
        own.height -= climb;
        follow(own.height, own.height_rate, leaves ? greater(heights[2], heights[3]) : highest, kFootSeconds, seconds,
               known);
        own.height =
            greater(own.height, lowest + lesser(clearance, 0.0)) * swinging + (resting + clearance) * foot.contact;
        own.height_rate *= swinging;
        shift = hold.points[3] - foot.ankle + Vec3{0, 0, own.height};
        return headroom(foot, shift) + lesser(deepest - own.height, 0.0) * swinging;  // before the foot goes down
    }

    const file::CompiledIK& ik;
    const Standing& at;
    double seconds, uneven, climb;
    bool known;
};

}  // namespace

void GroundFit::ask(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds, Foothold* holds) {
    const double size = ik.body.size;
    const Vec2 stride = limited(at.velocity * kStrideSeconds, kStride * size);
    for (uint32_t side = 0; side < 2; ++side) {
        Side& own = sides[side];
        const Foot& foot = feet[side];
        Foothold& hold = holds[side];
        const Vec3 ball = foot.sole[1] + foot.shift;
        if (!known) own.slope = own.nudge = {};
        hold.tilt =
            normalized(Quaternion{{own.slope.y, -own.slope.x, 0}, 1 + std::sqrt(1 + dot(own.slope, own.slope))});
        for (uint32_t point = 0; point < 4; ++point) {
            const Vec3 from_ball = (point < 3 ? foot.sole[point] : foot.ankle) - foot.sole[1];
            hold.points[point] = rotated(from_ball, hold.tilt) + ball + with_z(own.nudge, 0);
        }
        hold.way = unit((foot.sole[2] - foot.sole[0]).xy() + facing_of(at.heading) * (0.02 * size));
        const Vec2 move = known ? ball.xy() - own.ball + at.move.xy() : Vec2{};
        own.ball = ball.xy();
        hold.moved = length(move);
        const double lead = dot((foot.ankle - foot.hip).xy(), at.velocity) / squared(size);
        hold.trailing = (1 - foot.contact) * ramp(-lead, 0, 0.1);
        const Vec2 speed = limited(move / greater(seconds, 1e-9), 3 * (size + length(at.velocity)));
        const Vec2 landing = hold.points[1].xy() + speed * (Spring::lag(kFootSeconds) * (1 - foot.contact)) +
                             at.velocity * (kPushOffSeconds * hold.trailing);
        const auto sample = [&](uint32_t number, Vec2 place) {
            hold.samples[number] =
                with_z(place, greater(ik.step_height / 2 + kSteepest * length(place), ik.step_height));
        };
        const Along along(ik, side);
        for (uint32_t point = 0; point < 3; ++point) sample(point, hold.points[point].xy());
        for (uint32_t point = 0; point < kHolds; ++point)
            sample(kFirstHold + point, landing + hold.way * along.at[point]);
        sample(kBodySample, at.velocity * Spring::lag(ik.settings.height_seconds) + stride * (side ? 1 : -1));
    }
}

Bend GroundFit::answer(const file::CompiledIK& ik, const Standing& at, const Foot* feet, double seconds,
                       const Foothold* holds) {
    const double size = ik.body.size;
    const Ground grounds[] = {{holds[0], at}, {holds[1], at}};
    // On level ground the animation is left as it is, hovering or not.
    const double uneven = ramp(greater(grounds[0].unevenness, grounds[1].unevenness), 0, kEdge * size);
    // What was smoothed stays where it is in the world, unless the body flies.
    const Fitting fitting{ik, at, seconds, uneven, at.in_air || was_in_air ? 0 : at.move.z, known != 0};
    body -= fitting.climb;
    follow(body, body_rate, lesser(grounds[0].heights[kBodySample], grounds[1].heights[kBodySample]),
           ik.settings.height_seconds, seconds, fitting.known);
    Bend bend{};
    double needs[2];
    for (uint32_t side = 0; side < 2; ++side) {
        const double room = fitting.fit(sides[side], side, feet[side], holds[side], grounds[side], bend.shifts[side]);
        needs[side] = clamped(room - body, -kDeepestDip * size, 0.0) * uneven * (1 - holds[side].trailing);
        bend.tilts[side] = holds[side].tilt;
    }
    const double wanted = lesser(needs[0], needs[1]);
    follow(dip, dip_rate, wanted, wanted < dip - 1e-6 ? kDipSeconds : kRiseSeconds, seconds, fitting.known);
    const double urgent = greater((dip - needs[0]) * feet[0].contact, (dip - needs[1]) * feet[1].contact);
    dip -= clamped(urgent, 0.0, kDipSpeed * size * seconds);  // a planted foot can't wait
    known = true;
    was_in_air = at.in_air;
    bend.rise = body + dip;
    return bend;
}

}  // namespace blender_animator::detail
