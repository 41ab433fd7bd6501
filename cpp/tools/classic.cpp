#include "classic.h"

#include <algorithm>
#include <cmath>

#include "../src/graph.h"

namespace play {

using namespace blender_animator;

namespace {

Event event_of(double seconds, const char* name, State entered = {}) {
    return {0, kBaseLayer, entered, {}, name, seconds};
}

}  // namespace

ClassicPlayer::ClassicPlayer(const file::RuntimeFile& file, double fps)
    : file_(file),
      graph_(*file.classic_graph),
      fps_(fps),
      seconds_(static_cast<float>(1 / fps)),
      progress_(graph_.states.size()),
      announced_(graph_.empty) {
    for (const file::CompiledParameter& parameter : graph_.parameters) values_.push_back(parameter.default_);
    current_.state = target_.state = graph_.entry;
}

void ClassicPlayer::set(int32_t parameter, double value) {
    const bool is_bool = graph_.parameters[parameter].kind == file::ParameterKind::bool_;
    values_[static_cast<size_t>(parameter)] = is_bool ? static_cast<double>(value != 0) : value;
    has_set_ = true;
}

void ClassicPlayer::step(double seconds, const Listener& listener) {
    if (!announced_) listener(event_of(0, graph_.states[current_.state].name, {current_.state}));
    announced_ = true;
    const double updates = std::clamp(std::ceil((seconds - detail::kInstant - until_update_) * fps_), 0.0, 1e19);
    for (uint64_t number = 0; number < static_cast<uint64_t>(updates); ++number) {
        update(std::max(until_update_ + static_cast<double>(number) / fps_, 0.0), listener);
    }
    until_update_ += updates / fps_ - seconds;
}

int32_t ClassicPlayer::chosen() const {
    const file::ClassicState& state = graph_.states[current_.state];
    if (!has_set_) return state.choice_at_load;
    const int32_t* found =
        std::find_if(state.choices.begin(), state.choices.end(), [&](int32_t t) { return holds(t); });
    return found == state.choices.end() ? -1 : *found;
}

bool ClassicPlayer::holds(int32_t transition) const {
    const auto& conditions = graph_.transitions[transition].conditions;
    return std::all_of(conditions.begin(), conditions.end(), [&](int32_t place) {
        const file::CompiledCondition& condition = graph_.conditions[place];
        const double value = values_[static_cast<size_t>(condition.parameter)];
        return detail::holds(condition, graph_.parameters[condition.parameter].kind, value);
    });
}

void ClassicPlayer::update(double time, const Listener& listener) {
    const file::ClassicState& state = graph_.states[current_.state];
    const float before = progress_[static_cast<size_t>(current_.state)];
    const float window = before - 1 / static_cast<float>(clip_of(current_).frames);
    fired_.resize(state.events.size());
    for (uint32_t place = 0; place < state.events.size(); ++place) {
        const auto due = static_cast<float>(state.events[place].time);
        if (fired_[place] || !(due > window && due <= before)) continue;
        fired_[place] = true;
        listener(event_of(time, state.events[place].function));
    }
    const float progress = store_progress(current_);
    const int32_t choice = chosen();
    advance_current();
    if (choice < 0) return;

    // A blend moves only while the chosen transition qualifies.
    const file::ClassicTransition& transition = graph_.transitions[choice];
    may_exit_ |= transition.has_exit_time && progress >= static_cast<float>(transition.exit_time);
    const bool is_due = transition.has_exit_time ? may_exit_ : !transition.conditions.empty();
    if (!(is_due && holds(choice) && seconds_ > 0)) return;
    target_.state = transition.target;
    if (transition_ != choice) listener(event_of(time, graph_.states[target_.state].name, {target_.state}));
    blend(choice);
}

// At most one frame, dropping the remainder.
void ClassicPlayer::advance_current() {
    const file::ClassicState& state = graph_.states[current_.state];
    const int64_t last = clip_of(current_).frames - 1;
    const float length = 1 / (static_cast<float>(clip_of(current_).rate) * static_cast<float>(state.speed));
    current_.time += seconds_;
    if (!(current_.time >= length)) return;
    current_.time = 0;
    if (current_.frame++ < last) return;
    current_.frame = state.loop ? 0 : last;
    may_exit_ = true;
    fired_.clear();
}

void ClassicPlayer::blend(int32_t transition) {
    const file::ClassicTransition& own = graph_.transitions[transition];
    const file::CompressedClip& clip = clip_of(target_);
    if (transition_ < 0) {
        const float frame = static_cast<float>(clip.frames) * static_cast<float>(own.offset);
        target_.frame = static_cast<int64_t>(std::min(frame, 1e18F));
        target_.time = 0;
    }
    transition_ = transition;
    blend_time_ += seconds_;
    if (blend_time_ / static_cast<float>(own.duration) > 1) {
        current_ = target_;
        transition_ = -1;
        blend_time_ = 0;
        may_exit_ = false;
        fired_.clear();
        return;
    }
    // By the ratio of the update before, even that of an earlier blend. It wraps, loop or not, and ignores its speed.
    store_progress(target_);
    target_.time += seconds_;
    if (target_.ratio >= 1) {
        target_.frame = (target_.frame + 1) % clip.frames;
        target_.time = 0;
    }
    target_.ratio = target_.time / (1 / static_cast<float>(clip.rate));
}

float ClassicPlayer::store_progress(const Side& side) {
    const float progress = static_cast<float>(side.frame) / static_cast<float>(clip_of(side).frames - 1);
    return progress_[static_cast<size_t>(side.state)] = progress;
}

const file::CompressedClip& ClassicPlayer::clip_of(const Side& side) const {
    return file_.animation.clips[graph_.states[side.state].clip];
}

}  // namespace play
