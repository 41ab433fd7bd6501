// Plays a graph as the classic engine does, for `simulate --classic-fps`. docs/classic-engine.md has its departures.
#pragma once

#include <functional>
#include <vector>

#include <blender_animator/types.h>

#include "../src/schema.h"

namespace play {

// Times and ratios are single precision and compared without tolerance, as there: rounding decides when frames change.
class ClassicPlayer {
public:
    using Listener = std::function<void(const blender_animator::Event&)>;

    // The file must have a classic graph, and outlive this.
    ClassicPlayer(const blender_animator::file::RuntimeFile& file, double fps);

    void set(int32_t parameter, double value);
    // Runs one update at the start of each of the game's frames.
    void step(double seconds, const Listener& listener);

private:
    struct Side {
        int32_t state = 0;
        int64_t frame = 0;
        float time = 0, ratio = 0;  // within the frame
    };

    int32_t chosen() const;
    bool holds(int32_t transition) const;
    void update(double time, const Listener& listener);
    void advance_current();
    void blend(int32_t transition);
    float store_progress(const Side& side);
    const blender_animator::file::CompressedClip& clip_of(const Side& side) const;

    const blender_animator::file::RuntimeFile& file_;
    const blender_animator::file::ClassicGraph& graph_;
    double fps_, until_update_ = 0;
    float seconds_, blend_time_ = 0;
    std::vector<double> values_;
    std::vector<float> progress_;  // a state keeps its own when left
    std::vector<bool> fired_;
    Side current_, target_;
    int32_t transition_ = -1;  // the last that moved the blend
    bool announced_, has_set_ = false, may_exit_ = false;
};

}  // namespace play
