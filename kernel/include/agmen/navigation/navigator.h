#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "agmen/navigation/goal_field.h"
#include "agmen/space/terrain.h"

namespace agmen {

/// Routes for bodies with a radius over one version of a terrain, in bounded memory: about 7 bytes
/// a cell for each body class in use. Every answer is a pure function of the terrain and the
/// arguments, and any thread may ask.
class Navigator {
 public:
  struct Plan {
    bool found;
    uint32_t work;  ///< Counted effort, the same on every machine; a unit is roughly 10 ns.
  };

  static constexpr int kMaxBodyClass = 128;

  /// Builds nothing yet.
  explicit Navigator(std::shared_ptr<const Terrain> terrain);
  ~Navigator();
  Navigator(Navigator&& other) noexcept;
  Navigator& operator=(Navigator&& other) noexcept;

  const std::shared_ptr<const Terrain>& terrain() const { return terrain_; }

  /// The diameter in whole cells, rounded up: the narrowest passage that such a body is sent
  /// through. Radii of one class share their regions and fields. Refuses one over kMaxBodyClass.
  int BodyClass(double radius) const;
  /// Builds whatever bodies of this radius need, so that no later call pays for it.
  void Prepare(double radius) const;

  /// In constant time. Points share a number exactly when there is a route between them, from 0
  /// for the largest region; -1 means that the body can go nowhere from there.
  int32_t Region(Vec2 point, double radius) const;
  bool Reachable(Vec2 from, Vec2 to, double radius) const;

  /// A near-shortest route as its corners, without `from` and ending at `to`. Either end may be
  /// nearer to a wall than `radius`; elsewhere the legs keep that distance.
  Plan PlanRoute(Vec2 from, Vec2 to, double radius, std::vector<Vec2>& corners) const;
  /// A quicker estimate of that route's cost, up to about 10% high; kUnreachable if there is none.
  double RouteCost(Vec2 from, Vec2 to, double radius) const;
  GoalField FieldTo(Vec2 goal, double radius) const;

 private:
  struct Body;
  struct Bodies;
  const Body& BodyOf(double radius) const;

  std::shared_ptr<const Terrain> terrain_;
  std::unique_ptr<Bodies> bodies_;
};

}  // namespace agmen
