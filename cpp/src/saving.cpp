// An instance as bytes. docs/cpp.md specifies them. Everything is named by the key of its id as well as by its place,
// so that another export of the character can carry on from them.
#include "archive.h"
#include "body_ik.h"

namespace blender_animator::detail {
namespace {

struct Named {
    uint64_t key;
    int32_t place;
};

struct SavedCursor {
    Named state;
    double limit;
    Cursor cursor;
};

struct SavedLayer {
    uint64_t key;
    double default_weight, weight, blend_start, blend_seconds, entered_time;
    Named transition;
    uint8_t fading, frozen, unannounced;
};

template <class Archive>
void pass(Archive& archive, SavedCursor& saved) {
    Cursor& cursor = saved.cursor;
    archive(saved.state.key, saved.state.place, saved.limit, cursor.anchor, cursor.anchor_time, cursor.rate,
            cursor.passed, cursor.heaviest, cursor.slots);
}

template <class Archive>
void pass(Archive& archive, SavedLayer& saved) {
    archive(saved.key, saved.default_weight, saved.weight, saved.blend_start, saved.blend_seconds, saved.entered_time,
            saved.transition.key, saved.transition.place, saved.fading, saved.frozen, saved.unannounced);
}

template <class Archive>
void pass(Archive& archive, RootMotion& root) {
    archive(root.time, root.pending, root.kept, root.shown, root.frozen_velocity);
}

// Its place now, which is most often the one it had.
template <class KeyAt>
int32_t find(Named named, uint32_t count, KeyAt key_at) {
    const auto was = static_cast<uint32_t>(named.place);
    if (was < count && key_at(was) == named.key) return named.place;
    for (uint32_t place = 0; place < count; ++place) {
        if (key_at(place) == named.key) return static_cast<int32_t>(place);
    }
    return kNone;
}

template <class T>
int32_t find(Named named, List<T> items) {
    return find(named, items.size(), [items](uint32_t place) { return items[place].key; });
}

size_t pose_bytes(const Crowd& crowd) { return crowd.frozen_bytes - sizeof(Frozen); }

void write_cursor(Writer& writer, const Playing& playing, const Cursor& cursor) {
    const StateData& state = playing.state(cursor);
    SavedCursor saved{{state.key, static_cast<int32_t>(cursor.state)}, state.limit, cursor};
    pass(writer, saved);
    for (const Slot& slot : List<Slot>{playing.slots(cursor), cursor.slots}) writer(slot.weight, slot.motion);
}

void write_entered(Writer& writer, const Playing& playing) {
    const double now = playing.instance.clock().now;
    const uint32_t states = playing.machine.entered_time < now - slack(now) ? 0 : playing.layer.states.size();
    for (uint32_t state = 0; state < states; ++state) {
        if (playing.entered()[state / 64] >> (state % 64) & 1) writer(state, playing.layer.states[state].key);
    }
    writer(kNone);
}

void write_layer(Writer& writer, const Playing& playing) {
    const Machine& machine = playing.machine;
    const bool blends = machine.transition != kNone;
    SavedLayer saved{playing.layer.key,
                     playing.layer.stored->weight,
                     machine.weight,
                     blends ? machine.blend_start : 0,
                     blends ? machine.blend_seconds : 0,
                     machine.entered_time,
                     {blends ? playing.layer.transition_keys[machine.transition] : 0, machine.transition},
                     machine.fading,
                     machine.frozen,
                     machine.unannounced};
    pass(writer, saved);
    write_entered(writer, playing);
    write_cursor(writer, playing, machine.current);
    if (machine.fading) write_cursor(writer, playing, machine.previous);
    if (!machine.frozen) return;
    const Frozen& frozen = playing.frozen();
    const auto bytes = static_cast<uint32_t>(frozen.pose_weight > 0 ? pose_bytes(playing.instance.crowd) : 0);
    writer(frozen.pose_weight, frozen.count, uint8_t{bytes && frozen.is_palette}, bytes);
    for (const Sample& sample : List<Sample>{frozen.samples, frozen.count})
        writer(sample.seconds, sample.weight, sample.clip);
    writer.block(playing.frozen_pose(), bytes);
}

void write_instance(Writer& writer, const Instance& instance) {
    const Crowd& crowd = instance.crowd;
    const Clock& clock = instance.clock();
    writer(crowd.data->checksum, crowd.graph_index, clock.now, clock.error, clock.speed,
           crowd.placements[instance.index]);
    writer(uint8_t{instance.head().retry}, uint8_t{instance.head().retime}, uint8_t{crowd.roots != nullptr});
    if (crowd.roots) pass(writer, crowd.roots[instance.index]);
    writer(crowd.part_count);
    for (const Part& part : List<Part>{crowd.parts, crowd.part_count}) {
        const bool used = !part.driver || part.driver->has_entered(instance.index);
        writer(part.key, uint64_t{used ? part.size : 0});
        writer.block(&part.of<char>(instance.index), used ? part.size : 0);
    }
    writer(crowd.graph.parameters.size());
    for (uint32_t place = 0; place < crowd.graph.parameters.size(); ++place) {
        const double value = instance.values()[place];
        writer(crowd.graph.parameters[place].key, value,
               uint8_t{value != crowd.graph.stored->parameters[place].default_});
    }
    for (uint32_t curve = 0; instance.head().holds_curves && curve < crowd.data->curve_keys.size(); ++curve) {
        const float value = instance.held_curves()[curve];
        if (!std::isnan(value)) writer(curve, crowd.data->curve_keys[curve], value);
    }
    writer(kNone, crowd.graph.layers.size());
    for (const LayerData& layer : crowd.graph.layers) write_layer(writer, Playing(instance, layer));
}

class Restorer {
public:
    // Given the crowd that is being replaced, it carries on even from the same file.
    Restorer(Reader& reader, const Instance& instance, const Crowd* old)
        : reader_(reader), instance_(instance), old_(old) {}

    void read() {
        const Crowd& crowd = instance_.crowd;
        Clock& clock = instance_.clock();
        clear(instance_);
        const auto checksum = reader_.next<uint32_t>(), graph = reader_.next<uint32_t>();
        exact_ = !old_ && checksum == crowd.data->checksum && graph == crowd.graph_index;
        uint8_t retry = 0, retime = 0, has_root = 0;
        reader_(clock.now, clock.error, clock.speed, crowd.placements[instance_.index], retry, retime, has_root);
        reader_.require(clock.now >= 0 && clock.now < kInfinity && std::fabs(clock.error) <= 1 && clock.speed >= 0 &&
                        clock.speed <= kMostSpeed);
        RootMotion root{};
        if (has_root) pass(reader_, root);
        if (crowd.roots) {
            crowd.roots[instance_.index] = exact_ ? root : RootMotion{clock.now, 0, {}, {}, {}};
            reader_.require(!exact_ || std::fabs(root.time - clock.now) <= 1);
        }
        read_parts();
        read_parameters();
        read_curves();
        for (const LayerData& layer : crowd.graph.layers) Playing(instance_, layer).machine.wake = kUnstarted;
        const auto layers = reader_.next<uint32_t>();
        for (uint32_t place = 0; reader_.sound() && place < layers; ++place) read_layer(static_cast<int32_t>(place));
        if (!reader_.sound()) return;
        instance_.head() = {!exact_ || retry, exact_ && retime, true, instance_.head().holds_curves, {}};
        for (const LayerData& layer : crowd.graph.layers) {
            if (const Playing playing(instance_, layer); playing.machine.wake == kUnstarted) start_layer(playing);
        }
    }

private:
    static constexpr double kUnstarted = -1;

    struct Side {
        SavedCursor saved;
        Slot slots[kMostSlots];
    };

    void read_parts() {
        const Crowd& crowd = instance_.crowd;
        const List<Part> parts{crowd.parts, crowd.part_count};
        const auto count = reader_.next<uint32_t>();
        for (uint32_t was = 0; reader_.sound() && was < count; ++was) {
            const int32_t place = find({reader_.next<uint64_t>(), static_cast<int32_t>(was)}, parts);
            const auto size = static_cast<size_t>(reader_.next<uint64_t>());
            const Part* part = place != kNone && parts[place].size == size ? &parts[place] : nullptr;
            reader_.block(part ? &part->of<char>(instance_.index) : nullptr, size);
            reader_.require(!part || !part->driver || part->driver->is_sound(instance_.index));
        }
        if (!crowd.ik) return;
        const BodyState& body = crowd.ik->of(instance_.index);
        if (body.bent || body.look.is_active()) crowd.ik->awake.store(true, std::memory_order_relaxed);
    }

    // One that is still at its default follows a new default.
    void read_parameters() {
        const auto count = reader_.next<uint32_t>();
        for (uint32_t was = 0; reader_.sound() && was < count; ++was) {
            const auto key = reader_.next<uint64_t>();
            const auto value = reader_.next<double>();
            const int32_t place = find({key, static_cast<int32_t>(was)}, instance_.crowd.graph.parameters);
            if (reader_.next<uint8_t>() && place != kNone && reader_.require(std::isfinite(value))) {
                set_parameter(instance_, static_cast<uint32_t>(place), value);
            }
        }
    }

    void read_curves() {
        const List<uint64_t> keys = instance_.crowd.data->curve_keys;
        for (auto was = reader_.next<int32_t>(); reader_.sound() && was != kNone; was = reader_.next<int32_t>()) {
            const int32_t curve =
                find({reader_.next<uint64_t>(), was}, keys.size(), [keys](uint32_t at) { return keys[at]; });
            const auto value = reader_.next<float>();
            if (curve != kNone) hold_curve(instance_, static_cast<uint32_t>(curve), value);
        }
    }

    void read_side(Side& side) {
        pass(reader_, side.saved);
        if (!reader_.require(side.saved.cursor.slots <= kMostSlots)) return;
        for (uint32_t slot = 0; slot < side.saved.cursor.slots; ++slot)
            reader_(side.slots[slot].weight, side.slots[slot].motion);
    }

    void read_layer(int32_t was) {
        SavedLayer saved{};
        pass(reader_, saved);
        const List<LayerData> layers = instance_.crowd.graph.layers;
        const int32_t place = find({saved.key, was}, layers);
        const Playing playing(instance_, layers[greater(place, 0)]);
        for (auto state = reader_.next<int32_t>(); reader_.sound() && state != kNone; state = reader_.next<int32_t>()) {
            const int32_t entered = find({reader_.next<uint64_t>(), state}, playing.layer.states);
            if (place != kNone && entered != kNone) playing.entered()[entered / 64] |= uint64_t{1} << (entered % 64);
        }
        Side current{}, previous{};
        read_side(current);
        if (saved.fading) read_side(previous);
        if (saved.frozen) read_frozen(exact_ && place != kNone ? &playing : nullptr);
        if (place == kNone ||
            !reader_.require(saved.weight >= 0 && saved.weight <= 1 && !(saved.fading && saved.frozen)))
            return;

        Machine& machine = playing.machine;
        machine.entered_time = saved.entered_time;
        machine.unannounced = saved.unannounced != 0;
        if (saved.default_weight == playing.layer.stored->weight) machine.weight = saved.weight;
        if (!take_side(playing, machine.current, current)) return;
        const uint64_t* keys = playing.layer.transition_keys;
        const int32_t transition = saved.transition.place == kNone
                                       ? kNone
                                       : find(saved.transition, playing.layer.stored->transitions.size(),
                                              [keys](uint32_t at) { return keys[at]; });
        machine.fading = transition != kNone && saved.fading && take_side(playing, machine.previous, previous);
        machine.frozen = transition != kNone && saved.frozen && exact_;
        machine.transition = machine.fading || machine.frozen ? transition : kNone;
        machine.blend_start = saved.blend_start;
        machine.blend_seconds = saved.blend_seconds;
        machine.blend_end = machine.transition == kNone ? kInfinity : saved.blend_start + saved.blend_seconds;
        schedule(playing, instance_.clock().now);
    }

    void read_frozen(const Playing* playing) {
        Frozen frozen{};
        uint8_t is_palette = 0;
        uint32_t bytes = 0;
        reader_(frozen.pose_weight, frozen.count, is_palette, bytes);
        if (!reader_.require(frozen.count <= kFrozenSlots)) return;
        const Crowd& crowd = instance_.crowd;
        for (uint32_t place = 0; place < frozen.count; ++place) {
            Sample& sample = frozen.samples[place];
            reader_(sample.seconds, sample.weight, sample.clip);
            reader_.require(!playing || crowd.data->clips.has(sample.clip));
        }
        frozen.is_palette = is_palette != 0;
        const bool kept =
            playing && reader_.require(crowd.frozen[playing->number()] && (!bytes || bytes == pose_bytes(crowd)));
        if (kept) playing->frozen() = frozen;
        reader_.block(kept ? playing->frozen_pose() : nullptr, bytes);
    }

    // False if its state is gone.
    bool take_side(const Playing& playing, Cursor& cursor, const Side& side) {
        const Cursor& saved = side.saved.cursor;
        const int32_t place = find(side.saved.state, playing.layer.states);
        if (place == kNone) return false;
        const auto state = static_cast<uint32_t>(place);
        if (exact_) {
            const List<file::CompiledMotion> motions = playing.layer.states[state].stored->motions;
            reader_.require(motions.has(saved.heaviest) && saved.slots <= playing.layer.slots);
            for (const Slot& slot : List<Slot>{side.slots, saved.slots}) reader_.require(motions.has(slot.motion));
            if (!reader_.sound()) return false;
            cursor = saved;
            cursor.state = state;
            std::memcpy(playing.slots(cursor), side.slots, saved.slots * sizeof(Slot));
            find_next_event(playing, cursor);
            return true;
        }
        const double now = instance_.clock().now;
        double progress = lesser(saved.anchor + saved.rate * (now - saved.anchor_time), side.saved.limit);
        // A loop that was turned into a hold finishes the lap it is in.
        if (progress > playing.layer.states[state].limit) progress = phase_of(progress, saved.rate, side.saved.limit);
        if (Driver* driver = playing.driver(state); driver && !driver->has_entered(instance_.index)) {
            progress = driver->enter(instance_.index, progress, instance_.scratch);
        }
        resume(playing, cursor, state, progress, saved.passed >= saved.anchor || saved.anchor_time < now);
        return true;
    }

    Reader& reader_;
    const Instance& instance_;
    const Crowd* old_;
    bool exact_ = false;
};

}  // namespace

size_t save_size(const Crowd& crowd) {
    constexpr size_t kFixed = 128 + sizeof(RootMotion), kParameter = 17, kState = 12,
                     kCurve = 16;  // structs bound their own fields
    size_t size =
        kHeaderBytes + kFixed + kParameter * crowd.graph.parameters.count + kCurve * crowd.data->curve_keys.count;
    for (const Part& part : List<Part>{crowd.parts, crowd.part_count}) size += 2 * sizeof(uint64_t) + part.size;
    for (uint32_t place = 0; place < crowd.graph.layers.size(); ++place) {
        const LayerData& layer = crowd.graph.layers[place];
        size += sizeof(SavedLayer) + kState * (layer.states.count + 1);
        size += 2 * (sizeof(SavedCursor) + layer.slots * sizeof(Slot)) + (crowd.frozen[place] ? crowd.frozen_bytes : 0);
    }
    return size;
}

size_t save(const Instance& instance, void* bytes, size_t capacity) {
    return save_as(kAnimatorMagic, bytes, capacity, [&](Writer& writer) { write_instance(writer, instance); });
}

Error restore(const Instance& instance, const void* bytes, size_t size) {
    List<char> body{};
    if (Error error = open_saved(kAnimatorMagic, "animator", bytes, size, body)) return error;
    Reader reader(body.items, body.count);
    Restorer(reader, instance, nullptr).read();
    if (reader.sound()) return {};
    start(instance);
    return damaged_state();
}

Error carry_on(Crowd& crowd, Crowd& old) {
    if (crowd.ik && old.ik) {
        crowd.ik->query = old.ik->query;
        crowd.ik->context = old.ik->context;
        if (old.ik->query) crowd.ik->awake = true;
    }
    Arena passing(crowd.arena.allocator());
    const size_t capacity = save_size(old);
    char* bytes = passing.make<char>(capacity);
    if (!bytes) return out_of_memory();
    for (uint32_t index = 0; index < crowd.count; ++index) {
        Writer writer(bytes, capacity);
        write_instance(writer, Instance(old, index, *old.scratch));
        Reader reader(bytes, writer.size());
        const Instance instance(crowd, index, *crowd.scratch);
        Restorer(reader, instance, &old).read();
        if (!reader.sound()) start(instance);
    }
    return {};
}

}  // namespace blender_animator::detail
