// What a policy that commands a whole army sees and sets, in its team's own frame.
#pragma once

#include <array>
#include <span>

#include "agmen/battle/battle.h"

namespace agmen::battle {

inline constexpr size_t kCommandSize = kStrategies + kUnitTypes;
inline constexpr size_t kCommanderFeatures = 48;
inline constexpr size_t kPlanes = 4;
inline constexpr int32_t kMaxPlaneSide = 256;

/// The four strategy weights, then the ideal mix. For each, -1 is its lower bound, 0 its default
/// and 1 its upper bound, with straight lines between. Values beyond count as the bound.
using CommandVector = std::array<double, kCommandSize>;

Params WithCommand(Params params, const CommandVector& command);
CommandVector CommandOf(const Params& params);

/// Numbers from 0 to 1; docs/training.md lists them.
void ObserveArmies(const Battle& battle, int team, std::span<float, kCommanderFeatures> features);

/// The grid that covers the map with `side` cells along its longer edge, at any size of army.
GridFrame PlaneFrame(const Model& model, int32_t side);
/// Own presence, enemy presence, own threat and enemy threat, one grid after another.
void ObservePlanes(const Battle& battle, int team, int32_t side, std::span<float> planes);

}  // namespace agmen::battle
