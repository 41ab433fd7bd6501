// The state machines. They work only at instants: a step's start, an event, an exit time or the end of a blend.
#include "machines.h"

#include "driver.h"

namespace blender_animator::detail {
namespace {

// A cycle of cuts with next to no time between them must not hang the game: past this, the rest waits a step.
constexpr double kMostInstants = 1000, kMostInstantsASecond = 10000;

bool has_bit(const uint64_t* words, uint32_t bit) { return (words[bit / 64] >> (bit % 64) & 1) != 0; }

uint64_t bit_of(uint32_t bit) { return uint64_t{1} << (bit % 64); }

BA_INLINE List<file::CompiledEvent> events_of(const StateData& state, const Cursor& cursor) {
    return state.stored->motions[cursor.heaviest].events;
}

BA_INLINE void settle(const Playing& playing, double now) {
    if (playing.instance.crowd.roots && playing.number() == 0) keep_travel(playing, now);
}

double speed_of(const Playing& playing, const file::CompiledState& state) {
    if (state.speed_parameter == kNone) return state.speed;
    return state.speed * greater(playing.instance.values()[state.speed_parameter], 0.0);
}

// Returns the weighted mean of the clips' lengths: they share one progress, so they stay in phase.
double weigh_clips(const Playing& playing, Cursor& cursor, const file::CompiledState& state) {
    cursor.slots = weigh_tree(state.trees, playing.instance.values(), playing.slots(cursor));
    double seconds = 0, most = 0;
    for (const Slot& slot : playing.weights(cursor)) {
        seconds += slot.weight * state.motions[slot.motion].seconds;
        most = greater(slot.weight, most);
    }
    cursor.heaviest = state.motions.size() - 1;
    for (const Slot& slot : playing.weights(cursor)) {
        cursor.heaviest = slot.weight >= most - kRounding ? lesser(slot.motion, cursor.heaviest) : cursor.heaviest;
    }
    return seconds;
}

BA_INLINE void weigh(const Playing& playing, Cursor& cursor) {
    const file::CompiledState& state = *playing.state(cursor).stored;
    cursor.heaviest = cursor.slots = 0;
    const double seconds = state.trees.empty() ? state.motions[0].seconds : weigh_clips(playing, cursor, state);
    cursor.rate = greater(speed_of(playing, state) / seconds, kStopped);
}

void start_cursor(const Playing& playing, Cursor& cursor, uint32_t state, double progress, double now) {
    cursor.state = state;
    cursor.anchor = progress;
    cursor.anchor_time = now;
    weigh(playing, cursor);
    cursor.passed = progress - (kInstant * cursor.rate + kRounding);
    find_next_event(playing, cursor);
}

void move_anchor(const Playing& playing, Cursor& cursor, double now) {
    const double progress = playing.progress(cursor, now);
    // Half an instant: clear of rounding, yet short of any event that waits for the next step.
    if (progress > cursor.anchor) cursor.passed = greater(cursor.passed, progress + kInstant / 2 * cursor.rate);
    cursor.anchor = progress;
    cursor.anchor_time = now;
}

// Moves `passed` up to this instant, and reports the events on the way: each once at most.
BA_INLINE void reach(const Playing& playing, Cursor& cursor, double now, Step& step) {
    cursor.passed = greater(cursor.passed, playing.progress(cursor, now + slack(now)) + kRounding);
    for (size_t fired = 0; cursor.lap < playing.state(cursor).limit; ++fired) {
        // Looked up each time, since a handler that is called early may change the state.
        const List<file::CompiledEvent> events = events_of(playing.state(cursor), cursor);
        const file::CompiledEvent& event = events[cursor.event];
        if (!(cursor.passed - event.time >= cursor.lap)) return;
        if (fired >= events.count) return find_next_event(playing, cursor);
        const bool wraps = cursor.event + 1 == events.size();
        cursor.event = wraps ? 0 : cursor.event + 1;
        cursor.lap += wraps;
        step.add(playing, cursor, &event, now);
    }
}

// The progress at which the next event fires, or infinity.
BA_INLINE double next_event(const Playing& playing, const Cursor& cursor) {
    const StateData& state = playing.state(cursor);
    return cursor.lap < state.limit ? events_of(state, cursor)[cursor.event].time + cursor.lap : kInfinity;
}

double time_at(const Cursor& cursor, double progress) {
    return cursor.anchor_time + (progress - cursor.anchor) / cursor.rate;
}

// Lets the driver say how far its state gets by the step's end. Goes there evenly, or at once where that isn't forward.
void steer(const Playing& playing, Cursor& cursor, Driver& driver, double now, double end) {
    const Instance& instance = playing.instance;
    const StateData& state = playing.state(cursor);
    const double seconds = greater(end - now, 0.0), played = seconds * speed_of(playing, *state.stored);
    const double wanted = driver.advance(instance.index, playing.progress(cursor, now), played, instance.scratch);
    const double progress = clamped(wanted, 0.0, state.limit);
    move_anchor(playing, cursor, now);
    const bool plays = progress > cursor.anchor && seconds > kInstant;
    cursor.rate = plays ? (progress - cursor.anchor) / seconds : kStopped;
    if (!plays) cursor.anchor = progress;
    find_next_event(playing, cursor);
}

void end_blend(Machine& machine) {
    machine.transition = kNone;
    machine.blend_end = kInfinity;
    machine.fading = machine.frozen = false;
}

bool entered_now(const Playing& playing, uint32_t state, double now) {
    return !(playing.machine.entered_time < now - slack(now)) && has_bit(playing.entered(), state);
}

void enter(const Playing& playing, uint32_t state, double progress, double now) {
    if (Driver* driver = playing.driver(state)) {
        progress = driver->enter(playing.instance.index, progress, playing.instance.scratch);
        progress = clamped(progress, 0.0, playing.layer.states[state].limit);
    }
    Machine& machine = playing.machine;
    start_cursor(playing, machine.current, state, progress, now);
    uint64_t* entered = playing.entered();
    if (machine.entered_time < now - slack(now)) {
        entered[0] = 0;
        for (uint32_t word = 1; word < playing.layer.entered_words; ++word) entered[word] = 0;
    }
    entered[state / 64] |= bit_of(state);
    machine.entered_time = now;
}

bool all_hold(const uint64_t* bits, List<int32_t> conditions) {
    for (const int32_t condition : conditions) {
        if (!has_bit(bits, static_cast<uint32_t>(condition))) return false;
    }
    return true;
}

const file::CompiledTransition* choose(const Playing& playing, double now) {
    const Machine& machine = playing.machine;
    const uint64_t* bits = playing.instance.bits();
    const file::CompiledTransition* chosen = nullptr;
    for (const Choice& choice : playing.state(machine.current).choices) {
        if ((choice.needs & ~bits[0]) || choice.exit_time > machine.current.passed) continue;
        const file::CompiledTransition& transition = *choice.transition;
        const bool locked =
            machine.transition != kNone && !playing.layer.stored->transitions[machine.transition].interruptible;
        if ((locked && !transition.interrupts) || (choice.needs_more && !all_hold(bits, transition.conditions)))
            continue;
        if (entered_now(playing, static_cast<uint32_t>(transition.target), now)) {
            playing.instance.head().retry = true;
        } else if (!chosen) {
            chosen = &transition;
        }
    }
    return chosen;
}

void use_triggers(const Instance& instance, List<int32_t> conditions) {
    const file::CompiledGraph& graph = *instance.crowd.graph.stored;
    for (const int32_t condition : conditions) {
        const int32_t parameter = graph.conditions[condition].parameter;
        if (graph.parameters[parameter].kind != file::ParameterKind::trigger) continue;
        instance.values()[parameter] = 0;
        instance.bits()[condition / 64] &= ~bit_of(static_cast<uint32_t>(condition));
    }
}

void begin(const Playing& playing, const file::CompiledTransition& transition, double now, Step& step) {
    Machine& machine = playing.machine;
    const auto target = static_cast<uint32_t>(transition.target);
    Driver* driver = playing.driver(target);
    settle(playing, now);
    if (transition.duration > 0) {
        // A driver has one playhead an instance, so it can't play both sides.
        if (machine.transition != kNone || (driver && target == machine.current.state)) {
            if (playing.instance.crowd.roots && playing.number() == 0) freeze_travel(playing, now);
            freeze(playing, now);
        } else {
            machine.previous = machine.current;
            const Slot* from = playing.slots(machine.current);
            for (uint32_t slot = 0; slot < machine.current.slots; ++slot)
                playing.slots(machine.previous)[slot] = from[slot];
            machine.fading = true;
        }
        machine.transition = static_cast<int32_t>(&transition - playing.layer.stored->transitions.items);
        machine.blend_start = now;
        machine.blend_seconds = transition.duration;
        machine.blend_end = now + transition.duration;
    } else {
        end_blend(machine);
    }
    use_triggers(playing.instance, transition.conditions);
    enter(playing, target, transition.offset, now);
    step.add(playing, machine.current, nullptr, now);
    reach(playing, machine.current, now, step);
    if (driver) steer(playing, machine.current, *driver, now, step.end);
}

// Does what is due at `now`, which is no later than the layer's `wake`.
void visit(const Playing& playing, double now, bool must_try, Step& step) {
    Machine& machine = playing.machine;
    if (machine.fading) reach(playing, machine.previous, now, step);
    reach(playing, machine.current, now, step);
    bool tries = must_try || machine.next_exit <= machine.current.passed;
    if (machine.blend_end <= now + slack(now)) {
        settle(playing, now);
        end_blend(machine);
        tries = true;
    }
    while (const file::CompiledTransition* transition = tries ? choose(playing, now) : nullptr) {
        begin(playing, *transition, now, step);
    }
    schedule(playing, now);
}

void retime(const Playing& playing, double now) {
    Machine& machine = playing.machine;
    const auto varies = [&](const Cursor& cursor) {
        return playing.state(cursor).varies && !playing.driver(cursor.state);
    };
    const bool current = varies(machine.current), previous = machine.fading && varies(machine.previous);
    if (!current && !previous) return;
    settle(playing, now);
    const auto follow = [&](Cursor& cursor) {
        move_anchor(playing, cursor, now);
        weigh(playing, cursor);
        find_next_event(playing, cursor);
    };
    if (current) follow(machine.current);
    if (previous) follow(machine.previous);
    schedule(playing, now);
}

void drive(const Playing& playing, const Step& step) {
    const auto drive_cursor = [&](Cursor& cursor) {
        Driver* driver = playing.driver(cursor.state);
        if (!driver) return;
        settle(playing, step.start);
        steer(playing, cursor, *driver, step.start, step.end);
        schedule(playing, step.start);
    };
    drive_cursor(playing.machine.current);
    if (playing.machine.fading) drive_cursor(playing.machine.previous);
}

// Reports states that were entered between steps.
void announce(const Instance& instance, Step& step) {
    instance.head().news = false;
    for (const LayerData& layer : instance.crowd.graph.layers) {
        const Playing playing(instance, layer);
        const bool waits = playing.machine.unannounced && !layer.stored->empty;
        playing.machine.unannounced = false;
        if (waits) step.add(playing, playing.machine.current, nullptr, step.start);
    }
}

double earliest_wake(const Instance& instance) {
    double wake = kInfinity;
    for (const LayerData& layer : instance.crowd.graph.layers)
        wake = lesser(Playing(instance, layer).machine.wake, wake);
    return wake;
}

// Instant by instant. Layers go together because they share triggers. Returns the next instant.
double run(const Instance& instance, Step& step) {
    const List<LayerData> layers = instance.crowd.graph.layers;
    bool must_try = instance.head().retry;
    instance.head().retry = false;
    double now = must_try ? step.start : greater(earliest_wake(instance), step.start);
    const double most = kMostInstants + kMostInstantsASecond * greater(step.end - now, 0.0);
    for (uint64_t instants = 1; now <= step.end + kInstant && static_cast<double>(instants) <= most; ++instants) {
        double next = kInfinity;
        for (const LayerData& layer : layers) {
            const Playing playing(instance, layer);
            if (must_try || playing.machine.wake <= now + slack(now) / 2) visit(playing, now, must_try, step);
            next = lesser(playing.machine.wake, next);
        }
        now = next;
        must_try = false;
    }
    return now;
}

}  // namespace

void find_next_event(const Playing& playing, Cursor& cursor) {
    const List<file::CompiledEvent> events = events_of(playing.state(cursor), cursor);
    cursor.lap = kInfinity;
    cursor.event = 0;
    if (events.empty()) return;
    const double since_last = cursor.passed - events[events.count - 1].time;
    cursor.lap = since_last < 0 ? 0 : floor_of(since_last) + 1;
    for (size_t place = 0; place + 1 < events.count; ++place)
        cursor.event += cursor.passed - events[place].time >= cursor.lap;
}

void schedule(const Playing& playing, double now) {
    Machine& machine = playing.machine;
    double exit = kInfinity;
    for (const double time : playing.state(machine.current).stored->exit_times) {
        exit = lesser(time > machine.current.passed ? time : kInfinity, exit);
    }
    machine.next_exit = exit;
    double wake =
        lesser(time_at(machine.current, lesser(exit, next_event(playing, machine.current))), machine.blend_end);
    if (machine.fading) wake = lesser(time_at(machine.previous, next_event(playing, machine.previous)), wake);
    machine.wake = greater(wake, now);
}

void clear(const Instance& instance) {
    Crowd& crowd = instance.crowd;
    std::memset(instance.record, 0, crowd.graph.record_bytes);
    std::memset(instance.input, 0, crowd.graph.input_bytes);
    instance.clock() = {0, 0, 1, -kInfinity};
    crowd.placements[instance.index] = {};
    if (crowd.roots) crowd.roots[instance.index] = {};
    for (const Part& part : List<Part>{crowd.parts, crowd.part_count}) {
        if (!part.outlasts_reset) std::memset(&part.of<char>(instance.index), 0, part.size);
    }
    for (uint32_t place = 0; place < crowd.graph.parameters.size(); ++place) {
        instance.values()[place] = std::numeric_limits<double>::quiet_NaN();  // so that any value is a change
        set_parameter(instance, place, crowd.graph.stored->parameters[place].default_);
    }
    instance.head() = {};
    for (const LayerData& layer : crowd.graph.layers) {
        Machine& machine = Playing(instance, layer).machine;
        machine.weight = layer.stored->weight;
        machine.entered_time = -kInfinity;
        end_blend(machine);
    }
}

void start_layer(const Playing& playing) { cut(playing, static_cast<uint32_t>(playing.layer.stored->entry), 0, true); }

void start(const Instance& instance) {
    clear(instance);
    for (const LayerData& layer : instance.crowd.graph.layers) start_layer(Playing(instance, layer));
}

void set_parameter(const Instance& instance, uint32_t parameter, double value) {
    if (instance.values()[parameter] == value) return;
    instance.values()[parameter] = value;
    const Graph& graph = instance.crowd.graph;
    uint64_t flipped = 0;
    for (const uint32_t condition : graph.parameters[parameter].conditions) {
        uint64_t& word = instance.bits()[condition / 64];
        const bool holding =
            holds(graph.stored->conditions[condition], graph.stored->parameters[parameter].kind, value);
        const uint64_t flip = (word ^ (0 - uint64_t{holding})) & bit_of(condition);
        word ^= flip;
        flipped |= flip;
    }
    Head& head = instance.head();
    head.retry |= flipped != 0;
    head.retime |= graph.parameters[parameter].sets_timing;
    if (head.retry || head.retime) instance.clock().wake = -kInfinity;
}

void follow_parameters(const Instance& instance) {
    if (!instance.head().retime) return;
    instance.head().retime = false;
    for (const LayerData& layer : instance.crowd.graph.layers) retime(Playing(instance, layer), instance.clock().now);
}

void cut(const Playing& playing, uint32_t state, double progress, bool announce) {
    const Instance& instance = playing.instance;
    const double now = instance.clock().now;
    settle(playing, now);
    end_blend(playing.machine);
    enter(playing, state, clamped(progress, 0.0, playing.layer.states[state].limit), now);
    schedule(playing, now);
    playing.machine.unannounced |= announce;
    instance.head().news |= announce;
    instance.head().retry = true;
    instance.clock().wake = -kInfinity;
}

void resume(const Playing& playing, Cursor& cursor, uint32_t state, double progress, bool begun) {
    const double now = playing.instance.clock().now;
    start_cursor(playing, cursor, state, progress, now);
    if (begun) cursor.passed = greater(cursor.passed, playing.progress(cursor, now + slack(now)) + kRounding);
    find_next_event(playing, cursor);
}

void step_instance(const Instance& instance, double seconds, Step& step) {
    const Crowd& crowd = instance.crowd;
    Clock& clock = instance.clock();
    const Clock after = advanced(clock, seconds);
    step.start = clock.now;
    step.end = after.now;
    step.speed = clock.speed;
    const Head& head = instance.head();
    if (head.retime) follow_parameters(instance);
    if (head.news) announce(instance, step);
    for (uint32_t layer = 0; crowd.drivers && layer < crowd.graph.layers.size(); ++layer) {
        drive(Playing(instance, crowd.graph.layers[layer]), step);
    }
    const double wake = run(instance, step);
    clock.wake = head.retry || head.retime || head.news ? -kInfinity : wake;
    clock.now = after.now;
    clock.error = after.error;
    if (crowd.roots) apply_travel(Playing(instance, crowd.graph.layers[0]), after.now);
}

}  // namespace blender_animator::detail
