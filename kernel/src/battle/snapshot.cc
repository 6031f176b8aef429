#include <algorithm>
#include <cmath>

#include "agmen/battle/battle.h"
#include "battle/team.h"

namespace agmen::battle {
namespace {

bool OnMap(const Model& model, Vec2 point) {
  return point.x >= 0 && point.x <= model.extent.x && point.y >= 0 && point.y <= model.extent.y;
}

void CheckUnit(const Archive& archive, const Team& team, const Unit& unit) {
  const auto is_enemy = [&](int32_t slot) {
    return slot == kNoUnit ||
           (slot >= 0 && slot < std::ssize(team.enemy.units) && team.enemy.units[slot].alive());
  };
  archive.Check(unit.type < kUnitTypes && unit.ground < kOpenGrounds &&
                    unit.strategy <= kNoStrategy && unit.trigger <= Trigger::kSiege &&
                    unit.order.task <= Task::kHold && unit.course.kind <= Course::Kind::kSpot &&
                    unit.patrol_corner < 4,
                "a unit's kind");
  archive.Check(unit.hp > 0 && unit.hp <= team.model.units[unit.type].hp, "a unit's health");
  archive.Check(OnMap(team.model, unit.position) &&
                    OnMap(team.model, ToDouble(unit.order.point) * 0.999) &&
                    Length(unit.course.waypoint) < 1e9F && Length(unit.velocity) <= 50,
                "a unit's position");
  archive.Check(is_enemy(unit.target) && is_enemy(unit.attacker) && is_enemy(unit.order.target) &&
                    (unit.target != kNoUnit || !unit.engaged),
                "a unit's target");
  archive.Check(std::max({unit.place, unit.refuge, unit.course.place}) < team.side.places.size(),
                "a unit's destination");
  archive.Check(unit.cooldown >= 0 && unit.cooldown <= 101 && unit.last_hit >= kLongAgo &&
                    unit.last_hit <= team.tick,
                "a unit's timers");
}

// Checks an army that was read, and works out the fields that are not stored.
void CompleteArmy(const Archive& archive, const Team& team) {
  Army& army = team.own;
  const auto fraction = [](double value) { return value >= 0 && value <= 1; };
  const auto total = [](int64_t value) { return value >= 0 && value < int64_t{1} << 60; };
  const auto count = [](int32_t value) { return value >= 0 && value < 1 << 30; };
  archive.Check(std::ssize(army.units) == team.side.cap, "an army's size");
  archive.Check(army.control <= Control::kOrders && army.gold >= 0 && std::isfinite(army.gold) &&
                    army.base_hp >= 0 && army.base_hp <= team.rules.base_hp &&
                    std::ranges::all_of(army.scores, fraction) &&
                    std::ranges::all_of(army.shares, fraction) && army.chosen_crossing >= 0 &&
                    army.chosen_crossing < std::ssize(team.side.crossings),
                "an army's state");
  archive.Check(total(army.damage_dealt) && std::ranges::all_of(army.assigned, total) &&
                    count(army.lost) && std::ranges::all_of(army.recruited, count),
                "an army's totals");
  Adopt(team, army.params);
  for (const Footprint& footprint : army.footprints) {
    archive.Check(footprint.type < kUnitTypes && OnMap(team.model, footprint.position),
                  "influence");
  }
  for (int32_t slot = 0; slot < team.side.cap; ++slot) {
    Unit& unit = army.units[slot];
    if (unit.hp == 0) continue;
    CheckUnit(archive, team, unit);
    Locate(team, unit);
    army.living.push_back(slot);
    ++army.type_counts[unit.type];
  }
}

std::string BytesOf(Scenario scenario) {
  Archive archive = Archive::Writer();
  archive(scenario);
  return archive.TakeBytes();
}

// Preparing a battlefield takes far longer than reading a battle, so one at hand is used if it
// fits.
std::shared_ptr<const Battlefield> Prepared(Scenario scenario,
                                            std::shared_ptr<const Battlefield> at_hand) {
  if (BytesOf(scenario) == BytesOf(at_hand->scenario())) return at_hand;
  return std::make_shared<const Battlefield>(std::move(scenario));
}

}  // namespace

Battle::Battle() : Simulation(BattleSettings{}.dt), model_(Battlefield::Default(), {}) {}

Battle Battle::FromSnapshot(std::string_view snapshot) {
  Battle battle;
  battle.Restore(snapshot);
  return battle;
}

void Battle::TransferState(Archive& archive) {
  BattleSettings settings{{model_.sides[0].cap, model_.sides[1].cap}, dt()};
  archive(settings.caps);
  if (!archive.hashing()) {
    Scenario scenario = model_.battlefield->scenario();
    archive(scenario);
    if (archive.reading()) {
      model_ = Model(Prepared(std::move(scenario), model_.battlefield), settings);
      workspace_ = std::make_unique<Workspace>(model_);
      armies_ = {};
    }
  }
  archive(armies_, seed_, unit_ticks_, outcome_);
  if (!archive.reading()) return;
  archive.Check(outcome_ <= Outcome::kUndecided && tick() <= workspace_->constants.time_limit &&
                    unit_ticks_ >= 0 && unit_ticks_ < int64_t{1} << 60,
                "the match's progress");
  for (int team = 0; team < kTeams; ++team) CompleteArmy(archive, View(team));
}

}  // namespace agmen::battle
