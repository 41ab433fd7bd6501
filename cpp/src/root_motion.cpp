// Moves an instance by the travel of what its base layer plays.
#include "crowd.h"

namespace blender_animator::detail {
namespace {

constexpr double kTick = 1.0 / 30;  // seconds

BA_INLINE Placement row_of(const file::RuntimeFile& file, uint32_t row) {
    const Row<float, 3>& stored = file.root_motion[row];
    return {stored[0], stored[1], file.root_height.empty() ? 0 : file.root_height[row], stored[2]};
}

BA_INLINE Placement root_at(const file::RuntimeFile& file, const Clip& clip, double phase) {
    const double position = clamped(phase, 0.0, 1.0) * (clip.frames - 1);
    const uint32_t frame = lesser(static_cast<uint32_t>(position), clip.frames - 2);
    const Placement before = row_of(file, clip.first_row + frame);
    return before + (row_of(file, clip.first_row + frame + 1) - before) * (position - frame);
}

// Whole laps are a geometric series of turned moves.
Placement after_laps(const Placement& lap, double laps, const Placement& rest) {
    if (laps == 1) return lap + turned(rest, lap.heading);
    const double turn = lap.heading - 2 * kPi * floor_of(lap.heading / (2 * kPi) + 0.5), sine = turn_of(turn / 2).sin;
    const double ratio = std::fabs(sine) < 1e-9 ? laps : turn_of(laps * turn / 2).sin / sine;
    const Placement whole{lap.x * ratio, lap.y * ratio, lap.z * laps, lap.heading * laps};
    return turned(whole, (laps - 1) * turn / 2) + turned(rest, laps * turn);
}

// As seen from where it starts.
Placement cursor_travel(const Playing& base, const Cursor& cursor, double since, double until, double share) {
    const CharacterData& data = *base.instance.crowd.data;
    const file::CompiledState& state = *base.state(cursor).stored;
    const double start = greater(base.progress(cursor, since), 0.0), end = greater(base.progress(cursor, until), 0.0);
    Placement sum{};
    for (const Slot& slot : base.weights(cursor)) {
        const file::CompiledMotion& motion = state.motions[slot.motion];
        if (motion.clip == kNone) continue;
        const Clip& clip = data.clips[motion.clip];
        const double first_lap = state.loop ? floor_of(start + motion.offset) : 0;
        const double last_lap = state.loop ? floor_of(end + motion.offset) : 0;
        const Placement from = root_at(*data.file, clip, start + motion.offset - first_lap);
        Placement to = root_at(*data.file, clip, end + motion.offset - last_lap);
        if (last_lap > first_lap) {
            to = after_laps(row_of(*data.file, clip.first_row + clip.frames - 1), last_lap - first_lap, to);
        }
        sum = sum + turned(to - from, -from.heading) * (slot.weight * share);
    }
    return sum;
}

Placement travel(const Playing& base, const RootMotion& root, double since, double until, double share) {
    const Machine& machine = base.machine;
    const Placement own = cursor_travel(base, machine.current, since, until, share);
    if (machine.fading) return own + cursor_travel(base, machine.previous, since, until, 1 - share);
    return machine.frozen ? own + root.frozen_velocity * ((until - since) * (1 - share)) : own;
}

Placement travel_until(const Playing& base, const RootMotion& root, double until) {
    if (until == root.time) return {};
    return travel(base, root, root.time, until, base.share((root.time + until) / 2));
}

void keep_until(const Playing& base, RootMotion& root, double until) {
    root.kept = root.kept + turned(travel_until(base, root, until), root.kept.heading);
    root.time = until;
}

void keep_ticks(const Playing& base, RootMotion& root, double now) {
    if (base.machine.transition == kNone && base.machine.current.slots < 2) {
        return keep_until(base, root, now);  // one clip alone is exact over any stretch
    }
    while (root.time + kTick <= now) keep_until(base, root, root.time + kTick > root.time ? root.time + kTick : now);
}

RootMotion& root_of(const Playing& base) { return base.instance.crowd.roots[base.instance.index]; }

}  // namespace

void keep_travel(const Playing& base, double now) {
    keep_ticks(base, root_of(base), now);
    keep_until(base, root_of(base), now);
}

void freeze_travel(const Playing& base, double now) {
    RootMotion& root = root_of(base);
    root.frozen_velocity = travel(base, root, now, now + kTick, base.share(now)) * (1 / kTick);
}

void apply_travel(const Playing& base, double now) {
    RootMotion& root = root_of(base);
    keep_ticks(base, root, now);
    const Placement part = travel_until(base, root, now);
    Placement& placement = base.instance.crowd.placements[base.instance.index];
    const Placement move = root.kept + turned(part, root.kept.heading) - root.shown;
    placement = placement + turned(move, placement.heading - root.shown.heading);
    root.kept = {};
    root.shown = part;
}

}  // namespace blender_animator::detail
