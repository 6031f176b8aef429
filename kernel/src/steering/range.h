// The bounds within which no product in a steering formula overflows a float.
#pragma once

#include <cmath>
#include <string_view>

#include "agmen/core/error.h"

namespace agmen::steering {

inline constexpr size_t kMaxAgents = 100'000'000;
inline constexpr double kMaxCoordinate = 1e12;
inline constexpr float kMaxMagnitude = 1e6F;

inline bool InRange(double coordinate) { return std::abs(coordinate) <= kMaxCoordinate; }
inline bool InRange(float value) { return std::abs(value) <= kMaxMagnitude; }
template <class T>
bool InRange(BasicVec2<T> vector) {
  return InRange(vector.x) && InRange(vector.y);
}

template <class Values>
void RequireInRange(const Values& values, std::string_view name) {
  for (size_t i = 0; i < values.size(); ++i) {
    Require(InRange(values[i]), name, "[", i,
            "] must be finite and at most 1e6 in size (1e12 for a position)");
  }
}

inline void RequireSize(float value, std::string_view name) {
  Require(value >= 0 && value <= kMaxMagnitude, name, " must be from 0 to 1e6, got ", value);
}

}  // namespace agmen::steering
