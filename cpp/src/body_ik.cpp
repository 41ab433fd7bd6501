#include "body_ik.h"

#include "driving.h"
#include "mix.h"

namespace blender_animator::detail {
namespace {

constexpr double kTreadmill = 0.1, kKeepingPace = 0.3;  // of a cycle's pace: on a treadmill no foot can stay
constexpr double kFastest = 30;                         // sizes a second: more is a teleport
constexpr double kLeastLock = 1e-6;
constexpr double kDown = 0.5 - 1e-6;
constexpr double kLiftedSeconds = 0.105;  // a shorter break in a contact is no step

// What a blend says of one foot.
struct Planted {
    void add(const Planted& other, double weight) {
        contact += other.contact * weight;
        pace += other.pace * weight;
        matched += other.matched * weight;
        swing += other.swing * weight;
    }

    double contact = 0, pace = 0, matched = 0, swing = 0;
};

// The mean over a layer's samples and matched states. A frozen pose that no clip holds is left out.
Planted planting_of(const Playing& playing, const Mix& mix, uint32_t side) {
    const CharacterData& data = *playing.instance.crowd.data;
    const file::CompiledIK& ik = *data.file->ik;
    const uint32_t index = playing.instance.index;
    Planted sum, mean;
    double total = 0;
    for (const Sample& sample : mix.samples()) {
        const Clip& clip = data.clips[sample.clip];
        const Between at = between(clip, sample.seconds * clip.rate);
        sum.add({contact_at(ik.contacts, at, side), ik.paces[sample.clip], 0, contact_at(ik.swings, at, side)},
                sample.weight);
        total += sample.weight;
    }
    for (const ExplicitPose& pose : mix.poses()) {
        if (!pose.driver) continue;
        sum.add({pose.driver->contact(index, side), 0, 1, pose.driver->swing(index, side)}, pose.weight);
        total += pose.weight;
    }
    if (total > 0) mean.add(sum, 1 / total);
    return mean;
}

// How firmly each foot is planted in the blend. A layer counts as much as it moves the foot.
struct Planting {
    Planting(const Instance& instance, bool in_air) {
        const file::CompiledIK& ik = *instance.crowd.ik->stored;
        Planted totals[2];
        follow_parameters(instance);
        for (const LayerData& layer : instance.crowd.graph.layers) {
            if (layer.stored->additive) continue;
            const Playing playing(instance, layer);
            const Mix mix(playing, instance.clock().now);
            for (uint32_t side = 0; side < 2; ++side) {
                const double share =
                    playing.number() ? weight_of(playing) * mix.total() * layer.stored->mask[ik.body.feet[side]] : 1;
                Planted change = planting_of(playing, mix, side);
                change.add(totals[side], -1);
                totals[side].add(change, share);
            }
        }
        for (uint32_t side = 0; side < 2; ++side) {
            contacts[side] = in_air ? 0 : totals[side].contact;
            paces[side] = totals[side].pace;
            swings[side] = totals[side].swing;
            const double lock = ik.settings.lock_all_states ? 1 : totals[side].matched;
            locks[side] = ik.max_stretch > 0 && lock > kLeastLock ? lock : 0;
        }
    }

    double contacts[2]{}, paces[2]{}, locks[2]{}, swings[2]{};
};

// Where a state that shows in the base layer asks for a firm lock, or none is matched.
bool is_firm(const Instance& instance) {
    const Playing base(instance, instance.crowd.graph.layers[0]);
    const Driver* current = base.driver(base.machine.current.state);
    const Driver* previous = base.machine.fading ? base.driver(base.machine.previous.state) : nullptr;
    return (!current && !previous) || (current && current->is_firm(instance.index)) ||
           (previous && previous->is_firm(instance.index));
}

Standing standing_of(const Instance& instance, BodyState& own, double seconds) {
    const Placement& placement = instance.crowd.placements[instance.index];
    Standing at{{placement.x, placement.y, placement.z}, {}, {}, turn_of(placement.heading), own.in_air != 0};
    if (instance.crowd.driving) {
        Driven& driven = instance.crowd.driving->of(instance.index);
        at.move = driven.snapshot.continuous_position - driven.travel;
        at.velocity = driven.snapshot.velocity.xy();
        at.in_air = at.in_air || driven.snapshot.now.in_air;
        driven.travel = driven.snapshot.continuous_position;
        return at;
    }
    const Vec3 move = at.position - own.position;
    if (own.tracked && seconds > 0 && length(move) <= instance.crowd.ik->stored->body.size * (1 + kFastest * seconds)) {
        at.move = move;
        at.velocity = move.xy() / greater(seconds, 1e-9);
    }
    own.position = at.position;
    own.tracked = true;
    return at;
}

Chain chain_of(const Instance& instance, List<uint32_t> bones) {
    return {instance.crowd.data->skeleton, bones, instance.scratch.pose, instance.scratch.model};
}

void find_feet(const Instance& instance, Turn heading, Foot* feet) {
    const file::CompiledIK& ik = *instance.crowd.ik->stored;
    write_blend(instance);
    const Chain chain = chain_of(instance, instance.crowd.ik->legs);
    for (uint32_t side = 0; side < 2; ++side) {
        Foot& foot = feet[side] = {};
        foot.hip = turned(chain[(*ik.body.thighs)[side]].origin, heading);
        foot.knee = turned(chain[(*ik.body.knees)[side]].origin, heading);
        foot.ankle = turned(chain[ik.body.feet[side]].origin, heading);
        foot.toe = turned(chain[ik.body.toes[side]].origin, heading);
        find_sole(chain, ik, side, foot.sole);
        for (Vec3& point : foot.sole) point = turned(point, heading);
    }
}

void lock_feet(const Instance& instance, const Planting& planting, double seconds, Waiting& work) {
    const BodyIk& ik = *instance.crowd.ik;
    FootLock& lock = ik.of(instance.index).lock;
    find_feet(instance, work.at.heading, work.feet);
    for (uint32_t side = 0; side < 2; ++side) {
        const double pace = (length(work.at.velocity) + 1e-6) / (planting.paces[side] + 1e-6);
        work.feet[side].contact =
            planting.locks[side] > 0 ? planting.contacts[side] * ramp(pace, kTreadmill, kKeepingPace) : 0;
    }
    lock.step(*ik.stored, work.at, is_firm(instance), seconds, work.feet);
    for (uint32_t side = 0; side < 2; ++side) {
        work.feet[side].shift = work.feet[side].shift * planting.locks[side];
        work.feet[side].contact = lock.stepping[side] > 0 ? 0 : planting.contacts[side];
        work.feet[side].swing = planting.swings[side];
    }
}

void apply_feet(const Instance& instance) {
    const BodyIk& ik = *instance.crowd.ik;
    const BodyState& own = ik.of(instance.index);
    if (!own.bent || !ik.stored->body.thighs) return;
    const Vec3 lift{0, 0, own.bend.rise};
    Block* pose = instance.scratch.pose;
    for (const Joint& root : instance.crowd.data->skeleton.roots) {
        set_translation(pose, root.bone, translation_of(pose, root.bone) + lift);
    }
    const Chain chain = chain_of(instance, ik.legs);
    for (uint32_t side = 0; side < 2; ++side) {
        shift_ankle(chain, ik.stored->body, side, ik.loose[side], own.bend.shifts[side] - lift, own.bend.tilts[side]);
    }
}

// Skin that partly follows the shin leaves the sole's points as the ankle bends, so this tries the bend first.
void seat_feet(const Instance& instance, Bend& bend) {
    write_blend(instance);
    apply_feet(instance);
    const Chain chain = chain_of(instance, instance.crowd.ik->legs);
    for (uint32_t side = 0; side < 2; ++side) {
        bend.shifts[side].z += bend.uneven * skin_depth(chain, *instance.crowd.ik->stored, side, bend.tilts[side]);
    }
}

// The rest of a step, once the ground is known.
void finish(const Instance& instance, const Waiting& work, bool grounded, double seconds) {
    const BodyIk& ik = *instance.crowd.ik;
    BodyState& own = ik.of(instance.index);
    if (own.bent) {
        own.bend = grounded ? own.fit.answer(*ik.stored, work.at, work.feet, seconds, work.holds)
                            : Bend{{work.feet[0].shift, work.feet[1].shift}, {kNoTurn, kNoTurn}, 0, 0};
        for (Vec3& shift : own.bend.shifts) shift = turned(shift, reversed(work.at.heading));
        for (Quaternion& tilt : own.bend.tilts) tilt.v = turned(tilt.v, reversed(work.at.heading));
        if (own.bend.uneven > 0) seat_feet(instance, own.bend);
    }
    if (!ik.stored->gaze || !own.look.is_active()) return;
    write_blend(instance);
    apply_feet(instance);
    own.look.step(*ik.stored, chain_of(instance, ik.neck), work.at, seconds);
}

Footsteps find_footsteps(BodyState& own, const Planting& planting, double seconds) {
    Footsteps found;
    for (uint32_t side = 0; side < 2; ++side) {
        const double before = own.contacts[side], contact = own.lock.stepping[side] > 0 ? 0 : planting.contacts[side];
        if (contact >= kDown && own.lifted[side] > kLiftedSeconds) {
            found.seconds[side] = seconds * clamped((kDown - before) / (contact - before), 0.0, 1.0);
        }
        own.contacts[side] = contact;
        own.lifted[side] = contact < kDown ? own.lifted[side] + seconds : 0;
    }
    return found;
}

// Calls `visit` with each point in the world that is asked about, how far down matters, and the place for its answer.
template <class Visit>
void for_samples(Waiting& work, Visit visit) {
    for (Foothold& hold : work.holds) {
        for (uint32_t at = 0; at < Foothold::kSamples; ++at) {
            visit(work.at.position + hold.samples[at], 2 * hold.samples[at].z, hold.hits[at]);
        }
    }
}

}  // namespace

bool make_ik(Crowd& crowd) {
    constexpr uint64_t kKey = 2;
    const file::CompiledIK& stored = *crowd.data->file->ik;
    const file::BipedBones& body = stored.body;
    const Skeleton& skeleton = crowd.data->skeleton;
    const Part* part = add_part(crowd, kKey, sizeof(BodyState));
    void* memory = crowd.arena.allocate(1, sizeof(BodyIk));
    if (!memory) return false;
    BodyIk& ik = *(crowd.ik = new (memory) BodyIk);
    ik.stored = &stored;
    ik.part = part;
    if (body.knees) {
        const int32_t ends[] = {body.toes[0], body.toes[1],     body.feet[0],
                                body.feet[1], (*body.knees)[0], (*body.knees)[1]};
        ik.legs = chain_to(skeleton, {ends, 6}, crowd.arena);
    }
    if (stored.gaze) ik.neck = chain_to(skeleton, {&stored.gaze->head, 1}, crowd.arena);
    const String event = footstep_event(*crowd.data->file);
    for (uint32_t side = 0; side < 2; ++side) {
        int32_t bone = body.knees ? body.feet[side] : kNone;
        while (bone != kNone && bone != (*body.knees)[side]) bone = skeleton.parents[bone];
        ik.loose[side] = bone == kNone;
        ik.footsteps[side] = {0, event, static_cast<double>(side), side ? "right" : "left"};
    }
    ik.awake = *event || stored.settings.lock_all_states || crowd.driving;
    return !crowd.arena.failed();
}

Footsteps step_ik(const Instance& instance, double seconds, const World* world) {
    const BodyIk& ik = *instance.crowd.ik;
    const file::CompiledIK& stored = *ik.stored;
    BodyState& own = ik.of(instance.index);
    Waiting& work = instance.scratch.waiting[instance.scratch.waiting_count];
    work.instance = instance.index;
    work.at = standing_of(instance, own, seconds);
    const Planting planting(instance, work.at.in_air);
    const bool locks = planting.locks[0] > 0 || planting.locks[1] > 0;
    const bool grounded = stored.settings.ground && (ik.query || world) && stored.body.thighs;
    own.bent = (locks || grounded) && stored.body.thighs;
    if (!locks) own.lock = {};
    own.fit.known = own.fit.known && grounded;
    if (own.bent) lock_feet(instance, planting, seconds, work);
    if (grounded) own.fit.ask(stored, work.at, work.feet, seconds, work.holds);
    if (grounded && ik.query) {
        ++instance.scratch.waiting_count;
    } else {
        if (grounded) for_samples(work, [world](Vec3 point, double, Hit& hit) { hit = world->ground(point); });
        finish(instance, work, grounded, seconds);
    }
    return *ik.footsteps[0].function ? find_footsteps(own, planting, seconds) : Footsteps{};
}

void finish_ik(Crowd& crowd, Scratch& scratch, double seconds) {
    const uint32_t count = scratch.waiting_count;
    if (!count) return;
    scratch.waiting_count = 0;
    GroundProbe* probe = scratch.probes;
    for (uint32_t place = 0; place < count; ++place) {
        Waiting& work = scratch.waiting[place];
        for_samples(work, [&](Vec3 point, double reach, Hit&) {
            *probe++ = {work.instance, to_game(point), static_cast<float>(reach)};
        });
    }
    probe = scratch.probes;
    if (crowd.ik->query) crowd.ik->query(probe, count * Waiting::kProbes, crowd.ik->context);
    for (uint32_t place = 0; place < count; ++place) {
        Waiting& work = scratch.waiting[place];
        for_samples(work, [&](Vec3, double, Hit& hit) {
            hit = {probe->height, from_game(probe->normal)};
            ++probe;
        });
        finish({crowd, work.instance, scratch}, work, true, seconds);
    }
}

void apply_ik(const Instance& instance) {
    const BodyIk& ik = *instance.crowd.ik;
    apply_feet(instance);
    const LookAt& look = ik.of(instance.index).look;
    if (ik.stored->gaze && look.is_active()) look.apply(*ik.stored, chain_of(instance, ik.neck));
}

}  // namespace blender_animator::detail
