// Draws on Direct3D 11 and reads back what the shaders made. tests/cpp/test_d3d11.py writes its jobs and checks them.
//
// Each argument is a folder with a job.txt. It gains vertices.bin, all that the vertex shader gave for each corner of
// each triangle in the order of drawing, and pixels.bin.

#include <cstdio>
#include <fstream>
#include <iomanip>

#include "actors.h"
#include "images.h"
#include "model.h"

namespace {

using namespace sample;
namespace fs = std::filesystem;

constexpr UINT kPixels = 128, kCornerBytes = 15 * sizeof(float);

std::istream& operator>>(std::istream& job, Vector3& vector) { return job >> vector.x >> vector.y >> vector.z; }

std::string bytes_of(const fs::path& file) {
    const std::vector<char> bytes = read_file(file);
    return {bytes.begin(), bytes.end()};
}

// A geometry shader that hands on each corner as the vertex shader gave it.
ComPtr<ID3DBlob> passing_on(const std::string& hlsl, const std::string& type) {
    return compile(hlsl + "[maxvertexcount(3)] void HandOn(triangle " + type + " corners[3], inout PointStream<" +
                       type + "> stream) { for (int i = 0; i < 3; ++i) stream.Append(corners[i]); }",
                   "HandOn", "gs_5_0");
}

template <class Draw>
void capture(const Gpu& gpu, const fs::path& folder, const ComPtr<ID3DBlob>& shader, UINT corners, Draw draw) {
    const D3D11_SO_DECLARATION_ENTRY entries[] = {{0, "SV_Position", 0, 0, 4, 0},
                                                  {0, "POSITION", 0, 0, 3, 0},
                                                  {0, "NORMAL", 0, 0, 3, 0},
                                                  {0, "TANGENT", 0, 0, 3, 0},
                                                  {0, "TEXCOORD", 0, 0, 2, 0}};
    ComPtr<ID3D11GeometryShader> streaming;
    check(gpu.device->CreateGeometryShaderWithStreamOutput(shader->GetBufferPointer(), shader->GetBufferSize(), entries,
                                                           5, &kCornerBytes, 1, D3D11_SO_NO_RASTERIZED_STREAM, nullptr,
                                                           &streaming),
          "stream vertices out");
    const std::vector<char> zeros(size_t{corners} * kCornerBytes);
    const D3D11_SUBRESOURCE_DATA contents{zeros.data(), 0, 0};
    const CD3D11_BUFFER_DESC written(corners * kCornerBytes, D3D11_BIND_STREAM_OUTPUT);
    const CD3D11_BUFFER_DESC read(corners * kCornerBytes, 0, D3D11_USAGE_STAGING, D3D11_CPU_ACCESS_READ);
    Buffer vertices, copy;
    check(gpu.device->CreateBuffer(&written, &contents, &vertices), "make a buffer");
    check(gpu.device->CreateBuffer(&read, nullptr, &copy), "make a buffer");

    ID3D11DeviceContext* context = gpu.context.Get();
    const auto picture = gpu.texture(kPixels, kPixels, DXGI_FORMAT_B8G8R8A8_UNORM, D3D11_BIND_RENDER_TARGET);
    const D3D11_VIEWPORT viewport{0, 0, kPixels, kPixels, 0, 1};
    const float nothing[4] = {};
    ComPtr<ID3D11RenderTargetView> target;
    check(gpu.device->CreateRenderTargetView(picture.Get(), nullptr, &target), "make a view");
    context->ClearRenderTargetView(target.Get(), nothing);
    context->OMSetRenderTargets(1, target.GetAddressOf(), nullptr);
    context->RSSetViewports(1, &viewport);
    draw();  // back faces are culled, so this also shows which way triangles wind
    const Image image = download(gpu, picture.Get());
    std::ofstream(folder / "pixels.bin", std::ios::binary)
        .write(reinterpret_cast<const char*>(image.pixels.data()), std::streamsize{4} * kPixels * kPixels);

    const UINT start = 0;
    D3D11_MAPPED_SUBRESOURCE mapped{};
    context->GSSetShader(streaming.Get(), nullptr, 0);
    context->SOSetTargets(1, vertices.GetAddressOf(), &start);
    draw();
    context->ClearState();
    context->CopyResource(copy.Get(), vertices.Get());
    check(context->Map(copy.Get(), 0, D3D11_MAP_READ, 0, &mapped), "read the vertices");
    std::ofstream(folder / "vertices.bin", std::ios::binary)
        .write(static_cast<const char*>(mapped.pData), read.ByteWidth);
    context->Unmap(copy.Get(), 0);
}

// The sample's own classes and shader.
void draw_character(const Gpu& gpu, const fs::path& folder, std::istream& job, UINT corners) {
    std::string file, state;
    Camera camera;
    Vector3 to_light, at;
    double seconds = 0, progress = 0, speed = 0;
    float yaw = 0;
    uint32_t count = 0;
    job >> std::quoted(file) >> camera.eye >> camera.target >> camera.height >> to_light >> seconds >> count;
    camera.width = camera.height;
    ExportFiles files(folder / fs::u8path(file));
    const Character character = files.read_character();
    Animator animator;
    check(animator.create(character, count));
    for (uint32_t instance = 0; job >> std::quoted(state) >> progress >> speed >> at >> yaw; ++instance) {
        animator.play(instance, animator.state(state.c_str()), progress);
        animator.set(instance, animator.parameter("Speed"), speed);
        animator.place(instance, at, yaw);
    }
    animator.step(seconds);
    Model model(gpu, character, files);
    model.pose(gpu, {&animator}, camera);
    static const auto shader = passing_on(kCharacterHlsl, "Surface");
    capture(gpu, folder, shader, corners, [&] { model.draw(gpu, camera.projection(), camera.eye, to_light, true); });
}

View transform_texture(const Gpu& gpu, const std::string& dds) {
    UINT words[37];
    std::memcpy(words, dds.data(), sizeof words);
    const UINT height = words[3], width = words[4], layers = words[35];
    std::vector<D3D11_SUBRESOURCE_DATA> contents;
    for (size_t layer = 0; layer < layers; ++layer) {
        contents.push_back({dds.data() + sizeof words + layer * 16 * width * height, 16 * width, 0});
    }
    const CD3D11_TEXTURE2D_DESC description(static_cast<DXGI_FORMAT>(words[32]), width, height, layers, words[7]);
    const CD3D11_SHADER_RESOURCE_VIEW_DESC as_array(D3D11_SRV_DIMENSION_TEXTURE2DARRAY, description.Format, 0, 1, 0,
                                                    layers);
    ComPtr<ID3D11Texture2D> texture;
    View view;
    check(gpu.device->CreateTexture2D(&description, contents.data(), &texture), "make the transform texture");
    check(gpu.device->CreateShaderResourceView(texture.Get(), &as_array, &view), "make a view");
    return view;
}

// An export's skinning.hlsl and .dds, bound as the manual says. Each buffer is a file of the job's.
void draw_classic(const Gpu& gpu, const fs::path& folder, std::istream& job, UINT corners) {
    std::string hlsl, dds, map;
    UINT indices = 0, instances = 0;
    job >> std::quoted(hlsl) >> std::quoted(dds) >> std::quoted(map) >> indices >> instances;
    const std::string source = bytes_of(folder / fs::u8path(hlsl));
    const auto skin = compile(source, "SkinVS", "vs_5_0");
    const auto vertex_shader = gpu.vertex_shader(skin);
    const auto pixel_shader = gpu.pixel_shader(compile(source, "LitPS", "ps_5_0"));

    constexpr auto kFour = DXGI_FORMAT_R32G32B32A32_FLOAT, kThree = DXGI_FORMAT_R32G32B32_FLOAT;
    std::vector<D3D11_INPUT_ELEMENT_DESC> elements;
    for (const auto& [name, format] : {std::pair{"POSITION", kThree},
                                       {"TEXCOORD", DXGI_FORMAT_R32G32_FLOAT},
                                       {"NORMAL", kThree},
                                       {"TANGENT", kThree},
                                       {"BLENDINDICES", kFour},
                                       {"BLENDWEIGHT", kFour}}) {
        elements.push_back({name, 0, format, 0, D3D11_APPEND_ALIGNED_ELEMENT, D3D11_INPUT_PER_VERTEX_DATA, 0});
    }
    for (UINT row = 0; row < 4; ++row)
        elements.push_back({"WORLD", row, kFour, 1, 16 * row, D3D11_INPUT_PER_INSTANCE_DATA, 1});
    ComPtr<ID3D11InputLayout> layout;
    check(gpu.device->CreateInputLayout(elements.data(), 10, skin->GetBufferPointer(), skin->GetBufferSize(), &layout),
          "make an input layout");

    std::vector<Buffer> kept;
    const auto buffer = [&](const char* name, UINT bind) -> ID3D11Buffer* {
        if (!fs::exists(folder / name)) return nullptr;
        const std::string bytes = bytes_of(folder / name);
        return kept.emplace_back(gpu.buffer(bind, bytes.data(), bytes.size())).Get();
    };
    ID3D11Buffer* const streams[] = {buffer("mesh", D3D11_BIND_VERTEX_BUFFER),
                                     buffer("worlds", D3D11_BIND_VERTEX_BUFFER)};
    ID3D11Buffer* constants[14] = {buffer("b0", D3D11_BIND_CONSTANT_BUFFER), buffer("b1", D3D11_BIND_CONSTANT_BUFFER)};
    constants[13] = buffer("b13", D3D11_BIND_CONSTANT_BUFFER);
    const UINT strides[] = {76, 64}, starts[] = {0, 0};
    const View transforms = transform_texture(gpu, bytes_of(folder / fs::u8path(dds)));
    const View diffuse = upload_file(gpu, read_file(folder / fs::u8path(map)));

    ID3D11DeviceContext* context = gpu.context.Get();
    context->IASetPrimitiveTopology(D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    context->IASetInputLayout(layout.Get());
    context->IASetVertexBuffers(0, 2, streams, strides, starts);
    context->IASetIndexBuffer(buffer("indices", D3D11_BIND_INDEX_BUFFER), DXGI_FORMAT_R32_UINT, 0);
    context->VSSetShader(vertex_shader.Get(), nullptr, 0);
    context->PSSetShader(pixel_shader.Get(), nullptr, 0);
    context->VSSetConstantBuffers(0, 14, constants);
    context->PSSetConstantBuffers(0, 14, constants);
    context->VSSetShaderResources(0, 1, transforms.GetAddressOf());
    context->PSSetShaderResources(1, 1, diffuse.GetAddressOf());
    capture(gpu, folder, passing_on(source, "SkinnedVertex"), corners,
            [&] { context->DrawIndexedInstanced(indices, instances, 0, 0, 0); });
}

}  // namespace

int wmain(int count, wchar_t** words) {
    try {
        const Gpu gpu;
        for (const fs::path& folder : std::vector<fs::path>(words + 1, words + count)) {
            std::ifstream job(folder / "job.txt");
            std::string kind;
            UINT corners = 0;
            job >> kind >> corners;
            (kind == "classic" ? draw_classic : draw_character)(gpu, folder, job, corners);
        }
    } catch (const std::exception& error) {
        (void)std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
    return 0;
}
