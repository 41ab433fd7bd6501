// Blends named curves, shape keys and visibility through all layers. docs/faces-and-props.md has the rules.
#include "mix.h"

namespace blender_animator::detail {
namespace {

constexpr float kOnFrame = 1e-4F;  // frames; visibility steps this much early, so that rounding can't delay it
constexpr double kTie = 1e-6;

const file::CurveTrack* first_from(List<file::CurveTrack> tracks, uint32_t curve) {
    size_t low = 0, high = tracks.count;
    while (curve && low < high) {
        const size_t middle = (low + high) / 2;
        if (static_cast<uint32_t>(tracks[middle].curve) < curve) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return tracks.begin() + low;
}

void apply_layer(const Playing& playing, Range curves, double* values) {
    const double weight = playing.number() ? weight_of(playing) : 1;
    if (weight == 0) return;
    const Mix mix(playing, playing.instance.clock().now);
    mix_curves(playing, mix.samples(), mix.poses(), weight, curves);
    const file::CompiledLayer& layer = *playing.layer.stored;
    for (uint32_t curve = curves.first; curve < curves.end; ++curve) {
        const int32_t bone = playing.instance.crowd.data->file->named_curves[curve].bone;
        const double share = bone == kNone ? 1 : layer.mask[bone];
        const CurveMix& own = playing.instance.scratch.curves[curve];
        values[curve] = values[curve] * (layer.additive ? 1 : 1 - share * own.weight) + share * own.sum;
    }
}

}  // namespace

void add_curves(const CharacterData& data, const Clip& clip, Moment moment, double weight, bool subtract, Range curves,
                CurveMix* mix) {
    const List<file::CurveTrack> tracks = clip.packed->curve_tracks;
    for (const file::CurveTrack* track = first_from(tracks, curves.first);
         track != tracks.end() && static_cast<uint32_t>(track->curve) < curves.end; ++track) {
        double value = track->values[0];
        if (track->values.count > 1) {
            const bool steps = data.file->named_curves[track->curve].kind == file::CurveKind::visibility;
            const double share = steps ? static_cast<double>(moment.share >= 1 - kOnFrame) : moment.share;
            value = track->values[moment.frame];
            value += (track->values[moment.frame + 1] - value) * share;
        }
        mix[track->curve].sum += weight * (subtract ? value - track->values[0] : value);
        mix[track->curve].weight += weight;
    }
}

void mix_curves(const Playing& playing, List<Sample> samples, List<ExplicitPose> poses, double scale, Range curves) {
    const CharacterData& data = *playing.instance.crowd.data;
    Scratch& scratch = playing.instance.scratch;
    for (uint32_t curve = curves.first; curve < curves.end; ++curve) scratch.curves[curve] = {};
    for (const Sample& sample : samples) {
        const Clip& clip = data.clips[sample.clip];
        add_curves(data, clip, moment_of(clip, sample.seconds), sample.weight * scale, playing.layer.stored->additive,
                   curves, scratch.curves);
    }
    for (const ExplicitPose& pose : poses) {
        if (pose.driver) {
            std::memset(scratch.term_curves, 0, data.curve_keys.count * sizeof(CurveMix));
            pose.driver->show_curves(playing.instance.index, scratch.term_curves);
        }
        const CurveMix* own = pose.driver ? scratch.term_curves : playing.frozen_curves();
        for (uint32_t curve = curves.first; curve < curves.end; ++curve) {
            scratch.curves[curve].sum += own[curve].sum * pose.weight * scale;
            scratch.curves[curve].weight += own[curve].weight * pose.weight * scale;
        }
    }
}

void write_curves(const Instance& instance, Range curves, float* values) {
    const CharacterData& data = *instance.crowd.data;
    double* blended = instance.scratch.curve_values;
    for (uint32_t curve = curves.first; curve < curves.end; ++curve)
        blended[curve] = data.file->named_curves[curve].default_;
    if (data.animates_curves) {
        follow_parameters(instance);
        for (const LayerData& layer : instance.crowd.graph.layers)
            apply_layer(Playing(instance, layer), curves, blended);
    }
    for (uint32_t curve = curves.first; curve < curves.end; ++curve) {
        const bool held = instance.head().holds_curves && !std::isnan(instance.held_curves()[curve]);
        double value = held ? instance.held_curves()[curve] : blended[curve];
        if (const file::Curve& stored = data.file->named_curves[curve]; stored.kind == file::CurveKind::visibility) {
            // A tie goes to the default, so half way through a swap one of the two meshes shows.
            value = held ? value != 0 : (std::fabs(value - 0.5) <= kTie ? stored.default_ : value) > 0.5;
        }
        *values++ = static_cast<float>(value);
    }
}

void hold_curve(const Instance& instance, uint32_t curve, float value) {
    float* held = instance.held_curves();
    for (size_t other = 0; !instance.head().holds_curves && other < instance.crowd.data->curve_keys.count; ++other) {
        held[other] = std::numeric_limits<float>::quiet_NaN();
    }
    instance.head().holds_curves = true;
    held[curve] = value;
}

}  // namespace blender_animator::detail
