// The ranges within which a crowd's float32 arithmetic stays finite and precise.
#pragma once

#include <cmath>
#include <string_view>

#include "agmen/core/error.h"

namespace agmen::crowd {

struct Range {
  double low;
  double high;

  bool Holds(double value) const { return value >= low && value <= high; }
  bool Holds(Vec2 point) const { return Holds(point.x) && Holds(point.y); }
};

inline constexpr Range kCoordinates{-1e10, 1e10};
inline constexpr Range kRadii{0x1p-7, 1e4};
inline constexpr Range kLengths{0x1p-7, 1e5};
inline constexpr Range kSpeeds{0, 1e5};
inline constexpr Range kVelocities{-1e5, 1e5};
inline constexpr Range kDurations{1e-4, 1e3};

inline void RequireWithin(double value, Range range, std::string_view name) {
  Require(range.Holds(value), name, " must be from ", range.low, " to ", range.high, ", got ",
          value);
}

template <class Items>
void RequireAllWithin(const Items& items, Range range, std::string_view name) {
  for (size_t i = 0; i < items.size(); ++i) {
    Require(range.Holds(items[i]), name, " must be finite and from ", range.low, " to ", range.high,
            ", but ", name, "[", i, "] is ", items[i]);
  }
}

}  // namespace agmen::crowd
