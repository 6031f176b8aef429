#include "battle/combat.h"

#include <algorithm>

#include "agmen/core/parallel.h"
#include "agmen/core/random.h"

namespace agmen::battle {
namespace {

void Hit(const Team& team, int32_t slot, uint64_t luck) {
  const Unit& unit = team.own.units[slot];
  Unit& target = team.enemy.units[unit.target];
  const double roll = 1 + team.rules.roll_spread * (2 * ToUnit(luck) - 1);
  const bool critical = ToUnit(MixBits(luck)) < team.rules.critical_chance;
  const int32_t damage = Damage(team.model, {unit.type, target.type, unit.ground, target.ground,
                                             roll, critical, team.Berserk(unit.type)});
  const int32_t taken = std::min(damage, target.hp);
  target.hp -= taken;
  if (taken > 0 && !target.alive()) team.enemy.fallen.push_back(unit.target);
  team.own.damage_dealt += taken;
  if (target.last_hit != team.tick) target.attacker = slot;
  target.last_hit = team.tick;
}

}  // namespace

int32_t Damage(const Model& model, const Blow& blow) {
  const UnitStats& stats = model.units[blow.attacker];
  const Rules& rules = model.rules;
  const double raw =
      stats.attack *
      (blow.critical ? rules.critical_factor : stats.matchup[blow.target] * blow.roll) *
      stats.footing[blow.attacker_ground] * rules.cover[blow.target_ground] *
      (blow.berserk ? rules.berserk_bonus : 1);
  return std::max(RoundHalfUp(rules.min_damage),
                  RoundHalfUp(std::min(raw, 1e9)) - model.units[blow.target].defence);
}

void Strike(const Team& team, uint64_t seed) {
  for (size_t first = 0; first < team.own.living.size(); first += kUnitsPerTask) {
    const uint32_t count = team.scratch.strikers_by_task[first / kUnitsPerTask];
    for (const int32_t slot : std::span(&team.scratch.strikers[first], count)) {
      Unit& unit = team.own.units[slot];
      for (int hit = 0; unit.cooldown <= kHitIsDue && unit.engaged; ++hit) {
        unit.cooldown += static_cast<float>(1 / team.model.units[unit.type].rate);
        Hit(team, slot, RandomBits(seed, team.tick, slot * kTeams + team.index, hit));
      }
    }
  }
}

void Bury(const Team& team) {
  Army& army = team.own;
  std::vector<int32_t>& fallen = army.fallen;
  if (fallen.empty()) return;
  // By slot + 1, so that kNoUnit has a place. It spares a look at each unit that is referred to.
  std::vector<uint8_t>& has_fallen = team.scratch.has_fallen;
  has_fallen.resize(army.units.size() + 1);
  for (const int32_t slot : fallen) {
    has_fallen[slot + 1] = 1;
    --army.type_counts[army.units[slot].type];
    ++army.lost;
    army.units[slot] = {};
  }
  const auto is_gone = [flags = has_fallen.data()](int32_t slot) { return flags[slot + 1] != 0; };
  std::erase_if(army.living, is_gone);
  ParallelFor(team.enemy.living.size(), 8 * kUnitsPerTask, [&](size_t begin, size_t end) {
    for (const int32_t slot : std::span(team.enemy.living).subspan(begin, end - begin)) {
      Unit& unit = team.enemy.units[slot];
      if (is_gone(unit.target)) unit.DropTarget();
      if (is_gone(unit.attacker)) unit.attacker = kNoUnit;
      if (is_gone(unit.order.target)) unit.order.target = kNoUnit;
    }
  });
  for (const int32_t slot : fallen) has_fallen[slot + 1] = 0;
  fallen.clear();
}

void Heal(const Team& team) {
  const Unit* units = team.own.units.data();
  const auto points = std::span(team.side.places).subspan(team.side.first_healing_place());
  const uint8_t* near_healing = team.chart.ways->near_healing.data();
  const int32_t hit_by = team.tick - team.constants.heal_delay;
  for (const int32_t slot : team.own.living) {
    if (near_healing[units[slot].cell] == 0) continue;
    Unit& unit = team.own.units[slot];
    if (unit.hp == team.model.units[unit.type].hp || unit.last_hit > hit_by) continue;
    unit.hp += std::ranges::any_of(
        points, [&](Vec2 point) { return Within(unit.position, point, team.rules.heal_radius); });
  }
}

}  // namespace agmen::battle
