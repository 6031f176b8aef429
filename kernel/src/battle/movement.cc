#include <algorithm>

#include "battle/team.h"

namespace agmen::battle {
namespace {

Vec2f Limited(Vec2f vector, float limit) {
  const float squared = SquaredLength(vector);
  return squared > limit * limit ? vector * (limit / std::sqrt(squared)) : vector;
}

}  // namespace

void Move(const Team& team, const Overlap* overlaps, size_t begin, size_t end) {
  const Constants& constants = team.constants;
  const Walls& walls = team.chart.ways->walls;
  const double dt = team.model.dt;
  const double to_map = constants.map_cells_per_cell;
  const double radius = team.rules.unit_radius * to_map;
  const double free_step = std::max(walls.reach() - radius, 0.0) * team.model.cell_size;
  const auto stiffness =
      static_cast<float>(team.rules.stiffness) * (team.index == 0 ? 1.0F : -1.0F);
  const auto per_diameter = static_cast<float>(0.5 / team.rules.unit_radius);
  for (size_t i = begin; i < end; ++i) {
    Unit& unit = team.own.units[team.own.living[i]];
    Vec2f velocity = team.scratch.headings[i] * constants.speeds[unit.type][unit.ground];
    if (constants.acceleration_matters) {
      const double gain = team.rules.acceleration / team.model.units[unit.type].cost[unit.ground];
      velocity = unit.velocity + Limited(velocity - unit.velocity, static_cast<float>(gain * dt));
    }
    unit.velocity = velocity;
    if (const Overlap& overlap = overlaps[i]; overlap.depth > 0) {
      const Vec2f push = overlap.push * stiffness;
      // Nobody walks on into a crush, or a column's weight would squeeze any number over a bridge.
      if (Dot(push, velocity) < 0) {
        velocity = velocity * std::max(1 - overlap.depth * per_diameter, 0.0F);
      }
      velocity += Limited(push, kMaxPushSpeed);
    } else if (velocity == Vec2f{}) {
      continue;
    }
    const Vec2 step = ToDouble(velocity) * dt;
    if (SquaredLength(step) < free_step * free_step && !team.chart.ways->near_wall[unit.cell]) {
      unit.position += step;
    } else {
      unit.position =
          walls.Move(unit.position * to_map, step * to_map, radius) * team.model.cell_size;
    }
    Locate(team, unit);
  }
}

}  // namespace agmen::battle
