#pragma once

#include <cmath>

namespace agmen {

/// A point or a vector. A span of them has the layout of an (n, 2) row-major array.
template <class T>
struct BasicVec2 {
  T x;
  T y;

  friend constexpr bool operator==(BasicVec2, BasicVec2) = default;
  friend constexpr BasicVec2 operator+(BasicVec2 a, BasicVec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend constexpr BasicVec2 operator-(BasicVec2 a, BasicVec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend constexpr BasicVec2 operator-(BasicVec2 a) { return {-a.x, -a.y}; }
  friend constexpr BasicVec2 operator*(BasicVec2 a, T scale) { return {a.x * scale, a.y * scale}; }
  friend constexpr BasicVec2 operator/(BasicVec2 a, T scale) { return {a.x / scale, a.y / scale}; }
  constexpr BasicVec2& operator+=(BasicVec2 other) { return *this = *this + other; }
  constexpr BasicVec2& operator-=(BasicVec2 other) { return *this = *this - other; }

  friend constexpr T Dot(BasicVec2 a, BasicVec2 b) { return a.x * b.x + a.y * b.y; }
  /// Positive when `b` points to the left of `a`.
  friend constexpr T Cross(BasicVec2 a, BasicVec2 b) { return a.x * b.y - a.y * b.x; }
  friend constexpr T SquaredLength(BasicVec2 a) { return Dot(a, a); }
  friend T Length(BasicVec2 a) { return std::sqrt(Dot(a, a)); }
  friend T Distance(BasicVec2 a, BasicVec2 b) { return Length(a - b); }
  /// Turned a quarter anticlockwise.
  friend constexpr BasicVec2 LeftOf(BasicVec2 a) { return {-a.y, a.x}; }
  /// The unit vector, or zero for zero.
  friend BasicVec2 Normalized(BasicVec2 a) {
    const T length = Length(a);
    return length > 0 ? a / length : BasicVec2{};
  }
};

using Vec2 = BasicVec2<double>;  ///< Positions.
using Vec2f = BasicVec2<float>;  ///< Velocities and short offsets.

constexpr Vec2 ToDouble(Vec2f a) { return {a.x, a.y}; }
constexpr Vec2f ToFloat(Vec2 a) { return {static_cast<float>(a.x), static_cast<float>(a.y)}; }

}  // namespace agmen
