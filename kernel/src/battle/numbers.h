#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "agmen/core/vec2.h"

namespace agmen::battle {

// Rounding of non-negative products such as 0.1 * 30, which a last bit must not tip over.
inline constexpr double kRoundingSlack = 1e-9;
inline int32_t RoundDown(double value) { return static_cast<int32_t>(value + kRoundingSlack); }
inline int32_t RoundHalfUp(double value) { return RoundDown(value + 0.5); }
inline int32_t RoundUp(double value) {
  const int32_t down = RoundDown(value);
  return down + (value - down > kRoundingSlack);
}

inline bool Within(Vec2 a, Vec2 b, double radius) {
  return SquaredLength(a - b) <= radius * radius;
}

/// Splits `total` in proportion to weights, not all zero, by largest remainder. Ties go first.
inline void Apportion(int32_t total, std::span<const double> weights, std::span<int32_t> parts) {
  thread_local std::vector<std::pair<int32_t, size_t>> remainders;
  remainders.clear();
  double sum = 0;
  for (const double weight : weights) sum += weight;
  int32_t left = total;
  for (size_t i = 0; i < weights.size(); ++i) {
    const double exact = total * (weights[i] / sum);
    parts[i] = RoundDown(exact);
    left -= parts[i];
    if (weights[i] > 0) remainders.emplace_back(-RoundHalfUp((exact - parts[i]) * 1e8), i);
  }
  std::ranges::sort(remainders);
  for (int32_t i = 0; i < left; ++i) ++parts[remainders[i].second];
}

}  // namespace agmen::battle
