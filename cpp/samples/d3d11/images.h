// Textures and pictures. Windows' own codecs read and write all but DDS.
#pragma once

#include <cstdint>
#include <filesystem>

#include "gpu.h"

namespace sample {

struct Image {
    UINT width = 0, height = 0;
    std::vector<uint32_t> pixels;  // 0xAARRGGBB, from the top
};

void write_png(const std::filesystem::path& file, Image image);

View upload(const Gpu& gpu, const Image& image);           // with mipmaps
View upload_file(const Gpu& gpu, std::vector<char> file);  // a PNG, JPEG or DDS
View upload_dds(const Gpu& gpu, const std::vector<char>& file);
Image download(const Gpu& gpu, ID3D11Texture2D* texture);

}  // namespace sample
