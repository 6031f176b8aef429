#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/vec2.h"
#include "agmen/space/terrain.h"

namespace agmen {

/// For each point, the cell of lowest value among its own and those centred within its radius
/// (world units; one for all, or one each). Ties go to the nearest cell and then to the lowest
/// index. Cells holding NaN or +inf are never chosen, and -1 means that there is no other.
void FindLowestCells(std::span<const float> grid, const GridFrame& frame,
                     std::span<const Vec2> points, std::span<const double> radii,
                     std::span<int32_t> cells);

}  // namespace agmen
