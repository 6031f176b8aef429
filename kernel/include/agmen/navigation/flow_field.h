#pragma once

#include <cstdint>
#include <span>

#include "agmen/navigation/grid_graph.h"

namespace agmen {

/// Fills `distance` with the cost of the cheapest route from each cell to any of the open cells
/// `goals`, or kUnreachable. Exact. Allocates only while this thread's scratch grows.
/// It may end once the cell `until` is done; only distances up to that one's are then exact.
/// Returns the cells done.
size_t DistanceField(const GridGraph& graph, std::span<const int32_t> goals,
                     std::span<double> distance, int32_t until = -1);

inline constexpr int kNoStep = 8;

/// For the cells from `first` on, the first step of a cheapest route, as in kStepX; kNoStep at a
/// goal or where there is no route.
void DownhillSteps(const GridGraph& graph, std::span<const double> distance, int32_t first,
                   std::span<uint8_t> steps);
/// The cell that such a step leads to, which may be `cell` itself.
int32_t Downhill(const GridGraph& graph, std::span<const double> distance, int32_t cell);

/// The unit direction of Downhill for every cell, zero where it stays.
void FlowDirections(const GridGraph& graph, std::span<const double> distance,
                    std::span<Vec2f> directions);

}  // namespace agmen
