// What one layer shows: the current state over the one fading out, or over the pose as it stood when interrupted.
#pragma once

#include "crowd.h"

namespace blender_animator::detail {

// A pose that no clip holds.
struct ExplicitPose {
    Driver* driver;  // null for the frozen pose
    double weight;
};

// The side that fades out comes first, so that freezing keeps the order in which rotations are summed.
class Mix {
public:
    Mix(const Playing& playing, double now) {  // NOLINT(*-member-init)
        const Machine& machine = playing.machine;
        const double share = playing.share(now);
        if (machine.fading) add(playing, machine.previous, now, 1 - share);
        if (machine.frozen) {
            const Frozen& frozen = playing.frozen();
            for (const Sample& sample : List<Sample>{frozen.samples, frozen.count}) {
                add({sample.seconds, sample.weight * (1 - share), sample.clip});
            }
            add(nullptr, frozen.pose_weight * (1 - share));
        }
        add(playing, machine.current, now, share);
    }

    List<Sample> samples() const { return {samples_, sample_count_}; }
    List<ExplicitPose> poses() const { return {poses_, pose_count_}; }
    // Less than 1 where an empty state lets lower layers through.
    double total() const { return total_; }

private:
    void add(const Sample& sample) {
        if (!(sample.weight > 0)) return;
        samples_[sample_count_++] = sample;
        total_ += sample.weight;
    }

    void add(Driver* driver, double weight) {
        if (!(weight > 0)) return;
        poses_[pose_count_++] = {driver, weight};
        total_ += weight;
    }

    void add(const Playing& playing, const Cursor& cursor, double now, double share) {
        if (Driver* driver = playing.driver(cursor.state)) return add(driver, share);
        const StateData& state = playing.state(cursor);
        const double progress = playing.progress(cursor, now);
        for (const Slot& slot : playing.weights(cursor)) {
            const file::CompiledMotion& motion = state.stored->motions[slot.motion];
            if (motion.clip == kNone) continue;
            const double length = playing.instance.crowd.data->clips[motion.clip].seconds;
            // A matching state's progress counts seconds, and its idle clip loops under that.
            const double seconds = state.stored->kind == file::StateKind::matching
                                       ? progress - length * floor_of(progress / length)
                                       : length * phase_of(progress + motion.offset, cursor.rate, state.limit);
            add({seconds, slot.weight * share, static_cast<uint32_t>(motion.clip)});
        }
    }

    size_t sample_count_ = 0, pose_count_ = 0;
    double total_ = 0;
    ExplicitPose poses_[2];
    Sample samples_[2 * kMostSlots];
};

// The curves of the explicit poses and of these samples, times `scale`, in the scratch's `curves`.
void mix_curves(const Playing& playing, List<Sample> samples, List<ExplicitPose> poses, double scale, Range curves);

// How much a layer above the base shows of what it plays.
inline double weight_of(const Playing& playing) {
    const int32_t parameter = playing.layer.stored->weight_parameter;
    return playing.machine.weight * (parameter == kNone ? 1 : clamped(playing.instance.values()[parameter], 0.0, 1.0));
}

}  // namespace blender_animator::detail
