#include "crowd/state.h"

#include <algorithm>

#include "crowd/limits.h"

namespace agmen::crowd {
namespace {

bool IsSane(const Agents& agents, size_t place, const Census& census) {
  constexpr Range kRoaming{4 * kCoordinates.low, 4 * kCoordinates.high};
  constexpr Range kSmall{-1e7, 1e7};
  const Body& body = agents.bodies[place];
  const Presence& presence = agents.presences[place];
  return kRoaming.Holds(agents.positions[place]) && kRoaming.Holds(body.target) &&
         kSmall.Holds(ToDouble(agents.velocities[place])) &&
         kSmall.Holds(ToDouble(presence.wish)) && (!body.Driven() || kSmall.Holds(body.target)) &&
         kSpeeds.Holds(body.max_speed) && kSmall.Holds(body.heading) &&
         kSmall.Holds(body.impatience) && kSmall.Holds(body.arrival_radius) &&
         kSmall.Holds(presence.pressure) && body.motion <= Motion::kByField &&
         kRadii.Holds(presence.radius) && presence.radius <= census.largest_radius;
}

}  // namespace

uint32_t State::Enrol(int32_t location, Vec2 position, float radius, float max_speed) {
  if (agents.size() == 0) census = {position, radius, radius, false};
  census.smallest_radius = std::min(census.smallest_radius, radius);
  census.largest_radius = std::max(census.largest_radius, radius);
  census.sizes.Add(radius);
  const uint32_t rank = roster.Enrol();
  agents.positions.push_back(position);
  agents.velocities.push_back({});
  agents.layers.push_back(location);
  agents.bodies.push_back({position, max_speed, 0, 0, radius, rank, 0, Motion::kStand, 0});
  agents.presences.push_back({radius, 0, {}});
  wayfinder.journeys().emplace_back();
  return rank;
}

void State::Halt(uint32_t place) {
  agents.bodies[place].Begin(Motion::kStand);
  agents.bodies[place].impatience = 0;
  agents.presences[place].wish = {};
  agents.presences[place].pressure = std::min(agents.presences[place].pressure, 0.0F);
}

void State::Dismiss(uint32_t rank) {
  const uint32_t place = roster.PlaceOf(rank);
  Halt(place);
  agents.layers[place] = kInactiveLayer;
  roster.Remove(rank);
}

void State::CountSizes() {
  census.sizes = {};
  for (const Presence& presence : agents.presences) census.sizes.Add(presence.radius);
}

void State::Tidy() {
  if (!roster.WantsCompacting()) return;
  const std::vector<uint32_t> new_ranks = roster.Compact();
  std::vector<uint32_t> kept_places;
  for (uint32_t place = 0; place < agents.size(); ++place) {
    uint32_t& rank = agents.bodies[place].rank;
    rank = new_ranks[rank];
    if (rank != Roster::kGone) kept_places.push_back(place);
  }
  agents.ForEachColumn([&](auto& column) {
    for (size_t i = 0; i < kept_places.size(); ++i) column[i] = column[kept_places[i]];
    column.resize(kept_places.size());
  });
  CountSizes();
  std::vector<Journey>& journeys = wayfinder.journeys();
  for (size_t rank = 0; rank < new_ranks.size(); ++rank) {
    if (new_ranks[rank] != Roster::kGone) std::swap(journeys[new_ranks[rank]], journeys[rank]);
  }
  journeys.resize(kept_places.size());
  for (uint32_t& rank : newly_stranded) rank = new_ranks[rank];
  std::erase(newly_stranded, Roster::kGone);
}

void State::Transfer(Archive& archive) {
  archive(settings, census);
  agents.ForEachColumn([&](auto& column) { archive(column); });
  if (archive.reading()) {
    archive.Check(kCoordinates.Holds(census.origin) &&
                      Range{0, kRadii.high}.Holds(census.largest_radius) &&
                      Range{0, census.largest_radius}.Holds(census.smallest_radius),
                  "the crowd's extent");
    agents.ForEachColumn(
        [&](auto& column) { archive.Check(column.size() == agents.size(), "a column's length"); });
    for (size_t place = 0; place < agents.size(); ++place)
      archive.Check(IsSane(agents, place, census), "an agent");
    CountSizes();
  }
  archive(roster, wayfinder, steered, doorways, newly_stranded, arrivals, stranded);
  if (!archive.reading()) return;
  archive.Check(
      std::ranges::all_of(newly_stranded, [&](uint32_t rank) { return rank < agents.size(); }),
      "a stranded agent");
  doorways.Validate(wayfinder);
}

}  // namespace agmen::crowd
