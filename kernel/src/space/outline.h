#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "agmen/space/terrain.h"

namespace agmen {

/// Polygon walls, listed by the rows of a grid that they cross.
class Outline {
 public:
  Outline(const GridFrame& frame, std::vector<Segment> walls);

  const std::vector<Segment>& walls() const { return walls_; }
  bool Contains(Vec2 point) const;
  /// Whether a wall crosses the line between two nearby points.
  bool Separates(Vec2 a, Vec2 b) const;
  /// 1 for each cell whose centre is inside and half a cell clear, so no step crosses a wall.
  std::vector<uint8_t> OpenCells() const;

 private:
  int32_t RowAt(double y) const;

  GridFrame frame_;
  std::vector<Segment> walls_;
  std::vector<std::vector<uint32_t>> rows_;
};

/// The borders of the open cells in maximal straight pieces: those along x, then those along y.
std::vector<Segment> TraceWalls(const GridFrame& frame, std::span<const float> cost);

/// Calls `visit(cell, distance)` for each cell whose centre is less than `reach` from the wall.
/// Both lengths are in cells.
template <class Visit>
void ForEachCellNear(const GridFrame& frame, const Segment& wall, double reach,
                     const Visit& visit) {
  const Vec2 from = (wall.from - frame.origin) / frame.cell_size - Vec2{0.5, 0.5};
  const Vec2 along = (wall.to - wall.from) / frame.cell_size;
  const double inverse = SquaredLength(along) > 0 ? 1 / SquaredLength(along) : 0;
  const auto span = [&](double a, double b, int32_t size) {
    const auto index = [&](double at) {
      return static_cast<int32_t>(std::clamp<double>(at, 0, size));
    };
    return std::pair(index(std::min(a, b) - reach + 1), index(std::max(a, b) + reach + 1));
  };
  const auto [first_row, end_row] = span(from.y, from.y + along.y, frame.height);
  for (int32_t y = first_row; y < end_row; ++y) {
    const auto x_at = [&](double side) {
      const double share = along.y == 0 ? side : (y + side * reach - from.y) / along.y;
      return from.x + along.x * std::clamp(share, 0.0, 1.0);
    };
    const auto [first, end] = span(x_at(-1), x_at(1), frame.width);
    for (int32_t x = first; x < end; ++x) {
      const Vec2 offset = Vec2{static_cast<double>(x), static_cast<double>(y)} - from;
      const double distance =
          Distance(offset, along * std::clamp(Dot(offset, along) * inverse, 0.0, 1.0));
      if (distance < reach) visit(y * frame.width + x, distance);
    }
  }
}

/// In cells: what rounding may take from a distance that is meant to be exact.
inline constexpr double kCellTolerance = 1e-5;

}  // namespace agmen
