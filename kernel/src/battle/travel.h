// How a unit gets somewhere. Each function returns its heading for this tick.
#pragma once

#include "battle/team.h"

namespace agmen::battle {

inline Vec2f Towards(const Unit& unit, Vec2 point) {
  const Vec2f offset = ToFloat(point - unit.position);
  return offset * (1 / std::sqrt(SquaredLength(offset) + 1e-12F));
}

void PlanSafePath(const Team& team, Unit& unit, uint16_t place);
void PlanApproach(const Team& team, Unit& unit, Vec2 point);
Vec2f FollowDetour(const Team& team, Unit& unit);

/// By the cheapest way to one of the side's places.
inline Vec2f March(const Team& team, const Unit& unit, uint16_t place) {
  constexpr float kHalfRoot = 0.70710678F;
  static constexpr std::array<Vec2f, 8> kDirections{{{1, 0},
                                                     {0, 1},
                                                     {-1, 0},
                                                     {0, -1},
                                                     {kHalfRoot, kHalfRoot},
                                                     {-kHalfRoot, kHalfRoot},
                                                     {-kHalfRoot, -kHalfRoot},
                                                     {kHalfRoot, -kHalfRoot}}};
  const uint8_t step = team.chart.ways->fields[place][unit.type].step[unit.cell];
  return step == kNoStep ? Towards(unit, team.side.places[place]) : kDirections[step];
}

/// The same, going round the enemy's threat where that is cheaper.
inline Vec2f MarchSafely(const Team& team, Unit& unit, uint16_t place) {
  const Course& course = unit.course;
  const bool planned = course.kind == Course::Kind::kField || course.kind == Course::Kind::kDetour;
  if (!planned || course.place != place || team.tick >= course.expires) {
    PlanSafePath(team, unit, place);
  }
  return course.kind == Course::Kind::kDetour ? FollowDetour(team, unit) : March(team, unit, place);
}

/// To any point, which may move: straight if nothing is in the way, else corner by corner.
inline Vec2f Approach(const Team& team, Unit& unit, Vec2 point) {
  const Course& course = unit.course;
  const bool on_course =
      course.kind == Course::Kind::kStraight ||
      (course.kind == Course::Kind::kCorner &&
       !Within(unit.position, ToDouble(course.waypoint), kRouteClearance * team.model.cell_size));
  if (!on_course || team.tick >= course.expires) PlanApproach(team, unit, point);
  return Towards(unit, course.kind == Course::Kind::kCorner ? ToDouble(course.waypoint) : point);
}

/// Bends a heading, each unit's its own way for a while. Where a map cell is many bodies wide,
/// marchers would otherwise file along the edges of the roads.
Vec2f Veer(const Team& team, int32_t slot, Vec2f heading);
/// The nearest to a wanted velocity that the unit can reach in a tick.
Vec2f Accelerate(const Team& team, const Unit& unit, Vec2f wanted);

/// The closest safe healing point in reach, or else the base.
uint16_t FindRefuge(const Team& team, const Unit& unit);

}  // namespace agmen::battle
