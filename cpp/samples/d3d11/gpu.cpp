#include "gpu.h"

#include <d3dcompiler.h>

#include <cstdio>
#include <stdexcept>

namespace sample {

void check(HRESULT result, const char* action) {
    if (SUCCEEDED(result)) return;
    char code[16];
    (void)std::snprintf(code, sizeof code, "0x%08lX", static_cast<unsigned long>(result));
    throw std::runtime_error(std::string("Can't ") + action + " (error " + code + ").");
}

ComPtr<ID3DBlob> compile(const std::string& hlsl, const char* entry, const char* profile) {
    ComPtr<ID3DBlob> code, errors;
    const UINT flags = D3DCOMPILE_ENABLE_STRICTNESS | D3DCOMPILE_OPTIMIZATION_LEVEL3;
    const HRESULT result =
        D3DCompile(hlsl.data(), hlsl.size(), entry, nullptr, nullptr, entry, profile, flags, 0, &code, &errors);
    if (errors) (void)std::fputs(static_cast<const char*>(errors->GetBufferPointer()), stderr);
    check(result, "compile a shader");
    return code;
}

Gpu::Gpu() {
    const D3D_FEATURE_LEVEL level = D3D_FEATURE_LEVEL_11_0;
    HRESULT result = E_FAIL;
    for (const D3D_DRIVER_TYPE driver : {D3D_DRIVER_TYPE_HARDWARE, D3D_DRIVER_TYPE_WARP}) {
        result =
            D3D11CreateDevice(nullptr, driver, nullptr, 0, &level, 1, D3D11_SDK_VERSION, &device, nullptr, &context);
        if (SUCCEEDED(result)) break;
    }
    check(result, "start Direct3D 11");
}

Buffer Gpu::buffer(UINT bind, const void* data, size_t bytes, UINT stride) const {
    D3D11_BUFFER_DESC description{static_cast<UINT>(bytes), D3D11_USAGE_IMMUTABLE, bind, 0, 0, stride};
    if (stride) description.MiscFlags = D3D11_RESOURCE_MISC_BUFFER_STRUCTURED;
    if (!data) {
        description.Usage = D3D11_USAGE_DYNAMIC;
        description.CPUAccessFlags = D3D11_CPU_ACCESS_WRITE;
    }
    const D3D11_SUBRESOURCE_DATA contents{data, 0, 0};
    Buffer made;
    check(bytes > UINT_MAX ? E_OUTOFMEMORY : device->CreateBuffer(&description, data ? &contents : nullptr, &made),
          "make a buffer");
    return made;
}

View Gpu::view(ID3D11Resource* resource) const {
    View made;
    check(device->CreateShaderResourceView(resource, nullptr, &made), "make a view");
    return made;
}

void* Gpu::map(const Buffer& buffer) const {
    D3D11_MAPPED_SUBRESOURCE mapped{};
    check(context->Map(buffer.Get(), 0, D3D11_MAP_WRITE_DISCARD, 0, &mapped), "write a buffer");
    return mapped.pData;
}

ComPtr<ID3D11Texture2D> Gpu::texture(UINT width, UINT height, DXGI_FORMAT format, UINT bind, UINT samples) const {
    D3D11_TEXTURE2D_DESC description{width, height, 1, 1, format, {samples, 0}, D3D11_USAGE_DEFAULT, bind, 0, 0};
    ComPtr<ID3D11Texture2D> made;
    check(device->CreateTexture2D(&description, nullptr, &made), "make a texture");
    return made;
}

ComPtr<ID3D11VertexShader> Gpu::vertex_shader(const ComPtr<ID3DBlob>& code) const {
    ComPtr<ID3D11VertexShader> made;
    check(device->CreateVertexShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &made), "load a shader");
    return made;
}

ComPtr<ID3D11PixelShader> Gpu::pixel_shader(const ComPtr<ID3DBlob>& code) const {
    ComPtr<ID3D11PixelShader> made;
    check(device->CreatePixelShader(code->GetBufferPointer(), code->GetBufferSize(), nullptr, &made), "load a shader");
    return made;
}

}  // namespace sample
