#pragma once

#include "agmen/space/walls.h"
#include "navigation/bit_grid.h"

namespace agmen {

/// Walls::IsLineClear for long lines. Square walls are tested 64 cells at a time, which beside
/// ragged ones is several times faster than testing their segments.
class Sight {
 public:
  Sight(const Terrain& terrain, double reach);

  const Walls& walls() const { return walls_; }
  /// Whether a disc, whose radius is positive, can travel the line.
  bool IsLineClear(Vec2 from, Vec2 to, double radius) const;

 private:
  Walls walls_;
  GridFrame frame_;
  bool square_;
  BitGrid rows_;  ///< The blocked cells.
  BitGrid columns_;
};

}  // namespace agmen
