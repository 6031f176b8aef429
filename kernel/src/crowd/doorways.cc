#include "crowd/doorways.h"

#include <algorithm>

#include "agmen/core/random.h"
#include "crowd/limits.h"
#include "crowd/state.h"

namespace agmen::crowd {
namespace {

struct Box {
  Vec2 low;
  Vec2 high;
};

Box BoxRound(std::span<const Vec2> outline) {
  Box box{outline[0], outline[0]};
  for (const Vec2 point : outline) {
    box = {{std::min(box.low.x, point.x), std::min(box.low.y, point.y)},
           {std::max(box.high.x, point.x), std::max(box.high.y, point.y)}};
  }
  return box;
}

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
  const Box box = BoxRound(area.outline);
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

// Visits the places of those who were within the index's range of a box as the tick began.
template <class Visit>
void ForEachNear(const CellIndex& index, int32_t location, Box box, const Visit& visit) {
  const CellShape& shape = index.shape();
  const std::span<const CellIndex::Strip> strips = index.strips();
  for (size_t i = index.FirstStripFrom(location, shape.RowOf(box.low.y) - 1); i < strips.size();
       ++i) {
    if (strips[i].layer != location || strips[i].row > shape.RowOf(box.high.y) + 1) break;
    const uint32_t end =
        index.FirstPlaceFrom(strips[i], shape.ColumnOf(box.high.x) + kCellsPerRange + 1);
    for (uint32_t place =
             index.FirstPlaceFrom(strips[i], shape.ColumnOf(box.low.x) - kCellsPerRange);
         place < end; ++place) {
      visit(place);
    }
  }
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
  const Vec2 body{source.radius, source.radius};
  ForEachNear(state.mover.index(), location, {spot - body, spot + body}, check);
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
    ForEachNear(state.mover.index(), area.location, BoxRound(area.outline), [&](uint32_t place) {
      if (state.agents.layers[place] != area.location ||
          !Encloses(area.outline, state.agents.positions[place]))
        return;
      const uint32_t rank = state.agents.bodies[place].rank;
      departures_.push_back(
          {state.roster.IdOf(rank), exit, static_cast<double>(tick + 1) * state.settings.dt});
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
  const Box box = BoxRound(source.area.outline);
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

int agmen::Crowd::CountNear(int32_t location, Vec2 point, double distance) const {
  const crowd::Agents& agents = state_->agents;
  const Vec2 reach{distance, distance};
  int count = 0;
  crowd::ForEachNear(state_->mover.index(), location, {point - reach, point + reach},
                     [&](size_t place) {
                       count += place < agents.size() && agents.layers[place] == location &&
                                Distance(agents.positions[place], point) < distance;
                     });
  return count;
}
