#include "model.h"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "ground.h"
#include "images.h"

namespace sample {
namespace {

// As in character.hlsl.
struct CameraConstants {
    Projection projection;
    Vector3 eye;
    float padding;
    Vector3 to_light;
};

struct DrawConstants {
    uint32_t first_instance, bone_count, curve_count;
    int32_t visibility;
    float diffuse[4], specular[4], emissive[4];
};

struct ShapeOffset {
    int32_t curve;
    float rest;
    Vector3 position, normal;
};

Vector3 vector_of(const float (&values)[3]) { return {values[0], values[1], values[2]}; }

View load_map(const Gpu& gpu, ExportFiles& files, const char* name, uint32_t plain) {
    try {
        if (*name) return upload_file(gpu, read_file(files.image(name)));
    } catch (const std::exception& error) {
        std::printf("%s is left out. %s\n", name, error.what());
    }
    return upload(gpu, {1, 1, {plain}});
}

// Of its meshes, or else of its bones.
float height_of(const Character& character) {
    std::vector<float> heights;
    for (uint32_t index = 0; index < character.level(0).mesh_count; ++index) {
        std::vector<Vertex> vertices(character.mesh(0, index).vertex_count);
        std::vector<uint32_t> indices(character.mesh(0, index).index_count);
        character.read_mesh(0, index, vertices.data(), indices.data());
        for (const Vertex& vertex : vertices) heights.push_back(vertex.position[1]);
    }
    const auto bones = static_cast<int32_t>(heights.empty() ? character.bone_count() : 0);
    for (Bone bone{0}; bone.index < bones; ++bone.index) heights.push_back(character.bind(bone).m[1][3]);
    const auto [low, high] = std::minmax_element(heights.begin(), heights.end());
    return heights.empty() || *high - *low < 1e-3F ? 1.8F : *high - *low;
}

}  // namespace

Model::Model(const Gpu& gpu, const Character& character, ExportFiles& files)
    : character_(character), height_(height_of(character)), levels_(std::max(character.level_count(), 1U)) {
    make_shaders(gpu);
    for (uint32_t index = 0; index < character.material_count(); ++index) {
        const Material material = character.material(index);
        looks_.push_back({material,
                          {load_map(gpu, files, material.diffuse_map, 0xFFFFFFFF),
                           load_map(gpu, files, material.specular_map, 0xFFFFFFFF),
                           load_map(gpu, files, material.normal_map, 0xFF8080FF)}});
    }
    for (uint32_t level = 0; level < character.level_count(); ++level) {
        levels_[level].below_pixels = character.level(level).below_pixels;
        for (uint32_t index = 0; index < character.level(level).mesh_count; ++index) add_part(gpu, level, index);
    }
    if (levels_[0].parts.empty()) add_skeleton(gpu);
}

void Model::make_shaders(const Gpu& gpu) {
    static const auto skin = compile(kCharacterHlsl, "SkinVS", "vs_5_0"),
                      lit = compile(kCharacterHlsl, "LitPS", "ps_5_0");
    vertex_shader_ = gpu.vertex_shader(skin);
    pixel_shader_ = gpu.pixel_shader(lit);
    constexpr auto kEach = D3D11_INPUT_PER_VERTEX_DATA;
    const D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, position), kEach, 0},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, normal), kEach, 0},
        {"TANGENT", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Vertex, tangent), kEach, 0},
        {"TEXCOORD", 0, DXGI_FORMAT_R32G32_FLOAT, 0, offsetof(Vertex, uv), kEach, 0},
        {"BLENDINDICES", 0, DXGI_FORMAT_R16G16B16A16_UINT, 0, offsetof(Vertex, bones), kEach, 0},
        {"BLENDWEIGHT", 0, DXGI_FORMAT_R32G32B32A32_FLOAT, 0, offsetof(Vertex, weights), kEach, 0},
    };
    check(gpu.device->CreateInputLayout(elements, 6, skin->GetBufferPointer(), skin->GetBufferSize(), &layout_),
          "make an input layout");
    CD3D11_SAMPLER_DESC sampler{CD3D11_DEFAULT()};
    sampler.AddressU = sampler.AddressV = D3D11_TEXTURE_ADDRESS_WRAP;
    check(gpu.device->CreateSamplerState(&sampler, &sampler_), "make a sampler");
}

void Model::add_part(const Gpu& gpu, uint32_t level, uint32_t index) {
    const Mesh mesh = character_.mesh(level, index);
    if (!mesh.index_count) return;
    std::vector<Vertex> vertices(mesh.vertex_count);
    std::vector<uint32_t> indices(mesh.index_count);
    character_.read_mesh(level, index, vertices.data(), indices.data());

    // The file lists each shape key's vertices. The shader wants each vertex's shape keys.
    std::vector<std::vector<ShapeOffset>> by_vertex(mesh.vertex_count);
    for (uint32_t number = 0; number < mesh.shape_count; ++number) {
        const Shape shape = character_.shape(level, index, number);
        std::vector<ShapeVertex> moved(shape.vertex_count);
        character_.read_shape(level, index, number, moved.data());
        for (const auto& [vertex, position, normal] : moved) {
            by_vertex[vertex].push_back({shape.curve.index, shape.rest, vector_of(position), vector_of(normal)});
        }
    }
    std::vector<uint32_t> starts{0};
    std::vector<ShapeOffset> offsets;
    for (const std::vector<ShapeOffset>& own : by_vertex) {
        offsets.insert(offsets.end(), own.begin(), own.end());
        starts.push_back(static_cast<uint32_t>(offsets.size()));
    }
    levels_[level].parts.push_back({mesh, gpu.buffer(D3D11_BIND_VERTEX_BUFFER, vertices),
                                    gpu.buffer(D3D11_BIND_INDEX_BUFFER, indices), gpu.structured(starts),
                                    gpu.structured(offsets)});
}

// Motion capture has no mesh, so it is shown as a cube on each joint.
void Model::add_skeleton(const Gpu& gpu) {
    std::vector<Vertex> vertices;
    for (uint32_t index = 0; index < character_.bone_count(); ++index) {
        const auto bone = static_cast<uint16_t>(index);
        const Vector3 joint = column(character_.bind(Bone{bone}), 3), half = 0.02F * height_ * Vector3{1, 1, 1};
        std::vector<Vector3> corners;
        add_box(corners, joint - half, joint + half);
        for (const Vector3 at : corners) {
            const Vector3 out = unit(at - joint);
            vertices.push_back({{at.x, at.y, at.z}, {out.x, out.y, out.z}, {}, {}, {bone}, {1}});
        }
    }
    if (vertices.empty()) return;
    std::vector<uint32_t> indices(vertices.size());
    std::iota(indices.begin(), indices.end(), 0U);
    Mesh mesh;
    mesh.material = static_cast<uint32_t>(looks_.size());
    mesh.index_count = static_cast<uint32_t>(indices.size());
    levels_.assign(1, {});
    levels_[0].parts.push_back(
        {mesh, gpu.buffer(D3D11_BIND_VERTEX_BUFFER, vertices), gpu.buffer(D3D11_BIND_INDEX_BUFFER, indices), {}, {}});
    const View white = upload(gpu, {1, 1, {0xFFFFFFFF}});
    looks_.push_back({{"", "", "", "", {}, {0.9F, 0.4F, 0.2F, 1}}, {white, white, upload(gpu, {1, 1, {0xFF8080FF}})}});
}

void Model::pose(const Gpu& gpu, const std::vector<Animator*>& animators, const Camera& camera) {
    size_t count = 0;
    for (Detail& level : levels_) level.instances.clear();
    for (Animator* animator : animators) {
        for (uint32_t instance = 0; instance < animator->count(); ++instance) {
            const float pixels = camera.pixels(animator->position(instance), height_);
            if (pixels == 0) continue;
            size_t level = 0;
            while (level + 1 < levels_.size() && pixels < levels_[level + 1].below_pixels) ++level;
            levels_[level].instances.emplace_back(animator, instance);
            ++count;
        }
    }

    // The library writes straight into the GPU's buffers.
    Matrix3x4* worlds = worlds_.map(gpu, count);
    Matrix3x4* palettes = palettes_.map(gpu, count * character_.bone_count());
    float* curves = curves_.map(gpu, count * character_.curve_count());
    for (const Detail& level : levels_) {
        for (const auto& [animator, instance] : level.instances) {
            *worlds++ = animator->world(instance);
            animator->write_palettes({instance, instance + 1}, palettes);
            animator->write_curves({instance, instance + 1}, curves);
            palettes += character_.bone_count();
            curves += character_.curve_count();
        }
    }
    worlds_.unmap(gpu);
    palettes_.unmap(gpu);
    curves_.unmap(gpu);
}

void Model::draw(const Gpu& gpu, const Projection& projection, Vector3 eye, Vector3 to_light, bool lit) {
    ID3D11DeviceContext* context = gpu.context.Get();
    gpu.set_constants(0, camera_constants_, CameraConstants{projection, eye, 0, to_light});
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context->IASetInputLayout(layout_.Get());
    context->VSSetShader(vertex_shader_.Get(), nullptr, 0);
    context->PSSetShader(lit ? pixel_shader_.Get() : nullptr, nullptr, 0);
    context->PSSetSamplers(0, 1, sampler_.GetAddressOf());

    DrawConstants constants{0, character_.bone_count(), character_.curve_count(), 0, {}, {}, {}};
    for (const Detail& level : levels_) {
        const auto count = static_cast<UINT>(level.instances.size());
        if (!count) continue;
        for (const Part& part : level.parts) {
            const auto& [material, maps] = looks_[part.mesh.material];
            constants.visibility = part.mesh.visibility.index;
            std::copy_n(material.diffuse, 4, constants.diffuse);
            std::copy_n(material.specular, 4, constants.specular);
            std::copy_n(material.emissive, 4, constants.emissive);
            gpu.set_constants(1, draw_constants_, constants);

            ID3D11ShaderResourceView* const buffers[] = {worlds_.view(), palettes_.view(), curves_.view(),
                                                         part.shape_starts.Get(), part.shape_offsets.Get()};
            ID3D11ShaderResourceView* const textures[] = {maps[0].Get(), maps[1].Get(), maps[2].Get()};
            const UINT stride = sizeof(Vertex), start = 0;
            context->VSSetShaderResources(0, 5, buffers);
            context->PSSetShaderResources(5, 3, textures);
            context->IASetVertexBuffers(0, 1, part.vertices.GetAddressOf(), &stride, &start);
            context->IASetIndexBuffer(part.indices.Get(), DXGI_FORMAT_R32_UINT, 0);
            context->DrawIndexedInstanced(part.mesh.index_count, count, 0, 0, 0);
        }
        constants.first_instance += count;
    }
}

}  // namespace sample
