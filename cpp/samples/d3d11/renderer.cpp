#include "renderer.h"

namespace sample {
namespace {

constexpr UINT kSamples = 4, kShadowPixels = 2048;
constexpr Vector3 kToLight{-0.48F, 0.8F, -0.36F};
constexpr float kSky[] = {0.72F, 0.83F, 0.94F, 1};

// As in scenery.hlsl.
struct PropConstants {
    Projection projection, sun;
    Matrix3x4 world;
    Vector3 colour;
    float squares;
    Vector3 to_light;
};

// Shadows reach this far from a point ahead of the camera. It moves by whole pixels, or their edges would crawl.
Projection seen_from_sun(const Camera& camera, float reach) {
    const Vector3 right = unit(cross(kToLight, {0, 1, 0})), up = cross(right, kToLight);
    const Vector3 origin = camera.target + 0.6F * reach * camera.forward() + 2 * reach * kToLight;
    Matrix3x4 xyz = measured(origin, 1 / reach * right, 1 / reach * up, -0.25F / reach * kToLight);
    for (const int row : {0, 1}) xyz.m[row][3] -= std::remainder(xyz.m[row][3], 2.0F / kShadowPixels);
    return {xyz, {0, 0, 0, 1}};
}

std::vector<Vector3> boxes(std::initializer_list<std::pair<Vector3, Vector3>> middles_and_halves) {
    std::vector<Vector3> corners;
    for (const auto& [middle, half] : middles_and_halves) add_box(corners, middle - half, middle + half);
    return corners;
}

}  // namespace

Renderer::Renderer(const Gpu& gpu) : gpu_(gpu) {
    const Vector3 head{0, 0, -0.5F};  // of a mace, which is held at the origin
    floor_ = prop_of(boxes({{{0, -1, 0}, {200, 1, 200}}}));
    bridge_ = prop_of(Ground().bridge());
    shaft_ = prop_of(boxes({{{0, 0, -0.2F}, {0.016F, 0.016F, 0.32F}}}));
    head_ = prop_of(
        boxes({{head, {0.045F, 0.045F, 0.06F}}, {head, {0.08F, 0.012F, 0.08F}}, {head, {0.012F, 0.08F, 0.08F}}}));
    dust_ = prop_of(boxes({{{}, {1, 1, 1}}}));

    ID3D11Device* device = gpu.device.Get();
    const auto code = compile(kSceneryHlsl, "PropVS", "vs_5_0");
    vertex_shader_ = gpu.vertex_shader(code);
    pixel_shader_ = gpu.pixel_shader(compile(kSceneryHlsl, "PropPS", "ps_5_0"));
    const D3D11_INPUT_ELEMENT_DESC elements[] = {
        {"POSITION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, 0, D3D11_INPUT_PER_VERTEX_DATA, 0},
        {"NORMAL", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, sizeof(Vector3), D3D11_INPUT_PER_VERTEX_DATA, 0},
    };
    check(device->CreateInputLayout(elements, 2, code->GetBufferPointer(), code->GetBufferSize(), &layout_),
          "make an input layout");

    // Nothing is culled, since a cape has one side and a bone may mirror its mesh.
    CD3D11_RASTERIZER_DESC rasterizer{CD3D11_DEFAULT()};
    rasterizer.CullMode = D3D11_CULL_NONE;
    check(device->CreateRasterizerState(&rasterizer, &two_sided_), "make a rasterizer state");
    rasterizer.DepthBias = 8;
    rasterizer.SlopeScaledDepthBias = 3;
    check(device->CreateRasterizerState(&rasterizer, &biased_), "make a rasterizer state");
    CD3D11_BLEND_DESC blend{CD3D11_DEFAULT()};
    blend.AlphaToCoverageEnable = TRUE;
    check(device->CreateBlendState(&blend, &alpha_to_coverage_), "make a blend state");

    CD3D11_SAMPLER_DESC sampler{CD3D11_DEFAULT()};
    sampler.Filter = D3D11_FILTER_COMPARISON_MIN_MAG_LINEAR_MIP_POINT;
    sampler.AddressU = sampler.AddressV = D3D11_TEXTURE_ADDRESS_BORDER;
    sampler.ComparisonFunc = D3D11_COMPARISON_LESS_EQUAL;
    check(device->CreateSamplerState(&sampler, &shadow_sampler_), "make a sampler");
    const auto shadows = gpu.texture(kShadowPixels, kShadowPixels, DXGI_FORMAT_R16_TYPELESS,
                                     D3D11_BIND_DEPTH_STENCIL | D3D11_BIND_SHADER_RESOURCE);
    const D3D11_DEPTH_STENCIL_VIEW_DESC written{DXGI_FORMAT_D16_UNORM, D3D11_DSV_DIMENSION_TEXTURE2D, 0, {}};
    const CD3D11_SHADER_RESOURCE_VIEW_DESC read(D3D11_SRV_DIMENSION_TEXTURE2D, DXGI_FORMAT_R16_UNORM);
    check(device->CreateDepthStencilView(shadows.Get(), &written, &shadow_depth_), "make a view");
    check(device->CreateShaderResourceView(shadows.Get(), &read, &shadow_map_), "make a view");
}

Renderer::Prop Renderer::prop_of(const std::vector<Vector3>& corners) const {
    std::vector<Vector3> vertices;
    for (size_t at = 0; at < corners.size(); ++at) {
        const Vector3* triangle = &corners[at - at % 3];
        vertices.insert(vertices.end(),
                        {corners[at], unit(cross(triangle[1] - triangle[0], triangle[2] - triangle[0]))});
    }
    return {gpu_.buffer(D3D11_BIND_VERTEX_BUFFER, vertices), static_cast<UINT>(corners.size())};
}

void Renderer::resize(UINT width, UINT height) {
    if (width == width_ && height == height_) return;
    width_ = width;
    height_ = height;
    samples_ = gpu_.texture(width, height, kPictureFormat, D3D11_BIND_RENDER_TARGET, kSamples);
    const auto depth = gpu_.texture(width, height, DXGI_FORMAT_D32_FLOAT, D3D11_BIND_DEPTH_STENCIL, kSamples);
    check(gpu_.device->CreateRenderTargetView(samples_.Get(), nullptr, &target_), "make a view");
    check(gpu_.device->CreateDepthStencilView(depth.Get(), nullptr, &depth_), "make a view");
}

void Renderer::draw(Game& game, Model& model, ID3D11Texture2D* picture) {
    ID3D11DeviceContext* context = gpu_.context.Get();
    D3D11_TEXTURE2D_DESC size{};
    picture->GetDesc(&size);
    resize(size.Width, size.Height);
    const Camera camera = game.camera(static_cast<float>(width_), static_cast<float>(height_));
    const Projection sun = seen_from_sun(camera, 9 * model.height());
    model.pose(gpu_, {&game.player->animator(), &game.crowd->animator()}, camera);

    const D3D11_VIEWPORT of_sun{0, 0, kShadowPixels, kShadowPixels, 0, 1};
    context->ClearState();
    context->ClearDepthStencilView(shadow_depth_.Get(), D3D11_CLEAR_DEPTH, 1, 0);
    context->OMSetRenderTargets(0, nullptr, shadow_depth_.Get());
    context->RSSetViewports(1, &of_sun);
    context->RSSetState(two_sided_.Get());
    model.draw(gpu_, sun, camera.eye, kToLight, false);
    context->RSSetState(biased_.Get());  // or the scenery would shade itself
    draw_scenery(game, sun, sun, false);

    const D3D11_VIEWPORT of_camera{0, 0, camera.width, camera.height, 0, 1};
    context->ClearRenderTargetView(target_.Get(), kSky);
    context->ClearDepthStencilView(depth_.Get(), D3D11_CLEAR_DEPTH, 1, 0);
    context->OMSetRenderTargets(1, target_.GetAddressOf(), depth_.Get());
    context->OMSetBlendState(alpha_to_coverage_.Get(), nullptr, UINT_MAX);
    context->RSSetViewports(1, &of_camera);
    context->RSSetState(two_sided_.Get());
    context->PSSetShaderResources(8, 1, shadow_map_.GetAddressOf());
    context->PSSetSamplers(1, 1, shadow_sampler_.GetAddressOf());
    model.draw(gpu_, camera.projection(), camera.eye, kToLight, true);
    draw_scenery(game, camera.projection(), sun, true);
    context->ResolveSubresource(picture, 0, samples_.Get(), 0, kPictureFormat);
}

void Renderer::draw_scenery(Game& game, const Projection& projection, const Projection& sun, bool lit) {
    ID3D11DeviceContext* context = gpu_.context.Get();
    context->IASetInputLayout(layout_.Get());
    context->VSSetShader(vertex_shader_.Get(), nullptr, 0);
    context->PSSetShader(lit ? pixel_shader_.Get() : nullptr, nullptr, 0);
    const auto show = [&](const Prop& prop, const Matrix3x4& world, Vector3 colour, float squares = 0) {
        const UINT stride = 2 * sizeof(Vector3), start = 0;
        gpu_.set_constants(2, constants_, PropConstants{projection, sun, world, colour, squares, kToLight});
        context->IASetVertexBuffers(0, 1, prop.vertices.GetAddressOf(), &stride, &start);
        context->Draw(prop.count, 0);
    };

    const float size = game.ground.size();
    show(bridge_, placed({}, size), {0.86F, 0.78F, 0.66F});
    if (Matrix3x4 weapon{}; game.weapon(weapon)) {
        show(shaft_, weapon, {0.45F, 0.3F, 0.18F});
        show(head_, weapon, {0.95F, 0.75F, 0.25F});
    }
    if (!lit) return;
    show(floor_, placed({}, size), {0.52F, 0.64F, 0.48F}, 2 * size);
    for (const auto& [position, age] : game.dust) {
        for (const float turn : {0.F, 1.F, 2.F, 3.F, 4.F, 5.F}) {
            const Vector3 out = (0.15F + 0.3F * age) * facing(turn * kPi / 3) + Vector3{0, 0.15F * age, 0};
            show(dust_, placed(position + size * out, 0.03F * size * (1 - age)), {1, 0.97F, 0.9F});
        }
    }
}

}  // namespace sample
