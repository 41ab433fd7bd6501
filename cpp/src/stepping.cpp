// Steps a range of instances, and spends as little as it can on those to which nothing happens.
#include "body_ik.h"
#include "driving.h"
#include "machines.h"
#include "simd.h"

namespace blender_animator::detail {
namespace {

constexpr uint32_t kBatch = 512;  // instances

// Steps those of up to kBatch instances to which nothing happens, and lists the others. Returns how many those are.
// Which are busy can't be predicted, so all clocks move without a branch, and those few are put back.
uint32_t step_idle(Crowd& crowd, Range instances, double seconds, uint32_t* busy) {
    Clock* clocks = crowd.clocks + instances.first;
    const size_t size = instances.end - instances.first;
    double before[kBatch][2];
    bool wakes[kBatch]{};
    for (size_t place = 0; place < size; ++place) {
        const Clock after = advanced(clocks[place], seconds);
        wakes[place] = after.wake <= after.now + kInstant;
        before[place][0] = clocks[place].now;
        before[place][1] = clocks[place].error;
        clocks[place].now = after.now;
        clocks[place].error = after.error;
    }
    uint32_t count = 0;
    for (uint32_t place = 0; place < size; ++place) {
        busy[count] = place;
        count += wakes[place];
    }
    for (uint32_t number = 0; number < count; ++number) {
        const uint32_t place = busy[number];
        clocks[place].now = before[place][0];
        clocks[place].error = before[place][1];
        busy[number] += instances.first;
    }
    return count;
}

void move_idle(Crowd& crowd, Range instances, List<uint32_t> busy, Scratch& scratch) {
    const uint32_t* next = busy.begin();
    for (uint32_t index = instances.first; index < instances.end; ++index) {
        if (next != busy.end() && *next == index) {
            ++next;
        } else {
            apply_travel(Playing(Instance(crowd, index, scratch), crowd.graph.layers[0]), crowd.clocks[index].now);
        }
    }
}

BA_INLINE void prefetch_record(const Crowd& crowd, uint32_t index) {
    const char* record = crowd.records + index * crowd.graph.record_bytes;
    for (size_t line = 0; line < sizeof(Machine); line += 64) simd::prefetch(record + line);
    simd::prefetch(crowd.inputs + index * crowd.graph.input_bytes);
}

// Every instance has work here. Those that ask the game about the ground do so together, and then get their events.
void step_bodies(Crowd& crowd, Range instances, double seconds, Scratch& scratch, Step& step, const World* world) {
    for (uint32_t index = instances.first; index < instances.end; ++index) {
        const Instance instance(crowd, index, scratch);
        step_instance(instance, seconds, step);
        if (crowd.driving) follow_controller(instance, seconds);
        const Footsteps steps = crowd.ik ? step_ik(instance, seconds, world) : Footsteps{};
        for (uint32_t side = 0; crowd.ik && side < 2; ++side) {
            if (steps.seconds[side] >= 0) step.add_footstep(instance, crowd.ik->footsteps[side], steps.seconds[side]);
        }
        const uint32_t waiting = scratch.waiting_count;
        if (waiting > 0 && waiting < Waiting::kMost && index + 1 < instances.end && step.hold()) continue;
        finish_ik(crowd, scratch, seconds);
        step.report(crowd);
    }
}

}  // namespace

void step(Crowd& crowd, Range instances, double seconds, Scratch& scratch, const EventHandler& handler,
          const World* world) {
    Step own(handler, seconds);
    if (crowd.driving || (crowd.ik && crowd.ik->awake.load(std::memory_order_relaxed))) {
        return step_bodies(crowd, instances, seconds, scratch, own, world);
    }
    // Most instances only need their clocks moved. The others wait, so that their records can be fetched in good time.
    constexpr uint32_t kAhead = 4;
    for (uint32_t first = instances.first, end = 0; first < instances.end; first = end) {
        uint32_t busy[kBatch];
        end = first + lesser(instances.end - first, kBatch);
        const uint32_t count = step_idle(crowd, {first, end}, seconds, busy);
        if (crowd.roots) move_idle(crowd, {first, end}, {busy, count}, scratch);
        for (uint32_t place = 0; place < count + kAhead; ++place) {
            if (place < count) prefetch_record(crowd, busy[place]);
            if (place < kAhead) continue;
            step_instance(Instance(crowd, busy[place - kAhead], scratch), seconds, own);
            own.report(crowd);
        }
    }
}

}  // namespace blender_animator::detail
