#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "agmen/space/terrain.h"

namespace agmen {

/// Which way to walk to one goal from anywhere, for the many agents that share it.
class GoalField {
 public:
  /// The unit direction from a point in `cell` of the terrain's frame, whose centre may be blocked
  /// or too near a wall. Zero means: head straight for the goal. Inline, and one byte or two a
  /// cell.
  Vec2f Direction(int32_t cell) const;
  size_t bytes() const;
};

/// Routes for bodies with a radius over one version of a terrain, in bounded memory. Every answer
/// is a pure function of the terrain and the arguments, and any thread may ask.
class Navigator {
 public:
  struct Plan {
    bool found;
    uint32_t work;  ///< Counted effort, the same on every machine; a unit is roughly 10 ns.
  };

  explicit Navigator(std::shared_ptr<const Terrain> terrain);

  /// Builds whatever bodies of this radius need, so that no later call pays for it.
  void Prepare(double radius) const;
  /// In constant time. True exactly when PlanRoute would find a route.
  bool Reachable(Vec2 from, Vec2 to, double radius) const;
  /// A near-shortest route as its corners, without `from` and ending at `to`. Either end may be
  /// nearer to a wall than `radius`; elsewhere the legs keep that distance.
  Plan PlanRoute(Vec2 from, Vec2 to, double radius, std::vector<Vec2>& corners) const;
  GoalField FieldTo(Vec2 goal, double radius) const;
};

}  // namespace agmen
