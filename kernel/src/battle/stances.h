// Whom a unit picks to fight, and where it stands to do so.
#pragma once

#include <optional>

#include "battle/team.h"

namespace agmen::battle {

inline bool IsAggressive(const Team& team, UnitType type) {
  return team.own.params.stance[type] >= 0.5;
}

/// Lower is preferred.
uint8_t Preference(const PerType<UnitStats>& units, UnitType own, UnitType target, bool aggressive);

/// Among the enemies that fit `search`, the closest of whom is that far away.
int32_t ChooseTarget(const Team& team, const Unit& unit, Proximity::Search search,
                     float closest_squared);

/// Better ground nearby from which to go on hitting the unit's target.
std::optional<Vec2> FindFiringSpot(const Team& team, const Unit& unit);
/// The favourable cell that a defensive scout moves to before it attacks.
std::optional<Vec2> FindAmbushSpot(const Team& team, const Unit& unit);

}  // namespace agmen::battle
