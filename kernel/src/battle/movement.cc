

#include "battle/team.h"

namespace agmen::battle {
namespace {

void MoveAlongWalls(const Team& team, Unit& unit, Vec2 step) {
  const double to_map = team.constants.map_cells_per_cell;
  const double radius = team.rules.unit_radius * to_map;
  const Chart::Ways& ways = *team.chart.ways;
  const Vec2 from = unit.position * to_map;
  const Vec2 reach = Vec2{std::abs(step.x), std::abs(step.y)} * to_map + Vec2{radius, radius};
  unit.position = ways.IsOpen(from - reach, from + reach)
                      ? unit.position + step
                      : ways.walls.Move(from, step * to_map, radius) * team.model.cell_size;
  Locate(team, unit);
}

}  // namespace

void Move(const Team& team, const Overlap* overlaps, size_t begin, size_t end) {
  Vec2f* velocities = team.scratch.velocities.data();
  // Pushes are in the world's frame.
  const double stiffness = team.index == 0 ? team.rules.stiffness : -team.rules.stiffness;
  YieldToOverlaps(
      overlaps + begin,
      {static_cast<float>(team.rules.unit_radius), static_cast<float>(stiffness), kMaxPushSpeed},
      {velocities + begin, end - begin});

  // Copied, since the compiler must assume that a store to a unit's bytes changes any of them.
  const int32_t clearance_needed = team.constants.clearance_needed;
  const double dt = team.model.dt;
  const double to_map = team.constants.map_cells_per_cell;
  const int32_t width = team.chart.outline.frame.width;
  const uint8_t* clearance = team.chart.ways->clearance.data();
  const Ground* ground = team.chart.outline.ground.data();
  const int32_t* living = team.own.living.data();
  Unit* units = team.own.units.data();
  int32_t* const strikers = team.scratch.strikers.data() + begin;
  uint32_t striking = 0;
  for (size_t i = begin; i < end; ++i) {
    Unit& unit = units[living[i]];
    unit.cooldown -= static_cast<float>(dt) * static_cast<float>(unit.engaged);
    strikers[striking] = living[i];
    striking += static_cast<uint32_t>(unit.cooldown <= kHitIsDue);
    const Vec2 step = ToDouble(velocities[i]) * dt;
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
  team.scratch.strikers_by_task[begin / kUnitsPerTask] = striking;
}

}  // namespace agmen::battle
