#include "agmen/battle/model.h"

#include <algorithm>
#include <cmath>

#include "agmen/core/error.h"
#include "battle/chart.h"

namespace agmen::battle {
namespace {

constexpr double kMaxTicks = 1 << 29;

Rules Scaled(Rules rules, double scale, double k) {
  for (double* length :
       {&rules.base_zone, &rules.near_base, &rules.territory, &rules.assault_radius,
        &rules.middle_ring, &rules.lane_width, &rules.crossing_radius, &rules.crossing_core,
        &rules.post_radius, &rules.patrol_offset, &rules.arrival_margin, &rules.heal_radius}) {
    *length *= scale;
  }
  rules.time_limit *= scale;
  rules.base_hp *= k * scale;
  return rules;
}

// A waypoint on the edge of a cell may belong to a blocked one once the map is turned.
Vec2 OntoOpenGround(const Chart& chart, Vec2 point) {
  if (chart.Reachable(point)) return point;
  return point - Vec2{1e-3, 1e-3};
}

}  // namespace

Model::Model(std::shared_ptr<const Battlefield> field, const BattleSettings& settings)
    : battlefield(std::move(field)), dt(settings.dt) {
  Require(battlefield != nullptr, "a battle needs a battlefield");
  const Scenario& scenario = battlefield->scenario();
  Setting{"dt", 0.001, 0.1}.Check(dt);
  for (int team = 0; team < kTeams; ++team) {
    sides[team].cap = settings.caps[team] != 0 ? settings.caps[team] : scenario.camps[team].cap;
    Setting{"army", 1, kMaxArmy}.Check(sides[team].cap);
    sides[team].k = static_cast<double>(sides[team].cap) / kStandardArmy;
  }
  const double larger_cap = std::max(sides[0].cap, sides[1].cap);
  // A map is never shrunk so far that a gap of one cell would stop a unit.
  cell_size =
      std::max(std::sqrt(larger_cap / scenario.drawn_for), 2.25 * scenario.rules.unit_radius);
  scale = scenario.scale * cell_size;
  extent =
      Vec2{static_cast<double>(scenario.width), static_cast<double>(scenario.height)} * cell_size;
  Require(2 * extent.x * extent.y <= kMaxGridCells, "for this army the map grows to ",
          std::round(extent.x), " by ", std::round(extent.y), " cells, over the limit of ",
          kMaxGridCells / 2, "; raise the scenario's drawn_for");
  rules = Scaled(scenario.rules, scale, larger_cap / kStandardArmy);
  Require(rules.time_limit / dt < kMaxTicks, "the time limit is over ", kMaxTicks, " ticks of dt");
  units = scenario.units;
  for (int team = 0; team < kTeams; ++team) {
    Side& side = sides[team];
    side.chart = &battlefield->chart(team);
    const Vec2 recruit = InFrame(team, scenario.camps[team].recruit * cell_size);
    side.recruit = OntoOpenGround(*side.chart, recruit / cell_size) * cell_size;
    sides[1 - team].enemy_recruit = Across(side.recruit);
    side.places = side.chart->outline.places;
    side.crossings = side.chart->outline.crossings;
    for (Vec2& place : side.places) place = place * cell_size;
    for (Vec2& crossing : side.crossings) crossing = crossing * cell_size;
  }
}

Ground Model::GroundAt(int team, Vec2 point) const {
  const Chart::Outline& outline = sides[team].chart->outline;
  const int32_t cell = outline.frame.CellAt(point / cell_size);
  return cell < 0 ? kMountain : outline.ground[cell];
}

int32_t Model::Ticks(double seconds) const {
  return static_cast<int32_t>(std::min(std::ceil(seconds / dt - 1e-6), kMaxTicks));
}

}  // namespace agmen::battle
