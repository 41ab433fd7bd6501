// `drive`: run a character's locomotion through a course of inputs.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "../src/body_ik.h"
#include "../src/motors.h"
#include "command.h"
#include "json.h"
#include "npz.h"

namespace play {
namespace {

using namespace blender_animator;
using detail::Access;
using detail::Vec3;
using Kind = Json::Kind;

constexpr double kTicksASecond = 60, kLongest = 3600;
constexpr const char* kTriangle = "[[0, 0, 0], [1, 0, 0], [0, 1, 0.5]]";
constexpr const char* kExample = R"([{"seconds": 3, "move": [0, -1], "walk": true}])";

// Input that is held for a while. A jump is one press, made as soon as the character is on the ground.
struct Segment {
    double seconds = 0;
    Input input;
    bool jump = false, looks = false;
    Vec3 target{};
};

Vec3 point_of(const Json& point) { return {point.items[0].number, point.items[1].number, point.items[2].number}; }

void read_key(const std::string& key, const Json& value, const std::string& where, Segment& segment) {
    const auto require = [&](bool holds, const char* advice) {
        if (!holds) throw Refusal{where + ": '" + key + "' is " + value.repr() + ". Give " + advice + "."};
    };
    const std::pair<const char*, bool*> switches[] = {{"walk", &segment.input.walk},
                                                      {"sprint", &segment.input.sprint},
                                                      {"crouch", &segment.input.crouch},
                                                      {"jump", &segment.jump}};
    for (const auto& [name, flag] : switches) {
        if (key != name) continue;
        require((value.kind == Kind::boolean || value.is_number()) && (value.number == 0 || value.number == 1),
                "true or false");
        *flag = value.number == 1;
        return;
    }
    if (key == "move" || key == "face") {
        require(value.is_point(2), "an x and a y, such as [0, -1]");
        (key == "move" ? segment.input.move : segment.input.face) = {value.items[0].number, value.items[1].number};
    } else if (key == "look_at") {
        require(value.is_point(3), "an x, a y and a z, such as [2, -3, 1.5]");
        segment.target = point_of(value);
        segment.looks = true;
    } else {
        throw Refusal{where + " has the key '" + key +
                      "', which means nothing. Use: seconds, move, face, walk, sprint, crouch, jump, look_at."};
    }
}

Segment segment_of(const Json& entry, const std::string& where) {
    Segment segment;
    const Json* seconds = nullptr;
    for (size_t place = 0; place < entry.keys.size(); ++place) {
        if (entry.items[place].kind == Kind::null) continue;
        if (entry.keys[place] == "seconds") {
            seconds = &entry.items[place];
        } else {
            read_key(entry.keys[place], entry.items[place], where, segment);
        }
    }
    if (!seconds || !seconds->is_number() || seconds->number < 0) {
        const std::string given = !seconds ? "missing" : seconds->kind == Kind::text ? seconds->text : seconds->repr();
        throw Refusal{where + ": 'seconds' is " + given + ". Give a number, 0 or more."};
    }
    segment.seconds = seconds->number;
    return segment;
}

std::vector<Segment> read_course(const std::string& path) {
    const Json entries = read_json(path);
    const auto is_object = [](const Json& entry) { return entry.kind == Kind::object; };
    if (entries.kind != Kind::list || !std::all_of(entries.items.begin(), entries.items.end(), is_object)) {
        throw Refusal{path + " is not a list of objects. Write a course like " + kExample + "."};
    }
    std::vector<Segment> course;
    double seconds = 0;
    for (const Json& entry : entries.items) {
        course.push_back(segment_of(entry, path + ", entry " + std::to_string(course.size() + 1)));
        seconds += course.back().seconds;
    }
    if (!(seconds > 0.5 / kTicksASecond && seconds <= kLongest)) {
        throw Refusal{path + " lasts " + formatted("%g", seconds) +
                      " s. Give a course of between one tick and 3600 s."};
    }
    return course;
}

// In Direct3D's space. A model gives its meshes at rest.
std::vector<double> read_triangles(const std::string& path) {
    std::vector<double> corners;
    if (path.size() < 5 || lowered(path.substr(path.size() - 5)) != ".json") {
        const Character level = load_character(path);
        for (uint32_t place = 0; place < level.level(0).mesh_count; ++place) {
            std::vector<Vertex> vertices(level.mesh(0, place).vertex_count);
            std::vector<uint32_t> indices(level.mesh(0, place).index_count);
            level.read_mesh(0, place, vertices.data(), indices.data());
            for (const uint32_t at : indices)
                corners.insert(corners.end(), vertices[at].position, vertices[at].position + 3);
        }
        return corners;
    }
    const Json triangles = read_json(path);
    if (triangles.kind != Kind::list)
        throw Refusal{path + " is not a list of triangles. Write one like [" + kTriangle + "]."};
    for (const Json& triangle : triangles.items) {
        if (triangle.kind != Kind::list || triangle.items.size() != 3 ||
            !std::all_of(triangle.items.begin(), triangle.items.end(), [](const Json& it) { return it.is_point(3); })) {
            throw Refusal{path + ", triangle " + std::to_string(corners.size() / 9 + 1) + " is " +
                          triangle.repr().substr(0, 80) + ". Give three corners, as in " + kTriangle + "."};
        }
        for (const Json& corner : triangle.items) {
            const Vec3 point = point_of(corner);
            corners.insert(corners.end(), {point.x, point.z, point.y});
        }
    }
    return corners;
}

std::string text_of(const double* point) {
    const auto rounded = [](double number) { return repr(std::rint(number * 1e6) / 1e6 + 0.0); };
    return "[" + rounded(point[0]) + ", " + rounded(point[1]) + ", " + rounded(point[2]) + "]";
}

std::string with_commas(size_t number) {
    std::string text = std::to_string(number);
    for (size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
    return text;
}

// Where the joints went, in Blender's space.
class Recording {
public:
    Recording(const Character& character, bool prints, bool keeps)
        : character_(character), palette_(character.bone_count()), prints_(prints), keeps_(keeps) {}

    void step(Locomotion& locomotion) {
        const Function footstep = character_.function(detail::footstep_event(*Access::data(character_)->file));
        locomotion.step(1 / kTicksASecond, [&](const Event& event) {
            if (!footstep || event.function != footstep) return;
            footsteps_.insert(footsteps_.end(),
                              {static_cast<double>(ticks_) / kTicksASecond + event.seconds, event.number});
        });
        ++ticks_;
        if (!keeps_) joints_.clear(), controller_.clear();
        // A long course goes further than single precision can tell.
        const detail::Motor& motor = Access::motors(locomotion.controller)->motors[0];
        controller_.insert(controller_.end(), {motor.position.x, motor.position.y, motor.position.z});
        std::string joints;
        locomotion.animator.write_palettes({0, 1}, palette_.data());
        for (size_t bone = 0; bone < palette_.size(); ++bone) {
            const Matrix3x4 own = palette_[bone] * character_.bind(Bone{static_cast<int32_t>(bone)});
            const Vec3 head =
                turned(Vec3{own.m[0][3], own.m[2][3], own.m[1][3]}, detail::turn_of(motor.heading)) + motor.position;
            joints_.insert(joints_.end(), {head.x, head.y, head.z});
            if (prints_) joints += (bone ? ", " : "") + text_of(&joints_.back() - 2);
        }
        if (prints_)
            std::printf("{\"controller\": %s, \"joints\": [%s]}\n", text_of(&controller_.back() - 2).c_str(),
                        joints.c_str());
    }

    size_t ticks() const { return ticks_; }

    void write(const std::string& path, Warnings& warnings) const {
        std::vector<std::string> names(palette_.size());
        for (size_t bone = 0; bone < names.size(); ++bone)
            names[bone] = character_.name(Bone{static_cast<int32_t>(bone)});
        const std::string ticks = std::to_string(ticks_), bones = std::to_string(names.size());
        Npz archive;
        archive.add("names", names);
        archive.add("joints", joints_, "(" + ticks + ", " + bones + ", 3)");
        archive.add("controller", controller_, "(" + ticks + ", 3)");
        archive.add("footsteps", footsteps_, "(" + std::to_string(footsteps_.size() / 2) + ", 2)");
        write_file(path, archive.bytes(), warnings);
        warnings.note = "Wrote " + with_commas(ticks_) + " ticks of " + bones + " bones to " + path + ".";
    }

private:
    const Character& character_;
    std::vector<Matrix3x4> palette_;
    std::vector<double> joints_, controller_, footsteps_;
    size_t ticks_ = 0;
    bool prints_, keeps_;
};

void require_gaze(const file::RuntimeFile& file) {
    if (!file.ik) {
        throw Refusal{
            "The character has no look-at. That needs two legs, the full rules and locomotion settings: turn on "
            "Feet and Look-At in the Locomotion panel, or export with --foot-ik or --locomotion."};
    }
    if (!file.ik->gaze) throw Refusal{"No bone of the character looks like a head. Choose one under Feet and Look-At."};
}

// Segments end on the nearest tick, so none drifts.
void run(const std::vector<Segment>& course, Locomotion& locomotion, Recording& recording) {
    double seconds = 0;
    for (const Segment& segment : course) {
        seconds += segment.seconds;
        locomotion.controller.set_input(0, segment.input);
        const double excess = length(segment.target) / 1e30;  // beyond single precision
        locomotion.animator.look_away(0);
        if (segment.looks) locomotion.animator.look_at(0, to_game(segment.target / std::max(excess, 1.0)));
        const auto end = static_cast<size_t>(std::rint(std::rint(seconds * kTicksASecond * 1e6) / 1e6));
        for (bool jump = segment.jump; recording.ticks() < end;) {
            if (jump && !locomotion.controller.in_air(0)) jump = !locomotion.controller.jump(0);
            recording.step(locomotion);
        }
    }
}

void drive(const Arguments& arguments, Warnings& warnings) {
    if (!arguments.has("--out") && !arguments.has("--json")) {
        throw Refusal{"Say where the joints go: give --out FILE.npz, --json, or both."};
    }
    const std::vector<Segment> course = read_course(arguments.all("--course").back());
    const Character character = load_character(arguments.model);
    const file::RuntimeFile& file = *Access::data(character)->file;
    Locomotion locomotion;
    if (const Error error = locomotion.create(character))
        throw Refusal{"Can't drive " + arguments.model + ". " + error.message};
    warnings.insert(warnings.end(), file.locomotion->warnings.begin(), file.locomotion->warnings.end());
    if (arguments.has("--collision")) {
        const std::vector<double> corners = read_triangles(arguments.all("--collision").back());
        if (const Error error = locomotion.controller.set_collision(corners.data(), corners.size() / 9))
            throw Refusal{error.message};
    }
    if (std::any_of(course.begin(), course.end(), [](const Segment& segment) { return segment.looks; }))
        require_gaze(file);
    Recording recording(character, arguments.has("--json"), arguments.has("--out"));
    run(course, locomotion, recording);
    if (arguments.has("--out")) recording.write(arguments.all("--out").back(), warnings);
}

}  // namespace

Command drive_command() {
    return {"drive",
            "run an export's locomotion through a course of inputs, and tell where its joints went",
            {{"--course", "FILE", R"(a JSON list such as [{"seconds": 3, "move": [0, -1], "walk": true}])", true},
             {"--out", "FILE.npz", "gets the joints and footsteps"},
             {"--collision", "GROUND", "what it walks on: an exported model, or a .json of triangles"},
             {"--json", nullptr, "print the controller and the joints, a line a tick"}},
            drive};
}

}  // namespace play
