// Moves an instance by the travel of what its base layer plays.
#include "crowd.h"

namespace blender_animator::detail {
namespace {

constexpr double kTick = 1.0 / 30;  // seconds

struct RootPoint {
    Placement placement;  // in the clip's space
    int64_t lap;
};

BA_INLINE RootPoint root_at(const Placement* rows, int32_t spans, double progress, bool loops) {
    progress = clamped(progress, 0.0, loops ? 1e18 : 1);
    const int64_t lap = loops ? static_cast<int64_t>(progress) : 0;
    const double position = (progress - static_cast<double>(lap)) * spans;
    const int32_t frame = lesser(static_cast<int32_t>(position), spans - 1);
    return {rows[frame] + (rows[frame + 1] - rows[frame]) * (position - frame), lap};
}

// Whole laps are a geometric series of turned moves.
Placement after_laps(const Placement& lap, double laps, Placement rest) {
    if (laps == 1) return lap + turned(rest, lap.heading);
    const double turn = lap.heading - 2 * kPi * floor_of(lap.heading / (2 * kPi) + 0.5), sine = turn_of(turn / 2).sin;
    const double ratio = std::fabs(sine) < 1e-9 ? laps : turn_of(laps * turn / 2).sin / sine;
    const Placement whole{lap.x * ratio, lap.y * ratio, lap.z * laps, lap.heading * laps};
    return turned(whole, (laps - 1) * turn / 2) + turned(rest, laps * turn);
}

// Of a character that starts with this heading.
BA_INLINE Placement cursor_travel(const Playing& base, const Cursor& cursor, double since, double until,
                                  double heading) {
    const CharacterData& data = *base.instance.crowd.data;
    const file::CompiledState& state = *base.state(cursor).stored;
    const double start = base.progress(cursor, since), end = base.progress(cursor, until);
    Placement sum{};
    for (const Slot& slot : base.weights(cursor)) {
        const file::CompiledMotion& motion = state.motions[slot.motion];
        if (motion.clip == kNone) continue;
        const Clip& clip = data.clips[motion.clip];
        const Placement* rows = data.root_rows + clip.first_row;
        const auto spans = static_cast<int32_t>(clip.frames - 1);
        const RootPoint from = root_at(rows, spans, start + motion.offset, state.loop);
        RootPoint to = root_at(rows, spans, end + motion.offset, state.loop);
        if (to.lap > from.lap)
            to.placement = after_laps(rows[spans], static_cast<double>(to.lap - from.lap), to.placement);
        sum = sum + turned(to.placement - from.placement, heading - from.placement.heading) * slot.weight;
    }
    return sum;
}

void add_travel(const Playing& base, const RootMotion& root, double since, double until, double share, Placement& sum) {
    const Machine& machine = base.machine;
    Placement own = cursor_travel(base, machine.current, since, until, sum.heading) * share;
    if (machine.fading) own = own + cursor_travel(base, machine.previous, since, until, sum.heading) * (1 - share);
    if (machine.frozen) own = own + turned(root.frozen_velocity, sum.heading) * ((until - since) * (1 - share));
    sum = sum + own;
}

void add_travel_until(const Playing& base, const RootMotion& root, double until, Placement& sum) {
    if (until != root.time) add_travel(base, root, root.time, until, base.share((root.time + until) / 2), sum);
}

void keep_until(const Playing& base, RootMotion& root, double until) {
    add_travel_until(base, root, until, root.kept);
    root.time = until;
}

// One clip alone is exact over any stretch.
bool plays_alone(const Machine& machine) { return machine.transition == kNone && machine.current.slots < 2; }

void keep_ticks(const Playing& base, RootMotion& root, double now) {
    if (plays_alone(base.machine)) return keep_until(base, root, now);
    while (root.time + kTick <= now) keep_until(base, root, root.time + kTick > root.time ? root.time + kTick : now);
}

RootMotion& root_of(const Playing& base) { return base.instance.crowd.roots[base.instance.index]; }

}  // namespace

void keep_travel(const Playing& base, double now) {
    RootMotion& root = root_of(base);
    keep_ticks(base, root, now);
    keep_until(base, root, now);
    root.pending = 1;
}

void freeze_travel(const Playing& base, double now) {
    RootMotion& root = root_of(base);
    Placement tick{};
    add_travel(base, root, now, now + kTick, base.share(now), tick);
    root.frozen_velocity = tick * (1 / kTick);
}

void apply_travel(const Playing& base, double now) {
    RootMotion& root = root_of(base);
    Placement& placement = base.instance.crowd.placements[base.instance.index];
    if (!root.pending && plays_alone(base.machine)) {
        placement = placement + cursor_travel(base, base.machine.current, root.time, now, placement.heading);
        root.time = now;
        return;
    }
    keep_ticks(base, root, now);
    Placement reached = root.kept;
    add_travel_until(base, root, now, reached);
    placement = placement + turned(reached - root.shown, placement.heading - root.shown.heading);
    root.shown = reached;
    root.pending = root.time != now;
    if (!root.pending) root.kept = root.shown = {};
}

}  // namespace blender_animator::detail
