#include "character.h"

#include "body_ik.h"
#include "database.h"
#include "tables.h"

namespace blender_animator {
namespace {

using detail::CharacterData;

const detail::Placement* make_root_rows(const file::RuntimeFile& file, Arena& arena) {
    auto* rows = file.root_motion.empty() ? nullptr : arena.make<detail::Placement>(file.root_motion.count);
    for (uint32_t row = 0; rows && row < file.root_motion.size(); ++row) {
        const Row<float, 3>& stored = file.root_motion[row];
        rows[row] = {stored[0], stored[1], file.root_height.empty() ? 0 : file.root_height[row], stored[2]};
    }
    return rows;
}

Error build(const void* bytes, size_t size, size_t budget, CharacterData& data) {
    Arena& arena = data.arena;
    file::Container container{};
    if (Error error = open_container(bytes, size, arena, container)) return error;
    if (Error error = read_tables(container, arena, data.file)) return error;
    const file::RuntimeFile& file = *data.file;
    if (Error error = check_asset(file)) return error;
    if (Error error = check_locomotion(file, arena.allocator())) return error;
    data.checksum = container.checksum;
    data.text = container.text;

    const file::ClipTable* takes =
        file.locomotion && file.locomotion->database ? &file.locomotion->database->poses : nullptr;
    const file::ClipTable* tables[] = {&file.animation, takes};
    const List<const file::ClipTable*> played{tables, takes ? 2U : 1U};
    if (!make_skeleton(file.skeleton, played, arena, data.skeleton)) return out_of_memory();
    data.root_rows = make_root_rows(file, arena);
    auto* keys = arena.make<uint64_t>(file.named_curves.count);
    if (!keys) return out_of_memory();
    data.curve_keys = {keys, file.named_curves.count};
    for (const file::Curve& curve : file.named_curves)
        *keys++ = detail::key_of(curve.name) + static_cast<uint64_t>(curve.kind);
    for (const file::ClipTable* table : played) {
        for (const file::CompressedClip& clip : table->clips) data.animates_curves |= !clip.curve_tracks.empty();
    }
    detail::Unpacking unpacking{static_cast<bool>(file.ik), false, budget};
    auto* graphs = arena.make<detail::Graph>(file.graphs.count);
    for (uint32_t place = 0; place < file.graphs.size(); ++place) {
        if (!graphs || !make_graph(file.graphs[place], arena, graphs[place])) return out_of_memory();
        (file.graphs[place].blending == file::Blending::matrix ? unpacking.skin : unpacking.keys) = true;
    }
    data.graphs = {graphs, file.graphs.count};
    data.clips = make_clips(file.animation, data.skeleton, unpacking, arena);
    unpacking = {true, false, unpacking.bytes_left};
    if (takes) {
        const List<detail::Clip> clips = make_clips(*takes, data.skeleton, unpacking, arena);
        if (!clips.empty()) data.database = make_database(file, clips, arena);
    }
    return data.clips.empty() || (takes && !data.database) ? out_of_memory() : Error{};
}

void release(CharacterData* data) {
    if (data && data->owners.fetch_sub(1) == 1) destroy_with_arena(data);
}

bool has_bone(const CharacterData* data, Bone bone) { return data && data->file->skeleton.names.has(bone.index); }

const file::StoredMesh* find_mesh(const CharacterData* data, uint32_t level, uint32_t index) {
    if (!data || !data->file->levels.has(level) || !data->file->levels[level].meshes.has(index)) return nullptr;
    return &data->file->levels[level].meshes[index];
}

const file::StoredShape* find_shape(const CharacterData* data, uint32_t level, uint32_t mesh, uint32_t index) {
    const file::StoredMesh* stored = find_mesh(data, level, mesh);
    return stored && stored->shapes.has(index) ? &stored->shapes[index] : nullptr;
}

Curve find_curve(const CharacterData* data, file::CurveKind kind, const char* name) {
    for (int32_t place = 0; data && name && data->file->named_curves.has(place); ++place) {
        const file::Curve& curve = data->file->named_curves[place];
        if (curve.kind == kind && std::strcmp(curve.name, name) == 0) return {place};
    }
    return {};
}

void copy_swapped(const Row<float, 3>& from, float* to) {
    to[0] = from[0];
    to[1] = from[2];
    to[2] = from[1];
}

float narrowed(double value) {
    return static_cast<float>(std::fabs(value) > std::numeric_limits<float>::max() ? value * kInfinity : value);
}

void copy_colour(const Row<double, 4>& from, float* to) {
    for (const double value : from.values) *to++ = narrowed(value);
}

}  // namespace

Character::Character(const Character& other) : data_(other.data_) {
    if (data_) data_->owners.fetch_add(1);
}

Character& Character::operator=(const Character& other) {
    if (this == &other) return *this;
    if (other.data_) other.data_->owners.fetch_add(1);
    release(data_);
    data_ = other.data_;
    return *this;
}

Character::~Character() { release(data_); }

Error Character::load(const void* bytes, size_t size, const LoadOptions& options) {
    if ((size && !bytes) || !options.allocator.allocate != !options.allocator.release) {
        return fail(ErrorCode::bad_argument, "Give the file's bytes, and both of an allocator's functions or neither.");
    }
    Character loaded;
    loaded.data_ = make_with_arena<CharacterData>(options.allocator);
    if (!loaded) return out_of_memory();
    if (Error error = build(bytes, size, options.unpacked_bytes, *loaded.data_)) return error;
    *this = loaded;
    return {};
}

const char* Character::name() const { return data_ ? data_->file->name : ""; }

size_t Character::memory_bytes() const { return data_ ? data_->arena.bytes() : 0; }

uint32_t Character::bone_count() const { return data_ ? data_->skeleton.bones : 0; }

Bone Character::bone(const char* name) const {
    for (uint32_t place = 0; name && place < bone_count(); ++place) {
        if (std::strcmp(data_->file->skeleton.names[place], name) == 0) return {static_cast<int32_t>(place)};
    }
    return {};
}

const char* Character::name(Bone bone) const {
    return has_bone(data_, bone) ? data_->file->skeleton.names[bone.index] : "";
}

Bone Character::parent(Bone bone) const {
    return {has_bone(data_, bone) ? data_->skeleton.parents[bone.index] : kNone};
}

Matrix3x4 Character::bind(Bone bone) const {
    return has_bone(data_, bone) ? data_->skeleton.bind[bone.index] : detail::kIdentity;
}

Function Character::function(const char* name) const {
    if (!data_ || !name) return {};
    name += std::strncmp(name, "class ", 6) == 0 ? 6 : 0;  // as typeid gives it under MSVC
    if (const String step = detail::footstep_event(*data_->file); *step && std::strcmp(step, name) == 0) {
        return {static_cast<int32_t>(step - data_->text)};
    }
    for (const detail::Graph& graph : data_->graphs) {
        for (const detail::StateData& state : graph.states) {
            for (const file::CompiledMotion& motion : state.stored->motions) {
                for (const file::CompiledEvent& event : motion.events) {
                    if (std::strcmp(event.function, name) == 0)
                        return {static_cast<int32_t>(event.function - data_->text)};
                }
            }
        }
    }
    return {};
}

uint32_t Character::curve_count() const { return data_ ? data_->curve_keys.size() : 0; }

Curve Character::curve(const char* name) const { return find_curve(data_, file::CurveKind::value, name); }

Curve Character::visibility(const char* mesh) const { return find_curve(data_, file::CurveKind::visibility, mesh); }

const char* Character::name(Curve curve) const {
    return data_ && data_->curve_keys.has(curve.index) ? data_->file->named_curves[curve.index].name : "";
}

uint32_t Character::material_count() const { return data_ ? data_->file->materials.size() : 0; }

Material Character::material(uint32_t index) const {
    if (index >= material_count()) return {};
    const file::StoredMaterial& stored = data_->file->materials[index];
    Material material{stored.name, stored.diffuse_map, stored.specular_map, stored.normal_map};
    copy_colour(stored.ambient, material.ambient);
    copy_colour(stored.diffuse, material.diffuse);
    copy_colour(stored.specular, material.specular);
    copy_colour(stored.emissive, material.emissive);
    return material;
}

uint32_t Character::level_count() const { return data_ ? data_->file->levels.size() : 0; }

Level Character::level(uint32_t index) const {
    if (index >= level_count()) return {};
    const file::StoredLevel& stored = data_->file->levels[index];
    return {narrowed(stored.below_pixels), stored.meshes.size()};
}

Mesh Character::mesh(uint32_t level, uint32_t index) const {
    const file::StoredMesh* stored = find_mesh(data_, level, index);
    if (!stored) return {};
    return {stored->name,
            static_cast<uint32_t>(stored->material),
            stored->positions.size(),
            3 * stored->triangles.size(),
            stored->shapes.size(),
            {stored->visibility}};
}

bool Character::read_mesh(uint32_t level, uint32_t index, Vertex* vertices, uint32_t* indices) const {
    const file::StoredMesh* stored = find_mesh(data_, level, index);
    if (!stored || !vertices || !indices) return false;
    for (uint32_t place = 0; place < stored->positions.size(); ++place) {
        Vertex& vertex = vertices[place];
        copy_swapped(stored->positions[place], vertex.position);
        copy_swapped(stored->normals[place], vertex.normal);
        copy_swapped(stored->tangents[place], vertex.tangent);
        vertex.uv[0] = stored->uvs[place][0];
        vertex.uv[1] = 1 - stored->uvs[place][1];
        std::memcpy(vertex.bones, stored->joints[place].values, sizeof vertex.bones);
        std::memcpy(vertex.weights, stored->weights[place].values, sizeof vertex.weights);
    }
    for (const Row<uint32_t, 3>& corners : stored->triangles) {
        *indices++ = corners[0];
        *indices++ = corners[2];
        *indices++ = corners[1];
    }
    return true;
}

Shape Character::shape(uint32_t level, uint32_t mesh, uint32_t index) const {
    const file::StoredShape* stored = find_shape(data_, level, mesh, index);
    if (!stored) return {};
    const double rest = data_->file->named_curves[stored->curve].default_;
    return {{stored->curve}, stored->vertices.size(), narrowed(rest), narrowed(stored->least), narrowed(stored->most)};
}

bool Character::read_shape(uint32_t level, uint32_t mesh, uint32_t index, ShapeVertex* vertices) const {
    const file::StoredShape* stored = find_shape(data_, level, mesh, index);
    if (!stored || !vertices) return false;
    for (uint32_t place = 0; place < stored->vertices.size(); ++place) {
        vertices[place].vertex = stored->vertices[place];
        copy_swapped(stored->offsets[place], vertices[place].position);
        copy_swapped(stored->normals[place], vertices[place].normal);
    }
    return true;
}

detail::Scratch* detail::make_scratch(const Character& character) {
    const CharacterData& data = *Access::data(character);
    auto* scratch = make_with_arena<Scratch>(data.arena.allocator());
    if (!scratch) return nullptr;
    Arena& arena = scratch->arena;
    scratch->character = character;
    if (void* memory = arena.allocate(1, sizeof(ClipReader)))
        scratch->clips = new (memory) ClipReader(data.skeleton, arena);
    Block** poses[] = {&scratch->pose, &scratch->layer, &scratch->term, &scratch->merged};
    for (Block** pose : poses) *pose = arena.make<Block>(data.skeleton.blocks);
    Matrix3x4** lists[] = {&scratch->matrices, &scratch->palette, &scratch->term_palette};
    for (Matrix3x4** list : lists) *list = arena.make<Matrix3x4>(uint64_t{kBlockBones} * data.skeleton.blocks);
    scratch->curves = arena.make<CurveMix>(data.curve_keys.count);
    scratch->term_curves = arena.make<CurveMix>(data.curve_keys.count);
    scratch->curve_values = arena.make<double>(data.curve_keys.count);
    if (data.database) scratch->query = arena.make<float>(uint64_t{data.database->columns} + 1);
    if (data.database || data.file->ik) scratch->model = arena.make<Affine>(data.skeleton.bones);
    if (data.file->ik) {
        scratch->waiting = arena.make<Waiting>(Waiting::kMost);
        scratch->probes = arena.make<GroundProbe>(uint64_t{Waiting::kMost} * Waiting::kProbes);
    }
    if (!arena.failed()) return scratch;
    destroy_with_arena(scratch);
    return nullptr;
}

Workspace::Workspace(Workspace&& other) noexcept { exchange(scratch_, other.scratch_); }

Workspace& Workspace::operator=(Workspace&& other) noexcept {
    exchange(scratch_, other.scratch_);
    return *this;
}

Workspace::~Workspace() { destroy_with_arena(scratch_); }

Error Workspace::create(const Character& character) {
    if (!character) return fail(ErrorCode::bad_argument, "Load the character first.");
    Workspace made;
    made.scratch_ = detail::make_scratch(character);
    if (!made.scratch_) return out_of_memory();
    exchange(scratch_, made.scratch_);
    return {};
}

}  // namespace blender_animator
