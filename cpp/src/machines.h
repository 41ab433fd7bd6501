// One instance's step, for the loop that steps a crowd.
#pragma once

#include "crowd.h"

namespace blender_animator::detail {

constexpr double kStopped = 1e-200;  // a rate that never gets anywhere, yet can be divided by

// What happens in a step. The handler waits for the end of an instance's, so that it finds the instance whole.
class Step {
public:
    Step(const EventHandler& handler, double seconds)
        : handler_(handler), seconds_(seconds) {}  // NOLINT(*-member-init)

    void add(const Playing& playing, const Cursor& cursor, const file::CompiledEvent* event, double now) {
        if (!handler_) return;
        const double seconds = lesser((now - start) / greater(speed, kStopped), seconds_);
        entries_[count_++] = {seconds, event, playing.layer.first_state + cursor.state, playing.instance.index};
        if (count_ - earlier_ == kRoom) report(playing.instance.crowd);
    }

    // Among the instance's others, in time order.
    void add_footstep(const Instance& instance, const file::CompiledEvent& event, double seconds) {
        if (!handler_) return;
        uint32_t place = count_++;
        for (; place > earlier_ && entries_[place - 1].seconds > seconds + kInstant; --place) {
            entries_[place] = entries_[place - 1];
        }
        entries_[place] = {seconds, &event, 0, instance.index};
    }

    // Keeps the events so far while another instance steps. False if there is no room for that.
    bool hold() {
        earlier_ = count_;
        return count_ < kHeld;
    }

    void report(const Crowd& crowd) {
        for (uint32_t place = 0; place < count_; ++place) {
            const Entry& entry = entries_[place];
            const StateData& state = crowd.graph.states[entry.state];
            Event event;
            event.instance = entry.instance;
            event.layer.index = static_cast<int32_t>(state.layer);
            event.seconds = entry.seconds;
            if (entry.event) {
                event.function.index = static_cast<int32_t>(entry.event->function - crowd.data->text);
                event.name = entry.event->function;
                event.number = entry.event->number;
                event.text = entry.event->text;
            } else {
                event.entered.index = static_cast<int32_t>(entry.state);
                event.name = state.stored->name;
            }
            handler_(event);
        }
        count_ = earlier_ = 0;
    }

    double start = 0, end = 0, speed = 1;  // on the instance's clock

private:
    static constexpr uint32_t kRoom = 256, kHeld = 64;

    struct Entry {
        double seconds;
        const file::CompiledEvent* event;  // null where the state was entered
        uint32_t state, instance;
    };

    const EventHandler& handler_;
    double seconds_;
    uint32_t count_ = 0, earlier_ = 0;  // in all, and of other instances
    Entry entries_[kHeld + kRoom + 2];
};

// Compensated summation: an hour of steps ends where one long step does.
BA_INLINE Clock advanced(const Clock& clock, double seconds) {
    const double own = lesser(seconds * clock.speed, kMostSeconds) - clock.error,
                 end = greater(clock.now + own, clock.now);
    return {end, (end - clock.now) - own, clock.speed, clock.wake};
}

void step_instance(const Instance& instance, double seconds, Step& step);

}  // namespace blender_animator::detail
