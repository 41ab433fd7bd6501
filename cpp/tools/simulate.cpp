// `simulate`: run a character's graph and print what happens.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>

#include "../src/character.h"
#include "classic.h"
#include "command.h"

namespace play {
namespace {

using namespace blender_animator;
using detail::kInstant;

constexpr double kMostInstances = 1000000, kLongestStep = 3600;

struct Change {
    double time = 0, value = 0;
    std::string name;
    Parameter parameter;
};

Change parse_change(const std::string& text) {
    const size_t colon = text.find(':'), equals = text.rfind('=');
    Change change;
    if (equals != std::string::npos && colon < equals) {
        const std::string word = lowered(stripped(text.substr(equals + 1)));
        change.name = text.substr(colon + 1, equals - colon - 1);
        if (parse_number(text.substr(0, colon), change.time) &&
            parse_number(word == "true"    ? "1"
                         : word == "false" ? "0"
                                           : word,
                         change.value) &&
            std::isfinite(change.time + change.value)) {
            return change;
        }
    }
    throw Refusal{"Can't read --set '" + text + "'. Write TIME:NAME=VALUE, as in 1.5:Speed=2 or 0:Jump=true."};
}

void resolve(Change& change, const List<file::CompiledParameter>& parameters, const std::string& model) {
    const auto is_named = [&](const file::CompiledParameter& parameter) { return change.name == parameter.name; };
    const file::CompiledParameter* found = std::find_if(parameters.begin(), parameters.end(), is_named);
    if (found == parameters.end()) {
        std::string known;
        for (const auto& parameter : parameters) (known += known.empty() ? "Choose from: " : ", ") += parameter.name;
        throw Refusal{model + ": The graph has no parameter called " + repr(change.name) + ". " +
                      (known.empty() ? "It has none; add one in the Animator editor" : known) + "."};
    }
    if (found->kind == file::ParameterKind::int_ && change.value != std::floor(change.value)) {
        throw Refusal{model + ": The parameter '" + change.name +
                      "' is an Int. Give it whole numbers, or make it a Float."};
    }
    change.parameter = {static_cast<int32_t>(found - parameters.begin())};
}

std::string line_of(const Event& event, double time, const Animator& animator, bool as_json) {
    (void)parse_number(formatted("%.9f", time), time);
    const std::string layer = animator.name(event.layer), text = event.text;
    const bool is_upper = layer != animator.name(kBaseLayer);
    const std::string kind = event.entered ? "enter" : "event";
    if (as_json) {
        return "{\"time\": " + repr(time) + ", \"kind\": " + json(kind) + ", \"name\": " + json(event.name) +
               (event.number != 0 ? ", \"number\": " + repr(event.number) : "") +
               (text.empty() ? "" : ", \"text\": " + json(text)) + (is_upper ? ", \"layer\": " + json(layer) : "") +
               "}";
    }
    return formatted("%10.4f  ", time) + kind + "  " + event.name +
           (event.number != 0 ? "  " + repr(event.number) : "") + (text.empty() ? "" : "  " + repr(text)) +
           (is_upper ? "  (" + layer + ")" : "");
}

// With no frame rate given there is none.
std::optional<ClassicPlayer> classic_player(const Arguments& arguments, const file::RuntimeFile& file) {
    if (!arguments.has("--classic-fps")) return {};
    const double fps = arguments.number("--classic-fps", 0);
    if (!(fps > 0 && fps < kInfinity)) {
        throw Refusal{arguments.model + ": The game's frame rate must be above 0, not " + repr(fps) +
                      ". Most games run at 60."};
    }
    if (!file.classic_graph) throw Refusal{arguments.model + ": " + file.name + ": " + file.classic_refusal};
    return ClassicPlayer(file, fps);
}

Animator make_animator(const Arguments& arguments, const Character& character, double count) {
    if (count < 1) {
        throw Refusal{arguments.model + ": Give a whole number of instances, 1 or more, not " +
                      formatted("%.0f", count) + "."};
    }
    Animator animator;
    if (const Error error = animator.create(character, static_cast<uint32_t>(count))) throw Refusal{error.message};
    return animator;
}

void simulate(const Arguments& arguments, Warnings& warnings) {
    const double seconds = arguments.number("--seconds", 0), dt = arguments.number("--dt", 1.0 / 60);
    const double count = arguments.number("--instances", 1, true);
    if (!(seconds >= 0 && seconds < kInfinity))
        throw Refusal{"--seconds must be 0 or more, not " + repr(seconds) + "."};
    if (!(dt > kInstant && dt < kInfinity)) {
        throw Refusal{"--dt must be above 0, not " + repr(dt) + ". For 60 steps a second, leave it out."};
    }
    if (std::min(dt, seconds) > kLongestStep)
        throw Refusal{"A step lasts 3,600 seconds at most, not " + formatted("%g", std::min(dt, seconds)) +
                      ". Check that it is the time since the last step, in seconds."};
    if (count > kMostInstances)
        throw Refusal{"--instances must be 1000000 or fewer, not " + formatted("%.0f", count) + "."};
    std::vector<Change> changes;
    for (const std::string& text : arguments.all("--set")) {
        const Change change = parse_change(text);
        const auto is_later = [&](const Change& other) { return other.time > change.time; };
        changes.insert(std::find_if(changes.begin(), changes.end(), is_later), change);
    }
    const Character character = load_character(arguments.model);
    const file::RuntimeFile& file = *detail::Access::data(character)->file;
    if (!file.named_clips) {
        throw Refusal{arguments.model + ": It has no clips, so there is nothing to play. Export it with its actions."};
    }
    std::optional<ClassicPlayer> classic = classic_player(arguments, file);
    const auto& parameters = classic ? file.classic_graph->parameters : file.graphs[0].parameters;
    for (Change& change : changes) resolve(change, parameters, arguments.model);
    Animator animator = make_animator(arguments, character, count);
    warnings.insert(warnings.end(), file.graph_warnings.begin(), file.graph_warnings.end());

    const bool as_json = arguments.has("--json");
    auto next = changes.begin();
    double time = 0, error = 0;  // a compensated sum, like an instance's own clock
    const auto steps = static_cast<uint64_t>(std::clamp(std::ceil((seconds - kInstant) / dt), 1.0, 1e19));
    for (uint64_t step = 0; step < steps; ++step) {
        const double start = static_cast<double>(step) * dt, length = std::min(dt, seconds - start), before = time;
        for (; next != changes.end() && next->time <= start + kInstant; ++next) {
            if (classic) classic->set(next->parameter.index, next->value);
            for (uint32_t instance = 0; !classic && instance < animator.count(); ++instance)
                animator.set(instance, next->parameter, next->value);
        }
        const auto print = [&](const Event& event) {
            std::puts(line_of(event, before + event.seconds, animator, as_json).c_str());
        };
        if (classic) {
            classic->step(length, print);
        } else {
            animator.step({0, 1}, length, nullptr, print);
            animator.step({1, animator.count()}, length, nullptr);
        }
        time = std::max(before + (length - error), before);
        error = (time - before) - (length - error);
    }
    for (; next != changes.end(); ++next) {
        warnings.push_back("No step starts at or after " + formatted("%g", next->time) + " s, so '" + next->name +
                           "' wasn't set then.");
    }
}

}  // namespace

Command simulate_command() {
    return {"simulate",
            "run an export's graph and print the states it enters and the events it fires",
            {{"--seconds", "S", "how long to run", true},
             {"--dt", "DT", "seconds a step (default: 1/60)"},
             {"--set", "TIME:NAME=VALUE",
              "set a parameter to a number, true or false, at the first step that starts at or after TIME"},
             {"--instances", "N", "run N instances; the first is printed"},
             {"--classic-fps", "FPS", "play as the classic engine does at this frame rate"},
             {"--json", nullptr, "print one JSON object a line"}},
            simulate};
}

}  // namespace play
