#include "autopilot/atlas.h"

#include "agmen/core/error.h"

namespace agmen::autopilot {

Atlas::Atlas(const Crowd& crowd, std::vector<std::string> names)
    : crowd_(crowd), names_(std::move(names)) {}

PlaceId Atlas::AddPlace(const Place& place) {
  RequireValid(place);
  RequireWalkable(place.center(), "the centre of place '" + place.name + "'");
  places_.push_back(place);
  return static_cast<PlaceId>(places_.size() - 1);
}

void Atlas::RequireValid(const Place& place) const {
  RequireLocation(place.location);
  RequireFinite(place.low + place.high, "a place's rectangle");
  RequireFinite(place.half_size(), "a place's rectangle");
  Require(place.low.x <= place.high.x && place.low.y <= place.high.y, "place '", place.name,
          "' has a negative width or height");
}

void Atlas::RequireLocation(int64_t location) const {
  Require(Has(location), "there is no location ", location);
}

void Atlas::RequirePlace(PlaceId place) const {
  Require(place >= 0 && place < std::ssize(places_), "there is no place ", place);
}

void Atlas::RequireWalkable(Spot spot, std::string_view what) const {
  RequireLocation(spot.location);
  Require(IsWalkable(spot), what, " at ", spot.point, " is not on walkable ground of '",
          names_[spot.location], "'");
}

bool Atlas::IsFree(Spot spot) const {
  return IsWalkable(spot) &&
         crowd_.walls(spot.location).IsClear(spot.point, crowd_.default_radius());
}

std::optional<Spot> Atlas::RandomFreePoint(LocationId location, RandomStream& random) const {
  constexpr int kTries = 10;
  const GridFrame& frame = Frame(location);
  for (int i = 0; i < kTries; ++i) {
    const Vec2 cell{random.Unit() * frame.width, random.Unit() * frame.height};
    const Spot spot{location, frame.origin + cell * frame.cell_size};
    if (IsFree(spot)) return spot;
  }
  return std::nullopt;
}

bool Atlas::InSight(Spot from, Spot to) const {
  return from.location == to.location && from.location != kNone &&
         crowd_.walls(from.location).IsLineClear(from.point, to.point, 0);
}

int32_t Atlas::Region(Spot spot) const {
  if (spot.location == kNone) return kNone;
  return crowd_.navigator(spot.location).Region(spot.point, crowd_.default_radius());
}

double Atlas::WalkLength(Spot from, Vec2 to) const {
  return crowd_.navigator(from.location).RouteCost(from.point, to, crowd_.default_radius());
}

std::span<const Vec2> Atlas::Route(Spot from, Vec2 to) const {
  thread_local std::vector<Vec2> corners;
  corners.clear();
  crowd_.navigator(from.location).PlanRoute(from.point, to, crowd_.default_radius(), corners);
  return corners;
}

void Atlas::Prepare(LocationId location) const {
  crowd_.navigator(location).Prepare(crowd_.default_radius());
}

void Atlas::Transfer(Archive& archive) {
  archive(names_, places_);
  if (!archive.reading()) return;
  archive.Check(names_.size() == crowd_.locations().size(), "the list of locations");
  for (const auto& terrain : crowd_.locations()) archive.Check(terrain != nullptr, "a location");
  for (const Place& place : places_) RequireValid(place);
}

}  // namespace agmen::autopilot
