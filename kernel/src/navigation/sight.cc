#include "navigation/sight.h"

#include <cmath>

#include "navigation/cell_bits.h"

namespace agmen {
namespace {

/// The left or right boundary of the area that a disc sweeps on its way to a greater y.
class Flank {
 public:
  /// `side` is -1 for the left and 1 for the right.
  Flank(Vec2 from, Vec2 to, double radius, double side)
      : from_(from), to_(to), radius_(radius), side_(side) {
    const Vec2 step = to - from;
    const Vec2 out = LeftOf(Normalized(step)) * (-side * radius);
    start_ = from + out;
    end_y_ = to.y + out.y;
    slope_ = step.y > 0 ? step.x / step.y : 0;
    outermost_y_ = step.x * side > 0 ? to.y : from.y;
  }

  /// Its outermost x between `bottom` and `bottom` + 1.
  double At(double bottom) const {
    const double y = std::min(std::max(outermost_y_, bottom), bottom + 1);
    if (y > start_.y && y < end_y_) return start_.x + (y - start_.y) * slope_;
    const Vec2 end = y <= start_.y ? from_ : to_;
    return end.x + side_ * std::sqrt(std::max(radius_ * radius_ - (y - end.y) * (y - end.y), 0.0));
  }

 private:
  Vec2 from_;
  Vec2 to_;
  double radius_;
  double side_;
  Vec2 start_{};
  double end_y_;
  double slope_;
  double outermost_y_;
};

/// In cells, and wholly inside the grid.
bool IsSweepClear(const BitGrid& blocked, Vec2 from, Vec2 to, double radius, int32_t width) {
  if (from.y > to.y) std::swap(from, to);
  const Flank left(from, to, radius, -1);
  const Flank right(from, to, radius, 1);
  const auto last_row = static_cast<int32_t>(to.y + radius);
  for (auto y = static_cast<int32_t>(from.y - radius); y <= last_row; ++y) {
    const int32_t first = std::max(static_cast<int32_t>(left.At(y)), 0);
    const int32_t count = std::min(static_cast<int32_t>(right.At(y)) + 1, width) - first;
    if (blocked.ClearRun(first - 1, y, 1, count) < count) return false;
  }
  return true;
}

}  // namespace

Sight::Sight(const Terrain& terrain, double reach)
    : walls_(terrain, reach), frame_(terrain.frame()), square_(!terrain.has_outline()) {
  if (!square_) return;
  rows_ = BlockedCells(GridGraph(terrain));
  columns_ = Transposed(rows_, frame_.width, frame_.height);
}

bool Sight::IsLineClear(Vec2 from, Vec2 to, double radius) const {
  if (!square_) return walls_.IsLineClear(from, to, radius);
  const double scale = 1 / frame_.cell_size;
  const Vec2 a = (from - frame_.origin) * scale;
  const Vec2 b = (to - frame_.origin) * scale;
  const double reach = radius * scale;
  if (std::min({a.x, a.y, b.x, b.y}) < reach || std::max(a.x, b.x) + reach >= frame_.width ||
      std::max(a.y, b.y) + reach >= frame_.height) {
    return false;
  }
  return std::abs(b.x - a.x) >= std::abs(b.y - a.y)
             ? IsSweepClear(rows_, a, b, reach, frame_.width)
             : IsSweepClear(columns_, {a.y, a.x}, {b.y, b.x}, reach, frame_.height);
}

}  // namespace agmen
