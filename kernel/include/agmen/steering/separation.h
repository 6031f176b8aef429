#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/core/spot.h"
#include "agmen/core/vec2.h"
#include "agmen/space/cell_index.h"

namespace agmen {

/// What its neighbours do to one disc. Both are sums over the discs that it overlaps.
struct Overlap {
  Vec2f push;   ///< The depth of each overlap, directed away from that neighbour.
  float depth;  ///< The depths alone, which do not cancel in a crush.

  friend bool operator==(const Overlap&, const Overlap&) = default;
};

struct Softness {
  float radius;
  float stiffness;  ///< Speed per unit of push.
  float max_push_speed;
};

/// Adds each disc's push to the velocity that it wants. A disc that goes against its push also
/// slows, to a stop once its overlaps add up to a diameter, or the weight of a column would squeeze
/// any number through a gap. It works in whole vectors, so both arrays need room past their ends,
/// as a Buffer has.
void YieldToOverlaps(const Overlap* overlaps, const Softness& softness,
                     std::span<Vec2f> velocities);

/// Soft separation of equal discs, at any coordinates. It keeps its buffers between calls.
class DiscSeparation {
 public:
  /// Where more discs than this share a square one diameter wide, only the first ones push.
  static constexpr uint32_t kMaxPushersPerCell = 64;

  /// Centres must be finite. Depths are good to 1/2000 of a diameter; discs on one point part in
  /// directions that follow from their indices.
  void Measure(const Buffer<Vec2>& centers, double radius, Buffer<Overlap>& overlaps);

 private:
  CellIndex index_;
  Buffer<int32_t> xs_;
  Buffer<int32_t> ys_;
  Buffer<Spot> spots_;
};

}  // namespace agmen
