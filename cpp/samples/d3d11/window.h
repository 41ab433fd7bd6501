// A window with a swap chain and a keyboard.
#pragma once

#include <dxgi1_2.h>

#include "game.h"
#include "gpu.h"

namespace sample {

class Window {
public:
    Window(const Gpu& gpu, int width, int height);

    bool read_keys(Keys& keys);             // false once it is closed
    ComPtr<ID3D11Texture2D> back_buffer();  // null while it is minimized
    void present(const std::string& title);

private:
    HWND window_ = nullptr;
    ComPtr<IDXGISwapChain1> swap_chain_;
    std::string title_;
};

}  // namespace sample
