#pragma once

#include <span>

#include "agmen/space/walls.h"

namespace agmen::crowd {

/// Where in the width of a street one walker keeps.
struct Lane {
  /// Traffic past a corner grows with the agents per metre of the map's breadth, and so does a
  /// lane.
  Lane(int64_t id, double body_radius, size_t agents, double walkable_area);

  double share;   ///< From 0 to 1, across the half of the street that is on its right.
  double widest;  ///< Metres of room beyond which a street counts as no wider.
  double radius;
};

/// Shortest routes all touch a corner at one point, from both directions, and a crowd jams there.
/// This moves each corner of a route outwards into the walker's lane, as far as the legs stay
/// clear. `route` ends at the goal, which stays. Returns the work done, in Navigator's units.
uint32_t KeepToLane(const Walls& walls, const Lane& lane, Vec2 from, std::span<Vec2> route);

}  // namespace agmen::crowd
