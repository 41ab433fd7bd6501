// A compiled graph, laid out for stepping, and what each instance keeps of it. docs/animator-rules.md has the rules.
#pragma once

#include "schema.h"

namespace blender_animator::detail {

constexpr double kInstant = 1e-9;    // seconds
constexpr double kRounding = 1e-12;  // of progress
constexpr uint32_t kMostSlots = 32, kMostTreeDepth = 64;
constexpr uint32_t kFrozenSlots = 8;  // an interrupted blend stays a list of samples until it needs more than this

// One instant, widened once the clock is so far on that a double can't tell it.
inline double slack(double now) { return kInstant + now * 1e-15; }

// A transition, as one state tries it.
struct Choice {
    double exit_time;
    uint64_t needs;  // of the first 64 conditions
    const file::CompiledTransition* transition;
    bool needs_more;
};

struct StateData {
    double limit;  // of progress: 1 unless it loops
    List<Choice> choices;
    const file::CompiledState* stored;
    uint64_t key;  // a hash of the id, which outlasts an edit
    uint32_t layer;
    bool varies;  // with a parameter
};

struct LayerData {
    const file::CompiledLayer* stored;
    List<StateData> states;
    uint32_t first_state;  // among those of all layers
    uint64_t key;
    const uint64_t* transition_keys;
    const float* mask;  // in whole blocks, or null for all ones
    uint32_t first_block, end_block;
    uint32_t slots;  // of a cursor; 0 without blend trees
    uint32_t entered_words;
    size_t offset;  // of its Machine in a record
    bool freezes;   // a blend can be interrupted
};

struct ParameterData {
    List<uint32_t> conditions;
    uint64_t key;
    bool sets_timing;
};

// An instance's input is a Head, a bit for each condition, and the parameters' values. Its record is each layer's
// Machine. They lie apart, so that a crowd's input stays in the cache.
struct Graph {
    const file::CompiledGraph* stored;
    List<ParameterData> parameters;
    List<LayerData> layers;
    List<StateData> states;
    size_t values_offset, input_bytes, record_bytes;
};

struct Head {
    bool retry;         // something may start at the next step's start
    bool retime;        // a speed or a blend tree's input has changed
    bool news;          // a state that was entered between steps is still to be reported
    bool holds_curves;  // the game has set some
    bool spare[4];
};

// A clip of a blend tree.
struct Slot {
    double weight;
    uint32_t motion;
};

// One side of a blend. Progress is a straight line through an anchor, so time passes at no cost.
struct Cursor {
    double anchor, anchor_time, rate;
    double passed;  // the progress up to which events have fired and exit times hold
    double lap;     // from 0, in which the next event comes; infinity without events
    uint32_t event;
    uint32_t state;
    uint32_t heaviest;  // the motion whose events fire
    uint32_t slots;     // in use; with none, the first motion plays alone
};

// One layer of one instance. After it come a bit for each state entered at `entered_time`, and the cursors' slots.
struct Machine {
    double wake;       // the next instant
    double next_exit;  // progress
    double blend_start, blend_seconds, blend_end;
    double entered_time;
    double weight;
    int32_t transition;  // the one that is blending
    bool fading, frozen, unannounced;
    Cursor current, previous;
};

struct Sample {
    double seconds, weight;
    uint32_t clip;
};

// What showed when a blend was interrupted. A pose follows it.
struct alignas(32) Frozen {
    Sample samples[kFrozenSlots];
    double pose_weight;
    uint32_t count;
    bool is_palette;  // the pose is a blend of matrices
};

// False if memory runs out.
bool make_graph(const file::CompiledGraph& stored, Arena& arena, Graph& graph);

// The most clips that a blend tree plays at once, or more than kMostSlots if its subtrees are malformed.
uint32_t most_clips(List<file::BlendSpace> trees);

// Fills in the slots that have any weight, and returns how many.
uint32_t weigh_tree(List<file::BlendSpace> trees, const double* parameters, Slot* slots);

bool holds(const file::CompiledCondition& condition, file::ParameterKind kind, double value);

uint64_t key_of(String id);

}  // namespace blender_animator::detail
