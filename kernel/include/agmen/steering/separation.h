#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"
#include "agmen/space/cell_index.h"

namespace agmen {

/// What its neighbours do to one disc. Both are sums over the discs that it overlaps.
struct Overlap {
  Vec2f push;   ///< The depth of each overlap, directed away from that neighbour.
  float depth;  ///< The depths alone, which do not cancel in a crush.

  friend bool operator==(const Overlap&, const Overlap&) = default;
};

/// Soft separation of equal discs, at any coordinates. It keeps its buffers between calls.
class DiscSeparation {
 public:
  /// Where more discs than this share a square one diameter wide, only the first ones push.
  static constexpr uint32_t kMaxPushersPerCell = 64;

  /// Centres must be finite. Depths are good to 1/2000 of a diameter; discs on one point part in
  /// directions that follow from their indices.
  void Measure(std::span<const Vec2> centers, double radius, std::span<Overlap> overlaps);

 private:
  bool MeasureAllPairs(std::span<const Vec2> centers, double diameter, std::span<Overlap> overlaps);

  CellIndex index_;
  Buffer<int32_t> xs_;
  Buffer<int32_t> ys_;
};

}  // namespace agmen
