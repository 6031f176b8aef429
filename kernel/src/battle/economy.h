#pragma once

#include "battle/team.h"

namespace agmen::battle {

/// The ideal mix as tuned, summing to 20.
PerType<double> BaseMix(const Params& params);
/// The same, adapted to the strategy in force and to the enemy's numbers in 20-unit terms.
PerType<double> AdaptedMix(const Params& params, const PerStrategy<double>& shares,
                           const PerType<double>& enemy_counts);
/// The type furthest below its ideal.
UnitType MostNeeded(const PerType<int32_t>& counts, const PerType<double>& mix);

/// Fills an empty army with its base mix, scattered round the base.
void Muster(const Team& team, uint64_t seed);
/// One economy step. `enemy_counts` is from before either team's purchases.
void EarnAndRecruit(const Team& team, const PerType<int32_t>& enemy_counts);
/// The slot must be empty.
void Enlist(const Team& team, int32_t slot, UnitType type, Vec2 position);

}  // namespace agmen::battle
