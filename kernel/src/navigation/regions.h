#pragma once

#include <cstdint>
#include <vector>

#include "agmen/navigation/grid_graph.h"
#include "navigation/bit_grid.h"

namespace agmen {

/// The connected parts of a grid, stored by runs of open cells and numbered from the largest.
class Regions {
 public:
  explicit Regions(const GridGraph& graph);

  /// The cell must be open.
  int32_t At(int32_t x, int32_t y) const { return labels_[run_starts_.Rank(x, y)]; }
  /// Gives the cells of a row their regions, and -1 where they are blocked.
  void FillRow(int32_t y, std::span<const float> cost, int32_t* regions) const;

 private:
  BitGrid run_starts_;
  std::vector<int32_t> labels_;
};

}  // namespace agmen
