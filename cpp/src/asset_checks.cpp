// What the runtime relies on in a file, beyond the types, counts and indices of its table.
#include "clips.h"
#include "graph.h"
#include "tables.h"

namespace blender_animator::file {
namespace {

constexpr uint32_t kMostBones = 4096, kMostCurves = 4096, kComponents = 12, kPadding = 7;
constexpr uint64_t kMostKeys = uint64_t{1} << 25;

uint64_t rows_of(const ClipTable& table) {
    uint64_t rows = 0;
    for (const CompressedClip& clip : table.clips) rows += static_cast<uint64_t>(clip.frames);
    return rows;
}

bool all_below(List<uint16_t> channels, uint32_t end) {
    for (const uint16_t channel : channels) {
        if (channel >= end) return false;
    }
    return true;
}

Error check_clips(const ClipTable& table, uint32_t bones) {
    if (rows_of(table) > kMostKeys || rows_of(table) * bones > kMostKeys)
        return damaged("its clips have more than % keys", Digits(kMostKeys).text);
    for (const CompressedClip& clip : table.clips) {
        const auto frames = static_cast<uint64_t>(clip.frames), residuals = (frames - 1) / 2;
        const uint64_t size = detail::row_bytes(clip.key_bits) * (frames - residuals) +
                              detail::row_bytes(clip.residual_bits) * residuals + kPadding;
        if (clip.data.count != size) return damaged("the data of the clip '%' doesn't fit its tracks", clip.name);
        if (!all_below(clip.channels, kComponents * bones) || !all_below(clip.constant_channels, kComponents * bones)) {
            return damaged("a clip has a channel past the last bone's");
        }
        int32_t last = kNone;
        for (const CurveTrack& track : clip.curve_tracks) {
            if (track.curve <= last || (track.values.count != 1 && track.values.count != frames)) {
                return damaged("the curves of the clip '%' don't fit it", clip.name);
            }
            last = track.curve;
        }
    }
    return {};
}

bool is_sound(const BlendSpace& space) {
    bool has_outline = !space.outline.empty();
    for (const auto& side : space.outline) {
        const double x = space.points[side[1]][0] - space.points[side[0]][0];
        const double y = space.points[side[1]][1] - space.points[side[0]][1];
        has_outline = has_outline && x * x + y * y > 0;
    }
    for (const auto& corners : space.triangles) {
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[0] == corners[2]) return false;
    }
    for (uint32_t point = 0; point < space.points.size(); ++point) {
        if ((space.children[point] == kNone) == (space.subtrees[point] == kNone)) return false;
    }
    const bool inputs_fit = space.inputs.size() == 2 || (space.inputs.size() == 1 && space.triangles.empty());
    return (has_outline || space.points.size() == 1) && inputs_fit;
}

Error check_graph(const CompiledGraph& graph) {
    if (graph.blending == Blending::matrix && graph.layers.size() > 1) {
        return damaged("it has layers under matrix blending");
    }
    for (const CompiledLayer& layer : graph.layers) {
        for (const CompiledState& state : layer.states) {
            if ((state.kind == StateKind::distance) != (state.curve != kNone) ||
                (state.kind == StateKind::matching) != (state.chooser != kNone)) {
                return damaged("'%' doesn't fit its kind", state.name);
            }
            bool sound = detail::most_clips(state.trees) <= detail::kMostSlots;
            for (const BlendSpace& tree : state.trees) sound = sound && is_sound(tree);
            if (!sound) return damaged("the blend tree '%' is malformed", state.name);
        }
    }
    return {};
}

Error check_mesh(const StoredMesh& mesh, List<Curve> curves) {
    if (curves[mesh.visibility].kind != CurveKind::visibility) {
        return damaged("a mesh's visibility is a curve of another kind");
    }
    for (const StoredShape& shape : mesh.shapes) {
        bool sound = curves[shape.curve].kind == CurveKind::value;
        for (uint32_t place = 1; place < shape.vertices.size(); ++place) {
            sound = sound && shape.vertices[place - 1] < shape.vertices[place];
        }
        if (!sound) return damaged("the shape key '%' is malformed", curves[shape.curve].name);
    }
    return {};
}

}  // namespace

Error check_asset(const RuntimeFile& file) {
    const uint32_t bones = file.skeleton.names.size();
    if (bones > kMostBones) return damaged("it has more than % bones", Digits(kMostBones).text);
    for (int32_t bone = 0; bone < static_cast<int32_t>(bones); ++bone) {
        if (file.skeleton.parents[bone] >= bone) return damaged("a bone comes before its parent");
    }
    if (Error error = check_clips(file.animation, bones)) return error;
    if (!file.animation.clips.has(file.named_clips)) return damaged("it lacks the rest pose");
    if (!file.root_motion.empty() && file.root_motion.count != rows_of(file.animation)) {
        return damaged("its root motion doesn't fit its clips");
    }
    if (!file.root_height.empty() && file.root_height.count != file.root_motion.count) {
        return damaged("its root heights don't fit its root motion");
    }
    for (const CompiledGraph& graph : file.graphs) {
        if (Error error = check_graph(graph)) return error;
    }
    if (file.named_curves.count > kMostCurves) return damaged("it has too many named curves");
    for (const StoredLevel& level : file.levels) {
        for (const StoredMesh& mesh : level.meshes) {
            if (Error error = check_mesh(mesh, file.named_curves)) return error;
        }
    }
    if (file.locomotion && file.locomotion->database) return check_clips(file.locomotion->database->poses, bones);
    return {};
}

}  // namespace blender_animator::file
