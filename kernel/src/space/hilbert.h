#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/vec2.h"

namespace agmen {

struct CurvePoint {
  uint32_t distance;  ///< Along the curve.
  uint32_t index;
};

/// At least one finite point, in an order in which every run is compact. The result is this
/// thread's scratch, and lasts until its next call.
std::span<const CurvePoint> AlongHilbertCurve(std::span<const Vec2> points);

}  // namespace agmen
