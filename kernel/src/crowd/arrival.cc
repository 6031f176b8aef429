#include "crowd/arrival.h"

#include <algorithm>

namespace agmen::crowd {

bool ShouldSettle(const Tick& tick, size_t place, std::span<const int32_t> neighbors) {
  // Outside the disc that its group needs, it first tries this long to push in.
  constexpr float kGivesUpAfter = 6;
  const Body& body = tick.after.bodies[place];
  const Vec2 position = tick.after.positions[place];
  const float radius = tick.presences[place].radius;
  const double distance = Distance(position, body.target);
  const Ground* ground = tick.wayfinder.ground(tick.after.layers[place]);
  const auto in_sight = [&](Vec2 point) {
    return ground == nullptr || ground->walls.IsLineClear(position, point, 0);
  };

  // A goal in a corner may be nearer to the walls than a body can get.
  if (ground != nullptr && distance < body.arrival_radius + 2 * radius &&
      !ground->walls.IsClear(body.target, radius)) {
    return in_sight(body.target);
  }
  const auto holds_the_goal = [&](int32_t other_place) {
    const Presence& other = tick.presences[other_place];
    const uint32_t old_place = tick.index.order()[other_place];
    const Body& other_body = tick.before.bodies[old_place];
    const Vec2 other_position = tick.before.positions[old_place];
    const double contact = radius + other.radius;
    if (other_place == static_cast<int32_t>(place) ||
        Distance(position, other_position) > 2.5 * contact)
      return false;
    if (other.pressure == Presence::kFixed) return Distance(other_position, body.target) < contact;
    if (!other_body.Is(Body::kArrived) || Distance(other_body.target, body.target) >= contact)
      return false;
    const double group_radius = tick.wayfinder.journeys()[body.rank].group_radius;
    const bool near_enough =
        distance < std::max(group_radius, 2 * contact) && in_sight(body.target);
    return (near_enough || body.Is(Body::kArrived) || body.impatience > kGivesUpAfter) &&
           in_sight(other_position);
  };
  return std::ranges::any_of(neighbors, holds_the_goal);
}

}  // namespace agmen::crowd
