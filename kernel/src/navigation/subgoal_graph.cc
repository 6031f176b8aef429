#include "navigation/subgoal_graph.h"

#include <atomic>
#include <numeric>

#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "navigation/best_first.h"
#include "navigation/cell_bits.h"

namespace agmen {
namespace {

constexpr size_t kNodeChunk = 512;
/// Below this many nodes a search is short without landmarks.
constexpr int32_t kFewNodes = 24;

SubgoalGraph::Spot Moved(SubgoalGraph::Spot spot, int step, int32_t count) {
  return {spot.x + kStepX[step] * count, spot.y + kStepY[step] * count};
}

}  // namespace

SubgoalGraph::SubgoalGraph(const GridGraph& grid, const Regions& regions)
    : grid_(grid), subgoals_(TurningCells(grid)) {
  const GridFrame& frame = grid.frame();
  const size_t count = subgoals_.Count();
  if (count > std::max<size_t>(1 << 17, frame.cell_count() / 16)) return;

  row_stops_ = BlockedCells(grid);
  lines_ = BitGrid(std::max(frame.width, frame.height), 2);
  spots_.reserve(count);
  rates_.reserve(count);
  for (int32_t y = 0; y < frame.height; ++y) {
    subgoals_.ForEachInRow(y, [&](int32_t x) {
      row_stops_.Set(x, y);
      lines_.Set(x, 0);
      lines_.Set(y, 1);
      spots_.push_back({x, y});
      rates_.push_back(grid.cost()[CellOf({x, y})]);
    });
  }
  column_stops_ = Transposed(row_stops_, frame.width, frame.height);
  LinkAll();
  if (usable()) PlaceLandmarks(regions);
}

/// How many cells that are neither blocked nor subgoals follow in a straight step's direction.
inline int32_t SubgoalGraph::FreeRun(Spot from, int step, int32_t limit) const {
  const GridFrame& frame = grid_.frame();
  switch (step) {
    case 0:
      return row_stops_.ClearRun(from.x, from.y, 1, std::min(limit, frame.width - 1 - from.x));
    case 1:
      return column_stops_.ClearRun(from.y, from.x, 1, std::min(limit, frame.height - 1 - from.y));
    case 2:
      return row_stops_.ClearRun(from.x, from.y, -1, std::min(limit, from.x));
    default:
      return column_stops_.ClearRun(from.y, from.x, -1, std::min(limit, from.y));
  }
}

/// How many rows or columns without a subgoal follow in a straight step's direction.
inline int32_t SubgoalGraph::BareLines(Spot from, int step) const {
  const int32_t at = step % 2 == 0 ? from.x : from.y;
  const int32_t size = step % 2 == 0 ? grid_.frame().width : grid_.frame().height;
  return step < 2 ? lines_.ClearRun(at, step % 2, 1, size - 1 - at)
                  : lines_.ClearRun(at, step % 2, -1, at);
}

/// Appends each subgoal to which every shortest walk over open ground is free of walls and other
/// subgoals. Walks each diagonal, casting straight rays that never outreach the previous ones.
/// Only lines with subgoals need a ray, since a wall in the way has one off its corner. Returns
/// the work done.
uint32_t SubgoalGraph::FindLinks(Spot from, std::vector<int32_t>& nodes) const {
  const GridFrame& frame = grid_.frame();
  const auto add_if_subgoal = [&](Spot spot) {
    const bool found = subgoals_.Get(spot.x, spot.y);
    if (found) nodes.push_back(subgoals_.Rank(spot.x, spot.y));
    return found;
  };
  const auto cast = [&](Spot spot, int step, int32_t limit) {
    const int32_t run = FreeRun(spot, step, limit);
    const Spot stop = Moved(spot, step, run + 1);
    if (run < limit && std::min(stop.x, stop.y) >= 0 && stop.x < frame.width &&
        stop.y < frame.height) {
      add_if_subgoal(stop);
    }
    return run;
  };
  std::array<int32_t, 4> runs{};
  uint32_t steps = 0;
#pragma GCC unroll 4
  for (int step = 0; step < 4; ++step) runs[step] = cast(from, step, kMaxGridCells);
#pragma GCC unroll 4
  for (int step = 0; step < 4; ++step) {
    const int along_x = step % 2 == 0 ? step : (step + 1) % 4;
    const int along_y = step % 2 == 1 ? step : (step + 1) % 4;
    const uint8_t* const moves = &grid_.moves()[CellOf(from)];
    const ptrdiff_t offset = grid_.offset(4 + step);
    int32_t length = 0;
    for (int32_t run = runs[along_x];;) {
      const int32_t next = length + 1 + BareLines(Moved(from, 4 + step, length), along_y);
      while (length < next && (moves[length * offset] & 16 << step) != 0) ++length;
      if (length < next) break;
      if (add_if_subgoal(Moved(from, 4 + step, length))) {
        --length;
        break;
      }
      run = cast(Moved(from, 4 + step, length), along_x, run);
    }
    for (int32_t run = runs[along_y], done = 0; run > 0;) {
      done += 1 + BareLines(Moved(from, 4 + step, done), along_x);
      if (done > length) break;
      run = cast(Moved(from, 4 + step, done), along_y, run);
    }
    steps += length;
  }
  return steps / 2;
}

/// The nodes by which routes from or to a cell join the graph.
uint32_t SubgoalGraph::Attach(Spot spot, std::vector<int32_t>& nodes) const {
  nodes.clear();
  if (!subgoals_.Get(spot.x, spot.y)) return FindLinks(spot, nodes);
  nodes.push_back(subgoals_.Rank(spot.x, spot.y));
  return 0;
}

/// Whether FindLinks would find `to`, were it a subgoal.
bool SubgoalGraph::IsDirect(Spot from, Spot to) const {
  const int32_t dx = std::abs(to.x - from.x);
  const int32_t dy = std::abs(to.y - from.y);
  const int along_x = to.x >= from.x ? 0 : 2;
  const int along_y = to.y >= from.y ? 1 : 3;
  const int straight = dx > dy ? along_x : along_y;
  const int diagonal = 4 + ((along_x + 1) % 4 == along_y ? along_x : along_y);
  const int32_t run = std::abs(dx - dy);
  for (int32_t left = std::min(dx, dy);; --left) {
    if (FreeRun(from, straight, run) < run) return false;
    if (left == 0) return true;
    if ((grid_.moves()[CellOf(from)] & 1 << diagonal) == 0) return false;
    from = Moved(from, diagonal, 1);
    if (subgoals_.Get(from.x, from.y)) return false;
  }
}

void SubgoalGraph::LinkAll() {
  const size_t budget = std::max<size_t>(1 << 22, grid_.frame().cell_count());
  std::vector<std::vector<int32_t>> chunks(ChunkCount(spots_.size(), kNodeChunk));
  std::vector<uint32_t> counts(spots_.size() + 1);
  std::atomic<size_t> total = 0;
  ParallelFor(spots_.size(), kNodeChunk, [&](size_t begin, size_t end) {
    if (total > budget) return;
    PollInterrupt();
    std::vector<int32_t> found;
    for (size_t node = begin; node < end; ++node) {
      const size_t before = found.size();
      FindLinks(spots_[node], found);
      counts[node + 1] = found.size() - before;
    }
    total += found.size();
    chunks[begin / kNodeChunk] = std::move(found);
  });
  if (total > budget) return;
  links_.reserve(total);
  for (const auto& chunk : chunks) links_.insert(links_.end(), chunk.begin(), chunk.end());
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  link_begin_ = std::move(counts);
  link_costs_.resize(total);
  ParallelFor(spots_.size(), 8 * kNodeChunk, [&](size_t begin, size_t end) {
    for (size_t node = begin; node < end; ++node) {
      for (size_t link = link_begin_[node]; link < link_begin_[node + 1]; ++link)
        link_costs_[link] = OctileLength(spots_[node], spots_[links_[link]]) * rate(links_[link]);
    }
  });
}

/// The cost from a landmark to each node, or the other way; 0 where they are not connected.
std::vector<float> SubgoalGraph::CostsOf(int32_t landmark, bool towards) const {
  std::vector<float> costs(size());
  BestFirst& search = NewSearch(size());
  search.Open(landmark, -1, 0, 0);
  for (int32_t node = search.Next(); node >= 0; node = search.Next()) {
    const double here = search.cost(node);
    costs[node] = static_cast<float>(here);
    if (node % 4096 == 4095) PollInterrupt();
    // A link is as long either way, and costs the rate of the node that it leads to.
    const std::span<const int32_t> others = links(node);
    const auto cost_at = [&, outward = link_costs(node)](size_t i) {
      return here +
             (towards ? OctileLength(spots_[node], spots_[others[i]]) * rate(node) : outward[i]);
    };
    search.ForEachImproved(others, cost_at,
                           [&](int32_t next, double cost) { search.Open(next, node, cost, 0); });
  }
  return costs;
}

/// The landmarks are the largest region's outermost nodes in the eight directions.
void SubgoalGraph::PlaceLandmarks(const Regions& regions) {
  bearings_.resize(size());
  std::vector<int32_t> candidates;
  for (int32_t node = 0; node < size(); ++node) {
    if (regions.At(spots_[node].x, spots_[node].y) == 0) candidates.push_back(node);
  }
  if (std::ssize(candidates) < kFewNodes) return;

  std::vector<std::vector<float>> costs(grid_.uniform() ? kLandmarks : 2 * kLandmarks);
  ParallelFor(costs.size(), spots_.size() > kNodeChunk ? 1 : costs.size(),
              [&](size_t begin, size_t end) {
                for (size_t i = begin; i < end; ++i) {
                  const int32_t landmark = std::ranges::max(candidates, {}, [&](int32_t node) {
                    return spots_[node].x * kStepX[i % kLandmarks] +
                           spots_[node].y * kStepY[i % kLandmarks];
                  });
                  costs[i] = CostsOf(landmark, i >= kLandmarks);
                }
              });
  for (const int32_t node : candidates) {
    for (size_t i = 0; i < kLandmarks; ++i) {
      bearings_[node].values[i] = costs[i][node];
      bearings_[node].values[kLandmarks + i] = -costs[(kLandmarks + i) % costs.size()][node];
    }
  }
}

}  // namespace agmen
