#include "images.h"

#include <wincodec.h>

namespace sample {
namespace {

ComPtr<IWICImagingFactory> codecs() {
    check(CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED), "start COM");
    ComPtr<IWICImagingFactory> factory;
    check(
        CoCreateInstance(CLSID_WICImagingFactory, nullptr, CLSCTX_INPROC_SERVER, IID_PPV_ARGS(factory.GetAddressOf())),
        "start the image codecs");
    return factory;
}

BYTE* bytes_of(Image& image) { return reinterpret_cast<BYTE*>(image.pixels.data()); }

Image decode(std::vector<char>& file) {
    const auto factory = codecs();
    ComPtr<IWICStream> stream;
    ComPtr<IWICBitmapDecoder> decoder;
    ComPtr<IWICBitmapFrameDecode> frame;
    ComPtr<IWICBitmapSource> converted;
    Image image;
    check(factory->CreateStream(&stream), "read the image");
    check(stream->InitializeFromMemory(reinterpret_cast<BYTE*>(file.data()), static_cast<DWORD>(file.size())),
          "read the image");
    check(factory->CreateDecoderFromStream(stream.Get(), nullptr, WICDecodeMetadataCacheOnDemand, &decoder),
          "read this kind of image");
    check(decoder->GetFrame(0, &frame), "read the image");
    check(WICConvertBitmapSource(GUID_WICPixelFormat32bppBGRA, frame.Get(), &converted), "convert the image");
    check(converted->GetSize(&image.width, &image.height), "measure the image");
    constexpr UINT kMost = D3D11_REQ_TEXTURE2D_U_OR_V_DIMENSION;
    check(image.width > kMost || image.height > kMost ? E_INVALIDARG : S_OK,
          "use an image of over 16,384 pixels a side");
    image.pixels.resize(size_t{image.width} * image.height);
    check(converted->CopyPixels(nullptr, 4 * image.width, 4 * image.width * image.height, bytes_of(image)),
          "read the image");
    return image;
}

}  // namespace

View upload_file(const Gpu& gpu, std::vector<char> file) {
    const bool dds = file.size() > 4 && std::memcmp(file.data(), "DDS ", 4) == 0;
    return dds ? upload_dds(gpu, file) : upload(gpu, decode(file));
}

void write_png(const std::filesystem::path& file, Image image) {
    const char* const action = "write the picture";
    const auto factory = codecs();
    ComPtr<IWICBitmap> bitmap;
    ComPtr<IWICStream> stream;
    ComPtr<IWICBitmapEncoder> encoder;
    ComPtr<IWICBitmapFrameEncode> frame;
    WICPixelFormatGUID opaque = GUID_WICPixelFormat24bppBGR;
    check(factory->CreateBitmapFromMemory(image.width, image.height, GUID_WICPixelFormat32bppBGR, 4 * image.width,
                                          4 * image.width * image.height, bytes_of(image), &bitmap),
          action);
    check(factory->CreateStream(&stream), action);
    check(stream->InitializeFromFilename(file.c_str(), GENERIC_WRITE), action);
    check(factory->CreateEncoder(GUID_ContainerFormatPng, nullptr, &encoder), action);
    check(encoder->Initialize(stream.Get(), WICBitmapEncoderNoCache), action);
    check(encoder->CreateNewFrame(&frame, nullptr), action);
    check(frame->Initialize(nullptr), action);
    check(frame->SetPixelFormat(&opaque), action);
    check(frame->WriteSource(bitmap.Get(), nullptr), action);
    check(frame->Commit(), action);
    check(encoder->Commit(), action);
}

View upload(const Gpu& gpu, const Image& image) {
    CD3D11_TEXTURE2D_DESC description(DXGI_FORMAT_B8G8R8A8_UNORM, image.width, image.height);
    description.BindFlags |= D3D11_BIND_RENDER_TARGET;
    description.MiscFlags = D3D11_RESOURCE_MISC_GENERATE_MIPS;
    ComPtr<ID3D11Texture2D> texture;
    check(gpu.device->CreateTexture2D(&description, nullptr, &texture), "make a texture");
    gpu.context->UpdateSubresource(texture.Get(), 0, nullptr, image.pixels.data(), 4 * image.width, 0);
    View view = gpu.view(texture.Get());
    gpu.context->GenerateMips(view.Get());
    return view;
}

Image download(const Gpu& gpu, ID3D11Texture2D* texture) {
    D3D11_TEXTURE2D_DESC description{};
    texture->GetDesc(&description);
    description.Usage = D3D11_USAGE_STAGING;
    description.BindFlags = 0;
    description.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    ComPtr<ID3D11Texture2D> copy;
    D3D11_MAPPED_SUBRESOURCE mapped{};
    check(gpu.device->CreateTexture2D(&description, nullptr, &copy), "make a texture");
    gpu.context->CopyResource(copy.Get(), texture);
    check(gpu.context->Map(copy.Get(), 0, D3D11_MAP_READ, 0, &mapped), "read the picture");
    Image image{description.Width, description.Height, {}};
    for (size_t y = 0; y < image.height; ++y) {
        const uint32_t* row = static_cast<const uint32_t*>(mapped.pData) + y * mapped.RowPitch / 4;
        image.pixels.insert(image.pixels.end(), row, row + image.width);
    }
    gpu.context->Unmap(copy.Get(), 0);
    return image;
}

}  // namespace sample
