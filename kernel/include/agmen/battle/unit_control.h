// What a policy that moves single units sees and orders, in its team's own frame.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "agmen/battle/battle.h"

namespace agmen::battle {

inline constexpr size_t kNeighbors = 4;  ///< Allies that a unit sees, and as many enemies.
inline constexpr size_t kDirections = 8;

enum UnitAction : uint8_t {
  kHoldAction,
  kHealAction,
  kAdvanceAction,  ///< Walk to the enemy's base.
  kRetreatAction,  ///< Walk to the own base.
  kFirstMove,      ///< Along +x, then round towards +y in eighths of a turn.
  kFirstAttack = kFirstMove + kDirections,  ///< The nearest enemy, then the next.
  kUnitActions = kFirstAttack + kNeighbors,
};

/// A unit as it and others see it. Everything in an observation is from -1 to 1.
struct UnitView {
  Vec2f position;  ///< Its own across the map from -1 to 1; another's offset in view radii.
  float health;
  float engaged;
  PerType<float> type;
};

/// All zero for an empty slot, as is each neighbour that there is not.
struct UnitObservation {
  UnitView self;
  float on_grass;
  float on_forest;
  float cooldown;                 ///< The share of a hit's wait that is left.
  std::array<float, 2> presence;  ///< Of allies, then enemies, as p / (1 + p).
  std::array<float, 2> bases;     ///< Health, own first.
  float time;
  std::array<UnitView, kNeighbors> allies;
  std::array<UnitView, kNeighbors> enemies;
};

using ActionMask = std::array<int8_t, kUnitActions>;
using Targets = std::array<int32_t, kNeighbors>;  ///< Enemy slots, nearest first, or kNoUnit.

/// Each has an entry per slot, at least as many as the team's cap; or all are empty, to skip it.
struct TeamView {
  std::span<UnitObservation> observations;
  std::span<ActionMask> masks;
  std::span<Targets> targets;
};

/// How far a unit sees, in cells.
inline double ViewRadius(const Model& model) { return std::max(model.rules.influence_radius, 1.0); }

void ObserveUnits(const Battle& battle, const PerTeam<TeamView>& views);

/// One UnitAction per slot, with the targets of the last observation. An attack on nobody is a
/// hold. A move is long enough to last `seconds`.
void OrderUnits(Battle& battle, int team, std::span<const int64_t> actions,
                std::span<const Targets> targets, double seconds);

}  // namespace agmen::battle
