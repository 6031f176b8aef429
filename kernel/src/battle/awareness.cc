#include "battle/awareness.h"

#include <algorithm>
#include <cmath>

#include "battle/numbers.h"
#include "battle/painter.h"

namespace agmen::battle {
namespace {

constexpr double kLowThreat = 0.25;
constexpr double kHighThreat = 0.5;
constexpr double kSnapSlack = 1.5;  // Snapping moves a unit and a cell by less than this in all.

Vec2 CellCenter(Vec2 on_map) {
  return {static_cast<int32_t>(on_map.x) + 0.5, static_cast<int32_t>(on_map.y) + 0.5};
}

// No unit has influence further away than this.
double Reach(const Model& model) {
  const double radius = model.rules.influence_radius;
  // A path may cost as little as half its length, and spreads by whole map cells.
  return model.battlefield->scenario().terrain_influence ? 2 * (radius + model.cell_size)
                                                         : radius + kSnapSlack;
}

// A rectangle of the influence grid. It may be empty.
struct Window {
  static Window Round(Vec2 center, double radius) {
    return {center - Vec2{radius, radius}, center + Vec2{radius, radius}};
  }
  Window Joined(const Window& other) const {
    return {{std::min(low.x, other.low.x), std::min(low.y, other.low.y)},
            {std::max(high.x, other.high.x), std::max(high.y, other.high.y)}};
  }
  Window Clipped(const Window& other) const {
    return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y)},
            {std::min(high.x, other.high.x), std::min(high.y, other.high.y)}};
  }
  bool empty() const { return low.x >= high.x || low.y >= high.y; }
  GridFrame Frame() const {
    const Vec2 origin{std::floor(low.x), std::floor(low.y)};
    return {static_cast<int32_t>(std::ceil(high.x - origin.x)),
            static_cast<int32_t>(std::ceil(high.y - origin.y)), 1, origin};
  }

  Vec2 low{1e18, 1e18};
  Vec2 high{-1e18, -1e18};
};

// Calls `visit(values)` for each row of the cells of a grid that are within a disc.
template <class Visit>
void ForEachRowInDisc(const GridFrame& frame, std::span<const float> grid, Vec2 center,
                      double radius, const Visit& visit) {
  const Vec2 middle = center - frame.origin - Vec2{0.5, 0.5};
  for (int32_t y = 0; y < frame.height; ++y) {
    const double squared = radius * radius - (y - middle.y) * (y - middle.y);
    if (squared < 0) continue;
    const double half = std::sqrt(squared);
    const int32_t begin = RoundUp(std::max(middle.x - half, 0.0));
    const int32_t end = std::min(RoundDown(std::max(middle.x + half + 1, 0.0)), frame.width);
    if (begin < end) visit(grid.subspan(static_cast<size_t>(y) * frame.width + begin, end - begin));
  }
}

// The enemy's presence less the team's own, in the cell with this centre.
double EnemyLead(const Model& model, Vec2 cell, const Army& own, const Army& enemy) {
  const double radius = model.rules.influence_radius;
  const auto presence = [&](Vec2 position) {
    const auto squared = static_cast<float>(SquaredLength(CellCenter(position) - cell));
    return static_cast<float>(squared <= radius * radius) * kUnitInfluence /
           (1 + std::sqrt(squared));
  };
  double lead = 0;
  for (const Footprint& unit : enemy.footprints) lead += presence(model.Across(unit.position));
  for (const Footprint& unit : own.footprints) lead -= presence(unit.position);
  return lead;
}

}  // namespace

void Awareness::Forget() {
  threats_known_ = {};
  danger_level_.reset();
  enemy_owns_territory_.reset();
  busiest_crossing_.reset();
}

void Awareness::Prepare(const Army& own, const Army& enemy) {
  ThreatTo(kMelee, enemy);
  ThreatTo(kRanged, enemy);
  DangerToWounded(own, enemy);
}

void Awareness::Trace(const Army& enemy, Layer layer, double level, Contour& contour) const {
  const GridFrame frame = UnitCells(model_);
  // One more each way, for points on the map's far edges.
  contour.Reset(frame.width + 1, frame.height + 1);
  if (level >= 1) return;  // The grids are capped.
  if (model_.battlefield->scenario().terrain_influence) {
    InfluencePainter& painter = InfluencePainter::Fresh();
    for (const Footprint& unit : enemy.footprints) {
      painter.Add(model_.Across(unit.position), unit.type, Strength(model_, layer, unit.type));
    }
    const std::span<const float> grid = painter.Paint(model_, team_, layer, frame);
    const Contour::Disc one_cell(0);
    for (int32_t cell = 0; cell < std::ssize(grid); ++cell) {
      if (grid[cell] > level) contour.Add(one_cell, cell % frame.width, cell / frame.width);
    }
    return;
  }
  const double radius = model_.rules.influence_radius;
  PerType<Contour::Disc> discs;
  for (int type = 0; type < (layer == Layer::kRangedThreat ? kUnitTypes : 1); ++type) {
    const double reach =
        Strength(model_, layer, static_cast<UnitType>(type)) / std::max(level, 1e-9) - 1;
    // Influence is above the level short of `reach`, and there is none past `radius`.
    const int32_t squared =
        reach > radius ? RoundDown(radius * radius) : RoundUp(reach * reach) - 1;
    discs[type] = Contour::Disc(reach > 0 ? squared : -1);
  }
  for (const Footprint& unit : enemy.footprints) {
    const Vec2 position = model_.Across(unit.position);
    contour.Add(discs[layer == Layer::kRangedThreat ? unit.type : 0],
                static_cast<int32_t>(position.x), static_cast<int32_t>(position.y));
  }
}

const ThreatLevels& Awareness::ThreatTo(UnitType type, const Army& enemy) {
  const bool ranged = type == kRanged;
  if (!threats_known_[ranged]) {
    const Layer layer = ranged ? Layer::kRangedThreat : Layer::kThreat;
    Trace(enemy, layer, kLowThreat, threats_[ranged].low);
    Trace(enemy, layer, kHighThreat, threats_[ranged].high);
    threats_known_[ranged] = true;
  }
  return threats_[ranged];
}

const Contour& Awareness::DangerToWounded(const Army& own, const Army& enemy) {
  if (own.params.heal_danger == kLowThreat) return ThreatTo(kMelee, enemy).low;
  if (danger_level_ != own.params.heal_danger) {
    Trace(enemy, Layer::kThreat, own.params.heal_danger, danger_);
    danger_level_ = own.params.heal_danger;
  }
  return danger_;
}

bool Awareness::EnemyOwnsTerritory(const Army& own, const Army& enemy) {
  if (!enemy_owns_territory_) enemy_owns_territory_ = FindEnemyGround(own, enemy);
  return *enemy_owns_territory_;
}

bool Awareness::FindEnemyGround(const Army& own, const Army& enemy) const {
  const Rules& rules = model_.rules;
  const Vec2 base = model_.sides[team_].places[kOwnBase];
  const bool by_path = model_.battlefield->scenario().terrain_influence;
  const double reach = Reach(model_);
  InfluencePainter& painter = InfluencePainter::Fresh();
  Window window;
  Vec2 deepest{1e18, 1e18};
  for (const Footprint& unit : enemy.footprints) {
    const Vec2 position = model_.Across(unit.position);
    if (!Within(position, base, rules.territory + reach)) continue;
    painter.Add(position, unit.type, kUnitInfluence);
    window = window.Joined(Window::Round(position, reach));
    if (SquaredLength(position - base) < SquaredLength(deepest - base)) deepest = position;
  }
  window = window.Clipped(Window::Round(base, rules.territory)).Clipped({{}, model_.extent});
  if (window.empty()) return false;

  // One cell, at or before the deepest enemy, usually settles it.
  const double depth = std::min(Distance(deepest, base), rules.territory - 1);
  const Vec2 probe = CellCenter(base + Normalized(deepest - base) * depth);
  if (!by_path && Within(probe, base, rules.territory) &&
      EnemyLead(model_, probe, own, enemy) > rules.ownership_margin + 1e-3) {
    return true;
  }
  for (const Footprint& unit : own.footprints) {
    if (!window.Clipped(Window::Round(unit.position, reach)).empty()) {
      painter.Add(unit.position, unit.type, -kUnitInfluence);
    }
  }
  const GridFrame frame = window.Frame();
  const auto margin = static_cast<float>(rules.ownership_margin);
  int32_t owned = 0;
  ForEachRowInDisc(frame, painter.Paint(model_, team_, Layer::kPresence, frame), base,
                   rules.territory, [&](std::span<const float> row) {
                     for (const float lead : row) owned += lead > margin;
                   });
  return owned > 0;
}

int32_t Awareness::BusiestSideCrossing(const Army& enemy) {
  if (busiest_crossing_) return *busiest_crossing_;
  const std::vector<Vec2>& crossings = model_.sides[team_].crossings;
  busiest_crossing_ = 0;
  int64_t most = 0;
  for (int32_t crossing = 1; crossing < std::ssize(crossings); ++crossing) {
    const int64_t presence = PresenceRound(crossings[crossing], enemy);
    if (presence <= most) continue;
    most = presence;
    busiest_crossing_ = crossing;
  }
  return *busiest_crossing_;
}

// In 1024ths, since a sum of integers may be taken in any order.
int64_t Awareness::PresenceRound(Vec2 crossing, const Army& enemy) const {
  const Rules& rules = model_.rules;
  const double reach = Reach(model_);
  InfluencePainter& painter = InfluencePainter::Fresh();
  Window window;
  for (const Footprint& unit : enemy.footprints) {
    const Vec2 position = model_.Across(unit.position);
    if (!Within(position, crossing, rules.crossing_radius + reach)) continue;
    painter.Add(position, unit.type, kUnitInfluence);
    window = window.Joined(Window::Round(position, reach));
  }
  window =
      window.Clipped(Window::Round(crossing, rules.crossing_radius)).Clipped({{}, model_.extent});
  if (window.empty()) return 0;
  const GridFrame frame = window.Frame();
  int64_t total = 0;
  ForEachRowInDisc(frame, painter.Paint(model_, team_, Layer::kPresence, frame), crossing,
                   rules.crossing_radius, [&](std::span<const float> row) {
                     int32_t sum = 0;
                     for (const float value : row)
                       sum += std::min(static_cast<int32_t>(value * 1024), 1024);
                     total += sum;
                   });
  return total;
}

}  // namespace agmen::battle
