#include "battle/stances.h"

#include <algorithm>
#include <tuple>
#include <vector>

namespace agmen::battle {
namespace {

double Worth(const Team& team, UnitType type, Ground ground) {
  return team.model.units[type].footing[ground] / team.rules.cover[ground];
}

// Whether hitting the target means moving to a worse cell than the present one.
bool CostsGround(const Team& team, const Unit& unit, Vec2 target) {
  const double halt = team.model.units[unit.type].range * team.rules.halt_range;
  if (Within(unit.position, target, halt)) return false;
  const Ground ground =
      team.model.GroundAt(team.index, target + Normalized(unit.position - target) * halt);
  return ground >= kOpenGrounds ||
         Worth(team, unit.type, ground) < Worth(team, unit.type, unit.ground);
}

// Lower is preferred.
double TerrainRank(const Team& team, const Unit& unit, bool aggressive, int32_t slot) {
  const Unit& target = team.enemy.units[slot];
  const double cover = team.rules.cover[target.ground];
  if (aggressive) return unit.type == kMelee || unit.type == kScout ? -cover : 0;
  if (unit.type == kMelee) return team.model.units[target.type].footing[target.ground] * cover;
  return unit.type == kArtillery && CostsGround(team, unit, team.EnemyPosition(slot)) ? 1 : 0;
}

// The nearby cell centre that `merit(point, ground)` rates highest, if above `to_beat`; the closest
// of equals.
template <class Merit>
std::optional<Vec2> BestSpot(const Team& team, const Unit& unit, double to_beat,
                             const Merit& merit) {
  const double radius = team.rules.reposition_radius;
  const double to_map = team.constants.map_cells_per_cell;
  const Vec2 at = unit.position;
  const auto first = [&](double from) {
    return static_cast<int32_t>(std::max(from - radius, 0.0));
  };
  const auto last = [&](double from, double end) {
    return static_cast<int32_t>(std::min(from + radius, end - 1));
  };
  std::optional<Vec2> best;
  double best_distance = 0;
  for (int32_t y = first(at.y); y <= last(at.y, team.model.extent.y); ++y) {
    for (int32_t x = first(at.x); x <= last(at.x, team.model.extent.x); ++x) {
      const Vec2 spot{x + 0.5, y + 0.5};
      const double distance = SquaredLength(spot - at);
      const Ground ground = team.chart.outline.ground[team.chart.CellAt(spot * to_map)];
      if (distance > radius * radius || ground >= kOpenGrounds) continue;
      const double value = merit(spot, ground);
      if (value < to_beat || (value == to_beat && distance >= best_distance)) continue;
      if (!team.chart.ways->InSight(at * to_map, spot * to_map)) continue;
      best = spot;
      to_beat = value;
      best_distance = distance;
    }
  }
  return best;
}

}  // namespace

uint8_t Preference(const PerType<UnitStats>& units, UnitType own, UnitType target,
                   bool aggressive) {
  constexpr PerType<PerType<uint8_t>> kAggressive{{{3, 1, 2, 0}, {}, {3, 0, 1, 2}, {2, 0, 1, 3}}};
  constexpr PerType<PerType<uint8_t>> kDefensive{{{0, 2, 1, 3}, {0, 1, 0, 2}, {}, {}}};
  if (!aggressive) return kDefensive[own][target];
  if (own != kRanged) return kAggressive[own][target];
  const auto damage = [&](int type) {
    return units[own].attack * units[own].matchup[type] - units[type].defence;
  };
  uint8_t better = 0;
  for (int type = 0; type < kUnitTypes; ++type) better += damage(type) > damage(target);
  return better;
}

int32_t ChooseTarget(const Team& team, const Unit& unit, Proximity::Search search,
                     float closest_squared) {
  const Proximity& enemies = team.enemy_scratch.proximity;
  if (team.Berserk(unit.type)) return enemies.Nearest(search).id;
  const float reach = std::sqrt(closest_squared) + static_cast<float>(team.own.params.target_slack);
  search.squared_range = std::min(search.squared_range, reach * reach);
  search.enough = Proximity::kEnoughToChooseFrom;
  thread_local std::vector<Proximity::Found> candidates;
  enemies.Collect(search, candidates);
  const bool aggressive = IsAggressive(team, unit.type);
  std::tuple<uint8_t, double, float, int32_t> best{kUnitTypes, 0, 0, kNoUnit};
  for (const Proximity::Found& found : candidates) {
    const UnitType type = team.enemy.units[found.id].type;
    const uint8_t preference = team.constants.preference[unit.type][type][aggressive];
    if (preference > std::get<0>(best)) continue;
    best = std::min(best, {preference, TerrainRank(team, unit, aggressive, found.id),
                           found.squared_distance, found.id});
  }
  return std::get<3>(best);
}

std::optional<Vec2> FindFiringSpot(const Team& team, const Unit& unit) {
  const bool aggressive = IsAggressive(team, unit.type);
  if (unit.type != kRanged && !(unit.type == kArtillery && aggressive)) return std::nullopt;
  const UnitStats& stats = team.model.units[unit.type];
  const Vec2 target = team.EnemyPosition(unit.target);
  constexpr double kOutOfRange = -1e9;
  if (aggressive) {
    if (stats.footing[unit.ground] == std::ranges::max(stats.footing)) return std::nullopt;
    return BestSpot(team, unit, stats.footing[unit.ground], [&](Vec2 spot, Ground ground) {
      return Within(spot, target, stats.range) ? stats.footing[ground] : kOutOfRange;
    });
  }
  // Cover comes first, and distance settles ties.
  const auto merit = [&](Vec2 spot, Ground ground) {
    const double distance = Distance(spot, target);
    return distance <= stats.range ? distance * 1e-6 - team.rules.cover[ground] : kOutOfRange;
  };
  return BestSpot(team, unit, merit(unit.position, unit.ground), merit);
}

std::optional<Vec2> FindAmbushSpot(const Team& team, const Unit& unit) {
  const auto favourable = [&](Vec2 /*spot*/, Ground ground) {
    return Worth(team, unit.type, ground) > 1 ? 1.0 : 0.0;
  };
  if (favourable(unit.position, unit.ground) > 0) return std::nullopt;
  return BestSpot(team, unit, 0, favourable);
}

}  // namespace agmen::battle
