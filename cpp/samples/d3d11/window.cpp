#include "window.h"

#include <imm.h>

#include <filesystem>

#include "renderer.h"

namespace sample {

Window::Window(const Gpu& gpu, int width, int height) {
    ImmDisableIME(0);  // an input method, such as Korean, would swallow the letters
    WNDCLASSW kind{};
    kind.lpfnWndProc = DefWindowProcW;
    kind.hInstance = GetModuleHandleW(nullptr);
    kind.hCursor = LoadCursorW(nullptr, IDC_ARROW);
    kind.lpszClassName = L"BlenderAnimatorSample";
    RegisterClassW(&kind);
    window_ = CreateWindowW(kind.lpszClassName, L"", WS_OVERLAPPEDWINDOW | WS_VISIBLE, CW_USEDEFAULT, CW_USEDEFAULT,
                            width, height, nullptr, nullptr, kind.hInstance, nullptr);
    check(window_ ? S_OK : E_FAIL, "open a window");

    DXGI_SWAP_CHAIN_DESC1 chain{};
    chain.Format = kPictureFormat;
    chain.SampleDesc.Count = 1;
    chain.BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT;
    chain.BufferCount = 2;
    chain.SwapEffect = DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL;
    ComPtr<IDXGIFactory2> factory;
    check(CreateDXGIFactory1(IID_PPV_ARGS(factory.GetAddressOf())), "start DXGI");
    check(factory->CreateSwapChainForHwnd(gpu.device.Get(), window_, &chain, nullptr, nullptr, &swap_chain_),
          "make a swap chain");
    factory->MakeWindowAssociation(window_, DXGI_MWA_NO_ALT_ENTER);
}

bool Window::read_keys(Keys& keys) {
    keys.pressed.reset();
    for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);) {
        const size_t key = message.wParam & 0xFF;
        if (message.message == WM_KEYDOWN && !keys.held[key]) keys.held[key] = keys.pressed[key] = true;
        if (message.message == WM_KEYUP || message.message == WM_SYSKEYUP) keys.held[key] = false;
        DispatchMessageW(&message);
    }
    if (GetFocus() != window_) keys.held.reset();  // they are released in another window
    return IsWindow(window_) && !keys[VK_ESCAPE];
}

ComPtr<ID3D11Texture2D> Window::back_buffer() {
    RECT area{};
    GetClientRect(window_, &area);
    if (IsRectEmpty(&area) || IsIconic(window_)) return nullptr;
    DXGI_SWAP_CHAIN_DESC1 chain{};
    swap_chain_->GetDesc1(&chain);
    if (chain.Width != static_cast<UINT>(area.right) || chain.Height != static_cast<UINT>(area.bottom)) {
        check(swap_chain_->ResizeBuffers(0, 0, 0, DXGI_FORMAT_UNKNOWN, 0), "resize the window");
    }
    ComPtr<ID3D11Texture2D> buffer;
    check(swap_chain_->GetBuffer(0, IID_PPV_ARGS(buffer.GetAddressOf())), "get the window's picture");
    return buffer;
}

void Window::present(const std::string& title) {
    if (title != title_) SetWindowTextW(window_, std::filesystem::u8path(title_ = title).c_str());
    check(swap_chain_->Present(1, 0), "show the picture");
}

}  // namespace sample
