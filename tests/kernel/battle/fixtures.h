#pragma once

#include <gtest/gtest.h>

#include <memory>

#include "agmen/battle/battle.h"
#include "battle/force.h"

namespace agmen::battle {

/// The default map with the unit table of the original design, which the worked examples use.
inline Scenario OriginalScenario() {
  Scenario scenario = Scenario::Default();
  scenario.units = {{
      {10, 3, 1, 2, 1.5, 1.8, 50, {1, 1.5, 2}, {1, 1, 1}, {1, 1.25, 1.5, 1}},
      {8, 2, 0, 4, 1, 1.8, 50, {1, 1.75, 2.5}, {1, 1.25, 0.75}, {1, 0.8, 1.5, 0.5}},
      {12, 3, 0, 1.5, 1.25, 2.3, 50, {1, 1.25, 1.35}, {1, 1, 1.25}, {0.75, 2.5, 1, 0.5}},
      {10, 4, 1, 6, 0.5, 1.5, 50, {1, 2.5, 6}, {1, 0.75, 0.5}, {0.8, 1.25, 1.5, 1}},
  }};
  return scenario;
}

inline const Model& OriginalModel() {
  static const Model model(std::make_shared<const Battlefield>(OriginalScenario()), {});
  return model;
}

inline Force ForceOf(const PerType<int32_t>& counts) {
  Force force{counts};
  for (int type = 0; type < kUnitTypes; ++type) {
    force.hp += int64_t{counts[type]} * OriginalModel().units[type].hp;
  }
  return force;
}

/// A battle with no units and no income, for a test to set out. Points are in the world's frame.
class Stage {
 public:
  explicit Stage(const Params& params = {}, Scenario scenario = OriginalScenario(), double dt = 0.1)
      : battle(Model(Penniless(std::move(scenario)), {.dt = dt}), {params, Params{}}, 0) {
    for (int team = 0; team < kTeams; ++team) {
      for (int32_t slot = 0; slot < kStandardArmy; ++slot) battle.RemoveUnit(team, slot);
    }
  }

  int32_t Add(int team, UnitType type, Vec2 point, int32_t hp = 0) {
    battle.PlaceUnit(team, added_[team], type, battle.model().InFrame(team, point), hp);
    return added_[team]++;
  }
  /// Its units stand still, and hit only what comes in range.
  void Freeze(int team) { battle.SetControl(team, Control::kOrders); }
  const Unit& unit(int team, int32_t slot) const { return battle.army(team).units[slot]; }
  Vec2 Position(int team, int32_t slot) const {
    return battle.model().InFrame(team, unit(team, slot).position);
  }

  Battle battle;

 private:
  static std::shared_ptr<const Battlefield> Penniless(Scenario scenario) {
    scenario.rules.income = 0;
    return std::make_shared<const Battlefield>(std::move(scenario));
  }

  PerTeam<int32_t> added_{};
};

}  // namespace agmen::battle
