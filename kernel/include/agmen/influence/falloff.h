#pragma once

#include "agmen/core/math.h"
#include "agmen/influence/influence.h"

namespace agmen {

/// The weight at one distance within the radius, for distances that are not straight lines.
inline double FalloffWeight(Falloff falloff, double distance, double radius) {
  const double share = distance / radius;
  if (falloff == Falloff::kLinear) return 1 - share;
  if (falloff == Falloff::kInverse) return 1 / (1 + distance);
  return falloff == Falloff::kGaussian ? Exp(-4.5 * share * share) : 1;
}

}  // namespace agmen
