// A small game that plays any NAME.character, and reloads it when Blender exports again. MIT licence.

#include <algorithm>
#include <chrono>
#include <cstdio>

#include "images.h"
#include "renderer.h"
#include "window.h"

namespace sample {
namespace {

namespace fs = std::filesystem;

constexpr int kWidth = 1280, kHeight = 720;
constexpr const char* kUsage = R"(animator-d3d11 NAME.character [--crowd COUNT] [--hand BONE] [--picture FILE.png]

W A S D move, Shift runs, Space jumps, C crouches and F attacks. The arrows move the camera.
L switches between locomotion and the graph alone, N plays the next state, and K holds the next shape key. Esc quits.
)";

struct App {
    App(const fs::path& path, const Options& options) : files(path), game(options), model(load()) {}

    // If the file is bad, it throws before anything has changed.
    Model load() {
        const Character character = files.read_character();
        Model loaded(gpu, character, files);
        game.load(character, loaded.height());
        return loaded;
    }

    void reload() {
        try {
            model = load();
            std::puts("Reloaded.");
        } catch (const std::exception& error) {
            std::printf("Not reloaded. %s\n", error.what());
        }
    }

    void play() {
        using Clock = std::chrono::steady_clock;
        Window window(gpu, kWidth, kHeight);
        Clock::time_point before = Clock::now(), looked = before;
        for (Keys keys; window.read_keys(keys);) {
            const Clock::time_point now = Clock::now();
            if (now - looked > std::chrono::milliseconds(200)) {
                looked = now;
                if (files.changed()) reload();
            }
            game.update(keys, std::min(std::chrono::duration<float>(now - before).count(), 0.1F));
            before = now;
            if (const auto picture = window.back_buffer()) {
                renderer.draw(game, model, picture.Get());
                window.present(game.status());
            } else {
                Sleep(50);
            }
        }
    }

    // With no window: walks up the stairs.
    void take_picture(const fs::path& file) {
        Keys keys;
        keys.held['D'] = true;
        for (int frame = 0; frame < 600 && game.player->animator().position(0).x < 2.9F * game.ground.size(); ++frame) {
            keys.held[VK_UP] = frame < 12;
            game.update(keys, 1.0F / 60);
        }
        const auto picture = gpu.texture(kWidth, kHeight, kPictureFormat, D3D11_BIND_RENDER_TARGET);
        renderer.draw(game, model, picture.Get());
        write_png(file, download(gpu, picture.Get()));
        std::puts(game.status().c_str());
    }

    Gpu gpu;
    Renderer renderer{gpu};
    ExportFiles files;
    Game game;
    Model model;
};

uint32_t count_of(const fs::path& word) {
    wchar_t* end = nullptr;
    const long count = std::wcstol(word.c_str(), &end, 10);
    if (word.empty() || *end || count < 0 || count > 100000) throw std::runtime_error("--crowd takes 0 to 100000.");
    return static_cast<uint32_t>(count);
}

int run(const std::vector<fs::path>& words) {
    fs::path character, picture;
    Options options;
    for (auto word = words.begin(); word != words.end(); ++word) {
        const auto is = [&](const char* flag) { return *word == flag && word + 1 != words.end(); };
        if (is("--crowd")) {
            options.crowd = count_of(*++word);
        } else if (is("--hand")) {
            options.hand = (++word)->u8string();
        } else if (is("--picture")) {
            picture = *++word;
        } else if (character.empty() && word->c_str()[0] != '-') {
            character = *word;
        } else {
            character.clear();
            break;
        }
    }
    if (character.empty() || picture.empty()) (void)std::fputs(kUsage, stdout);
    if (character.empty()) return words == std::vector<fs::path>{"--help"} ? 0 : 2;
    App app(character, options);
    picture.empty() ? app.play() : app.take_picture(picture);
    return 0;
}

}  // namespace
}  // namespace sample

int wmain(int count, wchar_t** words) {
    SetConsoleOutputCP(CP_UTF8);
    (void)std::setvbuf(stdout, nullptr, _IONBF, 0);
    try {
        return sample::run({words + 1, words + count});
    } catch (const std::exception& error) {
        (void)std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
}
