#include "crowd/mover.h"

#include <algorithm>
#include <cmath>

#include "agmen/core/math.h"
#include "agmen/core/parallel.h"
#include "crowd/arrival.h"

namespace agmen::crowd {
namespace {

constexpr size_t kTaskSize = 4 * kBlockSize;
constexpr size_t kUsualEvents = 32;  // Of each kind, in one task.
constexpr int kSpotShift = kRangeBits - kSpotRangeBits;

// The inactive stay as they are, and ghosts walk straight through everything.
void MoveUnindexed(const Tick& tick, size_t begin, size_t end, Events& events) {
  for (size_t place = begin; place < end; ++place) {
    const uint32_t old_place = tick.index.order()[place];
    Body& body = tick.after.bodies[place] = tick.before.bodies[old_place];
    Vec2& position = tick.after.positions[place] = tick.before.positions[old_place];
    const int32_t layer = tick.after.layers[place] = tick.before.layers[old_place];
    tick.after.presences[place] = tick.presences[place];
    tick.after.velocities[place] = {};
    if (layer == kInactiveLayer || !body.Walking()) continue;
    const Vec2 offset = body.target - position;
    const Vec2 step =
        Normalized(offset) * std::min(Length(offset), body.max_speed * tick.settings.dt);
    position += step;
    tick.after.velocities[place] = ToFloat(step / tick.settings.dt);
    if (step != Vec2{}) body.heading = static_cast<float>(AngleOf(step));
    if (IsAtTarget(body, position)) Arrive(body, events);
  }
}

}  // namespace

void Mover::Publish(const Agents& agents, Vec2 origin, double lattice_step) {
  sightings_.resize(agents.size() + kMaxLanes);
  spots_.resize(agents.size() + kSpotPadding);
  presences_.resize(agents.size() + kMaxLanes);
  std::fill(sightings_.end() - kMaxLanes, sightings_.end(), Sighting{});
  std::fill(presences_.end() - kMaxLanes, presences_.end(), Presence{});
  ParallelFor(agents.size(), 8 * kTaskSize, [&](size_t begin, size_t end) {
    // Copied, since the compiler must assume that each store changes any of them.
    const Vec2 from = origin;
    const double steps_per_unit = 1 / lattice_step;
    const uint32_t* order = index_.order().data();
    const Vec2* positions = agents.positions.data();
    const Vec2f* velocities = agents.velocities.data();
    const Presence* old_presences = agents.presences.data();
    Sighting* sightings = sightings_.data();
    Spot* spots = spots_.data();
    Presence* presences = presences_.data();
    for (size_t place = begin; place < end; ++place) {
      const uint32_t old_place = order[place];
      const Vec2 steps = (positions[old_place] - from) * steps_per_unit;
      const auto x = static_cast<int32_t>(std::llrint(steps.x));
      const auto y = static_cast<int32_t>(std::llrint(steps.y));
      sightings[place] = {x, y, velocities[old_place]};
      spots[place] = Spot::Of(x, y, kSpotShift);
      presences[place] = old_presences[old_place];
    }
  });
}

void Mover::Advance(Agents& agents, Wayfinder& wayfinder, const CrowdSettings& settings,
                    const Census& census, int64_t number, Profile& profile) {
  profile.Begin("index");
  const SizeClasses sizes = census.sizes.Classify(census, settings.model.radius);
  // Offsets wrap round at 512 ranges, which must be beyond the largest agent's sight.
  const float range = std::max(
      {settings.model.neighbor_distance, 3 * sizes.largest_usual, census.largest_radius / 64});
  const double lattice_step = std::ldexp(1.0, std::ilogb(range) + 1 - kRangeBits);
  // A little wider than the range, for rounding; shifted, so round coordinates lie on no border.
  const double height = range * 1.001;
  const Vec2 corner = census.origin - Vec2{0.3183, 0.3183} * height;
  index_.Build(agents.positions, {height, height / kCellsPerRange, corner}, agents.layers);
  Publish(agents, census.origin, lattice_step);

  profile.Begin("move");
  // Velocities and presences were published whole, so only the other columns need a second copy.
  std::swap(agents.positions, spare_.positions);
  std::swap(agents.layers, spare_.layers);
  std::swap(agents.bodies, spare_.bodies);
  agents.ForEachColumn([&](auto& column) { column.resize(spare_.size()); });
  const Tick tick{settings,
                  census,
                  sizes,
                  number,
                  range,
                  static_cast<int32_t>(std::ldexp(range / lattice_step, -kSpotShift)),
                  lattice_step,
                  index_,
                  wayfinder,
                  spare_,
                  sightings_.data(),
                  spots_.data(),
                  presences_.data(),
                  large_agents_,
                  agents};
  large_agents_.Clear();
  if (census.largest_radius > sizes.largest_usual) large_agents_.Pair(tick);
  const size_t tasks = ChunkCount(agents.size(), kTaskSize);
  task_events_.resize(std::max(tasks, task_events_.size()));
  ParallelFor(agents.size(), kTaskSize, [&](size_t begin, size_t end) {
    Events& events = task_events_[begin / kTaskSize];
    for (auto* list : {&events.arrived, &events.lost}) list->reserve(kUsualEvents);
    const size_t placed = std::clamp(index_.placed(), begin, end);
    MoveAgents(tick, begin, placed, events);
    MoveUnindexed(tick, placed, end, events);
  });

  for (const auto list : {&Events::arrived, &Events::lost}) {
    std::vector<uint32_t>& all = events_.*list;
    all.clear();
    all.reserve(tasks * kUsualEvents);
    for (Events& events : task_events_) {
      all.insert(all.end(), (events.*list).begin(), (events.*list).end());
      (events.*list).clear();
    }
    std::ranges::sort(all);
  }
}

}  // namespace agmen::crowd
