#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "agmen/battle/scenario.h"

namespace agmen::battle {

/// All that matters of a set of units when its strength is judged.
struct Force {
  PerType<int32_t> counts{};
  int64_t hp = 0;

  void Add(UnitType type, int32_t health) {
    ++counts[type];
    hp += health;
  }
  void Remove(UnitType type, int32_t health) {
    --counts[type];
    hp -= health;
  }
  int32_t size() const { return counts[0] + counts[1] + counts[2] + counts[3]; }
  bool empty() const { return hp == 0; }
};

inline constexpr double kMaxAdvantage = 10;

/// How many times stronger `x` is than `y`, by Lanchester's square law.
inline double Advantage(const PerType<UnitStats>& units, const Force& x, const Force& y) {
  if (x.empty()) return 0;
  if (y.empty()) return kMaxAdvantage;
  // Both mean matchups are over the same number of pairs, so sums will do.
  const auto power = [&](const Force& attackers, const Force& targets) {
    double damage_rate = 0;
    double matchups = 0;
    for (int type = 0; type < kUnitTypes; ++type) {
      const UnitStats& stats = units[type];
      double matchup = 0;
      for (int target = 0; target < kUnitTypes; ++target) {
        matchup += stats.matchup[target] * targets.counts[target];
      }
      damage_rate += stats.attack * stats.rate * attackers.counts[type];
      matchups += matchup * attackers.counts[type];
    }
    return static_cast<double>(attackers.hp) * damage_rate * matchups;
  };
  return std::min(std::sqrt(power(x, y) / power(y, x)), kMaxAdvantage);
}

inline double Edge(const PerType<UnitStats>& units, const Force& x, const Force& y, double limit) {
  return std::clamp(Advantage(units, x, y) - 1, -limit, limit);
}

}  // namespace agmen::battle
