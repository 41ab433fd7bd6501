// A DDS file holds a texture as the GPU takes it. This reads the block-compressed and 32-bit kinds.

#include <algorithm>

#include "images.h"

namespace sample {
namespace {

struct Header {
    char magic[4];
    UINT size, flags, height, width, pitch, depth, levels, reserved[13];
    char code[4];
    UINT bits, red_mask, green_mask, blue_mask, alpha_mask, capabilities[5];
    DXGI_FORMAT format;  // this and the rest follow only the code DX10
    UINT more[4];
};

struct Kind {
    const char* code;
    DXGI_FORMAT format, srgb;  // the shader wants colours as they are stored, so it always gets the first
    UINT block_pixels, block_bytes;
};

constexpr Kind kKinds[] = {
    {"DXT1", DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC1_UNORM_SRGB, 4, 8},
    {"DXT3", DXGI_FORMAT_BC2_UNORM, DXGI_FORMAT_BC2_UNORM_SRGB, 4, 16},
    {"DXT5", DXGI_FORMAT_BC3_UNORM, DXGI_FORMAT_BC3_UNORM_SRGB, 4, 16},
    {"ATI2", DXGI_FORMAT_BC5_UNORM, DXGI_FORMAT_BC5_UNORM, 4, 16},
    {"BC5U", DXGI_FORMAT_BC5_UNORM, DXGI_FORMAT_BC5_UNORM, 4, 16},
    {"", DXGI_FORMAT_BC7_UNORM, DXGI_FORMAT_BC7_UNORM_SRGB, 4, 16},
    {"RGBA", DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, 1, 4},
    {"BGRA", DXGI_FORMAT_B8G8R8A8_UNORM, DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, 1, 4},
    {"BGRX", DXGI_FORMAT_B8G8R8X8_UNORM, DXGI_FORMAT_B8G8R8X8_UNORM_SRGB, 1, 4},
};

}  // namespace

View upload_dds(const Gpu& gpu, const std::vector<char>& file) {
    Header header{};
    std::memcpy(&header, file.data(), std::min(file.size(), sizeof header));
    std::string code(header.code, 4);
    if (!code[0] && header.bits == 32) code = header.red_mask == 0xFF ? "RGBA" : header.alpha_mask ? "BGRA" : "BGRX";
    const Kind* kind = std::find_if(std::begin(kKinds), std::end(kKinds), [&](const Kind& known) {
        return code == "DX10" ? header.format == known.format || header.format == known.srgb : code == known.code;
    });
    const bool fits = std::max(header.width, header.height) <= 16384 && header.levels <= 15;
    check(kind != std::end(kKinds) && fits ? S_OK : E_NOTIMPL, "read this kind of DDS");

    std::vector<D3D11_SUBRESOURCE_DATA> levels(std::max(header.levels, 1U));
    size_t at = code == "DX10" ? sizeof header : offsetof(Header, format);
    for (UINT level = 0; level < levels.size(); ++level) {
        const auto blocks = [&](UINT pixels) { return (std::max(pixels >> level, 1U) - 1) / kind->block_pixels + 1; };
        const UINT pitch = blocks(header.width) * kind->block_bytes, bytes = pitch * blocks(header.height);
        check(at + bytes <= file.size() ? S_OK : E_INVALIDARG, "read a DDS that is cut off");
        levels[level] = {&file[at], pitch, 0};
        at += bytes;
    }
    const CD3D11_TEXTURE2D_DESC description(kind->format, header.width, header.height, 1,
                                            static_cast<UINT>(levels.size()));
    ComPtr<ID3D11Texture2D> texture;
    check(gpu.device->CreateTexture2D(&description, levels.data(), &texture), "make a texture");
    return gpu.view(texture.Get());
}

}  // namespace sample
