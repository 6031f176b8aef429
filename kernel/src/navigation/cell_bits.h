#pragma once

#include "agmen/navigation/grid_graph.h"
#include "navigation/bit_grid.h"

namespace agmen {

/// The bits that pad each row are set too.
BitGrid BlockedCells(const GridGraph& graph);

/// The cells where a cheapest route may have to turn: those diagonally off a wall's corner, and
/// those beside a cell of another cost.
BitGrid TurningCells(const GridGraph& graph);

/// Swaps x and y.
BitGrid Transposed(const BitGrid& bits, int32_t width, int32_t height);

}  // namespace agmen
