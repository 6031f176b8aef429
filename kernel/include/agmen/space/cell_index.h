#pragma once

#include <cstdint>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"

namespace agmen {

/// How the plane is cut: into horizontal strips, and each strip into cells.
struct CellShape {
  double strip_height;
  double cell_width;
  Vec2 origin{};  ///< The corner of the cell in row 0, column 0.
};

/// Points sorted by (layer, row, column), which makes the points near a stretch of one strip a few
/// contiguous runs. Only occupied strips are stored and there is no table of cells, so memory is
/// linear in the points for any extent. Rebuilding reuses the buffers.
class CellIndex {
 public:
  struct Strip {
    int64_t row;
    int32_t layer;
    uint32_t begin;  ///< Its places in order() and columns().
    uint32_t end;
  };

  /// `layers` puts each point on a separate plane (empty: all on plane 0). Points on a negative
  /// layer belong to no strip and come last in order(). Equal cells keep their input order.
  /// Points must be finite.
  void Build(std::span<const Vec2> points, const CellShape& shape,
             std::span<const int32_t> layers = {});

  /// The input index of the point at each sorted place.
  std::span<const uint32_t> order() const { return order_; }
  /// The column of the point at each sorted place; it never falls along a strip.
  std::span<const int64_t> columns() const { return columns_; }
  /// The occupied strips, in sorted order.
  std::span<const Strip> strips() const { return strips_; }
  const CellShape& shape() const { return shape_; }

 private:
  CellShape shape_{};
  Buffer<uint32_t> order_;
  Buffer<int64_t> columns_;
  Buffer<Strip> strips_;
};

}  // namespace agmen
