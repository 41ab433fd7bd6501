// A character on the GPU, and all that character.hlsl binds. This is the part to take into a game.
#pragma once

#include "files.h"
#include "gpu.h"
#include "maths.h"

extern const char* const kCharacterHlsl;

namespace sample {

class Model {
public:
    Model(const Gpu& gpu, const Character& character, ExportFiles& files);

    float height() const { return height_; }  // at rest

    // Once a frame: poses the instances that are in sight, and sorts them by level of detail.
    void pose(const Gpu& gpu, const std::vector<Animator*>& animators, const Camera& camera);
    // Once a pass: one instanced draw for each mesh of each level. Without `lit` it draws only depth.
    void draw(const Gpu& gpu, const Projection& projection, Vector3 eye, Vector3 to_light, bool lit);

private:
    struct Part {
        Mesh mesh;
        Buffer vertices, indices;
        View shape_starts, shape_offsets;
    };
    struct Detail {
        float below_pixels = 0;
        std::vector<Part> parts;
        std::vector<std::pair<Animator*, uint32_t>> instances;  // in this frame
    };
    struct Look {
        Material material;
        View maps[3];  // diffuse, specular and normal
    };

    void make_shaders(const Gpu& gpu);
    void add_part(const Gpu& gpu, uint32_t level, uint32_t index);
    void add_skeleton(const Gpu& gpu);

    Character character_;
    float height_ = 0;
    std::vector<Detail> levels_;
    std::vector<Look> looks_;
    DynamicBuffer<Matrix3x4> worlds_, palettes_;
    DynamicBuffer<float> curves_;
    Buffer camera_constants_, draw_constants_;
    ComPtr<ID3D11InputLayout> layout_;
    ComPtr<ID3D11VertexShader> vertex_shader_;
    ComPtr<ID3D11PixelShader> pixel_shader_;
    ComPtr<ID3D11SamplerState> sampler_;
};

}  // namespace sample
