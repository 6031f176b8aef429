#include "agmen/navigation/lrta.h"

#include <algorithm>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"

namespace agmen {

Lrta::Lrta(const GridGraph& graph, int32_t goal)
    : graph_(&graph), goal_(goal), estimates_(graph.cost().size(), kUnreachable) {
  graph.RequireOpen(goal, "the goal");
  const int32_t width = graph.frame().width;
  const double rate = graph.frame().cell_size * graph.min_cost();
  const int32_t goal_x = goal % width;
  for (int32_t y = 0; y < graph.frame().height; ++y) {
    const int32_t dy = y - goal / width;
    for (int32_t x = 0, cell = y * width; x < width; ++x, ++cell) {
      if (graph.open(cell)) estimates_[cell] = rate * OctileLength(x - goal_x, dy);
    }
  }
}

void Lrta::Recall(std::span<const double> estimates) {
  Require(estimates.size() == estimates_.size(), "estimates must have one value per cell");
  std::ranges::transform(estimates_, estimates, estimates_.begin(),
                         [](double own, double other) { return std::max(own, other); });
}

Lrta::Choice Lrta::BestNeighbor(int32_t cell) const {
  Choice best{cell, kUnreachable};
  for (int step = 0; step < 8; ++step) {
    if ((graph_->moves()[cell] & 1 << step) == 0) continue;
    const int32_t next = cell + graph_->offset(step);
    const double cost = graph_->StepCost(cell, step) + estimates_[next];
    if (cost < best.cost) best = {next, cost};
  }
  return best;
}

// Raising the block step by step until it is stable can take any number of rounds. Lowering it
// from infinity reaches the same values in at most nine.
void Lrta::Learn(int32_t center) {
  const GridFrame& frame = graph_->frame();
  std::array<std::pair<int32_t, double>, 9> storage{};
  size_t count = 0;
  for (int32_t y = center / frame.width - 1; y <= center / frame.width + 1; ++y) {
    for (int32_t x = center % frame.width - 1; x <= center % frame.width + 1; ++x) {
      const int32_t cell = y * frame.width + x;
      if (x < 0 || x >= frame.width || y < 0 || y >= frame.height || cell == goal_) continue;
      storage[count++] = {cell, std::exchange(estimates_[cell], kUnreachable)};
    }
  }
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto& [cell, before] : std::span(storage).first(count)) {
      const double cost = std::max(before, BestNeighbor(cell).cost);
      changed |= cost < estimates_[cell];
      estimates_[cell] = cost;
    }
  }
}

void Lrta::Plan(int32_t start, int64_t max_steps, std::vector<int32_t>& cells) {
  graph_->RequireOpen(start, "the start");
  cells.clear();
  for (int32_t cell = start; cell != goal_ && std::ssize(cells) < max_steps;) {
    if (cells.size() % 4096 == 4095) PollInterrupt();
    Learn(cell);
    const Choice next = BestNeighbor(cell);
    if (next.cost == kUnreachable) return;
    cell = next.cell;
    cells.push_back(cell);
  }
}

}  // namespace agmen
