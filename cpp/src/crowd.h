// What an Animator holds, and the work on one of its instances. All of it is in Blender's space.
#pragma once

#include "driver.h"

namespace blender_animator::detail {

struct BodyIk;
struct Driving;
struct World;

constexpr double kMostSeconds = 3600;  // in a step, whose work grows with its length
constexpr double kMostSpeed = 1e9;

// All that a step touches of an instance to which nothing happens.
struct Clock {
    double now, error, speed;
    double wake;  // minus infinity where the input's head has work
};

// Travel is summed in ticks counted from the last change to the mix, so that the path doesn't depend on the steps.
// The part of a tick that a step ends in is shown but not kept.
struct RootMotion {
    double time;      // up to which travel is kept
    uint8_t pending;  // `kept` or `shown` may hold something
    Placement kept;   // since one clip last played alone
    Placement shown;
    Placement frozen_velocity;
};

struct Crowd {
    explicit Crowd(Arena&& own) : arena(static_cast<Arena&&>(own)) {}
    Crowd(const Crowd&) = delete;
    Crowd& operator=(const Crowd&) = delete;
    ~Crowd() { destroy_with_arena(scratch); }

    Arena arena;
    Scratch* scratch = nullptr;  // it keeps the character alive
    const CharacterData* data = nullptr;
    Graph graph{};
    uint32_t graph_index = 0, count = 0;
    Clock* clocks = nullptr;
    char *inputs = nullptr, *records = nullptr;
    Placement* placements = nullptr;
    RootMotion* roots = nullptr;  // null without root motion
    char** frozen = nullptr;      // for each layer that can freeze, a Frozen, a pose and curves for each instance
    size_t frozen_bytes = 0;
    float* held_curves = nullptr;  // NaN where the clips play. An instance's are only read if its head says so.
    Driver** drivers = nullptr;    // for each state; null without any
    Driving* driving = nullptr;    // null unless it follows a controller
    BodyIk* ik = nullptr;
    Part* parts = nullptr;
    uint32_t part_count = 0;
};

// Its instances are not started. One that is `driven` plays the graph of the locomotion. Null if memory runs out.
Crowd* make_crowd(const Character& character, uint32_t count, bool driven);
// It has no bytes if the arena has failed.
Part* add_part(Crowd& crowd, uint64_t key, size_t size);
// Null where the workspace was made for another character.
Scratch* scratch_for(const Crowd* crowd, Workspace* workspace);

struct Instance {
    Instance(Crowd& owner, uint32_t number, Scratch& memory)
        : crowd(owner),
          scratch(memory),
          input(owner.inputs + number * owner.graph.input_bytes),
          record(owner.records + number * owner.graph.record_bytes),
          index(number) {}

    Head& head() const { return *reinterpret_cast<Head*>(input); }
    uint64_t* bits() const { return reinterpret_cast<uint64_t*>(input + sizeof(Head)); }
    double* values() const { return reinterpret_cast<double*>(input + crowd.graph.values_offset); }
    float* held_curves() const { return crowd.held_curves + index * crowd.data->curve_keys.count; }
    Clock& clock() const { return crowd.clocks[index]; }

    Crowd& crowd;
    Scratch& scratch;
    char *input, *record;
    uint32_t index;
};

// One layer of one instance.
struct Playing {
    Playing(const Instance& owner, const LayerData& data)
        : instance(owner), layer(data), machine(*reinterpret_cast<Machine*>(owner.record + data.offset)) {}

    uint32_t number() const { return layer.states[0].layer; }
    const StateData& state(const Cursor& cursor) const { return layer.states[cursor.state]; }
    uint64_t* entered() const { return reinterpret_cast<uint64_t*>(&machine + 1); }
    Slot* slots(const Cursor& cursor) const {
        return reinterpret_cast<Slot*>(entered() + layer.entered_words) +
               (&cursor == &machine.current ? 0 : layer.slots);
    }
    // The cursor's clips, whether or not it has a tree.
    List<Slot> weights(const Cursor& cursor) const {
        static constexpr Slot kAlone{1, 0};
        return cursor.slots ? List<Slot>{slots(cursor), cursor.slots} : List<Slot>{&kAlone, 1};
    }
    Driver* driver(uint32_t state) const {
        return instance.crowd.drivers ? instance.crowd.drivers[layer.first_state + state] : nullptr;
    }
    Frozen& frozen() const {
        return *reinterpret_cast<Frozen*>(instance.crowd.frozen[number()] +
                                          instance.index * instance.crowd.frozen_bytes);
    }
    Block* frozen_pose() const { return reinterpret_cast<Block*>(&frozen() + 1); }
    CurveMix* frozen_curves() const {
        return reinterpret_cast<CurveMix*>(frozen_pose() + instance.crowd.data->skeleton.blocks);
    }

    // Unwrapped, offset included.
    double progress(const Cursor& cursor, double now) const {
        return lesser(cursor.anchor + cursor.rate * (now - cursor.anchor_time), state(cursor).limit);
    }
    // The current state's weight.
    double share(double now) const {
        return machine.transition == kNone ? 1 : clamped((now - machine.blend_start) / machine.blend_seconds, 0.0, 1.0);
    }

    const Instance& instance;
    const LayerData& layer;
    Machine& machine;
};

// Progress within the clip, 0 to 1. A loop that has just ended is at 0.
inline double phase_of(double progress, double rate, double limit) {
    return greater(limit > 1 ? progress - floor_of(progress + kInstant * rate) : lesser(progress, limit), 0.0);
}

// machines.cpp

// Time 0, the origin and default values. No layer has a state yet.
void clear(const Instance& instance);
void start_layer(const Playing& playing);
void start(const Instance& instance);
void set_parameter(const Instance& instance, uint32_t parameter, double value);
// Lets speeds and blend weights follow the parameters that were set.
void follow_parameters(const Instance& instance);
// Straight into a state. What is due there happens at the next step's start.
void cut(const Playing& playing, uint32_t state, double progress, bool announce);
// Puts a cursor at `progress`, which it has just reached. With `begun`, the events there have fired.
void resume(const Playing& playing, Cursor& cursor, uint32_t state, double progress, bool begun);
// Call it after changing a cursor's `passed` or `heaviest`.
void find_next_event(const Playing& playing, Cursor& cursor);
void schedule(const Playing& playing, double now);

// stepping.cpp

// Feet stand on the world, if there is one and no ground query.
void step(Crowd& crowd, Range instances, double seconds, Scratch& scratch, const EventHandler& handler,
          const World* world = nullptr);

// root_motion.cpp

// Keeps the travel up to now. Call it before anything changes what the base layer plays.
void keep_travel(const Playing& base, double now);
// A frozen pose keeps the velocity it had, so that an interruption doesn't stop the character dead.
void freeze_travel(const Playing& base, double now);
// Adds the travel since the last call to the instance's placement.
void apply_travel(const Playing& base, double now);

// posing.cpp

// Makes all that shows now the side that fades out.
void freeze(const Playing& playing, double now);
// All layers, blended bone by bone into the scratch's `pose`, without IK.
void write_blend(const Instance& instance);
void write_palette(const Instance& instance, Matrix3x4* palette);
// Bone to model space, in Direct3D's.
Matrix3x4 model_transform(const Instance& instance, uint32_t bone);

// curves.cpp

// `values` starts with the first of `curves`.
void write_curves(const Instance& instance, Range curves, float* values);
// NaN lets it play again.
void hold_curve(const Instance& instance, uint32_t curve, float value);

// saving.cpp

size_t save_size(const Crowd& crowd);
size_t save(const Instance& instance, void* bytes, size_t capacity);
Error restore(const Instance& instance, const void* bytes, size_t size);
// Every instance takes over from an earlier version of the graph, by id.
Error carry_on(Crowd& crowd, Crowd& old);

}  // namespace blender_animator::detail
