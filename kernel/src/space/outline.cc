#include "space/outline.h"

#include <optional>

#include "agmen/core/error.h"

namespace agmen {
namespace {

std::optional<double> CrossingAt(const Segment& wall, double y) {
  if ((wall.from.y <= y) == (wall.to.y <= y)) return std::nullopt;
  return wall.from.x + (y - wall.from.y) / (wall.to.y - wall.from.y) * (wall.to.x - wall.from.x);
}

}  // namespace

Outline::Outline(const GridFrame& frame, std::vector<Segment> walls)
    : frame_(frame), walls_(std::move(walls)), rows_(frame.height) {
  std::erase_if(walls_, [](const Segment& wall) { return wall.from == wall.to; });
  for (uint32_t i = 0; i < walls_.size(); ++i) {
    for (const Vec2 end : {walls_[i].from, walls_[i].to}) {
      const Vec2 at = (end - frame_.origin) / frame_.cell_size;
      Require(std::min(at.x, at.y) >= -kCellTolerance && at.x <= frame_.width + kCellTolerance &&
                  at.y <= frame_.height + kCellTolerance,
              "the outline's point ", end, " is outside the terrain's bounds");
    }
    const auto [low, high] = std::minmax(walls_[i].from.y, walls_[i].to.y);
    for (int32_t row = RowAt(low); row <= RowAt(high); ++row) rows_[row].push_back(i);
  }
}

int32_t Outline::RowAt(double y) const {
  const double row = (y - frame_.origin.y) / frame_.cell_size;
  return static_cast<int32_t>(std::clamp<double>(row, 0, frame_.height - 1));
}

bool Outline::Contains(Vec2 point) const {
  bool inside = false;
  for (const uint32_t wall : rows_[RowAt(point.y)]) {
    const std::optional<double> x = CrossingAt(walls_[wall], point.y);
    if (x && *x <= point.x) inside = !inside;
  }
  return inside;
}

bool Outline::Separates(Vec2 a, Vec2 b) const {
  for (int32_t row = RowAt(std::min(a.y, b.y)); row <= RowAt(std::max(a.y, b.y)); ++row) {
    for (const uint32_t index : rows_[row]) {
      const Segment& wall = walls_[index];
      const Vec2 along = wall.to - wall.from;
      if (Cross(along, a - wall.from) * Cross(along, b - wall.from) < 0 &&
          Cross(b - a, wall.from - a) * Cross(b - a, wall.to - a) <= 0) {
        return true;
      }
    }
  }
  return false;
}

std::vector<uint8_t> Outline::OpenCells() const {
  std::vector<uint8_t> open(frame_.cell_count());
  std::vector<int32_t> crossings;
  for (int32_t row = 0; row < frame_.height; ++row) {
    const int32_t first = row * frame_.width;
    crossings.clear();
    for (const uint32_t wall : rows_[row]) {
      if (const std::optional<double> x = CrossingAt(walls_[wall], frame_.Center(first).y)) {
        crossings.push_back(static_cast<int32_t>((*x - frame_.origin.x) / frame_.cell_size + 0.5));
      }
    }
    std::ranges::sort(crossings);
    for (size_t i = 0; i + 1 < crossings.size(); i += 2) {
      std::fill_n(open.begin() + first + crossings[i], crossings[i + 1] - crossings[i], 1);
    }
  }
  for (const Segment& wall : walls_) {
    ForEachCellNear(frame_, wall, 0.5 - kCellTolerance,
                    [&](int32_t cell, double /*distance*/) { open[cell] = 0; });
  }
  return open;
}

}  // namespace agmen
