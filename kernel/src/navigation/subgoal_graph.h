#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

#include "agmen/navigation/grid_search.h"
#include "navigation/bit_grid.h"
#include "navigation/regions.h"

namespace agmen {

/// The few cells where cheapest routes turn, linked where nothing lies between two of them: the
/// simple subgoal graph of Uras, Koenig and Hernández, with cost borders as subgoals too. Costs to
/// and from eight landmarks guide its searches.
class SubgoalGraph {
 public:
  struct Spot {
    int32_t x;
    int32_t y;
  };
  static constexpr size_t kLandmarks = 8;
  /// The cost from each landmark, then minus the cost to each, so that every difference between
  /// two places is a lower bound on the cost from one to the other.
  struct alignas(64) Bearings {
    std::array<float, 2 * kLandmarks> values{};
  };

  SubgoalGraph(const GridGraph& grid, const Regions& regions);

  /// False on ground so varied that the graph would be nearly as large as the grid.
  bool usable() const { return !link_begin_.empty(); }
  /// The cells must be connected. `turns` gets both and the subgoals between them.
  SearchResult Search(int32_t start, int32_t goal, double slack, std::vector<int32_t>& turns) const;

  int32_t size() const { return static_cast<int32_t>(spots_.size()); }
  Spot spot(int32_t node) const { return spots_[node]; }
  /// The cost of a cell's length of travel towards a node.
  double rate(int32_t node) const { return rates_[node] * grid_.frame().cell_size; }
  const Bearings& bearings(int32_t node) const { return bearings_[node]; }
  std::span<const int32_t> links(int32_t node) const {
    return {links_.data() + link_begin_[node], links_.data() + link_begin_[node + 1]};
  }
  /// What each of those links costs.
  const double* link_costs(int32_t node) const { return link_costs_.data() + link_begin_[node]; }

 private:
  int32_t CellOf(Spot spot) const { return spot.y * grid_.frame().width + spot.x; }
  int32_t FreeRun(Spot from, int step, int32_t limit) const;
  int32_t BareLines(Spot from, int step) const;
  uint32_t FindLinks(Spot from, std::vector<int32_t>& nodes) const;
  uint32_t Attach(Spot spot, std::vector<int32_t>& nodes) const;
  bool IsDirect(Spot from, Spot to) const;
  void LinkAll();
  void PlaceLandmarks(const Regions& regions);
  std::vector<float> CostsOf(int32_t landmark, bool towards) const;
  Bearings BearingsOf(Spot spot, std::span<const int32_t> attached) const;

  const GridGraph& grid_;
  BitGrid subgoals_;
  BitGrid row_stops_;  ///< Subgoals and blocked cells.
  BitGrid column_stops_;
  BitGrid lines_;  ///< Row 0 marks each x that has a subgoal, and row 1 each y.
  std::vector<Spot> spots_;
  std::vector<float> rates_;
  std::vector<uint32_t> link_begin_;
  std::vector<int32_t> links_;
  std::vector<double> link_costs_;
  std::vector<Bearings> bearings_;
};

struct SubgoalQuery {
  SubgoalGraph::Bearings goal_bearings;
  SubgoalGraph::Spot start;
  SubgoalGraph::Spot goal;
  std::span<const int32_t> entries;  ///< The nodes linked to the start.
  std::span<const uint8_t> is_exit;  ///< For each node, whether it is linked to the goal.
  double goal_rate;
  double min_rate;
  double weight;  ///< Of the heuristic.
  bool reopens;
};

inline double OctileLength(SubgoalGraph::Spot a, SubgoalGraph::Spot b) {
  // With the longer side first, the branch within is predictable.
  const int32_t x = std::abs(a.x - b.x);
  const int32_t y = std::abs(a.y - b.y);
  const int32_t excess = (x - y) & -int32_t{x > y};
  return OctileLength(y + excess, x - excess);
}

}  // namespace agmen
