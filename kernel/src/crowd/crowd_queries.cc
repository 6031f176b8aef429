// Reading a crowd.
#include <algorithm>
#include <limits>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"
#include "agmen/crowd/crowd.h"
#include "crowd/state.h"

namespace agmen {
namespace {

using crowd::Body;
using crowd::State;

// `read(place)` for every agent, in id order.
template <class Read>
auto InIdOrder(const State& state, const Read& read) {
  std::vector<decltype(read(0))> values(state.agents.size());
  const std::span<const uint32_t> places = state.roster.places();
  ParallelFor(values.size(), 16'384, [&](size_t begin, size_t end) {
    for (size_t rank = begin; rank < end; ++rank) values[rank] = read(places[rank]);
  });
  if (state.roster.size() == values.size()) return values;
  size_t kept = 0;
  for (uint32_t rank = 0; rank < values.size(); ++rank) {
    if (!state.roster.removed(rank)) values[kept++] = values[rank];
  }
  values.resize(kept);
  return values;
}

std::vector<uint8_t> Flags(const State& state, uint8_t flag) {
  return InIdOrder(
      state, [&](size_t place) -> uint8_t { return state.agents.bodies[place].Is(flag) ? 1 : 0; });
}

const crowd::Ground& GroundOf(const State& state, int32_t location) {
  state.wayfinder.RequireLocation(location);
  const crowd::Ground* ground = state.wayfinder.ground(location);
  if (ground == nullptr) Refuse("location ", location, " is an open plane");
  return *ground;
}

}  // namespace

Vec2 Crowd::Position(AgentId id) const { return state_->agents.positions[state_->PlaceOf(id)]; }
Vec2f Crowd::Velocity(AgentId id) const { return state_->agents.velocities[state_->PlaceOf(id)]; }
float Crowd::Heading(AgentId id) const {
  return state_->agents.bodies[state_->PlaceOf(id)].heading;
}
float Crowd::Radius(AgentId id) const {
  return state_->agents.presences[state_->PlaceOf(id)].radius;
}
int32_t Crowd::Location(AgentId id) const {
  return crowd::LocationOf(state_->agents.layers[state_->PlaceOf(id)]);
}
bool Crowd::WaitingForRoute(AgentId id) const {
  return state_->agents.bodies[state_->PlaceOf(id)].Is(Body::kWaiting);
}

int Crowd::CountNear(int32_t location, Vec2 point, double distance) const {
  const crowd::Agents& agents = state_->agents;
  const Vec2 reach{distance, distance};
  int count = 0;
  state_->mover.ForEachNear(location, point - reach, point + reach, [&](size_t place) {
    count += place < agents.size() && agents.layers[place] == location &&
             Distance(agents.positions[place], point) < distance;
  });
  return count;
}

size_t Crowd::size() const { return state_->roster.size(); }

std::vector<AgentId> Crowd::Ids() const {
  std::vector<AgentId> ids;
  ids.reserve(size());
  for (uint32_t rank = 0; rank < state_->roster.rank_count(); ++rank) {
    if (!state_->roster.removed(rank)) ids.push_back(state_->roster.IdOf(rank));
  }
  return ids;
}

std::vector<Vec2> Crowd::Positions() const {
  return InIdOrder(*state_, [&](size_t place) { return state_->agents.positions[place]; });
}
std::vector<Vec2f> Crowd::Velocities() const {
  return InIdOrder(*state_, [&](size_t place) { return state_->agents.velocities[place]; });
}
std::vector<float> Crowd::Headings() const {
  return InIdOrder(*state_, [&](size_t place) { return state_->agents.bodies[place].heading; });
}
std::vector<float> Crowd::Radii() const {
  return InIdOrder(*state_, [&](size_t place) { return state_->agents.presences[place].radius; });
}
std::vector<float> Crowd::MaxSpeeds() const {
  return InIdOrder(*state_, [&](size_t place) { return state_->agents.bodies[place].max_speed; });
}
std::vector<int32_t> Crowd::Locations() const {
  return InIdOrder(*state_,
                   [&](size_t place) { return crowd::LocationOf(state_->agents.layers[place]); });
}
std::vector<uint8_t> Crowd::ArrivedFlags() const { return Flags(*state_, Body::kArrived); }
std::vector<uint8_t> Crowd::StrandedFlags() const { return Flags(*state_, Body::kStranded); }

std::vector<Vec2> Crowd::Goals() const {
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  return InIdOrder(*state_, [&](size_t place) {
    const Body& body = state_->agents.bodies[place];
    return body.HasGoal() ? state_->wayfinder.journeys()[body.rank].goal : Vec2{kNone, kNone};
  });
}

std::span<const AgentId> Crowd::arrivals() const { return state_->arrivals; }
std::span<const AgentId> Crowd::stranded() const { return state_->stranded; }
std::span<const Departure> Crowd::departures() const { return state_->doorways.departures(); }
std::span<const uint64_t> Crowd::route_waits() const { return state_->wayfinder.route_waits(); }

const Terrain& Crowd::terrain(int32_t location) const {
  return *GroundOf(*state_, location).terrain;
}
const Walls& Crowd::walls(int32_t location) const { return GroundOf(*state_, location).walls; }
const Navigator& Crowd::navigator(int32_t location) const {
  return GroundOf(*state_, location).navigator;
}
const std::vector<std::shared_ptr<SharedTerrain>>& Crowd::locations() const {
  return state_->wayfinder.locations();
}
const CrowdSettings& Crowd::settings() const { return state_->settings; }

}  // namespace agmen
