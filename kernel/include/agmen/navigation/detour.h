#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/core/function_ref.h"
#include "agmen/navigation/flow_field.h"

namespace agmen {

/// A distance field with the step to take from each cell.
struct StepField {
  StepField() = default;
  StepField(const GridGraph& graph, std::span<const int32_t> goals);

  std::vector<float> distance;
  std::vector<uint8_t> step;  ///< kNoStep at a goal, or with no route to one.
};

inline constexpr int kMaxLookAhead = 30;

struct Detour {
  /// From the start until the field is the best guide again; empty if it already is. Valid until
  /// this thread's next detour.
  std::span<const uint8_t> steps;
  float extra_cost;  ///< Tolls and added length, over the field's distance.
};

/// Looks `look_ahead` steps along the field, and finds the cheapest way to get as near the goal as
/// the last of those cells that is free of toll, when entering cell (x, y) costs `toll(x, y)` more.
/// It stays within 31 cells of the start, so its time does not depend on the map.
Detour PlanDetour(const GridGraph& graph, const StepField& field, int32_t start, int look_ahead,
                  FunctionRef<float(int32_t, int32_t)> toll);

}  // namespace agmen
