#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "agmen/core/math.h"
#include "agmen/core/random.h"
#include "agmen/space/terrain.h"

namespace agmen::test {

/// Rectangles, thin walls and single cells, some blocked and, if `varied`, some of other costs.
inline Terrain RandomGrid(uint64_t seed, double cell_size, bool varied, Vec2 origin = {}) {
  RandomStream random{seed};
  const auto below = [&](int32_t count) { return static_cast<int32_t>(random.Index(count)); };
  const GridFrame frame{20 + below(70), 20 + below(70), cell_size, origin};
  std::vector<float> cost(frame.cell_count(), 1);
  for (int32_t left = below(frame.width * frame.height / 60); left > 0; --left) {
    const int32_t width = below(2) == 0 ? 1 : 1 + below(12);
    const int32_t height = below(2) == 0 ? 1 : 1 + below(12);
    const int32_t x = below(frame.width - width + 1);
    const int32_t y = below(frame.height - height + 1);
    const float value =
        varied && below(2) == 0 ? static_cast<float>(random.Uniform(0.5, 4)) : kBlocked;
    for (int32_t row = y; row < y + height; ++row) {
      std::fill_n(&cost[row * frame.width + x], width, value);
    }
  }
  return {frame, cost};
}

/// A 12 m square with a slanted triangle, often a sliver, in each of 16 plots.
inline Terrain RandomOutline(uint64_t seed) {
  RandomStream random{seed};
  std::vector<Segment> walls = {
      {{0, 0}, {12, 0}}, {{12, 0}, {12, 12}}, {{12, 12}, {0, 12}}, {{0, 12}, {0, 0}}};
  for (int y = 0; y < 12; y += 3) {
    for (int x = 0; x < 12; x += 3) {
      const Vec2 center{x + 1.5, y + 1.5};
      const Vec2 half = UnitVector(random.Uniform(0, 7)) * 1.45;
      const Vec2 apex = center + LeftOf(half) * (random.Index(2) == 0 ? 0.02 : random.Unit());
      walls.insert(walls.end(),
                   {{center - half, apex}, {apex, center + half}, {center + half, center - half}});
    }
  }
  return Terrain::FromOutline({240, 240, 0.05, {}}, walls);
}

}  // namespace agmen::test
