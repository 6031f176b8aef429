#include <algorithm>

#include "battle/team.h"

namespace agmen::battle {
namespace {

using Members = std::span<const int32_t>;

constexpr int32_t kLargeArmy = 200;

template <class Counts>
Force ForceOf(const Team& team, Members members, const Counts& counts) {
  Force force;
  for (const int32_t slot : members) {
    const Unit& unit = team.own.units[slot];
    if (counts(unit)) force.Add(unit.type, unit.hp);
  }
  return force;
}

void DefendBase(const Team& team, Members members) {
  const Census& enemy = team.enemy_scratch.census;
  const auto in_zone = [&](const Unit& unit) {
    return Within(unit.position, team.side.places[kOwnBase], team.rules.base_zone);
  };
  const auto would_sally = [&](const Unit& unit) {
    return unit.order.task == Task::kSally || in_zone(unit);
  };
  const bool sally = enemy.in_enemy_zone == 0 && !enemy.near_enemy_base.empty() &&
                     Advantage(team.model.units, ForceOf(team, members, would_sally),
                               enemy.near_enemy_base) > team.own.params.sally_ratio;
  for (const int32_t slot : members) {
    Unit& unit = team.own.units[slot];
    const bool finishing_fight = unit.order.task == Task::kPatrol && unit.target != kNoUnit;
    if (sally && would_sally(unit)) {
      Assign(unit, {Task::kSally});
    } else {
      Assign(unit, {in_zone(unit) || finishing_fight ? Task::kPatrol : Task::kReturn}, kOwnBase);
    }
  }
}

uint16_t ChoosePost(const Team& team, Members members) {
  const Census& enemy = team.enemy_scratch.census;
  if (!enemy.crossings[0].force.empty()) return kFirstBank;
  const int32_t crossing = team.scratch.awareness.BusiestSideCrossing(team.enemy);
  if (crossing == 0) return kFirstBank;
  const Force ours = ForceOf(team, members, [](const Unit& /*unit*/) { return true; });
  const Force& theirs = enemy.crossings[team.chart.outline.crossing_ids[crossing]].force;
  if (Advantage(team.model.units, ours, theirs) < team.own.params.hold_ratio) return kOwnFront;
  return kFirstBank + crossing;
}

std::span<const int32_t> AnswerIntruders(const Team& team, Members members) {
  TeamScratch& scratch = team.scratch;
  scratch.intruders.clear();
  for (const int32_t slot : team.enemy.living) {
    const Unit& unit = team.enemy.units[slot];
    const Vec2 position = team.EnemyPosition(slot);
    if (Within(position, team.side.places[kOwnBase], team.rules.territory)) {
      scratch.intruders.push_back({position, slot, unit.hp, unit.type});
    }
  }
  scratch.responders.clear();
  for (const int32_t slot : members) {
    const Unit& unit = team.own.units[slot];
    scratch.responders.push_back({unit.position, slot, unit.hp, unit.type});
  }
  return scratch.response.Plan(team.model, team.own.params, scratch.intruders, scratch.responders);
}

void DefendHalf(const Team& team, Members members) {
  if (members.empty()) return;
  const bool intruded = !team.enemy_scratch.census.invading.empty();
  const auto targets = intruded ? AnswerIntruders(team, members) : std::span<const int32_t>{};
  const bool all_busy = intruded && std::ranges::count(targets, kNoUnit) == 0;
  const uint16_t post = all_busy ? 0 : ChoosePost(team, members);
  for (size_t i = 0; i < members.size(); ++i) {
    Unit& unit = team.own.units[members[i]];
    if (intruded && targets[i] != kNoUnit) {
      Assign(unit, {Task::kIntercept, targets[i]});
    } else {
      Assign(unit, {Task::kGuard}, post);
    }
  }
}

void AttackHalf(const Team& team, Members members) {
  if (members.empty()) return;
  const auto across = std::ranges::count_if(members, [&](int32_t slot) {
    return Within(team.own.units[slot].position, team.side.places[kEnemyBase],
                  team.rules.territory);
  });
  // A large army always has a long column of recruits on the way, and would wait for ever.
  const double expected =
      static_cast<double>(members.size()) / (team.side.cap >= kLargeArmy ? 2 : 1);
  const bool regrouped = across >= RoundUp(team.own.params.regroup * expected);
  for (const int32_t slot : members) {
    Unit& unit = team.own.units[slot];
    if (unit.order.task == Task::kAssault) continue;  // It has joined a wave.
    Assign(unit, {Task::kAdvance}, regrouped ? kEnemyFront : kEnemyBank);
  }
}

bool InStrikingDistance(const Team& team, const Unit& unit) {
  return Within(unit.position, team.side.places[kEnemyBase], team.rules.assault_radius);
}

// In a large battle numbers no longer swing by chance, so a siege would settle into a stalemate
// with half the attackers looking on. Instead all at the front go together, once they are strong
// enough.
void AttackBaseInWaves(const Team& team, Members members, Members supporters) {
  Army& army = team.own;
  Force waiting;
  for (const Members group : {members, supporters}) {
    for (const int32_t slot : group) {
      const Unit& unit = army.units[slot];
      if (unit.order.task != Task::kAssault && InStrikingDistance(team, unit))
        waiting.Add(unit.type, unit.hp);
    }
  }
  const bool launch = !members.empty() && Advantage(team.model.units, waiting,
                                                    team.enemy_scratch.census.near_own_base) >
                                              army.params.assault_ratio;
  const auto in_wave = [&](const Unit& unit) {
    return unit.order.task == Task::kAssault || (launch && InStrikingDistance(team, unit));
  };
  army.assaulting = false;
  for (const int32_t slot : members) {
    Unit& unit = army.units[slot];
    const bool goes = in_wave(unit);
    Assign(unit, {goes ? Task::kAssault : Task::kGather}, goes ? kEnemyBase : kEnemyFront);
    army.assaulting |= goes;
  }
  for (const int32_t slot : supporters) {
    if (in_wave(army.units[slot])) Assign(army.units[slot], {Task::kAssault}, kEnemyBase);
  }
}

void AttackBase(const Team& team, Members members) {
  Army& army = team.own;
  const Force gathered =
      ForceOf(team, members, [&](const Unit& unit) { return InStrikingDistance(team, unit); });
  const double advantage =
      Advantage(team.model.units, gathered, team.enemy_scratch.census.near_own_base);
  army.assaulting = army.assaulting ? advantage >= army.params.assault_abort && !members.empty()
                                    : advantage > army.params.assault_ratio;
  for (const int32_t slot : members) {
    Assign(army.units[slot], {army.assaulting ? Task::kAssault : Task::kGather},
           army.assaulting ? kEnemyBase : kEnemyFront);
  }
}

}  // namespace

void Assign(Unit& unit, const Order& order, uint16_t place) {
  if (unit.order == order && unit.place == place) return;
  unit.order = order;
  unit.place = place;
  unit.arrived = unit.returning = false;
  unit.calm_until = 0;
  if (unit.target == kNoUnit && unit.course.kind >= Course::Kind::kStraight) unit.course = {};
}

void Schedule(const Team& team) {
  if (team.own.control != Control::kSchedulers) return;
  auto& members = team.scratch.members;
  for (auto& slots : members) slots.clear();
  for (const int32_t slot : team.own.living) {
    const Unit& unit = team.own.units[slot];
    if (unit.strategy != kNoStrategy && unit.trigger != Trigger::kWounded) {
      members[unit.strategy].push_back(slot);
    }
  }
  DefendBase(team, members[kDefBase]);
  if (team.side.cap >= kLargeArmy) {
    AttackBaseInWaves(team, members[kAtkBase], members[kAtkHalf]);
  } else {
    AttackBase(team, members[kAtkBase]);
  }
  DefendHalf(team, members[kDefHalf]);
  AttackHalf(team, members[kAtkHalf]);
}

}  // namespace agmen::battle
