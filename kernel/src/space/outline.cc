#include "space/outline.h"

#include <cmath>
#include <optional>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "space/key_sort.h"

namespace agmen {
namespace {

std::optional<double> CrossingAt(const Segment& wall, double y) {
  if ((wall.from.y <= y) == (wall.to.y <= y)) return std::nullopt;
  return wall.from.x + (y - wall.from.y) / (wall.to.y - wall.from.y) * (wall.to.x - wall.from.x);
}

constexpr int32_t kEnd = std::numeric_limits<int32_t>::max();

/// Where open ground begins and ends in turn along a row, then kEnd.
void FindEdges(std::span<const float> row, std::vector<int32_t>& edges) {
  edges.clear();
  const auto open = [](float cost) { return cost != kBlocked; };
  for (auto at = std::find_if(row.begin(), row.end(), open); at != row.end();
       at = std::find_if(at, row.end(), open)) {
    edges.push_back(static_cast<int32_t>(at - row.begin()));
    at = std::find_if(at, row.end(), [](float cost) { return cost > kMaxCost; });
    edges.push_back(static_cast<int32_t>(at - row.begin()));
  }
  edges.push_back(kEnd);
}

}  // namespace

// Merges the edges of each row with those of the row before.
std::vector<Segment> TraceWalls(const GridFrame& frame, std::span<const float> cost) {
  const auto wall = [&](int32_t x0, int32_t y0, int32_t x1, int32_t y1, bool reversed) {
    const Vec2 from =
        frame.origin + Vec2{static_cast<double>(x0), static_cast<double>(y0)} * frame.cell_size;
    const Vec2 to =
        frame.origin + Vec2{static_cast<double>(x1), static_cast<double>(y1)} * frame.cell_size;
    return reversed ? Segment{to, from} : Segment{from, to};
  };
  std::vector<Segment> along_x;
  std::vector<Segment> along_y;
  std::vector<int32_t> first_rows(frame.width + 1);  // Of the wall being followed at each x.
  std::vector<int32_t> before{kEnd};
  std::vector<int32_t> row;
  for (int32_t y = 0; y <= frame.height; ++y) {
    if (y % 256 == 255) PollInterrupt();
    FindEdges(
        cost.subspan(static_cast<size_t>(y) * frame.width, y < frame.height ? frame.width : 0),
        row);
    int facing = 0;  // 1 where only this row is open, -1 where only the one before is.
    for (int32_t i = 0, j = 0, begin = 0; std::min(before[i], row[j]) != kEnd;) {
      const int32_t x = std::min(before[i], row[j]);
      const bool continues = before[i] == row[j] && i % 2 == j % 2;
      if (before[i] == x && !continues) along_y.push_back(wall(x, first_rows[x], x, y, i % 2 == 0));
      if (!continues) first_rows[x] = y;
      i += before[i] == x;
      j += row[j] == x;
      if (facing != 0) along_x.push_back(wall(begin, y, x, y, facing < 0));
      facing = j % 2 - i % 2;
      begin = x;
    }
    std::swap(before, row);
  }
  KeySorter<Segment>().Sort(along_y, [&](const Segment& segment) {
    return static_cast<int64_t>((segment.from.x - frame.origin.x) / frame.cell_size + 0.25);
  });
  along_x.insert(along_x.end(), along_y.begin(), along_y.end());
  return along_x;
}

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
        crossings.push_back(
            static_cast<int32_t>(std::lround((*x - frame_.origin.x) / frame_.cell_size)));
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
