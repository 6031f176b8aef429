#include <algorithm>

#include "battle/team.h"

namespace agmen::battle {
namespace {

Vec2f Limited(Vec2f vector, float limit) {
  const float squared = SquaredLength(vector);
  return squared > limit * limit ? vector * (limit / std::sqrt(squared)) : vector;
}

Vec2f Accelerated(const Team& team, const Unit& unit, Vec2f wanted) {
  const double gain = team.rules.acceleration / team.model.units[unit.type].cost[unit.ground];
  return unit.velocity + Limited(wanted - unit.velocity, static_cast<float>(gain * team.model.dt));
}

void MoveAlongWalls(const Team& team, Unit& unit, Vec2 step) {
  const double to_map = team.constants.map_cells_per_cell;
  unit.position = team.chart.ways->walls.Move(unit.position * to_map, step * to_map,
                                              team.rules.unit_radius * to_map) *
                  team.model.cell_size;
  Locate(team, unit);
}

}  // namespace

void Move(const Team& team, const Overlap* overlaps, size_t begin, size_t end) {
  // Copied, since the compiler must assume that a store to a unit's bytes changes any of them.
  const auto speeds = team.constants.speeds;
  const bool acceleration_matters = team.constants.acceleration_matters;
  const int32_t clearance_needed = team.constants.clearance_needed;
  const double dt = team.model.dt;
  const double to_map = team.constants.map_cells_per_cell;
  const int32_t width = team.chart.outline.frame.width;
  const uint8_t* clearance = team.chart.ways->clearance.data();
  const Ground* ground = team.chart.outline.ground.data();
  const Vec2f* headings = team.scratch.headings.data();
  const int32_t* living = team.own.living.data();
  Unit* units = team.own.units.data();
  const auto stiffness =
      static_cast<float>(team.index == 0 ? team.rules.stiffness : -team.rules.stiffness);
  const auto per_diameter = static_cast<float>(0.5 / team.rules.unit_radius);

  for (size_t i = begin; i < end; ++i) {
    Unit& unit = units[living[i]];
    Vec2f velocity = headings[i] * speeds[unit.type][unit.ground];
    if (acceleration_matters) velocity = Accelerated(team, unit, velocity);
    unit.velocity = velocity;
    const Vec2f push = overlaps[i].push * stiffness;
    // Nobody walks on into a crush, or a column's weight would squeeze any number over a bridge.
    const float crush = std::min(overlaps[i].depth * per_diameter, 1.0F);
    const float pace = 1 - crush * static_cast<float>(Dot(push, velocity) < 0);
    const Vec2 step = ToDouble(velocity * pace + Limited(push, kMaxPushSpeed)) * dt;
    if (clearance[unit.cell] < clearance_needed) {
      if (step != Vec2{}) MoveAlongWalls(team, unit, step);
      continue;
    }
    const Vec2 position = unit.position + step;
    const int32_t cell = static_cast<int32_t>(position.y * to_map) * width +
                         static_cast<int32_t>(position.x * to_map);
    unit.position = position;
    unit.cell = cell;
    unit.ground = ground[cell];
  }
}

}  // namespace agmen::battle
