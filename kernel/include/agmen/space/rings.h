#pragma once

#include <cstdint>
#include <vector>

#include "agmen/core/function_ref.h"
#include "agmen/space/terrain.h"

namespace agmen {

/// For each cell, the square ring round it that holds the nearest marked cell: 0 for itself, and at
/// most 65,535. With `edges_count`, all that is off the grid is marked.
std::vector<uint16_t> RingsToNearest(const GridFrame& frame, FunctionRef<bool(int32_t)> marked,
                                     bool edges_count);

}  // namespace agmen
