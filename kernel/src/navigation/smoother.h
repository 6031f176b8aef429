#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "navigation/sight.h"

namespace agmen {

/// The length of each leg times the cost of the ground under it.
double CostAlong(const Terrain& terrain, std::span<const Vec2> points);

/// Straightens a route for a disc.
class Smoother {
 public:
  /// `uniform` says that all ground costs the same, so that a shorter line is a cheaper one.
  Smoother(const Terrain& terrain, const Sight& sight, bool uniform, double radius);

  /// Whether the disc can travel the line.
  bool IsClear(Vec2 from, Vec2 to);
  /// The nearest place where the disc overlaps no wall, if there is one close by.
  Vec2 Eased(Vec2 point) const;
  /// Drops and moves the points between the two ends.
  void Smooth(std::vector<Vec2>& points);

  /// In units of roughly 10 ns.
  uint32_t work() const { return work_; }

 private:
  double Cost(std::initializer_list<Vec2> points);
  void DropNeedlessPoints(std::vector<Vec2>& points);
  Vec2 RoundCorner(Vec2 before, Vec2 point, Vec2 after);

  const Terrain& terrain_;
  const Sight& sight_;
  bool uniform_;
  double radius_;
  uint32_t work_ = 0;
};

}  // namespace agmen
