// Changing a crowd. Each command checks all its arguments before it changes anything.
#include <algorithm>

#include "agmen/core/error.h"
#include "agmen/core/math.h"
#include "agmen/crowd/crowd.h"
#include "crowd/limits.h"
#include "crowd/state.h"

namespace agmen {
namespace {

using crowd::Body;
using crowd::kCoordinates;
using crowd::Motion;
using crowd::Range;
using crowd::State;

constexpr Range kArrivalRadii{0, crowd::kLengths.high};

template <class T>
void RequireEach(std::span<const T> values, size_t count, Range range, std::string_view name) {
  Require(values.size() == count, name, " must have one value for each of ", count, " agents, got ",
          values.size());
  crowd::RequireAllWithin(values, range, name);
}

template <class T>
void RequireNoneOrEach(std::span<const T> values, size_t count, Range range,
                       std::string_view name) {
  if (!values.empty()) RequireEach(values, count, range, name);
}

void RequireLocations(const State& state, std::span<const int64_t> locations, size_t count) {
  Require(locations.empty() || locations.size() == count,
          "location must have one value for each of ", count, " agents");
  for (const int64_t location : locations) {
    if (location != Crowd::kNowhere) state.wayfinder.RequireLocation(location);
  }
}

std::vector<uint32_t> RanksOf(const State& state, std::span<const AgentId> ids) {
  std::vector<uint32_t> ranks(ids.size());
  std::ranges::transform(ids, ranks.begin(), [&](AgentId id) { return state.roster.RankOf(id); });
  return ranks;
}

void RequireDistinct(const State& state, std::span<const uint32_t> ranks) {
  if (std::ranges::adjacent_find(ranks, std::greater_equal{}) == ranks.end()) return;
  std::vector<bool> seen(state.roster.rank_count());
  for (const uint32_t rank : ranks) {
    if (seen[rank]) Refuse("ids holds ", state.roster.IdOf(rank), " twice");
    seen[rank] = true;
  }
}

// Calls change(i, place) for each id, once all of them are known to exist.
template <class Change>
void ForEachAgent(State& state, std::span<const AgentId> ids, const Change& change) {
  const std::vector<uint32_t> ranks = RanksOf(state, ids);
  for (size_t i = 0; i < ranks.size(); ++i) change(i, state.roster.PlaceOf(ranks[i]));
}

void Relocate(State& state, uint32_t place, int32_t location, Vec2 position) {
  state.agents.layers[place] = location;
  state.agents.positions[place] = position;
  state.agents.velocities[place] = {};
  state.Halt(place);
}

}  // namespace

std::vector<AgentId> Crowd::Add(const NewAgents& agents) {
  State& state = *state_;
  const size_t count = agents.positions.size();
  Require(count <= Crowd::kMaxAgents - state.agents.size(), "a crowd holds at most ",
          Crowd::kMaxAgents, " agents");
  RequireEach(agents.positions, count, kCoordinates, "positions");
  RequireNoneOrEach(agents.goals, count, kCoordinates, "goal");
  RequireNoneOrEach(agents.radii, count, crowd::kRadii, "radius");
  RequireNoneOrEach(agents.max_speeds, count, crowd::kSpeeds, "max_speed");
  RequireNoneOrEach(agents.arrival_radii, count, kArrivalRadii, "arrival_radius");
  RequireLocations(state, agents.locations, count);
  if (agents.locations.empty() && count > 0) state.wayfinder.RequireLocation(0);
  SyncTerrain();
  const auto location = [&](size_t i) {
    return agents.locations.empty() ? 0 : static_cast<int32_t>(agents.locations[i]);
  };
  for (size_t i = 0; i < count; ++i) {
    state.wayfinder.RequireWalkable(location(i), agents.positions[i], "positions", i);
    if (!agents.radii.empty()) state.wayfinder.RequireFit(location(i), agents.radii[i]);
    if (!agents.goals.empty())
      state.wayfinder.RequireWalkable(location(i), agents.goals[i], "goal", i);
  }

  if (count > state.agents.size()) {
    state.agents.ForEachColumn([&](auto& column) { column.reserve(column.size() + count); });
    state.wayfinder.journeys().reserve(state.agents.size() + count);
  }
  const AvoidanceModel& model = state.settings.model;
  std::vector<uint32_t> ranks(count);
  std::vector<AgentId> ids(count);
  for (size_t i = 0; i < count; ++i) {
    ranks[i] = state.Enrol(location(i), agents.positions[i],
                           agents.radii.empty() ? model.radius : agents.radii[i],
                           agents.max_speeds.empty() ? model.max_speed : agents.max_speeds[i]);
    ids[i] = state.roster.IdOf(ranks[i]);
  }
  try {
    if (!agents.goals.empty())
      state.wayfinder.SendAll(ranks, agents.goals, agents.arrival_radii, tick());
  } catch (const std::exception&) {
    Remove(ids);
    throw;
  }
  return ids;
}

void Crowd::Remove(std::span<const AgentId> ids) {
  for (const uint32_t rank : RanksOf(*state_, ids)) state_->Dismiss(rank);
  state_->Tidy();
}

void Crowd::SetGoals(std::span<const AgentId> ids, std::span<const Vec2> goals,
                     std::span<const float> arrival_radii) {
  State& state = *state_;
  RequireEach(goals, ids.size(), kCoordinates, "goals");
  RequireNoneOrEach(arrival_radii, ids.size(), kArrivalRadii, "arrival_radius");
  const std::vector<uint32_t> ranks = RanksOf(state, ids);
  RequireDistinct(state, ranks);
  SyncTerrain();
  for (size_t i = 0; i < ranks.size(); ++i) {
    state.wayfinder.RequireWalkable(state.agents.layers[state.roster.PlaceOf(ranks[i])], goals[i],
                                    "goals", i);
  }
  state.wayfinder.SendAll(ranks, goals, arrival_radii, tick());
}

void Crowd::SetPreferredVelocities(std::span<const AgentId> ids, std::span<const Vec2> velocities) {
  RequireEach(velocities, ids.size(), crowd::kVelocities, "velocities");
  ForEachAgent(*state_, ids, [&](size_t i, uint32_t place) {
    Body& body = state_->agents.bodies[place];
    body.Begin(Motion::kVelocity);
    body.target = velocities[i];
    body.impatience = 0;
  });
}

void Crowd::Steer(std::span<const AgentId> ids, const steering::Blend& blend) {
  RequireDistinct(*state_, RanksOf(*state_, ids));
  state_->steered.Add(*state_, blend, ids);
}

void Crowd::SetVelocities(std::span<const AgentId> ids, std::span<const Vec2> velocities) {
  RequireEach(velocities, ids.size(), crowd::kVelocities, "velocities");
  ForEachAgent(*state_, ids, [&](size_t i, uint32_t place) {
    state_->agents.velocities[place] = ToFloat(velocities[i]);
  });
}

void Crowd::SetMaxSpeeds(std::span<const AgentId> ids, std::span<const float> speeds) {
  RequireEach(speeds, ids.size(), crowd::kSpeeds, "max_speed");
  ForEachAgent(*state_, ids, [&](size_t i, uint32_t place) {
    state_->agents.bodies[place].max_speed = speeds[i];
  });
}

void Crowd::SetPositions(std::span<const AgentId> ids, std::span<const Vec2> positions,
                         std::span<const int64_t> locations) {
  State& state = *state_;
  RequireEach(positions, ids.size(), kCoordinates, "positions");
  RequireLocations(state, locations, ids.size());
  const std::vector<uint32_t> ranks = RanksOf(state, ids);
  RequireDistinct(state, ranks);
  SyncTerrain();
  const auto layer_for = [&](size_t i) {
    return locations.empty() ? state.agents.layers[state.roster.PlaceOf(ranks[i])]
                             : static_cast<int32_t>(locations[i]);
  };
  for (size_t i = 0; i < ranks.size(); ++i) {
    state.wayfinder.RequireWalkable(layer_for(i), positions[i], "positions", i);
    if (!locations.empty()) state.wayfinder.RequireFit(layer_for(i), Radius(ids[i]));
  }

  std::vector<uint32_t> resent;
  std::vector<Vec2> goals;
  std::vector<float> arrival_radii;
  for (size_t i = 0; i < ranks.size(); ++i) {
    const uint32_t place = state.roster.PlaceOf(ranks[i]);
    const Body& body = state.agents.bodies[place];
    state.agents.positions[place] = positions[i];
    if (layer_for(i) != state.agents.layers[place])
      Relocate(state, place, layer_for(i), positions[i]);
    // A straight walk over an open plane needs no new plan.
    const int32_t layer = state.agents.layers[place];
    const bool on_terrain = layer >= 0 && state.wayfinder.ground(layer) != nullptr;
    if (!body.HasGoal() || (!on_terrain && body.Walking() && body.flags == 0)) continue;
    resent.push_back(ranks[i]);
    goals.push_back(state.wayfinder.journeys()[ranks[i]].goal);
    arrival_radii.push_back(body.arrival_radius);
  }
  state.wayfinder.SendAll(resent, goals, arrival_radii, tick());
}

void Crowd::HaltAll(std::span<const AgentId> ids) {
  ForEachAgent(*state_, ids, [&](size_t /*i*/, uint32_t place) { state_->Halt(place); });
}

bool Crowd::SetGoal(AgentId id, Vec2 goal, float arrival_radius) {
  RequireEach<Vec2>({&goal, 1}, 1, kCoordinates, "goal");
  crowd::RequireWithin(arrival_radius, kArrivalRadii, "arrival_radius");
  return state_->wayfinder.Send(state_->roster.RankOf(id), goal, arrival_radius, tick());
}

void Crowd::Halt(AgentId id) { state_->Halt(state_->PlaceOf(id)); }

void Crowd::Place(AgentId id, int32_t location, Vec2 position) {
  const int64_t wide_location = location;
  RequireLocations(*state_, {&wide_location, 1}, 1);
  RequireEach<Vec2>({&position, 1}, 1, kCoordinates, "position");
  state_->wayfinder.RequireWalkable(location, position, "position");
  state_->wayfinder.RequireFit(location, Radius(id));
  Relocate(*state_, state_->PlaceOf(id), location, position);
}

void Crowd::SetMaxSpeed(AgentId id, float speed) {
  crowd::RequireWithin(speed, crowd::kSpeeds, "max_speed");
  state_->agents.bodies[state_->PlaceOf(id)].max_speed = speed;
}

void Crowd::SetHeading(AgentId id, float heading) {
  Require(std::isfinite(heading), "heading must be finite, got ", heading);
  state_->agents.bodies[state_->PlaceOf(id)].heading = static_cast<float>(WrapAngle(heading));
}

void Crowd::SetFixed(AgentId id, bool fixed) {
  state_->agents.presences[state_->PlaceOf(id)].pressure = fixed ? crowd::Presence::kFixed : 0;
  state_->census.any_fixed |= fixed;
}

void Crowd::SetGhost(AgentId id, bool ghost) {
  const uint32_t place = state_->PlaceOf(id);
  int32_t& layer = state_->agents.layers[place];
  if (layer == crowd::kInactiveLayer || ghost == (layer < 0)) return;
  layer = crowd::FlipGhost(layer);
  state_->Halt(place);
  if (!ghost) state_->wayfinder.StepOutOfWalls(place);
}

}  // namespace agmen
