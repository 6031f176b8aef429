// When an agent has arrived: on reaching its goal, or on getting as near as others let it.
#pragma once

#include "crowd/mover.h"

namespace agmen::crowd {

inline bool IsAtTarget(const Body& body, Vec2 position) {
  constexpr double kRounding = 1e-4;
  const double radius = body.arrival_radius + kRounding;
  return SquaredLength(body.target - position) <= radius * radius;
}

inline void Arrive(Body& body, Events& events) {
  body.motion = Motion::kStand;
  body.impatience = 0;
  // One that waits for a route has only come to the end of its previous one.
  if (body.Is(Body::kWaiting | Body::kArrived)) return;
  body.Set(Body::kArrived);
  events.arrived.push_back(body.rank);
}

/// Whether an agent that is held up has got as near to its goal as it can. `neighbors` are places.
bool ShouldSettle(const Tick& tick, size_t place, std::span<const int32_t> neighbors);

}  // namespace agmen::crowd
