#include "crowd/doorways.h"

#include <algorithm>

#include "agmen/core/random.h"
#include "crowd/limits.h"
#include "crowd/state.h"
#include "space/index_sort.h"

namespace agmen::crowd {
namespace {

bool Encloses(std::span<const Vec2> outline, Vec2 point) {
  bool inside = false;
  Vec2 from = outline.back();
  for (const Vec2 to : outline) {
    if ((from.y > point.y) != (to.y > point.y) &&
        (Cross(to - from, point - from) > 0) == (to.y > from.y))
      inside = !inside;
    from = to;
  }
  return inside;
}

void ValidateArea(const Area& area, const Wayfinder& wayfinder) {
  wayfinder.RequireLocation(area.location);
  Require(area.outline.size() >= 3, "area needs at least 3 corners, got ", area.outline.size());
  RequireAllWithin(area.outline, kCoordinates, "area");
  const PointBox box = index_sort::BoundsOf(area.outline);
  Require(box.low.x < box.high.x && box.low.y < box.high.y, "area must not be empty");
}

void ValidateSource(const AgentSource& source, const Wayfinder& wayfinder) {
  ValidateArea(source.area, wayfinder);
  RequireAllWithin(std::span(&source.goal, 1), kCoordinates, "goal");
  RequireWithin(source.rate, {1e-9, 1e6}, "rate");
  Require(source.count >= 0, "count must not be negative, got ", source.count);
  RequireWithin(source.radius, kRadii, "radius");
  wayfinder.RequireFit(source.area.location, source.radius);
  RequireWithin(source.max_speed, kSpeeds, "max_speed");
}

bool HasRoom(const State& state, const AgentSource& source, Vec2 spot, size_t first_new) {
  const int32_t location = source.area.location;
  const Ground* ground = state.wayfinder.ground(location);
  if (!Encloses(source.area.outline, spot)) return false;
  if (ground != nullptr &&
      !(ground->terrain->Contains(spot) && ground->walls.IsClear(spot, source.radius)))
    return false;
  bool free = true;
  const auto check = [&](size_t place) {
    free = free && (state.agents.layers[place] != location ||
                    Distance(state.agents.positions[place], spot) >=
                        source.radius + state.agents.presences[place].radius);
  };
  const Vec2 reach = Vec2{1, 1} * static_cast<double>(source.radius + state.census.largest_radius);
  state.mover.ForEachNear(location, spot - reach, spot + reach, check);
  for (size_t place = first_new; place < state.agents.size(); ++place) check(place);
  return free;
}

}  // namespace

int64_t Doorways::AddExit(Area area, const Wayfinder& wayfinder) {
  ValidateArea(area, wayfinder);
  exits_.push_back(std::move(area));
  return std::ssize(exits_) - 1;
}

void Doorways::AddSource(AgentSource source, const Wayfinder& wayfinder, int64_t tick) {
  ValidateSource(source, wayfinder);
  wayfinder.RequireWalkable(source.area.location, source.goal, "goal");
  sources_.push_back({std::move(source), tick, 0});
}

void Doorways::Validate(const Wayfinder& wayfinder) const {
  for (const Area& exit : exits_) ValidateArea(exit, wayfinder);
  for (const RunningSource& running : sources_) {
    ValidateSource(running.source, wayfinder);
    Require(running.first_tick >= 0 && running.added >= 0,
            "the snapshot is damaged: a source is not valid");
  }
}

void Doorways::LetOut(State& state, int64_t tick) {
  const auto earlier = std::ssize(departures_);
  for (int64_t exit = 0; exit < std::ssize(exits_); ++exit) {
    const Area& area = exits_[exit];
    const PointBox box = index_sort::BoundsOf(area.outline);
    state.mover.ForEachNear(area.location, box.low, box.high, [&](uint32_t place) {
      if (state.agents.layers[place] != area.location ||
          !Encloses(area.outline, state.agents.positions[place]))
        return;
      const uint32_t rank = state.agents.bodies[place].rank;
      departures_.push_back({state.roster.IdOf(rank), exit,
                             static_cast<double>(tick + 1) * state.settings.dt,
                             state.agents.positions[place]});
      state.Dismiss(rank);
    });
  }
  std::ranges::sort(departures_.begin() + earlier, departures_.end(), {}, &Departure::id);
}

void Doorways::LetIn(State& state, RunningSource& running, uint64_t key, int64_t tick,
                     size_t first_new) {
  constexpr int kMostMisses = 16;  // In one tick.
  const AgentSource& source = running.source;
  const double due =
      static_cast<double>(tick - running.first_tick) * state.settings.dt * source.rate;
  const PointBox box = index_sort::BoundsOf(source.area.outline);
  RandomStream random{key};
  for (int misses = 0; misses < kMostMisses && static_cast<double>(running.added) <= due &&
                       running.added < source.count && state.agents.size() < Crowd::kMaxAgents;) {
    const Vec2 spot{random.Uniform(box.low.x, box.high.x), random.Uniform(box.low.y, box.high.y)};
    if (!HasRoom(state, source, spot, first_new)) {
      ++misses;
      continue;
    }
    const uint32_t rank = state.Enrol(source.area.location, spot, source.radius, source.max_speed);
    if (!state.wayfinder.Send(rank, source.goal, source.radius, tick)) {
      state.wayfinder.journeys()[rank].goal = source.goal;
      state.agents.bodies.back().Set(Body::kStranded);
    }
    ++running.added;
  }
}

void Doorways::Operate(State& state, int64_t tick) {
  LetOut(state, tick);
  const size_t first_new = state.agents.size();
  for (size_t i = 0; i < sources_.size(); ++i) {
    LetIn(state, sources_[i], RandomBits(state.settings.seed, tick, i), tick, first_new);
  }
  state.Tidy();
}

}  // namespace agmen::crowd
