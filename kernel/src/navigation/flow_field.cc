#include "agmen/navigation/flow_field.h"

#include <algorithm>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "navigation/bucket_queue.h"

namespace agmen {

// Buckets are no wider than the cheapest step, so the cells of one cannot improve each other and
// Dijkstra's algorithm is exact in whatever order it takes them.
void DistanceField(const GridGraph& graph, std::span<const int32_t> goals,
                   std::span<double> distance) {
  Require(distance.size() == graph.cost().size(), "distance must have one value per cell");
  for (const int32_t goal : goals) graph.RequireOpen(goal, "the goal");
  thread_local BucketQueue reused_queue;
  thread_local std::vector<uint8_t> reused_moves;
  BucketQueue& queue = reused_queue;
  reused_moves.assign(graph.moves().begin(), graph.moves().end());
  uint8_t* const unsettled = reused_moves.data();
  const uint8_t* const moves = graph.moves().data();
  const float* const cost = graph.cost().data();
  const int32_t width = graph.frame().width;
  const double straight = graph.frame().cell_size;
  const double diagonal = straight * std::numbers::sqrt2;
  const double buckets_per_unit = 1.001 / (straight * graph.min_cost());

  std::ranges::fill(distance, kUnreachable);
  queue.Reset();
  for (const int32_t goal : goals) {
    distance[goal] = 0;
    queue.PushOne(0, goal);
  }

  // A step that is not allowed is made to land on the cell itself, which it cannot improve.
  const auto relax = [&](int32_t cell, uint32_t allowed, int first, double value) {
    const auto bucket = static_cast<int64_t>(value * buckets_per_unit);
    queue.Push(std::max(bucket, queue.current() + 1), [&](int32_t* place) {
      size_t count = 0;
#pragma GCC unroll 4
      for (int step = first; step < first + 4; ++step) {
        const int32_t offset = kStepY[step] * width + kStepX[step];
        const int32_t next = cell + (offset & -static_cast<int32_t>((allowed >> step) & 1));
        const double old = distance[next];
        distance[next] = std::min(old, value);
        place[count] = next;
        count += value < old;
      }
      return count;
    });
  };
  for (size_t round = 1;; ++round) {
    const std::span<int32_t> cells = queue.Pop();
    if (cells.empty()) break;
    if (round % 256 == 0) PollInterrupt();
    size_t count = 0;
    for (const int32_t cell : cells) {
      cells[count] = cell;
      count += std::exchange(unsettled[cell], 0) != 0;
    }
    for (const int32_t cell : cells.first(count)) {
      const double here = distance[cell];
      const double rate = cost[cell];
      relax(cell, moves[cell], 0, here + straight * rate);
      relax(cell, moves[cell], 4, here + diagonal * rate);
    }
  }
}

int DownhillStep(const GridGraph& graph, std::span<const double> distance, int32_t cell) {
  int best = kNoStep;
  double least = kUnreachable;
  const uint32_t moves = graph.moves()[cell];
  for (int step = 0; step < 8; ++step) {
    if (((moves >> step) & 1) == 0) continue;
    const double value = distance[cell + graph.offset(step)] + graph.StepCost(cell, step);
    best = value < least ? step : best;
    least = std::min(least, value);
  }
  return best != kNoStep && distance[cell + graph.offset(best)] < distance[cell] ? best : kNoStep;
}

int32_t Downhill(const GridGraph& graph, std::span<const double> distance, int32_t cell) {
  const int step = DownhillStep(graph, distance, cell);
  return step != kNoStep ? cell + graph.offset(step) : cell;
}

void FlowDirections(const GridGraph& graph, std::span<const double> distance,
                    std::span<Vec2f> directions) {
  Require(distance.size() == graph.cost().size() && directions.size() == distance.size(),
          "distance must have one value per cell");
  std::array<Vec2f, 9> units{};
  for (int step = 0; step < 8; ++step) {
    units[step] =
        Normalized(Vec2f{static_cast<float>(kStepX[step]), static_cast<float>(kStepY[step])});
  }
  ParallelFor(distance.size(), 16384, [&](size_t begin, size_t end) {
    for (size_t cell = begin; cell < end; ++cell) {
      directions[cell] = units[DownhillStep(graph, distance, static_cast<int32_t>(cell))];
    }
  });
}

}  // namespace agmen
