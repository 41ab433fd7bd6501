#include "graph.h"

#include "pose.h"

namespace blender_animator::detail {
namespace {

constexpr double kFloatTolerance = 1e-4;

bool make_parameters(const file::CompiledGraph& stored, Arena& arena, Graph& graph) {
    auto* parameters = arena.make<ParameterData>(stored.parameters.count);
    auto* conditions = arena.make<uint32_t>(stored.conditions.count);
    if (arena.failed()) return false;
    for (const file::CompiledCondition& condition : stored.conditions)
        ++parameters[condition.parameter].conditions.count;
    size_t start = 0;
    for (uint32_t place = 0; place < stored.parameters.size(); ++place) {
        const size_t count = parameters[place].conditions.count;
        parameters[place].conditions = {conditions + start, 0};
        parameters[place].key =
            key_of(stored.parameters[place].id) + static_cast<uint64_t>(stored.parameters[place].kind);
        start += count;
    }
    for (uint32_t place = 0; place < stored.conditions.size(); ++place) {
        List<uint32_t>& own = parameters[stored.conditions[place].parameter].conditions;
        conditions[own.end() - conditions] = place;
        ++own.count;
    }
    const auto sets_timing = [parameters](int32_t parameter) {
        if (parameter != kNone) parameters[parameter].sets_timing = true;
    };
    for (const file::CompiledLayer& layer : stored.layers) {
        for (const file::CompiledState& state : layer.states) {
            sets_timing(state.speed_parameter);
            for (const file::BlendSpace& tree : state.trees) {
                for (const int32_t input : tree.inputs) sets_timing(input);
            }
        }
    }
    graph.parameters = {parameters, stored.parameters.count};
    return true;
}

List<Choice> make_choices(const file::CompiledState& state, const file::CompiledLayer& layer, Arena& arena) {
    auto* choices = arena.make<Choice>(state.choices.count);
    for (uint32_t place = 0; choices && place < state.choices.size(); ++place) {
        Choice& choice = choices[place];
        choice.transition = &layer.transitions[state.choices[place]];
        choice.exit_time = choice.transition->exit_time;
        for (const int32_t condition : choice.transition->conditions) {
            choice.needs |= condition < 64 ? uint64_t{1} << condition : 0;
            choice.needs_more |= condition >= 64;
        }
    }
    return {choices, state.choices.count};
}

void make_mask(List<float> stored, Arena& arena, LayerData& layer) {
    bool whole = true;
    for (uint32_t bone = 0; bone < stored.size(); ++bone) {
        whole = whole && stored[bone] == 1;
        if (stored[bone] == 0) continue;
        layer.first_block = layer.end_block ? layer.first_block : bone / kBlockBones;
        layer.end_block = bone / kBlockBones + 1;
    }
    if (float* mask = whole ? nullptr : arena.make<float>(stored.count + kBlockBones)) {
        std::memcpy(mask, stored.items, stored.count * sizeof(float));
        layer.mask = mask;
    }
}

void make_layer(const file::CompiledLayer& stored, uint32_t number, StateData* states, Arena& arena, LayerData& layer) {
    layer.stored = &stored;
    layer.states = {states, stored.states.count};
    layer.key = key_of(stored.id);
    layer.entered_words = (stored.states.size() + 63) / 64;
    make_mask(stored.mask, arena, layer);
    for (const file::CompiledState& state : stored.states) {
        const bool varies = state.speed_parameter != kNone || !state.trees.empty();
        *states++ = {
            state.loop ? kInfinity : 1, make_choices(state, stored, arena), &state, key_of(state.id), number, varies};
        layer.slots = greater(layer.slots, most_clips(state.trees));
    }
    auto* keys = arena.make<uint64_t>(stored.transitions.count);
    layer.transition_keys = keys;
    for (uint32_t place = 0; keys && place < stored.transitions.size(); ++place) {
        const file::CompiledTransition& transition = stored.transitions[place];
        keys[place] = key_of(transition.id);
        layer.freezes |= transition.duration > 0 && (transition.interruptible || transition.interrupts);
    }
}

}  // namespace

bool make_graph(const file::CompiledGraph& stored, Arena& arena, Graph& graph) {
    size_t state_count = 0;
    for (const file::CompiledLayer& layer : stored.layers) state_count += layer.states.count;
    auto* layers = arena.make<LayerData>(stored.layers.count);
    auto* states = arena.make<StateData>(state_count);
    if (!make_parameters(stored, arena, graph)) return false;
    size_t offset = 0;
    uint32_t first_state = 0;
    for (uint32_t place = 0; place < stored.layers.size(); ++place) {
        LayerData& layer = layers[place];
        make_layer(stored.layers[place], place, states + first_state, arena, layer);
        layer.first_state = first_state;
        layer.offset = offset;
        first_state += layer.states.size();
        offset += sizeof(Machine) + layer.entered_words * sizeof(uint64_t) + layer.slots * (2 * sizeof(Slot));
    }
    graph.stored = &stored;
    graph.layers = {layers, stored.layers.count};
    graph.states = {states, state_count};
    graph.values_offset = sizeof(Head) + (stored.conditions.count / 64 + 1) * sizeof(uint64_t);
    graph.input_bytes = graph.values_offset + stored.parameters.count * sizeof(double);
    graph.record_bytes = (offset + 63) / 64 * 64;
    return !arena.failed();
}

bool holds(const file::CompiledCondition& condition, file::ParameterKind kind, double value) {
    if (kind == file::ParameterKind::trigger) return value != 0;
    const double wanted =
        kind == file::ParameterKind::bool_ ? static_cast<double>(condition.value != 0) : condition.value;
    if (condition.comparison == file::Comparison::greater) return value > wanted;
    if (condition.comparison == file::Comparison::less) return value < wanted;
    return (std::fabs(value - wanted) < kFloatTolerance) == (condition.comparison == file::Comparison::equals);
}

// FNV-1a. Saved states hold these, so it must not change.
uint64_t key_of(String id) {
    uint64_t key = 0xCBF29CE484222325;
    for (; *id; ++id) key = (key ^ static_cast<uint8_t>(*id)) * 0x100000001B3;
    return key * 0x100000001B3;  // as for the final zero, so that adding a kind gives no other id's key
}

}  // namespace blender_animator::detail
