#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "navigation/best_first.h"

namespace agmen {

/// A* over the cells of a grid, from whatever is open in `search`. Returns the node at which it
/// ended, or -1. `visit(node)` gives an object with:
///
///     bool IsEnd()
///     uint32_t Moves()                        a bit for each step that may be taken
///     Cost CostAfter(step, allowed)           `allowed` is that bit
///     bool Improves(step, allowed, cost)
///     void Open(step, cost)
template <class Visit>
int32_t Explore(BestFirst& search, const Visit& visit) {
  for (int32_t node = search.Next(); node >= 0; node = search.Next()) {
    const auto from = visit(node);
    if (from.IsEnd()) return node;
    // All eight steps are priced without a branch, since few will be kept and no CPU can guess
    // which.
    const uint32_t moves = from.Moves();
    if (moves == 0) continue;
    std::array<decltype(from.CostAfter(0, 0)), 8> costs;
    uint32_t better = 0;
#pragma GCC unroll 8
    for (int step = 0; step < 8; ++step) {
      const uint32_t allowed = moves >> step & 1;
      costs[step] = from.CostAfter(step, allowed);
      better |= (allowed & static_cast<uint32_t>(from.Improves(step, allowed, costs[step])))
                << step;
    }
    for (; better != 0; better &= better - 1) {
      const int step = std::countr_zero(better);
      from.Open(step, costs[step]);
    }
  }
  return -1;
}

}  // namespace agmen
