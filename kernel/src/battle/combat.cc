#include "battle/combat.h"

#include <algorithm>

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

bool Strike(const Team& team, uint64_t seed) {
  constexpr float kDue = 1e-4F;  // Seconds; covers the rounding of repeated subtraction.
  const auto dt = static_cast<float>(team.model.dt);
  bool any_fell = false;
  Unit* units = team.own.units.data();
  for (const int32_t slot : team.own.living) {
    Unit& unit = units[slot];
    // An idle unit's cooldown stays above kDue, so only a hit takes a branch.
    unit.cooldown -= dt * static_cast<float>(unit.engaged);
    for (int count = 0; unit.cooldown <= kDue && unit.engaged; ++count) {
      unit.cooldown += static_cast<float>(1 / team.model.units[unit.type].rate);
      Hit(team, slot, RandomBits(seed, team.tick, slot * kTeams + team.index, count));
      any_fell |= !team.enemy.units[unit.target].alive();
    }
  }
  return any_fell;
}

void Bury(const Team& team) {
  Army& army = team.own;
  std::erase_if(army.living, [&](int32_t slot) {
    Unit& unit = army.units[slot];
    if (unit.alive()) return false;
    --army.type_counts[unit.type];
    ++army.lost;
    unit = {};
    return true;
  });
  const auto fallen = [&](int32_t slot) { return slot != kNoUnit && !army.units[slot].alive(); };
  for (const int32_t slot : team.enemy.living) {
    Unit& unit = team.enemy.units[slot];
    if (fallen(unit.target)) unit.DropTarget();
    if (fallen(unit.attacker)) unit.attacker = kNoUnit;
    if (fallen(unit.order.target)) unit.order.target = kNoUnit;
  }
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
