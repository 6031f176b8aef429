#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/navigation/grid_graph.h"

namespace agmen {

/// Learning real-time A*: plans a few steps at a time in constant time each, and learns the cost
/// to its goal as it goes. Repeated trips converge on a cheapest route.
class Lrta {
 public:
  /// `graph` must outlive it. The estimates start as octile distances over the cheapest ground.
  Lrta(const GridGraph& graph, int32_t goal);

  /// `cells` becomes the next steps from an open cell, at most `max_steps`, ending early at the
  /// goal. Before each step the estimates of the 3 x 3 block round the walker are raised.
  void Plan(int32_t start, int64_t max_steps, std::vector<int32_t>& cells);

  /// The learned cost from each cell to the goal. It never falls, and never exceeds the true one.
  std::span<const double> estimates() const { return estimates_; }
  /// Raises them to those of another learner with the same graph and goal.
  void Recall(std::span<const double> estimates);
  int32_t goal() const { return goal_; }

 private:
  struct Choice {
    int32_t cell;
    double cost;
  };
  Choice BestNeighbor(int32_t cell) const;
  void Learn(int32_t center);

  const GridGraph* graph_;
  int32_t goal_;
  std::vector<double> estimates_;
};

}  // namespace agmen
