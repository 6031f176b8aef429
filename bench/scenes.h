#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "agmen/core/math.h"
#include "agmen/core/random.h"
#include "agmen/core/vec2.h"

namespace agmen::bench {

/// Uniform points in a square.
inline std::vector<Vec2> Scatter(size_t count, double side, uint64_t seed = 0) {
  RandomStream random{seed};
  std::vector<Vec2> points(count);
  for (Vec2& point : points) point = Vec2{random.Unit(), random.Unit()} * side;
  return points;
}

/// Gaussian blobs of about 1,000 points in a square, shuffled.
inline std::vector<Vec2> Blobs(size_t count, double side, double sigma) {
  const std::vector<Vec2> centers = Scatter(count / 1000 + 1, side);
  RandomStream random{1};
  std::vector<Vec2> points(count);
  for (Vec2& point : points) {
    const double distance = sigma * std::sqrt(-2 * std::log(1 - random.Unit()));
    point = UnitVector(2 * std::numbers::pi * random.Unit()) * distance;
    point += centers[random.Index(centers.size())];
  }
  return points;
}

}  // namespace agmen::bench
