#pragma once

#include "battle/team.h"

namespace agmen::battle {

struct Blow {
  UnitType attacker;
  UnitType target;
  Ground attacker_ground = kRoad;
  Ground target_ground = kRoad;
  double roll = 1;
  bool critical = false;
  bool berserk = false;
};

int32_t Damage(const Model& model, const Blow& blow);

/// Lands the team's hits. Those who fall stay among the living until Bury, and still strike.
void Strike(const Team& team, uint64_t seed);
/// Frees the slots of the team's fallen, and makes the enemy forget them.
void Bury(const Team& team);
/// One healing step.
void Heal(const Team& team);

}  // namespace agmen::battle
