// `animator-fuzz SEED ROUNDS FILE...` damages runtime files and saved states, and plays whatever is still accepted.
// Checksums are made right again, or nothing would get past them.
#include <cstring>
#include <limits>

#include "../src/container.h"
#include "support.h"

namespace test {
namespace {

template <class T>
T get(const Bytes& bytes, size_t offset) {
    T value{};
    if (offset + sizeof value <= bytes.size()) std::memcpy(&value, &bytes[offset], sizeof value);
    return value;
}

template <class T>
void put(Bytes& bytes, size_t offset, T value) {
    if (offset + sizeof value <= bytes.size()) std::memcpy(&bytes[offset], &value, sizeof value);
}

void spoil(Bytes& bytes, size_t offset, file::Type type, Random& random) {
    const double nan = std::numeric_limits<double>::quiet_NaN();
    const double real =
        random.pick({0.0, -0.0, 1.0, -1.0, 0.5, 1e-9, 1e-37, 3e38, -3e38, 1e9, kInfinity, -kInfinity, nan});
    const auto was = get<uint32_t>(bytes, offset);
    const uint32_t whole = random.pick({0U, 1U, 2U, 3U, was + 1, was - 1, was + 2, ~0U, 1U << 31, 1U << 24,
                                        random.below(64), was ^ 1U << random.below(32)});
    if (type == file::Type::u8) return put(bytes, offset, static_cast<uint8_t>(whole));
    if (type == file::Type::u16) return put(bytes, offset, static_cast<uint16_t>(whole));
    if (type == file::Type::f32) return put(bytes, offset, static_cast<float>(real));
    type == file::Type::f64 ? put(bytes, offset, real) : put(bytes, offset, whole);
}

// Most often one value of one array, so that small arrays are hit as often as large ones.
Bytes damaged_file(const Bytes& sound, Random& random) {
    Bytes bytes = sound;
    for (uint32_t left = random.pick({1U, 1U, 1U, 2U, 4U}); left; --left) {
        const size_t place = 32 + sizeof(file::Entry) * random.below(get<uint32_t>(sound, 20));
        const auto entry = get<file::Entry>(sound, place);
        const auto type = static_cast<file::Type>(entry.type);
        const uint32_t choice = random.below(20);
        if (choice == 0) spoil(bytes, size_t{4} * random.below(8), file::Type::u32, random);
        if (choice == 1) spoil(bytes, random.below(bytes.size()), file::Type::u8, random);
        if (choice == 2) bytes.resize(random.below(bytes.size()));
        if (choice == 3 || choice == 4) spoil(bytes, place + size_t{4} * random.below(5), file::Type::u32, random);
        if (choice > 4)
            spoil(bytes, entry.offset + size_t{size_of(type)} * random.below(size_t{entry.rows} * entry.columns), type,
                  random);
    }
    if (bytes.size() > 20) {
        put(bytes, 12, static_cast<uint32_t>(bytes.size()));
        put(bytes, 16, file::crc32(&bytes[20], bytes.size() - 20));
    }
    return bytes;
}

void read_meshes(const Character& character) {
    for (uint32_t level = 0; level < character.level_count(); ++level) {
        for (uint32_t place = 0; place < character.level(level).mesh_count; ++place) {
            const Mesh mesh = character.mesh(level, place);
            std::vector<Vertex> vertices(mesh.vertex_count);
            std::vector<uint32_t> indices(mesh.index_count);
            CHECK(character.read_mesh(level, place, vertices.data(), indices.data()));
            CHECK(mesh.material < character.material_count() &&
                  std::strlen(character.material(mesh.material).name) < 1 << 20);
            for (const uint32_t index : indices) CHECK(index < mesh.vertex_count);
            for (const Vertex& vertex : vertices) {
                for (const uint16_t bone : vertex.bones) CHECK(bone < character.bone_count());
            }
            for (uint32_t shape = 0; shape < mesh.shape_count; ++shape) {
                std::vector<ShapeVertex> moved(character.shape(level, place, shape).vertex_count);
                CHECK(character.read_shape(level, place, shape, moved.data()) &&
                      moved.back().vertex < mesh.vertex_count);
            }
        }
    }
}

void play(Animator& animator, const Character& character, Random& random) {
    std::vector<Matrix3x4> palette(character.bone_count());
    std::vector<float> curves(character.curve_count());
    for (int step = 0; step < 12; ++step) {
        poke(animator, character, 0, random);
        CHECK(animator.step(random.pick({0.0, 0.02, 0.1, 0.3}),
                            [](const Event& event) { CHECK(event.name && event.text); }));
        CHECK(animator.write_palettes({0, 1}, palette.data()) && animator.write_curves({0, 1}, curves.data()));
        animator.bone_transform(0, Bone{random.index(character.bone_count())});
    }
}

template <class Saved>
bool restore_damaged(Saved& animator, Random& random) {
    Bytes saved(animator.save_size());
    saved.resize(animator.save(0, saved.data(), saved.size()));
    CHECK(saved.size() > 16);
    const size_t reach = random.below(2) ? saved.size() : lesser(saved.size(), size_t{512});  // poses fill most of it
    for (uint32_t left = 1 + random.below(3); left; --left) {
        spoil(saved, random.below(reach), random.pick({file::Type::u8, file::Type::u32, file::Type::f64}), random);
    }
    put(saved, 12, file::crc32(&saved[16], saved.size() - 16));
    return !animator.restore(0, saved.data(), saved.size());
}

void drive(Locomotion& locomotion, const Character& character, Random& random) {
    std::vector<Matrix3x4> palette(character.bone_count());
    std::vector<float> curves(character.curve_count());
    for (int step = 0; step < 16; ++step) {
        if (step % 4 == 0) steer(locomotion, 0, random);
        if (!random.below(8)) poke(locomotion.animator, character, 0, random);
        CHECK(locomotion.step(random.pick({0.0, 0.02, 0.1, 0.3}), [](const Event& event) { CHECK(event.name); }));
        CHECK(locomotion.animator.write_palettes({0, 1}, palette.data()) &&
              locomotion.animator.write_curves({0, 1}, curves.data()));
        locomotion.match(0);
    }
}

void drive_damaged(const Character& character, const Character& original, Random& random) {
    Locomotion locomotion;
    if (locomotion.create(character)) return;
    CHECK(!locomotion.controller.set_collision(kYard, random.below(3)));
    drive(locomotion, character, random);
    if (locomotion.reload(original)) return;
    restore_damaged(locomotion.controller, random);
    restore_damaged(locomotion.animator, random);
    drive(locomotion, original, random);
}

}  // namespace
}  // namespace test

int main(int count, char** words) {
    using namespace test;
    CHECK(count > 3);
    const uint64_t seed = std::strtoull(words[1], nullptr, 10), rounds = std::strtoull(words[2], nullptr, 10);
    unsigned files = 0, saves = 0, refused = 0;
    for (int place = 3; place < count; ++place) {
        const Bytes sound = read_file(words[place]);
        Character original;
        CHECK(!original.load(sound.data(), sound.size()));
        for (uint64_t round = 0; round < rounds; ++round) {
            Random random{Random{seed}.next() + round * 0x10001};
            const Bytes bytes = damaged_file(sound, random);
            LoadOptions options;
            options.unpacked_bytes = random.pick({size_t{0}, size_t{1} << 20});
            Character character;
            if (const Error error = character.load(bytes.data(), bytes.size(), options)) {
                CHECK(std::strlen(error.message) > 20 && !character);
                ++refused;
                continue;
            }
            ++files;
            read_meshes(character);
            drive_damaged(character, original, random);
            Animator animator;
            CHECK(!animator.create(character));
            play(animator, character, random);
            CHECK(!animator.reload(original));
            play(animator, original, random);
            saves += restore_damaged(animator, random);
            play(animator, original, random);
        }
    }
    std::printf("%u files refused, %u files and %u saved states played.\n", refused, files, saves);
}
