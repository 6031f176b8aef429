#pragma once

#include <array>
#include <bit>
#include <span>

#include "agmen/battle/kinds.h"
#include "agmen/core/archive.h"

namespace agmen::battle {

inline constexpr size_t kParamCount = 67;
using ParamVector = std::array<double, kParamCount>;

/// One team's AI, in the terms of a 20-unit army whatever its size. docs/battle.md explains each
/// number. The fields are in the order of the vector and of ParamTable().
struct Params {
  PerStrategy<double> weight{1, 1, 1, 1};
  double offensive_factor = 0;
  double prune_share = 0.2, hysteresis = 0.15;
  PerType<double> ideal{8, 5, 4, 3};  ///< Rescaled to sum to 20; all zero means the default.
  double mix_field = 2, mix_slope = 1, mix_swap = 2;
  double mix_pivot = 5, mix_scouts = 5;
  double ab_local = 0.4, ab_total = 0.2, ab_invade = 0.2, ab_race = 0.4, ab_losing = 0.25;
  double db_near = 0.1, db_territory = 0.04, db_bridge = 0.01;
  double dh_count = 0.05, dh_intruder = 0.1, ah_count = 0.05;
  double db_force = 0.5, dh_force = 0.3, dh_far = 0.5, dh_side = 0.7, dh_overflow = 0.5;
  double ah_ring2 = 0.75, ah_ring3 = 0.5, ah_side = 0.9;
  double ah_force = 0.5, ah_slack = 0.5, home_bonus = 0.2;
  double dh_capacity = 4, all_in = 8;
  double garrison = 2;
  double db_margin = 1.25, cluster_margin = 1.1, cluster_overkill = 3;
  double sally_ratio = 1, assault_ratio = 1, hold_ratio = 0.7;
  double assault_abort = 0.5;
  double regroup = 0.8, heal_danger = 0.25;
  double cluster_link = 4, target_slack = 4, scout_support = 6;
  double sight = 8;
  double cluster_radius = 10, safe_low = 1, safe_high = 4;
  double leash = 25, heal_search = 30;
  PerType<double> flee{0.2, 0.2, 0.5, 0.4};
  PerType<double> stance{1, 1, 1, 1};  ///< Aggressive from 0.5 up.

  ParamVector ToVector() const { return std::bit_cast<ParamVector>(*this); }
  /// Refuses a wrong length, and values as Validate does.
  static Params FromVector(std::span<const double> values);
  /// Refuses a value that is not finite or out of bounds, by name.
  void Validate() const;
  void Transfer(Archive& archive);

  friend bool operator==(const Params&, const Params&) = default;
};

/// Names and bounds. The defaults are `Params{}.ToVector()`.
std::span<const Setting, kParamCount> ParamTable();

}  // namespace agmen::battle
