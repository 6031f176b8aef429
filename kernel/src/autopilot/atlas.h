#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agmen/autopilot/layout.h"
#include "agmen/core/random.h"
#include "agmen/crowd/crowd.h"

namespace agmen::autopilot {

/// The locations and their places, and what a body can do within one location.
class Atlas {
 public:
  Atlas(const Crowd& crowd, std::vector<std::string> names);

  size_t size() const { return names_.size(); }
  bool Has(int64_t location) const { return location >= 0 && location < std::ssize(names_); }
  std::span<const std::string> names() const { return names_; }
  std::span<const Place> places() const { return places_; }
  const Place& place(PlaceId id) const { return places_[id]; }
  PlaceId AddPlace(const Place& place);

  void RequireLocation(int64_t location) const;
  void RequirePlace(PlaceId place) const;
  void RequireWalkable(Spot spot, std::string_view what) const;

  const GridFrame& Frame(LocationId location) const { return crowd_.terrain(location).frame(); }
  bool IsWalkable(Spot spot) const { return crowd_.terrain(spot.location).Contains(spot.point); }
  /// Walkable, and a body's radius clear of the walls.
  bool IsFree(Spot spot) const;
  std::optional<Spot> RandomFreePoint(LocationId location, RandomStream& random) const;
  bool InSight(Spot from, Spot to) const;
  /// Points of one location with the same region can be walked between; kNone reaches nothing.
  int32_t Region(Spot spot) const;
  /// The length of the route to a point in the same region, up to about 10% high.
  double WalkLength(Spot from, Vec2 to) const;
  /// That route's corners, valid until this thread's next call.
  std::span<const Vec2> Route(Spot from, Vec2 to) const;
  /// Builds the location's navigation tables.
  void Prepare(LocationId location) const;

  void Transfer(Archive& archive);

 private:
  void RequireValid(const Place& place) const;

  const Crowd& crowd_;
  std::vector<std::string> names_;
  std::vector<Place> places_;
};

}  // namespace agmen::autopilot
