#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/navigation/grid_graph.h"

// Searches from one cell. Each thread keeps its own scratch, so none allocates once that has grown
// and any thread may call. A short search takes no longer on a large grid.
namespace agmen {

/// Manhattan overestimates, so it may miss the cheapest route.
enum class Heuristic : uint8_t { kOctile, kEuclidean, kManhattan };

struct SearchOptions {
  /// Empty, or for each cell what entering it costs on top of the step: 0 or more, or kBlocked.
  std::span<const float> toll{};
  Heuristic heuristic = Heuristic::kOctile;
};

struct SearchResult {
  double cost;    ///< kUnreachable if there is no route.
  uint32_t work;  ///< Cells expanded.

  bool found() const { return cost != kUnreachable; }
};

/// A*. `cells` becomes the cheapest route from `start` to `goal`, both included, or empty if there
/// is none or either is blocked or outside the grid. Where the heuristic proves weak, as on rough
/// ground, it changes to a distance field, which is several times quicker per cell.
SearchResult FindRoute(const GridGraph& graph, int32_t start, int32_t goal,
                       std::vector<int32_t>& cells, const SearchOptions& options = {});

struct ReachedCell {
  int32_t cell;
  double cost;
};

/// The cells that cost at most `limit` to reach from `start`, each once, with that cost. Valid
/// until this thread's next search. Empty if `start` is blocked or outside the grid.
std::span<const ReachedCell> CellsWithin(const GridGraph& graph, int32_t start, double limit);

}  // namespace agmen
