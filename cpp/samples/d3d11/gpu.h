// A Direct3D 11 device, and short ways to make what the sample needs of it.
#pragma once

#include <d3d11.h>
#include <wrl/client.h>

#include <climits>
#include <cstring>
#include <string>
#include <vector>

namespace sample {

using Microsoft::WRL::ComPtr;
using Buffer = ComPtr<ID3D11Buffer>;
using View = ComPtr<ID3D11ShaderResourceView>;

// Throws "Can't `action`".
void check(HRESULT result, const char* action);

ComPtr<ID3DBlob> compile(const std::string& hlsl, const char* entry, const char* profile);

struct Gpu {
    Gpu();

    // With no data it is for the processor to write each frame. With a stride it is a StructuredBuffer.
    Buffer buffer(UINT bind, const void* data, size_t bytes, UINT stride = 0) const;
    View view(ID3D11Resource* resource) const;
    void* map(const Buffer& buffer) const;
    ComPtr<ID3D11Texture2D> texture(UINT width, UINT height, DXGI_FORMAT format, UINT bind, UINT samples = 1) const;
    ComPtr<ID3D11VertexShader> vertex_shader(const ComPtr<ID3DBlob>& code) const;
    ComPtr<ID3D11PixelShader> pixel_shader(const ComPtr<ID3DBlob>& code) const;

    template <class T>
    Buffer buffer(UINT bind, const std::vector<T>& items) const {
        return buffer(bind, items.data(), items.size() * sizeof(T));
    }

    template <class T>
    View structured(const std::vector<T>& items) const {
        if (items.empty()) return nullptr;
        return view(buffer(D3D11_BIND_SHADER_RESOURCE, items.data(), items.size() * sizeof(T), sizeof(T)).Get());
    }

    // Fills a constant buffer, making it the first time, and binds it for both shaders.
    template <class T>
    void set_constants(UINT slot, Buffer& constants, const T& values) const {
        if (!constants) constants = buffer(D3D11_BIND_CONSTANT_BUFFER, nullptr, (sizeof(T) + 15) / 16 * 16);
        std::memcpy(map(constants), &values, sizeof(T));
        context->Unmap(constants.Get(), 0);
        context->VSSetConstantBuffers(slot, 1, constants.GetAddressOf());
        context->PSSetConstantBuffers(slot, 1, constants.GetAddressOf());
    }

    ComPtr<ID3D11Device> device;
    ComPtr<ID3D11DeviceContext> context;
};

// A StructuredBuffer that is written anew each frame.
template <class T>
class DynamicBuffer {
public:
    T* map(const Gpu& gpu, size_t count) {
        if (count >= capacity_) {
            capacity_ = count + count / 2 + 1;
            buffer_ = gpu.buffer(D3D11_BIND_SHADER_RESOURCE, nullptr, capacity_ * sizeof(T), sizeof(T));
            view_ = gpu.view(buffer_.Get());
        }
        return static_cast<T*>(gpu.map(buffer_));
    }
    void unmap(const Gpu& gpu) { gpu.context->Unmap(buffer_.Get(), 0); }
    ID3D11ShaderResourceView* view() const { return view_.Get(); }

private:
    size_t capacity_ = 0;
    Buffer buffer_;
    View view_;
};

}  // namespace sample
