#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "agmen/battle/battle.h"
#include "agmen/influence/influence.h"

namespace agmen::battle {

/// A unit gives this over (1 + distance) to each cell in reach.
inline constexpr float kUnitInfluence = 2;

inline float Strength(const Model& model, Layer layer, UnitType type) {
  const double factor = layer == Layer::kRangedThreat ? model.units[type].matchup[kRanged] : 1;
  return static_cast<float>(kUnitInfluence * factor);
}

/// The grid of influence: cells one unit wide, whatever the map's have grown to.
inline GridFrame UnitCells(const Model& model) {
  return {static_cast<int32_t>(std::ceil(model.extent.x)),
          static_cast<int32_t>(std::ceil(model.extent.y))};
}

/// Gathers units and paints their influence, uncapped, by straight distance or by path cost.
class InfluencePainter {
 public:
  /// This thread's, emptied.
  static InfluencePainter& Fresh();

  void Add(Vec2 position, UnitType type, float strength) {
    positions_.push_back(position);
    types_.push_back(type);
    strengths_.push_back(strength);
  }
  size_t size() const { return positions_.size(); }
  /// Positions and `frame` are in `viewer`'s frame.
  void Paint(const Model& model, int viewer, Layer layer, const GridFrame& frame,
             std::span<float> out);
  /// Valid until the next call.
  std::span<const float> Paint(const Model& model, int viewer, Layer layer, const GridFrame& frame);

 private:
  void PaintByPathCost(const Model& model, int viewer, Layer layer, const GridFrame& frame,
                       std::span<float> out);

  std::vector<Vec2> positions_;
  std::vector<UnitType> types_;
  std::vector<float> strengths_;
  InfluenceMapper mapper_;
  Buffer<float> grid_;
  std::vector<float> map_cells_;
};

}  // namespace agmen::battle
