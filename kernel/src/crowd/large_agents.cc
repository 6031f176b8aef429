#include "crowd/large_agents.h"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "agmen/core/parallel.h"
#include "agmen/space/stretches.h"
#include "crowd/mover.h"

namespace agmen::crowd {
namespace {

constexpr size_t kTaskSize = 4096;
// In a pile it looks at an even sample, of this many for each range of a strip's length.
constexpr int64_t kMostPerRange = 64;

// From one's centre to the other's edge.
float DistanceToEdge(const Tick& tick, uint32_t from, uint32_t to) {
  const auto steps = [](int32_t a, int32_t b) {
    return static_cast<float>(static_cast<int32_t>(int64_t{b} - a));
  };
  const Sighting& a = tick.sightings[from];
  const Sighting& b = tick.sightings[to];
  return Length(Vec2f{steps(a.x, b.x), steps(a.y, b.y)}) * static_cast<float>(tick.lattice_step) -
         tick.presences[to].radius;
}

}  // namespace

// Each pair is found by its larger member.
void LargeAgents::FindPartners(const Tick& tick, uint32_t place, std::vector<Partner>& found) {
  const CellIndex& index = tick.index;
  const CellIndex::Strip& own = index.strips()[index.StripAt(place)];
  const float radius = tick.presences[place].radius;
  const int64_t ranges = static_cast<int64_t>(2 * radius / tick.range) + 2;
  const int64_t column = index.columns()[place];
  const CellRectangle round{own.row - ranges, own.row + ranges, column - ranges * kCellsPerRange,
                            column + ranges * kCellsPerRange};
  ForEachRunIn(index, own.layer, round, [&](Places run) {
    const uint32_t stride = 1 + run.size() / (2 * ranges * kMostPerRange);
    for (uint32_t other = run.begin; other < run.end; other += stride) {
      if (std::tie(tick.presences[other].radius, other) >= std::tie(radius, place) ||
          DistanceToEdge(tick, place, other) > radius + tick.range) {
        continue;
      }
      found.push_back({place, other, nullptr});
      found.push_back({other, place, nullptr});
    }
  });
}

void LargeAgents::Pair(const Tick& tick) {
  const size_t count = tick.index.placed();
  const size_t tasks = ChunkCount(count, kTaskSize);
  first_.resize(count);
  task_partners_.resize(std::max(tasks, task_partners_.size()));
  ParallelFor(count, kTaskSize, [&](size_t begin, size_t end) {
    std::vector<Partner>& found = task_partners_[begin / kTaskSize];
    found.clear();
    for (size_t place = begin; place < end; ++place) {
      first_[place] = nullptr;
      if (tick.presences[place].radius > tick.sizes.largest_usual) FindPartners(tick, place, found);
    }
  });
  ParallelTasks(tasks, [&](size_t task) {
    for (Partner& partner : task_partners_[task]) {
      partner.next =
          std::atomic_ref(first_[partner.of]).exchange(&partner, std::memory_order_relaxed);
    }
  });
}

void LargeAgents::Rerank(const Tick& tick, uint32_t place, std::span<int32_t> nearest) const {
  std::array<std::pair<float, uint32_t>, kMaxNeighbors + 1> ranked;
  size_t count = 0;
  const auto consider = [&](uint32_t other) {
    const std::pair entry{DistanceToEdge(tick, place, other), other};
    size_t rank = count;
    while (rank > 0 && entry < ranked[rank - 1]) --rank;
    if (rank > 0 && entry == ranked[rank - 1]) return;
    std::shift_right(&ranked[rank], ranked.data() + count + 1, 1);
    ranked[rank] = entry;
    count = std::min(count + 1, nearest.size());
  };
  for (const uint32_t other : nearest) {
    if (other != place) consider(other);
  }
  for (const Partner* partner = first_[place]; partner != nullptr; partner = partner->next)
    consider(partner->place);
  for (size_t rank = 0; rank < count; ++rank)
    nearest[rank] = static_cast<int32_t>(ranked[rank].second);
}

}  // namespace agmen::crowd
