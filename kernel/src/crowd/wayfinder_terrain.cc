// Keeping ways and fields in step with the terrains, and storing them.
#include <algorithm>
#include <numeric>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "crowd/limits.h"
#include "crowd/wayfinder.h"

namespace agmen::crowd {

void Wayfinder::SetLocations(std::vector<std::shared_ptr<SharedTerrain>> locations) {
  locations_ = std::move(locations);
  grounds_.clear();
  grounds_.resize(locations_.size());
  edit_pending_.assign(locations_.size(), 0);
  std::vector<int32_t> all(locations_.size());
  std::iota(all.begin(), all.end(), 0);
  Rebuild(all);
}

void Wayfinder::Rebuild(std::span<const int32_t> locations) {
  // All is put in place afterwards, so that an interruption changes nothing.
  std::vector<std::unique_ptr<const Ground>> built(locations.size());
  ParallelTasks(locations.size(), [&](size_t i) {
    PollInterrupt();
    if (const auto& terrain = locations_[locations[i]])
      built[i] = std::make_unique<const Ground>(terrain->current(), settings_.model.radius);
  });
  std::vector<SharedField> fields = fields_;
  ParallelTasks(fields.size(), [&](size_t slot) {
    const auto found = std::ranges::find(locations, fields[slot].location);
    if (found != locations.end()) fields[slot].Compute(*built[found - locations.begin()]);
  });
  fields_ = std::move(fields);
  for (size_t i = 0; i < locations.size(); ++i) grounds_[locations[i]] = std::move(built[i]);
  walkable_area_ = 0;
  for (const auto& each : grounds_) walkable_area_ += each ? each->walkable_area : 0;
}

bool Wayfinder::RouteIsClear(uint32_t place) const {
  const Body& body = agents_.bodies[place];
  const Journey& journey = journeys_[body.rank];
  const Ground& on = *ground(agents_.layers[place]);
  const double radius = agents_.presences[place].radius / 2.0;
  Vec2 from = agents_.positions[place];
  if (body.motion == Motion::kToCorner) {
    for (size_t i = journey.next_corner; i < journey.corners.size(); ++i) {
      const Vec2 corner = on.terrain->frame().origin + ToDouble(journey.corners[i]);
      if (!on.walls.IsLineClear(std::exchange(from, corner), corner, radius)) return false;
    }
  }
  return on.walls.IsLineClear(from, journey.goal, radius);
}

void Wayfinder::RequireLocation(int64_t location) const {
  Require(location >= 0 && location < std::ssize(locations_), "location ", location,
          " does not exist: the crowd has ", locations_.size());
}

void Wayfinder::RequireWalkable(int32_t layer, Vec2 point, std::string_view name,
                                std::optional<size_t> index) const {
  if (layer < 0 || ground(layer) == nullptr || ground(layer)->terrain->Contains(point)) return;
  const bool on_map = ground(layer)->terrain->frame().CellAt(point) >= 0;
  Refuse(name, index ? "[" + ToText(*index) + "]" : "", " is ", point, ", which is ",
         on_map ? "inside a wall" : "outside the terrain");
}

void Wayfinder::RequireFit(int32_t layer, float radius) const {
  if (layer >= 0 && ground(layer) != nullptr) ground(layer)->navigator.BodyClass(radius);
}

void Wayfinder::StepOutOfWalls(uint32_t place) {
  const Ground* on = ground(agents_.layers[place]);
  Vec2& position = agents_.positions[place];
  if (on == nullptr || on->terrain->Contains(position)) return;
  const auto walkable = on->NearestWalkable(position);
  position = walkable.value_or(position);
  if (!walkable) agents_.layers[place] = kInactiveLayer;
}

// Finds out whether its goal can still be reached, and stops it if its way there is broken.
void Wayfinder::Reconsider(uint32_t place, std::vector<uint32_t>& stranded) {
  Body& body = agents_.bodies[place];
  const Ground& on = *ground(agents_.layers[place]);
  StepOutOfWalls(place);
  const Vec2 position = agents_.positions[place];
  if (!body.Walking() && !body.Is(Body::kStranded)) return;
  const Vec2 goal = journeys_[body.rank].goal;
  const auto reaches = [&](float radius) {
    return agents_.layers[place] >= 0 && on.navigator.Reachable(position, goal, radius);
  };
  if (!reaches(agents_.presences[place].radius)) {
    if (!body.Is(Body::kStranded)) stranded.push_back(body.rank);
    body.Begin(Motion::kStand);
    body.Set(Body::kStranded);
    return;
  }
  body.Clear(Body::kStranded);
  if (body.motion == Motion::kByField && reaches(fields_[body.field].radius)) return;
  if (body.motion == Motion::kByField || (body.Walking() && !RouteIsClear(place)))
    body.motion = Motion::kStand;
}

void Wayfinder::SyncTerrain(int64_t tick, std::vector<uint32_t>& stranded) {
  std::vector<int32_t> edited;
  for (int32_t location = 0; location < std::ssize(locations_); ++location) {
    if (locations_[location] && (edit_pending_[location] != 0 ||
                                 locations_[location]->current() != ground(location)->terrain)) {
      edited.push_back(location);
    }
  }
  if (edited.empty()) return;
  Rebuild(edited);
  const ScopedInterruptCheck all_or_none(nullptr);
  for (const int32_t location : edited) edit_pending_[location] = 0;
  const auto was_edited = [&](int32_t layer) { return std::ranges::binary_search(edited, layer); };

  // Those whose way is broken are served first; the others may then find a better one.
  std::vector<uint32_t> unbroken;
  for (uint32_t rank = 0; rank < roster_.rank_count(); ++rank) {
    const uint32_t place = roster_.PlaceOf(rank);
    if (!was_edited(agents_.layers[place])) continue;
    const Body& body = agents_.bodies[place];
    const bool had_goal = body.Walking() || body.Is(Body::kStranded);
    Reconsider(place, stranded);
    if (!had_goal || body.Is(Body::kStranded) || body.motion == Motion::kByField) continue;
    if (body.Walking()) {
      unbroken.push_back(rank);
    } else {
      RequestRoute(rank, tick);
    }
  }
  for (const uint32_t rank : unbroken) RequestRoute(rank, tick);
}

void Wayfinder::TransferLocations(Archive& archive) {
  std::vector<uint8_t> has_terrain;
  std::vector<uint8_t> pending = edit_pending_;
  std::vector<std::shared_ptr<const Terrain>> terrains;
  for (size_t i = 0; i < locations_.size(); ++i) {
    terrains.push_back(locations_[i] ? locations_[i]->current() : nullptr);
    has_terrain.push_back(terrains[i] ? 1 : 0);
    if (terrains[i] && terrains[i] != grounds_[i]->terrain) pending[i] = 1;
  }
  archive(has_terrain, pending);
  archive.Check(pending.size() == has_terrain.size(), "the list of locations");
  std::vector<std::shared_ptr<SharedTerrain>> restored(has_terrain.size());
  for (size_t i = 0; i < has_terrain.size(); ++i) {
    if (has_terrain[i] == 0) continue;
    if (archive.reading()) {
      Terrain terrain;
      archive(terrain);
      restored[i] = std::make_shared<SharedTerrain>(std::move(terrain));
    } else if (archive.hashing()) {
      uint64_t version = terrains[i]->version();
      archive(version);
    } else {
      archive(const_cast<Terrain&>(*terrains[i]));  // Writing changes nothing.
    }
  }
  if (!archive.reading()) return;
  SetLocations(std::move(restored));
  edit_pending_ = std::move(pending);
}

void Wayfinder::Transfer(Archive& archive) {
  TransferLocations(archive);
  archive(fields_, journeys_, requests_, requests_served_);
  if (!archive.reading()) return;

  const auto exists = [&](int32_t location) {
    return location >= 0 && location < std::ssize(locations_);
  };
  archive.Check(journeys_.size() == agents_.size() && requests_served_ <= requests_.size() &&
                    fields_.size() <= kMaxFields,
                "the list of routes");
  for (const SharedField& field : fields_) {
    archive.Check(exists(field.location) && ground(field.location) != nullptr &&
                      kCoordinates.Holds(field.goal) && kRadii.Holds(field.radius),
                  "a shared field");
  }
  for (const Journey& journey : journeys_) {
    const auto in_range = [](Vec2f corner) { return kCoordinates.Holds(ToDouble(corner)); };
    archive.Check(
        kCoordinates.Holds(journey.goal) && std::ranges::all_of(journey.corners, in_range),
        "a route");
  }
  for (size_t place = 0; place < agents_.size(); ++place) {
    const Body& body = agents_.bodies[place];
    const int32_t layer = agents_.layers[place];
    archive.Check(layer == kInactiveLayer || exists(LocationOf(layer)), "an agent's location");
    RequireFit(LocationOf(layer), agents_.presences[place].radius);
    archive.Check(body.field < kMaxFields &&
                      (body.motion != Motion::kByField ||
                       (body.field < fields_.size() && fields_[body.field].location == layer)),
                  "an agent's field");
  }
  ComputeFields();
}

}  // namespace agmen::crowd
