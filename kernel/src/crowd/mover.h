#pragma once

#include <cstdint>
#include <vector>

#include "agmen/core/profile.h"
#include "agmen/core/spot.h"
#include "agmen/crowd/settings.h"
#include "agmen/space/stretches.h"
#include "crowd/agents.h"
#include "crowd/large_agents.h"
#include "crowd/sizes.h"
#include "crowd/wayfinder.h"

namespace agmen::crowd {

/// An agent as its neighbours see it. The position is a whole number of lattice steps, modulo 2^32:
/// the difference between two neighbours is exact in 32 bits wherever on Earth they are.
struct Sighting {
  int32_t x;
  int32_t y;
  Vec2f velocity;
};

/// Agents that one task moves together, so that its scratch stays in the first-level cache.
inline constexpr size_t kBlockSize = 256;

inline constexpr int64_t kCellsPerRange = 8;
/// A range is at most this many lattice steps.
inline constexpr int kRangeBits = 22;
/// And at most this many of a spot's steps.
inline constexpr int kSpotRangeBits = 13;
/// Spots are copied this many at a time, so as many can be read past the last.
inline constexpr size_t kSpotPadding = 32;

/// Something that the crowd must attend to after a tick, by rank.
struct Events {
  std::vector<uint32_t> arrived;
  std::vector<uint32_t> lost;  ///< They need a new route.
};

/// What is true of the crowd as a whole.
struct Census {
  Vec2 origin{};  ///< The first agent's start, so that results do not depend on where the scene is.
  float smallest_radius = 0;
  float largest_radius = 0;
  bool any_fixed = false;
  Sizes sizes{};  ///< It follows from the agents, so it is not stored.

  void Transfer(Archive& archive) { archive(origin, smallest_radius, largest_radius, any_fixed); }
};

/// All that one tick reads and writes. `before` is in last tick's order and the rest in this one's.
struct Tick {
  const CrowdSettings& settings;
  const Census& census;
  SizeClasses sizes;
  int64_t number;
  float range;
  int32_t spot_range;  ///< The range in the steps of a Spot.
  double lattice_step;
  const CellIndex& index;
  Wayfinder& wayfinder;
  const Agents& before;
  const Sighting* sightings;
  const Spot* spots;
  const Presence* presences;
  const LargeAgents& large_agents;
  Agents& after;
};

/// Steers, avoids and integrates the indexed agents at places [begin, end).
void MoveAgents(const Tick& tick, size_t begin, size_t end, Events& events);

/// Runs the movement tick and keeps its scratch.
class Mover {
 public:
  void Advance(Agents& agents, Wayfinder& wayfinder, const CrowdSettings& settings,
               const Census& census, int64_t number, Profile& profile);
  /// Those of the last tick, in rank order.
  const Events& events() const { return events_; }
  const CellIndex& index() const { return index_; }
  /// Visits the places of those who were within a range of a box as the last tick began.
  template <class Visit>
  void ForEachNear(int32_t location, Vec2 low, Vec2 high, const Visit& visit) const {
    if (index_.placed() == 0) return;  // Before the first tick it has no shape either.
    const CellShape& shape = index_.shape();
    const CellRectangle cells{shape.RowOf(low.y) - 1, shape.RowOf(high.y) + 1,
                              shape.ColumnOf(low.x) - kCellsPerRange,
                              shape.ColumnOf(high.x) + kCellsPerRange};
    ForEachRunIn(index_, location, cells, [&](Places run) {
      for (uint32_t place = run.begin; place < run.end; ++place) visit(place);
    });
  }

 private:
  void Publish(const Agents& agents, Vec2 origin, double lattice_step);

  CellIndex index_;
  Buffer<Sighting> sightings_;
  Buffer<Spot> spots_;
  Buffer<Presence> presences_;
  LargeAgents large_agents_;
  Agents spare_;
  std::vector<Events> task_events_;
  Events events_;
};

}  // namespace agmen::crowd
