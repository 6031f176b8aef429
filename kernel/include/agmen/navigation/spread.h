#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/function_ref.h"
#include "agmen/navigation/grid_graph.h"

namespace agmen {

struct SpreadOptions {
  double radius;                      ///< The greatest path cost that influence reaches.
  FunctionRef<float(double)> weight;  ///< Of a path cost; called from any thread.
  bool strongest = false;             ///< Keeps the maximum instead of the sum.
};

/// Influence that goes round walls: merges into `grid`, in the sources' order, each strength times
/// the weight of the cheapest path from its cell. `strengths` has one value, or one for each
/// source. A source in a blocked cell or in cell -1 gives nothing.
void SpreadInfluence(const GridGraph& graph, std::span<const int32_t> sources,
                     std::span<const float> strengths, const SpreadOptions& options,
                     std::span<float> grid);

}  // namespace agmen
