#pragma once

#include <array>
#include <optional>

#include "agmen/battle/battle.h"
#include "agmen/influence/contour.h"

namespace agmen::battle {

struct ThreatLevels {
  float Toll(int32_t x, int32_t y, float low_toll, float high_toll) const {
    return std::array{0.F, low_toll, high_toll}[int{low.Contains(x, y)} + int{high.Contains(x, y)}];
  }

  Contour low;   ///< Above 0.25.
  Contour high;  ///< Above 0.5.
};

/// What one team's rules read from the influence grids, as of the armies' last footprints. They
/// ask only a few questions, so each is answered on first use, from as little grid as it needs.
class Awareness {
 public:
  Awareness(const Model& model, int team) : model_(model), team_(team) {}

  /// Call when the footprints change.
  void Forget();
  /// After this, the next two only read, and any thread may call them.
  void Prepare(const Army& own, const Army& enemy);

  const ThreatLevels& ThreatTo(UnitType type, const Army& enemy);
  /// Where threat is above the army's `heal_danger`.
  const Contour& DangerToWounded(const Army& own, const Army& enemy);

  bool EnemyOwnsTerritory(const Army& own, const Army& enemy);
  /// The side crossing with the most enemy presence round it, or 0 if none has any.
  int32_t BusiestSideCrossing(const Army& enemy);

 private:
  void Trace(const Army& enemy, Layer layer, double level, Contour& contour) const;
  bool FindEnemyGround(const Army& own, const Army& enemy) const;
  int64_t PresenceRound(Vec2 crossing, const Army& enemy) const;

  const Model& model_;
  int team_;
  std::array<ThreatLevels, 2> threats_;  // To other types, and to ranged units.
  std::array<bool, 2> threats_known_{};
  Contour danger_;
  std::optional<double> danger_level_;
  std::optional<bool> enemy_owns_territory_;
  std::optional<int32_t> busiest_crossing_;
};

}  // namespace agmen::battle
