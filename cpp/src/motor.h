// One character's changing state, and the physics that turns its input into movement.
#pragma once

#include "collision.h"

namespace blender_animator::detail {

constexpr int32_t kWalk = 0, kRun = 1, kSprint = 2;

// A velocity that goes straight to the wanted one, in closed form: a step, a prediction and a stop all agree.
class Approach {
public:
    Approach(Vec2 velocity, Vec2 goal, double acceleration, double friction);

    // Gives the shift, and sets the velocity then.
    Vec2 after(double seconds, Vec2* velocity = nullptr) const;
    // Seconds until it stops, or no longer moves against the wanted velocity. 0 if it will do neither.
    double until_stop() const;

    Vec2 wanted;

private:
    double seconds_until(double left) const;

    Vec2 along_;
    double gap_, acceleration_, friction_, closed_;
};

struct Turning {
    double turn, rate;
};

struct Motor {
    int32_t gait() const { return sprint ? kSprint : walk ? kWalk : kRun; }
    // Wants to face where asked, else where going. A heading that the game has set stays as set.
    void aim();
    Approach approach(const file::Movement& movement, double faster = 1, double harder = 1) const;
    double heading_error() const;
    Turning turning(double settling, double seconds) const;
    void step(const World& world, double seconds);
    // In place of `step`. Without a heading, it turns as the controller would turn it.
    void observe(const file::Movement& movement, double seconds, Vec3 place, Vec3 speed, const double* facing,
                 bool flies);

    Vec2 move{}, face{};
    Vec3 position{}, velocity{}, acceleration{}, landing_velocity{};
    double heading = 0, turn_rate = 0, wanted_heading = 0, stepped_heading = 0;
    double since_landed = kInfinity, since_traversed = kInfinity;
    Placement travel{};      // summed over every step
    double speed_scale = 1;  // a game's own speeds over the set's
    Flag walk = 0, sprint = 0, crouch = 0, jump = 0, in_air = 0;
    uint32_t sequence = 0;
};

}  // namespace blender_animator::detail
