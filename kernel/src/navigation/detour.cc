#include "agmen/navigation/detour.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "navigation/explore.h"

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
struct Window {
  struct Visit {
    bool IsEnd() const { return distance[cell] <= window.finish_distance; }
    uint32_t Moves() const {
      return std::min(x, y) == 0 || std::max(x, y) == kSide - 1 ? 0 : window.graph.moves()[cell];
    }
    float CostAfter(int step, uint32_t allowed) const {
      const int32_t to = window.graph.StepOrStay(cell, step, allowed);
      const float wasted =
          window.lengths[step] * window.graph.cost()[to] + (distance[to] - distance[cell]);
      return so_far + std::abs(wasted);  // It is negative only by rounding.
    }
    bool Improves(int step, uint32_t /*allowed*/, float cost) const {
      return cost + kSameCost < window.arrival[node + NodeOffset(step)];
    }
    void Open(int step, float cost) const {
      window.arrival[node + NodeOffset(step)] = cost;
      cost += window.toll(window.left + x + kStepX[step], window.top + y + kStepY[step]);
      if (cost + kSameCost < window.cost_to_beat)
        window.search.Open(node + NodeOffset(step), node, cost, 0);
    }

    Window& window;
    const float* distance;
    int32_t node;
    int32_t x;
    int32_t y;
    int32_t cell;
    float so_far;
  };

  Window(const GridGraph& graph, int32_t start, float finish_distance, float cost_to_beat,
         FunctionRef<float(int32_t, int32_t)> toll)
      : graph(graph),
        search(NewSearch(size_t{kSide} * kSide)),
        toll(toll),
        left(start % graph.frame().width - kSide / 2),
        top(start / graph.frame().width - kSide / 2),
        finish_distance(finish_distance),
        cost_to_beat(cost_to_beat) {
    for (int step = 0; step < 8; ++step) {
      lengths[step] =
          static_cast<float>(OctileLength(kStepX[step], kStepY[step]) * graph.frame().cell_size);
    }
    arrival.fill(cost_to_beat);
    arrival[kMiddle] = 0;
  }

  Detour Search(const StepField& field) {
    const auto visit = [&](int32_t node) {
      const int32_t x = node % kSide;
      const int32_t y = node / kSide;
      const int32_t cell = (top + y) * graph.frame().width + left + x;
      return Visit{
          *this, field.distance.data(), node, x, y, cell, static_cast<float>(search.cost(node))};
    };
    search.Open(kMiddle, -1, 0, 0);
    const int32_t last = Explore(search, visit);
    if (last < 0) return {{}, cost_to_beat};
    return {TraceSteps(graph, field, search, last, visit(last).cell), visit(last).so_far};
  }

  const GridGraph& graph;
  BestFirst& search;
  FunctionRef<float(int32_t, int32_t)> toll;
  int32_t left;
  int32_t top;
  float finish_distance;
  float cost_to_beat;
  std::array<float, 8> lengths;
  std::array<float, size_t{kSide} * kSide>
      arrival;  // The least cost at each node, before its toll.
};

}  // namespace

StepField::StepField(const GridGraph& graph, std::span<const int32_t> goals) {
  std::vector<double> exact(graph.frame().cell_count());
  DistanceField(graph, goals, exact);
  distance.assign(exact.begin(), exact.end());
  step.resize(exact.size());
  DownhillSteps(graph, exact, 0, step);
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
  return Window(graph, start, field.distance[last_free], tolls_before, toll).Search(field);
}

}  // namespace agmen
