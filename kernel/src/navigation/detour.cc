#include "agmen/navigation/detour.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "agmen/navigation/flow_field.h"

namespace agmen {
namespace {

constexpr int32_t kSide = 64;  // Of the window that is searched; the start is in its middle.
constexpr int32_t kMiddle = kSide / 2 * kSide + kSide / 2;

// A* with the field as its heuristic, which is Dijkstra on the cost over and above the field's.
class DetourSearch {
 public:
  struct Problem {
    const GridGraph& graph;
    const StepField& field;
    FunctionRef<float(int32_t, int32_t)> toll;
    int32_t start;
    float finish_distance;
    float cost_to_beat;
  };

  Detour Run(const Problem& problem);

 private:
  struct Node {
    uint32_t search = 0;
    float extra_cost;
    float toll;
    uint8_t entered_by;
  };

  void Push(float extra_cost, int32_t node) {
    queue_.push_back(uint64_t{std::bit_cast<uint32_t>(extra_cost)} << 32 | node);
    std::ranges::push_heap(queue_, std::greater{});
  }
  Detour Trace(const Problem& problem, int32_t node, int32_t cell);

  std::vector<Node> nodes_{size_t{kSide} * kSide};
  uint32_t search_ = 0;
  std::vector<uint64_t> queue_;
  std::vector<uint8_t> steps_;
};

Detour DetourSearch::Run(const Problem& problem) {
  if (++search_ == 0) {
    std::ranges::fill(nodes_, Node{});
    search_ = 1;
  }
  const int32_t width = problem.graph.frame().width;
  const int32_t left = problem.start % width - kSide / 2;
  const int32_t top = problem.start / width - kSide / 2;
  const float* distance = problem.field.distance.data();
  nodes_[kMiddle] = {search_, 0, 0, 0};
  queue_.assign(1, kMiddle);
  while (!queue_.empty()) {
    std::ranges::pop_heap(queue_, std::greater{});
    const auto node = static_cast<int32_t>(queue_.back());
    const auto extra_cost = std::bit_cast<float>(static_cast<uint32_t>(queue_.back() >> 32));
    queue_.pop_back();
    if (extra_cost > nodes_[node].extra_cost) continue;
    const int32_t x = node % kSide;
    const int32_t y = node / kSide;
    const int32_t cell = (top + y) * width + left + x;
    if (distance[cell] <= problem.finish_distance) return Trace(problem, node, cell);
    if (std::min(x, y) == 0 || std::max(x, y) == kSide - 1) continue;
    for (uint32_t moves = problem.graph.moves()[cell]; moves != 0; moves &= moves - 1) {
      const int step = std::countr_zero(moves);
      const int32_t next_node = node + kStepY[step] * kSide + kStepX[step];
      Node& next = nodes_[next_node];
      if (next.search != search_) {
        next = {search_, problem.cost_to_beat,
                problem.toll(left + x + kStepX[step], top + y + kStepY[step]), 0};
      }
      const float wasted = static_cast<float>(problem.graph.StepCost(cell, step)) +
                           (distance[cell + problem.graph.offset(step)] - distance[cell]);
      const float cost = extra_cost + std::max(wasted, 0.0F) + next.toll;
      if (cost >= next.extra_cost) continue;
      next.extra_cost = cost;
      next.entered_by = static_cast<uint8_t>(step);
      Push(cost, next_node);
    }
  }
  return {{}, problem.cost_to_beat};
}

Detour DetourSearch::Trace(const Problem& problem, int32_t node, int32_t cell) {
  const float extra_cost = nodes_[node].extra_cost;
  steps_.clear();
  while (node != kMiddle) {
    const uint8_t step = nodes_[node].entered_by;
    node -= kStepY[step] * kSide + kStepX[step];
    cell -= problem.graph.offset(step);
    if (!steps_.empty() || step != problem.field.step[cell]) steps_.push_back(step);
  }
  std::ranges::reverse(steps_);
  return {steps_, extra_cost};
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
  for (int left = std::min(look_ahead, kMaxLookAhead); left > 0; --left) {
    const uint8_t step = field.step[cell];
    if (step == kNoStep) break;
    cell += graph.offset(step);
    x += kStepX[step];
    y += kStepY[step];
    tolls += toll(x, y);
  }
  if (tolls == 0) return {{}, 0};
  thread_local DetourSearch search;
  return search.Run({graph, field, toll, start, field.distance[cell], tolls});
}

}  // namespace agmen
