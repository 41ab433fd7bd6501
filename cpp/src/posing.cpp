// From what the layers show to poses and palettes.
#include "body_ik.h"
#include "mix.h"

namespace blender_animator::detail {
namespace {

bool blends_matrices(const Crowd& crowd) { return crowd.graph.stored->blending == file::Blending::matrix; }

bool is_bent(const Instance& instance) { return instance.crowd.ik && instance.crowd.ik->changes(instance.index); }

bool is_palette(const Playing& playing, const ExplicitPose& pose) {
    return !pose.driver && playing.frozen().is_palette;
}

struct WeightedPose {
    const Block* pose;
    double weight;
};

// The mix's explicit local poses as one, in the scratch's `merged`.
WeightedPose merged(const Playing& playing, const Mix& mix) {
    Scratch& scratch = playing.instance.scratch;
    const Skeleton& skeleton = playing.instance.crowd.data->skeleton;
    double total = 0;
    for (const ExplicitPose& part : mix.poses()) {
        if (is_palette(playing, part)) continue;
        Block* own = total > 0 ? scratch.term : scratch.merged;
        if (part.driver) {
            part.driver->show(playing.instance.index, own, scratch);
        } else {
            std::memcpy(own, playing.frozen_pose(), skeleton.blocks * sizeof(Block));
        }
        total += part.weight;
        if (own == scratch.merged) continue;
        blend_toward(skeleton, skeleton.all(), own, static_cast<float>(part.weight / total), nullptr, scratch.merged);
    }
    return {total > 0 ? scratch.merged : nullptr, total};
}

// With weights that sum to 1. The rotations are left unnormalised.
void sum_layer(const Playing& playing, const Mix& mix, Blocks blocks, Block* sum) {
    const CharacterData& data = *playing.instance.crowd.data;
    const Skeleton& skeleton = data.skeleton;
    Scratch& scratch = playing.instance.scratch;
    const double scale = 1 / mix.total();
    bool first = true;
    const auto add = [&](const auto& term, double weight) {
        const auto own = static_cast<float>(lesser(weight * scale, 1.0));
        first ? start_sum(skeleton, blocks, term, own, sum) : add_to_sum(skeleton, blocks, term, own, sum);
        first = false;
    };
    for (const Sample& sample : mix.samples()) {
        const Clip& clip = data.clips[sample.clip];
        const Keys keys = scratch.clips->keys(clip, moment_of(clip, sample.seconds));
        if (playing.layer.stored->additive) {
            start_sum(skeleton, blocks, keys, 1, scratch.term);
            subtract(skeleton, blocks, clip.first, scratch.term);
            add(scratch.term, sample.weight);
        } else {
            add(keys, sample.weight);
        }
    }
    if (!mix.poses().empty()) {
        if (const WeightedPose whole = merged(playing, mix); whole.pose) add(whole.pose, whole.weight);
    }
    if (first) add(skeleton.rest, mix.total());
}

// The bones from `first` up to `end` of a blend of skin matrices. `result` is only written.
void sum_palettes(const Playing& playing, const Mix& mix, uint32_t first, uint32_t end, Matrix3x4* result) {
    const CharacterData& data = *playing.instance.crowd.data;
    const Skeleton& skeleton = data.skeleton;
    Scratch& scratch = playing.instance.scratch;
    const WeightedPose whole = mix.poses().empty() ? WeightedPose{} : merged(playing, mix);
    const bool has_palette = !mix.poses().empty() && is_palette(playing, mix.poses()[0]);
    size_t left = mix.samples().count + (whole.pose != nullptr) + has_palette;
    for (uint32_t bone = first; !left && bone < end; ++bone) result[bone - first] = kIdentity;
    const Matrix3x4* sum = nullptr;
    const auto add = [&](const Matrix3x4* before, const Matrix3x4* after, float share, double weight) {
        const auto own = static_cast<float>(lesser(weight / mix.total(), 1.0));
        Matrix3x4* target = --left ? scratch.palette : result;
        mix_matrices(end - first, before + first, own * (1 - share), after + first, own * share, sum, target);
        sum = target;
    };
    for (const Sample& sample : mix.samples()) {
        const Clip& clip = data.clips[sample.clip];
        const Moment moment = moment_of(clip, sample.seconds);
        const Matrix3x4* before = scratch.clips->skin(clip, moment.frame);
        add(before, before + skeleton.bones, moment.share, sample.weight);
    }
    if (whole.pose) {
        to_matrices(skeleton, skeleton.all(), whole.pose, scratch.matrices);
        to_palette(skeleton, scratch.matrices, scratch.term_palette);
        add(scratch.term_palette, scratch.term_palette, 0, whole.weight);
    }
    if (has_palette) {
        const auto* frozen = reinterpret_cast<const Matrix3x4*>(playing.frozen_pose());
        add(frozen, frozen, 0, mix.poses()[0].weight);
    }
}

void apply_layer(const Playing& playing, uint32_t end_block) {
    const LayerData& layer = playing.layer;
    const Blocks blocks{layer.first_block, lesser(layer.end_block, end_block)};
    const double weight = weight_of(playing);
    if (weight == 0 || blocks.first >= blocks.end) return;
    const Mix mix(playing, playing.instance.clock().now);
    if (mix.total() == 0) return;
    Scratch& scratch = playing.instance.scratch;
    sum_layer(playing, mix, blocks, scratch.layer);
    if (mix.samples().count + mix.poses().count > 1) normalize(blocks, scratch.layer);
    const auto share = static_cast<float>(lesser(weight * mix.total(), 1.0));
    (layer.stored->additive ? add_change : blend_toward)(playing.instance.crowd.data->skeleton, blocks, scratch.layer,
                                                         share, layer.mask, scratch.pose);
}

// All layers, in the first `blocks` of the scratch's `pose`. The rotations may be left unnormalised.
void sum_layers(const Instance& instance, uint32_t blocks) {
    const Crowd& crowd = instance.crowd;
    const List<LayerData> layers = crowd.graph.layers;
    const Playing base(instance, layers[0]);
    const Mix mix(base, instance.clock().now);
    sum_layer(base, mix, {0, blocks}, instance.scratch.pose);
    if (layers.count == 1) return;
    if (mix.samples().count + mix.poses().count > 1) normalize({0, blocks}, instance.scratch.pose);
    for (uint32_t layer = 1; layer < layers.size(); ++layer) apply_layer(Playing(instance, layers[layer]), blocks);
}

void sum_and_bend(const Instance& instance, uint32_t blocks) {
    if (!is_bent(instance)) return sum_layers(instance, blocks);
    write_blend(instance);
    apply_ik(instance);
}

}  // namespace

void freeze(const Playing& playing, double now) {
    const Mix mix(playing, now);
    const Crowd& crowd = playing.instance.crowd;
    const Skeleton& skeleton = crowd.data->skeleton;
    Scratch& scratch = playing.instance.scratch;
    Frozen& frozen = playing.frozen();
    // A palette can't be merged with a driver's local pose.
    const bool full =
        mix.samples().count > kFrozenSlots || (mix.poses().count > 1 && is_palette(playing, mix.poses()[0]));
    if (full && blends_matrices(crowd)) {
        sum_palettes(playing, mix, 0, skeleton.bones, scratch.palette);
        std::memcpy(playing.frozen_pose(), scratch.palette, skeleton.bones * sizeof(Matrix3x4));
        frozen.is_palette = true;
    } else if (full) {
        sum_layer(playing, mix, skeleton.all(), scratch.layer);
        normalize(skeleton.all(), scratch.layer);
        std::memcpy(playing.frozen_pose(), scratch.layer, skeleton.blocks * sizeof(Block));
    } else if (!mix.poses().empty() && mix.poses()[mix.poses().count - 1].driver) {
        merged(playing, mix);
        std::memcpy(playing.frozen_pose(), scratch.merged, skeleton.blocks * sizeof(Block));
        frozen.is_palette = false;
    }
    frozen.pose_weight = 0;
    for (const ExplicitPose& pose : mix.poses()) frozen.pose_weight += pose.weight;
    if (full) frozen.pose_weight = mix.total();
    if (crowd.data->animates_curves && frozen.pose_weight > 0) {
        const uint32_t curves = crowd.data->curve_keys.size();
        mix_curves(playing, full ? mix.samples() : List<Sample>{}, mix.poses(), 1 / frozen.pose_weight, {0, curves});
        std::memcpy(playing.frozen_curves(), scratch.curves, curves * sizeof(CurveMix));
    }
    frozen.count = full ? 0 : mix.samples().size();
    for (uint32_t place = 0; place < frozen.count; ++place) frozen.samples[place] = mix.samples()[place];
    playing.machine.fading = false;
    playing.machine.frozen = true;
}

void write_blend(const Instance& instance) {
    const uint32_t blocks = instance.crowd.data->skeleton.blocks;
    follow_parameters(instance);
    sum_layers(instance, blocks);
    normalize({0, blocks}, instance.scratch.pose);
}

void write_palette(const Instance& instance, Matrix3x4* palette) {
    const Skeleton& skeleton = instance.crowd.data->skeleton;
    follow_parameters(instance);
    if (blends_matrices(instance.crowd) && !is_bent(instance)) {
        const Playing base(instance, instance.crowd.graph.layers[0]);
        return sum_palettes(base, Mix(base, instance.clock().now), 0, skeleton.bones, palette);
    }
    sum_and_bend(instance, skeleton.blocks);
    to_matrices(skeleton, skeleton.all(), instance.scratch.pose, instance.scratch.matrices);
    to_palette(skeleton, instance.scratch.matrices, palette);
}

Matrix3x4 model_transform(const Instance& instance, uint32_t bone) {
    const Skeleton& skeleton = instance.crowd.data->skeleton;
    follow_parameters(instance);
    if (blends_matrices(instance.crowd) && !is_bent(instance)) {
        const Playing base(instance, instance.crowd.graph.layers[0]);
        Matrix3x4 skin{};
        sum_palettes(base, Mix(base, instance.clock().now), bone, bone + 1, &skin);
        return skin * skeleton.bind[bone];
    }
    const Blocks blocks = skeleton.up_to(bone);  // parents come first
    sum_and_bend(instance, blocks.end);
    to_matrices(skeleton, blocks, instance.scratch.pose, instance.scratch.matrices);
    return with_axes_swapped(model_matrix(skeleton, instance.scratch.matrices, bone));
}

}  // namespace blender_animator::detail
