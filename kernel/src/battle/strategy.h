// The commander's arithmetic: what the armies look like, and what to do with how many.
#pragma once

#include <vector>

#include "agmen/battle/army.h"
#include "agmen/battle/model.h"
#include "battle/force.h"

namespace agmen::battle {

/// Where one team's units are. Both commanders read both.
struct Census {
  struct AtCrossing {
    Force force;
    int32_t in_core = 0;
  };

  /// Schedulers read only the forces near bases, invading and at crossings, and in_enemy_zone.
  enum class Detail : uint8_t { kForSchedulers, kFull };

  void Take(const Model& model, int team, const Army& army, Detail detail = Detail::kFull);

  Force all;
  Force at_home;  ///< In its own territory.
  Force near_own_base;
  Force midfield;  ///< In its own half, outside its base zone.
  Force forward;   ///< In the enemy's half or at a crossing.
  Force invading;  ///< In the enemy's territory.
  Force near_enemy_base;
  int32_t at_crossing_only = 0;  ///< At a crossing, and no nearer to the enemy's base than that.
  int32_t invading_afar = 0;     ///< Invading, but not near the base.
  int32_t in_enemy_zone = 0;
  /// Those at home by ring round the base, and by whether they are off the line between the bases.
  std::array<std::array<int32_t, 2>, 3> rings{};
  std::vector<AtCrossing> crossings;  ///< In the scenario's order.
};

/// What one commander knows.
struct Situation {
  const Model& model;
  const Side& side;
  const Params& params;
  const Census& own;
  const Census& enemy;
};

struct Assessment {
  PerStrategy<double> scores;
  int32_t chosen_crossing;  ///< In the side's order.
};

double AttackBaseScore(const Situation& situation, const Census& attacker, const Census& defender);
double DefendBaseScore(const Situation& situation, double enemy_attack_score);
double CrossingScore(const Situation& situation, size_t crossing);
Assessment Assess(const Situation& situation, bool enemy_owns_territory);

PerStrategy<double> Shares(const Situation& situation, const PerStrategy<double>& scores);
PerStrategy<int32_t> Quotas(const Situation& situation, const PerStrategy<double>& shares);

}  // namespace agmen::battle
