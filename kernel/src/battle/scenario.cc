#include "agmen/battle/scenario.h"

#include <algorithm>
#include <string>

#include "agmen/core/error.h"
#include "agmen/space/terrain.h"

namespace agmen::battle {
namespace {

void ValidateUnit(const UnitStats& unit, std::string_view type) {
  const auto check = [&](const char* field, double value, double low, double high) {
    Setting{"units." + std::string(type) + "." + field, low, high}.Check(value);
  };
  check("hp", unit.hp, 1, 1e6);
  check("attack", unit.attack, 0.01, 1e4);
  check("defence", unit.defence, 0, 1e4);
  check("range", unit.range, 0.5, 30);
  check("rate", unit.rate, 0.01, 100);
  check("speed", unit.speed, 0.01, 20);
  check("price", unit.price, 0.01, 1e6);
  for (const double cost : unit.cost) check("cost", cost, 0.5, 100);
  for (const double footing : unit.footing) check("footing", footing, 0.01, 100);
  for (const double matchup : unit.matchup) check("matchup", matchup, 0.01, 100);
}

// Paints [x0, x1) by [y0, y1) and its mirror images across both middle lines.
void PaintFourfold(Scenario& scenario, Ground ground, int x0, int x1, int y0, int y1) {
  for (int y = y0; y < y1; ++y) {
    for (int x = x0; x < x1; ++x) {
      for (const int row : {y, scenario.height - 1 - y}) {
        for (const int column : {x, scenario.width - 1 - x}) {
          scenario.ground[static_cast<size_t>(row) * scenario.width + column] = ground;
        }
      }
    }
  }
}

}  // namespace

void UnitStats::Transfer(Archive& archive) {
  archive(hp, attack, defence, range, rate, speed, price, cost, footing, matchup);
}

PerType<UnitStats> DefaultUnits() {
  return {{
      {10, 3, 1, 2, 1.5, 1.8, 50, {1, 1.5, 2}, {1, 1, 1}, {1, 1.25, 1.5, 1}},
      {8, 2, 0, 4, 1, 1.8, 50, {1, 1.75, 2.5}, {1, 1.25, 0.75}, {1, 0.8, 1.5, 0.5}},
      {12, 3, 0, 1.5, 1.25, 2.3, 50, {1, 1.25, 1.35}, {1, 1, 1.25}, {1, 2.5, 1, 2}},
      {10, 4, 1, 6, 0.5, 1.5, 50, {1, 2.5, 6}, {1, 0.75, 0.5}, {1.1, 1.5, 0.5, 1}},
  }};
}

Scenario Scenario::Default() {
  constexpr size_t kWidth = 80;
  constexpr size_t kHeight = 100;
  Scenario scenario;
  scenario.width = kWidth;
  scenario.height = kHeight;
  scenario.ground.assign(kWidth * kHeight, kGrass);
  PaintFourfold(scenario, kForest, 4, 16, 20, 40);
  PaintFourfold(scenario, kForest, 26, 34, 36, 44);
  PaintFourfold(scenario, kMountain, 24, 34, 24, 30);
  PaintFourfold(scenario, kWater, 0, 40, 48, 50);
  PaintFourfold(scenario, kRoad, 38, 40, 0, 50);
  PaintFourfold(scenario, kRoad, 18, 22, 12, 50);
  PaintFourfold(scenario, kRoad, 18, 40, 12, 16);
  scenario.halves.assign(48 * kWidth, 0);
  scenario.halves.resize(52 * kWidth, kNobodysHalf);
  scenario.halves.resize(kHeight * kWidth, 1);
  scenario.camps = {{{{40, 5}, {40, 9}, {40, 27}}, {{40, 95}, {40, 91}, {40, 73}}}};
  for (const double x : {40, 20, 60}) scenario.crossings.push_back({{x, 50}, {{{x, 44}, {x, 56}}}});
  scenario.healing_points = {{20, 14}, {60, 14}, {60, 86}, {20, 86}};
  return scenario;
}

void Scenario::ValidateGround() const {
  const GridFrame frame{width, height};
  frame.Validate();
  Require(frame.cell_count() <= kMaxMapCells, "the map has ", frame.cell_count(),
          " cells, which is over a battle's limit of ", kMaxMapCells);
  Require(ground.size() == frame.cell_count(), "the map needs one code per cell");
  const auto unknown = std::ranges::find_if(ground, [](uint8_t code) { return code > kMountain; });
  if (unknown != ground.end()) {
    const auto cell = unknown - ground.begin();
    Refuse("the map has the unknown code ", int{*unknown}, " at x = ", cell % width,
           ", y = ", cell / width);
  }
}

void Scenario::RequireOpen(Vec2 point, std::string_view name) const {
  const int32_t cell = GridFrame{width, height}.CellAt(point);
  Require(cell >= 0, name, " at ", point, " is outside the map, which is ", width, " by ", height);
  Require(ground[cell] < kOpenGrounds, name, " at ", point, " is on impassable ground");
}

void Scenario::ForEachWaypoint(FunctionRef<void(Vec2, std::string_view)> visit) const {
  for (const Camp& camp : camps) visit(camp.base, "a base");
  for (const Camp& camp : camps) {
    visit(camp.recruit, "a recruit point");
    visit(camp.front, "a front");
  }
  for (const Crossing& crossing : crossings) {
    visit(crossing.center, "a crossing");
    for (const Vec2 bank : crossing.banks) visit(bank, "a bank");
  }
  for (const Vec2 point : healing_points) visit(point, "a healing point");
}

void Scenario::Validate() const {
  ValidateGround();
  Require(halves.size() == ground.size(), "halves must have the shape of the map");
  Require(std::ranges::max(halves) <= kNobodysHalf, "halves may hold only 0, 1 and 2 (neither)");
  Require(!crossings.empty(), "a scenario needs at least one crossing");
  const size_t waypoints = crossings.size() + healing_points.size();
  Require(waypoints <= kMaxWaypoints, waypoints,
          " crossings and healing points are over the limit of ", kMaxWaypoints);
  Require((waypoints + 5) * ground.size() <= kMaxFieldCells, "a map of ", ground.size(),
          " cells has room for ", kMaxFieldCells / ground.size() - 5,
          " crossings and healing points, got ", waypoints);
  ForEachWaypoint([&](Vec2 point, std::string_view name) { RequireOpen(point, name); });
  Require(camps[0].base != camps[1].base, "the two bases are at the same point");
  for (const Camp& camp : camps) Setting{"cap", 1, kMaxArmy}.Check(camp.cap);
  Setting{"scale", 0.05, 100}.Check(scale);
  Setting{"drawn_for", 1, kMaxArmy}.Check(drawn_for);
  for (int type = 0; type < kUnitTypes; ++type) ValidateUnit(units[type], kTypeNames[type]);
  Rules::FromVector(rules.ToVector());
}

void Scenario::Transfer(Archive& archive) {
  RuleVector rule_values = rules.ToVector();
  archive(width, height, ground, halves, camps, crossings, healing_points, scale, drawn_for,
          terrain_influence, units, rule_values);
  if (archive.reading()) rules = Rules::FromVector(rule_values);
}

}  // namespace agmen::battle
