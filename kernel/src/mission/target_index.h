#pragma once

#include <array>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/mission/sortie.h"
#include "agmen/space/cell_index.h"

namespace agmen::mission {

struct Nearest {
  int32_t unit;     ///< kNone if nothing was within the radius.
  double distance;  ///< In three dimensions; the radius if nothing was within it.
};

/// Units in a cell index with a layer for each side.
struct TargetIndex {
  struct Box {
    Vec2 low;
    Vec2 high;
  };

  /// Takes those of the units from `first` to before `end` that have `status` and a side.
  void Build(std::span<const Unit> all, std::span<const Belligerent> sides, uint32_t first,
             uint32_t end, Status status);
  /// The nearest enemy of `side` that is no farther than `best`, or else `best`.
  Nearest Improve(Nearest best, Position from, Belligerent side) const;

  CellIndex cells;
  uint32_t sides_present = 0;
  std::array<Box, kSideCount> boxes{};
  Buffer<Vec2> points;
  Buffer<int32_t> layers;
  Buffer<uint32_t> units;
  Buffer<double> x, y, z;  // In the order of `cells`.
};

}  // namespace agmen::mission
