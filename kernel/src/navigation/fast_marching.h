#pragma once

#include <cstdint>
#include <span>

#include "agmen/navigation/grid_search.h"

namespace agmen {

/// The neighbour by a step, or the cell itself if the step is not allowed.
inline int32_t Beside(const GridGraph& graph, int32_t cell, int step) {
  return cell + (graph.offset(step) & -((graph.moves()[cell] >> step) & 1));
}

/// The cost of reaching each cell at any angle from the seeds, to first order, in cells' lengths of
/// the cheapest ground. Every other cell that is reached has a lower straight neighbour. Valid
/// until this thread's next call.
std::span<const double> MarchFrom(const GridGraph& graph, std::span<const ReachedCell> seeds);

}  // namespace agmen
