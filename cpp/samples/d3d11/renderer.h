// Draws a frame: the sun's shadows, then the scenery and the characters.
#pragma once

#include "game.h"
#include "model.h"

extern const char* const kSceneryHlsl;

namespace sample {

constexpr DXGI_FORMAT kPictureFormat = DXGI_FORMAT_B8G8R8A8_UNORM;

class Renderer {
public:
    explicit Renderer(const Gpu& gpu);

    void draw(Game& game, Model& model, ID3D11Texture2D* picture);

private:
    struct Prop {
        Buffer vertices;
        UINT count = 0;
    };

    Prop prop_of(const std::vector<Vector3>& corners) const;
    void resize(UINT width, UINT height);
    void draw_scenery(Game& game, const Projection& projection, const Projection& sun, bool lit);

    const Gpu& gpu_;
    Prop floor_, bridge_, shaft_, head_, dust_;
    Buffer constants_;
    ComPtr<ID3D11InputLayout> layout_;
    ComPtr<ID3D11VertexShader> vertex_shader_;
    ComPtr<ID3D11PixelShader> pixel_shader_;
    ComPtr<ID3D11RasterizerState> two_sided_, biased_;
    ComPtr<ID3D11BlendState> alpha_to_coverage_;
    ComPtr<ID3D11SamplerState> shadow_sampler_;
    ComPtr<ID3D11DepthStencilView> shadow_depth_, depth_;
    View shadow_map_;
    ComPtr<ID3D11Texture2D> samples_;
    ComPtr<ID3D11RenderTargetView> target_;
    UINT width_ = 0, height_ = 0;
};

}  // namespace sample
