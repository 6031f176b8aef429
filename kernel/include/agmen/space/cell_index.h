#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"

namespace agmen {

inline constexpr size_t kMaxIndexedPoints = 1'000'000'000;

/// How the plane is cut: into horizontal strips, and each strip into cells.
struct CellShape {
  /// Rows and columns stop here, either side of the origin; the last ones hold all that is beyond.
  static constexpr double kLastCell = 0x1p50;

  double strip_height;
  double cell_width;
  Vec2 origin{};  ///< The corner of the cell in row 0, column 0.

  int64_t RowOf(double y) const { return CellOf((y - origin.y) / strip_height); }
  int64_t ColumnOf(double x) const { return CellOf((x - origin.x) / cell_width); }

 private:
  static int64_t CellOf(double cells) {
    return static_cast<int64_t>(std::floor(std::clamp(cells, -kLastCell, kLastCell)));
  }
};

/// Points sorted by (layer, row, column), which makes the points near a stretch of one strip a few
/// contiguous runs (see stretches.h). Only occupied strips are stored and there is no table of
/// cells, so memory is linear in the points for any extent. Rebuilding reuses the buffers, and is
/// fastest for points that are nearly in order already.
class CellIndex {
 public:
  struct Strip {
    int64_t row;
    int32_t layer;
    uint32_t begin;  ///< Its places in order() and columns().
    uint32_t end;
  };

  /// `layers` puts each point on a separate plane (empty: all on plane 0). Points on a negative
  /// layer belong to no strip and come last in order(), in their input order. Equal cells keep
  /// their input order. Points must be finite.
  void Build(std::span<const Vec2> points, const CellShape& shape,
             std::span<const int32_t> layers = {});

  /// The input index of the point at each sorted place.
  std::span<const uint32_t> order() const { return order_; }
  /// The column of the point at each sorted place; it never falls along a strip.
  std::span<const int64_t> columns() const { return columns_; }
  /// The occupied strips, in sorted order.
  std::span<const Strip> strips() const { return strips_; }
  const CellShape& shape() const { return shape_; }
  /// How many points are in strips: they take the first places.
  size_t placed() const { return strips_.empty() ? 0 : strips_.back().end; }

  /// The number in strips() of the strip that holds `place`.
  size_t StripAt(size_t place) const;
  /// The number of the first strip that is not before (layer, row); strips().size() if none.
  size_t FirstStripFrom(int32_t layer, int64_t row) const;
  /// The first place in `strip` whose column is at least `column`; strip.end if none.
  uint32_t FirstPlaceFrom(const Strip& strip, int64_t column) const;

 private:
  /// Consecutive input points that share a strip. Sorting these is nearly free for ordered input.
  struct Batch {
    int64_t row : 53;
    uint64_t count : 11;
    uint32_t layer;
    uint32_t begin;
  };
  /// Whole strips that one task sorts, given as where its share of each array starts.
  struct Bucket {
    uint32_t batch;
    uint32_t place;
    uint32_t strip;
  };
  class BatchSort;
  class RowSort;

  void SortByBatches(std::span<const Vec2> points, std::span<const int32_t> layers);
  /// False, with nothing done, if the points span too many rows.
  bool SortByRows(std::span<const Vec2> points);

  CellShape shape_{};
  Buffer<uint32_t> order_;
  Buffer<int64_t> columns_;
  Buffer<Strip> strips_;

  Buffer<int64_t> input_columns_;
  Buffer<Batch> input_batches_;
  Buffer<Batch> batches_;
  Buffer<uint8_t> bucket_of_batch_;
  Buffer<uint32_t> chunk_batches_;
  Buffer<uint32_t> chunk_cursors_;
};

}  // namespace agmen
