// Plain values of the C++ API. All are in Direct3D's space: left-handed, Y up, in metres, seconds and radians.
// A character faces -Z.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

namespace blender_animator {

enum class ErrorCode : int32_t { none, not_a_character, newer_version, damaged, out_of_memory, bad_argument };

// True where something went wrong.
struct [[nodiscard]] Error {
    ErrorCode code = ErrorCode::none;
    char message[252] = {};

    explicit operator bool() const { return code != ErrorCode::none; }
};

// The game's own heap. `allocate` returns memory aligned as by malloc, or null. Left empty, it is the C library's.
struct Allocator {
    void* (*allocate)(void* context, size_t bytes) = nullptr;
    void (*release)(void* context, void* memory) = nullptr;
    void* context = nullptr;
};

// A name, resolved once. False where the name wasn't found; using it then does nothing.
template <class Tag>
struct Handle {
    int32_t index = -1;

    explicit operator bool() const { return index >= 0; }
    bool operator==(Handle other) const { return index == other.index; }
    bool operator!=(Handle other) const { return index != other.index; }
};

using Bone = Handle<struct BoneTag>;
using Curve = Handle<struct CurveTag>;        // a named curve, a shape key, or the visibility of a mesh
using Function = Handle<struct FunctionTag>;  // an event's Script::Method
using Layer = Handle<struct LayerTag>;
using Parameter = Handle<struct ParameterTag>;
using State = Handle<struct StateTag>;  // it knows its layer

constexpr Layer kBaseLayer{0};

enum class ParameterKind : int32_t { boolean, integer, number, trigger };

// The instances from `first` up to, but not including, `end`.
struct Range {
    uint32_t first = 0;
    uint32_t end = 0;
};

struct Vector3 {
    float x = 0, y = 0, z = 0;
};

// Three rows that act on a column (x, y, z, 1): DirectXMath's XMFLOAT3X4, and HLSL's row_major float3x4.
struct Matrix3x4 {
    float m[3][4];
};

// `inner`, and then `outer`.
Matrix3x4 operator*(const Matrix3x4& outer, const Matrix3x4& inner);

struct Event {
    uint32_t instance = 0;
    Layer layer;
    State entered;          // either a state was entered,
    Function function;      // or an event of a clip fired
    const char* name = "";  // of either
    double seconds = 0;     // into the step
    double number = 0;      // what the event carries
    const char* text = "";
};

// Refers to a lambda or other callable for the length of one call, and allocates nothing.
class EventHandler {
public:
    EventHandler() = default;

    template <class Callable, class = decltype(&Callable::operator())>
    EventHandler(const Callable& callable)
        : call_([](const Event& event, void* context) { (*static_cast<Callable*>(context))(event); }),
          context_(const_cast<Callable*>(&callable)) {}

    EventHandler(void (*call)(const Event& event, void* context), void* context) : call_(call), context_(context) {}

    explicit operator bool() const { return call_ != nullptr; }
    void operator()(const Event& event) const { call_(event, context_); }

private:
    void (*call_)(const Event&, void*) = nullptr;
    void* context_ = nullptr;
};

// A question about the ground, for the feet of one instance.
struct GroundProbe {
    uint32_t instance = 0;
    Vector3 from;
    float reach = 0;  // ground that is further below is ignored
    // The answer: the first ground straight below `from`. The height stays NaN where there is none.
    float height = std::numeric_limits<float>::quiet_NaN();
    Vector3 normal{0, 1, 0};
};

using GroundQuery = void (*)(GroundProbe* probes, uint32_t count, void* context);

struct Vertex {
    float position[3];
    float normal[3];
    float tangent[3];  // toward greater u
    float uv[2];       // v down
    uint16_t bones[4];
    float weights[4];
};

// Skinned, in model space. Its triangles are clockwise from the front.
struct Mesh {
    const char* name = "";
    uint32_t material = 0;
    uint32_t vertex_count = 0;
    uint32_t index_count = 0;
    uint32_t shape_count = 0;
    Curve visibility;
};

// A shape key of a mesh. Before skinning, each vertex that it moves gains its offsets times (curve - `rest`).
struct Shape {
    Curve curve;
    uint32_t vertex_count = 0;
    float rest = 0;             // the curve's value in the mesh as it is stored
    float least = 0, most = 0;  // that factor at the ends of its slider, for bounding boxes
};

struct ShapeVertex {
    uint32_t vertex;  // rising
    float position[3];
    float normal[3];
};

// A level of detail replaces all meshes once the character is less than `below_pixels` tall on screen.
struct Level {
    float below_pixels = 0;
    uint32_t mesh_count = 0;
};

// Colours are sRGB-encoded and multiply their maps. A map is a bare UTF-8 file name, or empty.
struct Material {
    const char* name = "";
    const char* diffuse_map = "";
    const char* specular_map = "";
    const char* normal_map = "";
    float ambient[4] = {};
    float diffuse[4] = {};
    float specular[4] = {};  // the fourth is the shininess exponent
    float emissive[4] = {};
};

}  // namespace blender_animator
