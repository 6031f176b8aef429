#pragma once

#include <span>

#include "agmen/space/terrain.h"

namespace agmen {

/// A grid's value at each point, blended between the four nearest cell centres. Cells beyond the
/// grid count as 0.
void SampleGrid(std::span<const float> grid, const GridFrame& frame, std::span<const Vec2> points,
                std::span<double> values);

}  // namespace agmen
