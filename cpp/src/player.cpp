#include "player.h"

#include "chain.h"
#include "lanes.h"

namespace blender_animator::detail {
namespace {

constexpr double kRootBlend = 0.3;  // of the blend time: the root must take up the new velocity quickly, or feet skate
constexpr double kContactSeconds = 0.1;
constexpr double kFaded = 1e-10;  // offsets are dropped here, before they become slow denormal numbers

// Drift correction.
constexpr double kSlowestPace = 0.7, kFastestPace = 1.1;
constexpr double kPull = 0.25;      // of the body's speed: correction hides in movement
constexpr double kForesight = 0.6;  // seconds: a gap that is about to open is corrected while the body still moves
constexpr double kFarRate = 5;      // 1/s: near a limit the pull grows steeply
constexpr double kEaseSeconds = 0.1;
constexpr double kSteer = 1;          // radians a second, for each body size a second of speed
constexpr double kStandingSteer = 2;  // radians a second

template <class... Rest>
BA_INLINE Wide series(Wide x, float first, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return Wide::all(first);
    } else {
        return multiply_add(series(x, rest...), x, Wide::all(first));
    }
}

// Series for a quarter of the rotation, which is then doubled twice.
BA_INLINE Rotations from_rotation_vectors(Wide x, Wide y, Wide z) {
    const Wide square = (x * x + y * y + z * z) * Wide::all(1.0F / 64), two = Wide::all(2);
    Wide sine = series(square, 1.0F / 8, -1.0F / 48, 1.0F / 960, -1.0F / 40320, 1.0F / 2903040);  // over the length
    Wide versine = series(square, 0, 0.5F, -1.0F / 24, 1.0F / 720, -1.0F / 40320, 1.0F / 3628800);
    for (int doubling = 0; doubling < 2; ++doubling) {
        sine = sine * (two - two * versine);
        versine = two * versine * (two - versine);
    }
    return {x * sine, y * sine, z * sine, Wide::all(1) - versine};
}

// What a rotation's x, y and z are multiplied by to give its rotation vector, along the shorter arc. The series is for
// the tangent of an eighth of the angle.
BA_INLINE Wide rotation_vector_scale(const Rotations& turn) {
    const Wide one = Wide::all(1), half = one + signed_by(turn.w, turn.w);
    const Wide sines = turn.x * turn.x + turn.y * turn.y + turn.z * turn.z;
    const Wide over = one / (half + root(half * half + sines));
    const Wide arc = series(sines * over * over, 8, -8.0F / 3, 8.0F / 5, -8.0F / 7, 8.0F / 9, -8.0F / 11, 8.0F / 13,
                            -8.0F / 15, 8.0F / 17);
    return signed_by(arc * over, turn.w);
}

// Adds what would shift `other` to `pose`, times `scale`, to six rows of the offsets.
void add_difference(uint32_t blocks, const Block* pose, const Block* other, double scale, Offsets* offsets,
                    uint32_t first) {
    const Wide by = Wide::all(static_cast<float>(scale));
    for (uint32_t block = 0; block < blocks; ++block) {
        for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) {
            Rotations back = Rotations::load(other[block].rows[0] + lane);
            back.w = Wide::all(0) - back.w;
            const Rotations turn = Rotations::load(pose[block].rows[0] + lane) * back;
            const Wide angle = rotation_vector_scale(turn), turns[] = {turn.x * angle, turn.y * angle, turn.z * angle};
            for (uint32_t axis = 0; axis < 3; ++axis) {
                const Wide move = Wide::load(pose[block].rows[kTranslation + axis] + lane) -
                                  Wide::load(other[block].rows[kTranslation + axis] + lane);
                float *moves = offsets[block].rows[first + axis] + lane,
                      *angles = offsets[block].rows[first + Offsets::kTurn + axis] + lane;
                multiply_add(move, by, Wide::load(moves)).store(moves);
                multiply_add(turns[axis], by, Wide::load(angles)).store(angles);
            }
        }
    }
}

void shift(uint32_t blocks, const Offsets* offsets, Block* pose) {
    for (uint32_t block = 0; block < blocks; ++block) {
        for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) {
            const auto offset = [&](uint32_t row) { return Wide::load(offsets[block].rows[row] + lane); };
            float* rows = pose[block].rows[0] + lane;
            (from_rotation_vectors(offset(3), offset(4), offset(5)) * Rotations::load(rows)).store(rows);
            for (uint32_t axis = 0; axis < 3; ++axis) {
                float* moves = pose[block].rows[kTranslation + axis] + lane;
                (Wide::load(moves) + offset(axis)).store(moves);
            }
        }
    }
}

size_t curves_of(const CharacterData& data) { return data.database->animates_curves ? data.curve_keys.count : 0; }

}  // namespace

size_t Player::bytes(const CharacterData& data) {
    return sizeof(Playhead) + data.skeleton.blocks * sizeof(Offsets) + 2 * curves_of(data) * sizeof(CurveMix);
}

Player::Player(const Driving& driving, const Part& part, uint32_t instance)
    : database(*driving.data->database),
      settings(database.locomotion->matching),
      now(driving.of(instance).snapshot),
      head(part.of<Playhead>(instance)),
      data_(*driving.data) {}

uint32_t Player::row() const {
    return clip().first_row + static_cast<uint32_t>(clamped(head.frame + 0.5 + kHair, 0.0, clip().frames - 1.0));
}

double Player::within(uint32_t take, double frame) const {
    const double last = database.takes[take].frames - 1;
    if (database.stored->takes[take].loop) frame -= last * floor_of((frame + kHair) / last);
    return clamped(frame, 0.0, last);
}

Vec3 Player::velocity_at(uint32_t take, double frame) const {
    const Between at = between(database.takes[take], frame);
    const Vec3 before = vector_of(database.stored->velocities[at.row]);
    return before + (vector_of(database.stored->velocities[at.row + 1]) - before) * at.share;
}

double Player::contact_at(uint32_t take, double frame, uint32_t side) const {
    return detail::contact_at(database.stored->contacts, between(database.takes[take], frame), side);
}

double Player::contact(uint32_t side) const {
    const double held = clamped(2 * head.contact_offsets[side], -1.0, 1.0);
    return clamped(contact_at(head.take, head.frame, side) + held, 0.0, 1.0);
}

double Player::swing(uint32_t side) const {
    return detail::contact_at(database.stored->swings, between(database.takes[head.take], head.frame), side);
}

void Player::add_curves_at(uint32_t take, double frame, double weight, CurveMix* mix) const {
    const Clip& own = database.takes[take];
    const Between at = between(own, frame);
    add_curves(data_, own, {at.row - own.first_row, static_cast<float>(at.share)}, weight, false,
               {0, data_.curve_keys.size()}, mix);
}

// A quadratic B-spline through three keys. Straight lines would jolt at each key on a faster display.
void Player::sample(uint32_t take, double frame, Block* pose, Scratch& scratch) const {
    const Skeleton& skeleton = data_.skeleton;
    const Clip& own = database.takes[take];
    const double nearest = floor_of(frame + 0.5), share = frame - nearest + 0.5;
    const auto key = [&](double step) {
        const auto whole = static_cast<uint32_t>(within(take, nearest + step));
        return scratch.clips->keys(own, whole + 1 < own.frames ? Moment{whole, 0} : Moment{whole - 1, 1});
    };
    start_sum(skeleton, skeleton.all(), key(0), static_cast<float>(0.5 + share * (1 - share)), pose);
    add_to_sum(skeleton, skeleton.all(), key(-1), static_cast<float>(squared(1 - share) / 2), pose);
    add_to_sum(skeleton, skeleton.all(), key(1), static_cast<float>(squared(share) / 2), pose);
    normalize(skeleton.all(), pose);
}

void Player::start(uint32_t take, double frame) const {
    const Vec3 body = head.body;
    std::memset(&head, 0, bytes(data_));
    head.body = body;
    head.take = take;
    head.frame = frame;
    head.fresh = head.started = true;
    reset_drift();
}

void Player::switch_to(uint32_t take, double frame, double old_pace, double new_pace, bool holds,
                       Scratch& scratch) const {
    const uint32_t blocks = data_.skeleton.blocks;
    const auto add_rates = [&](uint32_t own, double at, double pace) {
        sample(own, within(own, at + 0.5), scratch.pose, scratch);
        sample(own, within(own, at - 0.5), scratch.term, scratch);
        add_difference(blocks, scratch.pose, scratch.term, database.stored->rate * pace, offsets(), Offsets::kRates);
        head.velocity_offset = head.velocity_offset + velocity_at(own, at) * pace;
    };
    add_rates(head.take, head.frame, old_pace);
    add_rates(take, frame, -new_pace);
    sample(head.take, head.frame, scratch.pose, scratch);
    shift(blocks, offsets(), scratch.pose);
    sample(take, frame, scratch.term, scratch);
    for (uint32_t block = 0; block < blocks; ++block) std::memset(offsets() + block, 0, sizeof(Offsets) / 2);
    add_difference(blocks, scratch.pose, scratch.term, 1, offsets(), 0);
    for (uint32_t side = 0; side < 2; ++side) {
        double& held = head.contact_offsets[side];
        held = holds ? held + contact_at(head.take, head.frame, side) - contact_at(take, frame, side) : 0;
    }
    if (database.animates_curves) {
        add_curves_at(head.take, head.frame, 1, curve_offsets());
        add_curves_at(take, frame, -1, curve_offsets());
    }
    head.take = take;
    head.frame = frame;
    head.fading = 1;
}

void Player::fade(double seconds) const {
    for (double& held : head.contact_offsets) {
        held = std::copysign(greater(std::fabs(held) - seconds / kContactSeconds, 0.0), held);
    }
    if (head.fading == 0) return;
    const Spring spring(settings.blend_seconds, seconds);
    head.fading *= spring.fade;
    if (!(head.fading > kFaded)) {
        head.fading = 0;
        head.velocity_offset = head.velocity_offset_rate = {};
        std::memset(offsets(), 0, bytes(data_) - sizeof(Playhead));
        return;
    }
    Spring(settings.blend_seconds * kRootBlend, seconds).settle(head.velocity_offset, head.velocity_offset_rate);
    CurveMix *curves = curve_offsets(), *rates = curves + curves_of(data_);
    for (size_t curve = 0; curve < curves_of(data_); ++curve) {
        spring.settle(curves[curve].sum, rates[curve].sum);
        spring.settle(curves[curve].weight, rates[curve].weight);
    }
    // The spring is linear, so two offsets tell what it does to any.
    Vec2 offset{1, 0}, rate{0, 1};
    spring.settle(offset, rate);
    const auto all = [](double value) { return Wide::all(static_cast<float>(value)); };
    const Wide kept = all(offset.x), moved = all(offset.y), pulled = all(rate.x), damped = all(rate.y);
    for (uint32_t block = 0; block < data_.skeleton.blocks; ++block) {
        for (uint32_t row = 0; row < Offsets::kRates; ++row) {
            float *values = offsets()[block].rows[row], *speeds = offsets()[block].rows[Offsets::kRates + row];
            for (uint32_t lane = 0; lane < kBlockBones; lane += kLanes) {
                const Wide value = Wide::load(values + lane), speed = Wide::load(speeds + lane);
                multiply_add(value, kept, speed * moved).store(values + lane);
                multiply_add(value, pulled, speed * damped).store(speeds + lane);
            }
        }
    }
}

void Player::play(double frames, double seconds) const {
    const double before = head.frame;
    head.frame = within(head.take, before + frames);
    const double played = (take().loop ? frames : head.frame - before) / database.stored->rate;
    fade(seconds);
    const Vec3 step =
        velocity_at(head.take, within(head.take, before + frames / 2)) * played + head.velocity_offset * seconds;
    head.body = head.fresh ? now.place_and_heading() : head.body + turned(step, turn_of(head.body.z + step.z / 2));
    head.fresh = false;
}

void Player::reset_drift() const {
    head.drift = {};
    head.drift_pace = 1;
}

void Player::correct_drift(Vec3 target, double seconds, bool foresees) const {
    const double size = database.stored->body.size, most = greater(settings.max_drift, 1e-9);
    const Vec2 gap = target.xy() - head.body.xy();
    const Vec2 own = turned((velocity_at(head.take, head.frame) + head.velocity_offset).xy(), turn_of(head.body.z));
    const double turn = wrapped(target.z - head.body.z), speed = length(own);
    const double rate = std::log(2.0) / settings.drift_seconds, ease = eased(seconds, kEaseSeconds);
    const Vec2 closing = (foresees ? gap + (now.velocity.xy() - own * head.drift_pace) * kForesight : gap) * rate;
    const double behind = dot(closing, own) / squared(greater(speed, 0.5 * size));
    head.drift_pace += (clamped(1 + behind, kSlowestPace, kFastestPace) - head.drift_pace) * ease;
    const Vec2 pull = limited(closing, kPull * speed) + gap * kFarRate * ramp(length(gap), 0.5 * most, most);
    const double fastest = kSteer * speed / size + kStandingSteer * ramp(std::fabs(turn), radians(5), radians(20));
    const double steer =
        clamped(2 * rate * turn, -fastest, fastest) + turn * kFarRate * ramp(std::fabs(turn), radians(30), radians(90));
    head.drift = head.drift + (with_z(pull, steer) - head.drift) * ease;
    const Vec3 body = head.body + head.drift * lesser(seconds, kEaseSeconds);
    head.body = with_z(target.xy() - limited(target.xy() - body.xy(), most), body.z);
}

void Player::place(double twist) const {
    head.shown = turned(head.body - now.place_and_heading(), turn_of(-now.heading));
    head.twist = clamped(twist, -kMostTwist, kMostTwist);
}

void Player::show(Block* pose, Scratch& scratch) const {
    sample(head.take, head.frame, pose, scratch);
    if (head.fading != 0) shift(data_.skeleton.blocks, offsets(), pose);
    if (head.twist != 0) {
        const Quaternion hips = rotation_of(pose, static_cast<uint32_t>(database.stored->body.hips));
        const Quaternion twist = about(rotated(database.up, conjugate(hips)), head.twist);
        for (const uint32_t bone : database.trunk) set_rotation(pose, bone, twist * rotation_of(pose, bone));
    }
    const Quaternion yaw = about({0, 0, 1}, head.shown.z);
    for (const Joint& root : data_.skeleton.roots) {
        set_translation(pose, root.bone, rotated(translation_of(pose, root.bone), yaw) + with_z(head.shown.xy(), 0));
        set_rotation(pose, root.bone, yaw * rotation_of(pose, root.bone));
    }
}

void Player::show_curves(CurveMix* mix) const {
    std::memcpy(mix, curve_offsets(), curves_of(data_) * sizeof(CurveMix));
    add_curves_at(head.take, head.frame, 1, mix);
}

Match PlayerDriver::match(uint32_t instance) const {
    const Player own = player(instance);
    const double seconds = own.take().start + own.head.frame / (own.database.stored->rate * own.take().pace);
    return {own.clip().packed->name, seconds, own.take().mirrored, kNone};
}

bool PlayerDriver::is_sound(uint32_t instance) const {
    const Player own = player(instance);
    return own.database.takes.has(own.head.take);
}

}  // namespace blender_animator::detail
