#include "navigation/smoother.h"

#include <array>
#include <cmath>

namespace agmen {
namespace {

/// The share of its radius that a disc keeps from a wall while it slides along it.
constexpr double kTouching = 0.998;
/// In radii: how far from a corner a route passes where there is room.
constexpr double kCornerClearance = 1.2;
constexpr double kTight = 1.01;
/// In radii: two legs any shorter would be lengthened too much by that clearance.
constexpr double kShortTurn = 15;

/// Walks the cells that a line crosses.
double LineCost(const Terrain& terrain, Vec2 from, Vec2 to) {
  const GridFrame& frame = terrain.frame();
  const Vec2 start = (from - frame.origin) / frame.cell_size;
  const Vec2 step = (to - from) / frame.cell_size;
  struct Axis {
    int32_t cell;
    int32_t last;
    int32_t sign;
    double pitch;  // The share of the line between two borders.
    double next;   // The share at which it meets the next one.
  };
  const auto axis = [](double at, double change, int32_t size) {
    const auto cell = static_cast<int32_t>(std::clamp(at, 0.0, size - 1.0));
    const double pitch = 1 / std::max(std::abs(change), 1e-9);
    const double ahead = change > 0 ? cell + 1 - at : at - cell;
    return Axis{cell, change > 0 ? size - 1 : 0, change > 0 ? 1 : -1, pitch,
                change == 0 ? 1 : ahead * pitch};
  };
  Axis x = axis(start.x, step.x, frame.width);
  Axis y = axis(start.y, step.y, frame.height);
  double sum = 0;
  double counted = 0;  // Blocked cells, as on the rim of an outline, are left out of the mean.
  for (double done = 0; done < 1;) {
    Axis& first = x.next < y.next ? x : y;
    const double until = first.cell == first.last ? 1 : std::min(first.next, 1.0);
    if (const float cost = terrain.cost()[y.cell * frame.width + x.cell]; cost != kBlocked) {
      sum += cost * (until - done);
      counted += until - done;
    }
    done = until;
    first.cell += first.sign;
    first.next += first.pitch;
  }
  return Distance(from, to) * (counted > 0 ? sum / counted : 1);
}

}  // namespace

double CostAlong(const Terrain& terrain, std::span<const Vec2> points) {
  double cost = 0;
  for (size_t i = 1; i < points.size(); ++i) cost += LineCost(terrain, points[i - 1], points[i]);
  return cost;
}

Smoother::Smoother(const Terrain& terrain, const Sight& sight, bool uniform, double radius)
    : terrain_(terrain),
      sight_(sight),
      uniform_(uniform),
      radius_(std::max(radius, 1e-3 * terrain.frame().cell_size)) {}

bool Smoother::IsClear(Vec2 from, Vec2 to) {
  work_ += 8 + static_cast<uint32_t>(Distance(from, to) / terrain_.frame().cell_size / 8);
  return sight_.IsLineClear(from, to, radius_ * kTouching);
}

Vec2 Smoother::Eased(Vec2 point) const {
  const Walls& walls = sight_.walls();
  return walls.IsClear(point, radius_ * kTouching) ? point : walls.Move(point, {}, radius_);
}

double Smoother::Cost(std::initializer_list<Vec2> points) {
  work_ += static_cast<uint32_t>(Distance(*points.begin(), *(points.end() - 1)) /
                                 terrain_.frame().cell_size);
  return CostAlong(terrain_, points);
}

void Smoother::DropNeedlessPoints(std::vector<Vec2>& points) {
  const auto needless = [&](Vec2 before, Vec2 point, Vec2 after) {
    return point == before || point == after ||
           (IsClear(before, after) &&
            (uniform_ || Cost({before, after}) <= Cost({before, point, after}) * (1 + 1e-9)));
  };
  size_t count = 1;
  for (size_t i = 1; i < points.size(); ++i) {
    while (count >= 2 && needless(points[count - 2], points[count - 1], points[i])) --count;
    points[count++] = points[i];
  }
  points.resize(count);
}

/// Moves a turn off the grid, to where its legs pass the wall inside it at the wanted distance.
Vec2 Smoother::RoundCorner(Vec2 before, Vec2 point, Vec2 after) {
  const Vec2 in = Normalized(point - before);
  const Vec2 out = Normalized(after - point);
  const Vec2 outward = Normalized(in - out);
  const double length = Distance(before, point) + Distance(point, after);
  const double mitre = 1 / std::max(Length(in + out) / 2, 0.7);
  std::array<Walls::Contact, 4> contacts{};
  const size_t count = sight_.walls().Nearest(point, contacts);
  for (const Walls::Contact& contact : std::span(contacts).first(count)) {
    if (Dot(ToDouble(contact.away), outward) < 0.3) continue;
    const Vec2 corner = point - ToDouble(contact.away) * contact.distance;
    for (const double clearance :
         {length > kShortTurn * radius_ ? kCornerClearance : kTight, kTight}) {
      const Vec2 moved = corner + outward * (radius_ * clearance * mitre);
      const bool same_turn = Cross(moved - before, after - moved) * Cross(in, out) > 0 &&
                             Dot(moved - before, in) > 0 && Dot(after - moved, out) > 0;
      const double added = Distance(before, moved) + Distance(moved, after) - length;
      if (same_turn && added < std::min(radius_ / 2, length / 50) && IsClear(before, moved) &&
          IsClear(moved, after) &&
          (uniform_ || Cost({before, moved, after}) <= Cost({before, point, after}) * 1.01)) {
        return moved;
      }
    }
    break;
  }
  return point;
}

void Smoother::Smooth(std::vector<Vec2>& points) {
  DropNeedlessPoints(points);
  for (size_t i = 1; i + 1 < points.size(); ++i) {
    points[i] = RoundCorner(points[i - 1], points[i], points[i + 1]);
  }
  DropNeedlessPoints(points);
}

}  // namespace agmen
