#include "agmen/navigation/detour.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "navigation/best_first.h"

namespace agmen {
namespace {

constexpr int32_t kSide = 64;  // Of the window that is searched; the start is in its middle.
constexpr int32_t kMiddle = kSide / 2 * kSide + kSide / 2;

constexpr float kSameCost = 1e-3F;

constexpr int32_t NodeOffset(int step) { return kStepY[step] * kSide + kStepX[step]; }

// The steps from the middle to `node`, less those at the end that the field would take anyway.
std::span<const uint8_t> TraceSteps(const GridGraph& graph, const StepField& field,
                                    const BestFirst& search, int32_t node, int32_t cell) {
  thread_local std::vector<uint8_t> steps;
  steps.clear();
  for (; node != kMiddle; node = search.parent(node)) {
    uint8_t step = 0;
    while (search.parent(node) + NodeOffset(step) != node) ++step;
    cell -= graph.offset(step);
    if (!steps.empty() || step != field.step[cell]) steps.push_back(step);
  }
  std::ranges::reverse(steps);
  return steps;
}

// A* with the field as its heuristic, which is Dijkstra on the cost over and above the field's.
Detour Search(const GridGraph& graph, const StepField& field, int32_t start, float finish_distance,
              float cost_to_beat, FunctionRef<float(int32_t, int32_t)> toll) {
  const int32_t width = graph.frame().width;
  const int32_t left = start % width - kSide / 2;
  const int32_t top = start / width - kSide / 2;
  const float* distance = field.distance.data();
  std::array<float, 8> lengths{};
  for (int step = 0; step < 8; ++step) {
    lengths[step] =
        static_cast<float>(OctileLength(kStepX[step], kStepY[step]) * graph.frame().cell_size);
  }
  // The least cost of arriving at each node, before its toll.
  std::array<float, size_t{kSide} * kSide> arrival;
  arrival.fill(cost_to_beat);
  arrival[kMiddle] = 0;
  BestFirst& search = NewSearch(arrival.size());
  search.Open(kMiddle, -1, 0, 0);
  for (int32_t node = search.Next(); node >= 0; node = search.Next()) {
    const int32_t x = node % kSide;
    const int32_t y = node / kSide;
    const int32_t cell = (top + y) * width + left + x;
    const auto so_far = static_cast<float>(search.cost(node));
    if (distance[cell] <= finish_distance) {
      return {TraceSteps(graph, field, search, node, cell), so_far};
    }
    if (std::min(x, y) == 0 || std::max(x, y) == kSide - 1) continue;
    // All eight steps are priced without a branch, since few will be kept and no CPU can guess
    // which.
    const uint32_t moves = graph.moves()[cell];
    std::array<float, 8> costs;
    uint32_t better = 0;
#pragma GCC unroll 8
    for (int step = 0; step < 8; ++step) {
      const uint32_t allowed = moves >> step & 1;
      const int32_t to = cell + (graph.offset(step) & -static_cast<int32_t>(allowed));
      const float wasted = lengths[step] * graph.cost()[to] + (distance[to] - distance[cell]);
      costs[step] = so_far + std::abs(wasted);  // It is negative only by rounding.
      better |= (allowed & (costs[step] + kSameCost < arrival[node + NodeOffset(step)])) << step;
    }
    for (; better != 0; better &= better - 1) {
      const int step = std::countr_zero(better);
      arrival[node + NodeOffset(step)] = costs[step];
      const float cost = costs[step] + toll(left + x + kStepX[step], top + y + kStepY[step]);
      if (cost + kSameCost < cost_to_beat) search.Open(node + NodeOffset(step), node, cost, 0);
    }
  }
  return {{}, cost_to_beat};
}

}  // namespace

StepField::StepField(const GridGraph& graph, std::span<const int32_t> goals) {
  std::vector<double> exact(graph.frame().cell_count());
  DistanceField(graph, goals, exact);
  distance.assign(exact.begin(), exact.end());
  step.resize(exact.size());
  for (int32_t cell = 0; cell < std::ssize(exact); ++cell) {
    step[cell] = DownhillStep(graph, exact, cell);
  }
}

Detour PlanDetour(const GridGraph& graph, const StepField& field, int32_t start, int look_ahead,
                  FunctionRef<float(int32_t, int32_t)> toll) {
  int32_t cell = start;
  int32_t x = start % graph.frame().width;
  int32_t y = start / graph.frame().width;
  float tolls = 0;
  int32_t last_free = start;
  float tolls_before = 0;
  for (int left = std::min(look_ahead, kMaxLookAhead); left > 0; --left) {
    const uint8_t step = field.step[cell];
    if (step == kNoStep) break;
    cell += graph.offset(step);
    x += kStepX[step];
    y += kStepY[step];
    const float here = toll(x, y);
    tolls += here;
    if (here > 0) continue;
    last_free = cell;
    tolls_before = tolls;
  }
  if (tolls_before == 0) return {{}, 0};
  return Search(graph, field, start, field.distance[last_free], tolls_before, toll);
}

}  // namespace agmen
