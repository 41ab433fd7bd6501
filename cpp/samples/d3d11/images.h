// Image files, through Windows' own codecs.
#pragma once

#include <cstdint>
#include <filesystem>

#include "gpu.h"

namespace sample {

struct Image {
    UINT width = 0, height = 0;
    std::vector<uint32_t> pixels;  // 0xAARRGGBB, from the top
};

Image read_image(const std::filesystem::path& file);
void write_png(const std::filesystem::path& file, Image image);

View upload(const Gpu& gpu, const Image& image);  // with mipmaps
Image download(const Gpu& gpu, ID3D11Texture2D* texture);

}  // namespace sample
