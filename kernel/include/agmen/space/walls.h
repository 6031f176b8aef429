#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "agmen/space/terrain.h"

namespace agmen {

/// A terrain's wall segments, indexed for the questions that moving discs ask. Immutable, so any
/// thread may use it. Points given to it are taken to be on walkable ground.
class Walls {
 public:
  struct Hit {
    Vec2 point;
    Vec2 normal;  ///< Unit length, facing the walkable side.
  };

  /// The closest point of one wall, seen from a point nearby.
  struct Contact {
    Vec2f away;  ///< Unit length, from the wall to the point.
    float distance;
  };

  /// Queries of any size are answered; those within `reach` of a point read a single list.
  Walls(const Terrain& terrain, double reach);

  /// Whether a disc touches no wall.
  bool IsClear(Vec2 center, double radius) const;
  /// Whether a disc can travel the straight line. With radius 0, whether `to` is in sight.
  bool IsLineClear(Vec2 from, Vec2 to, double radius) const;
  /// The first wall on the straight line.
  std::optional<Hit> Raycast(Vec2 from, Vec2 to) const;

  /// Where a disc ends up after trying to move by `step`, sliding along the walls that it meets.
  /// Its centre never reaches a wall, and a disc that starts overlapping one is eased out.
  Vec2 Move(Vec2 from, Vec2 step, double radius) const;

  /// Fills `contacts` with the nearest walls within reach(), nearest first, and returns how many.
  size_t Nearest(Vec2 point, std::span<Contact> contacts) const;
  /// A quick test: false means that no wall is within reach() of the point.
  bool MayBeNear(Vec2 point) const { return AnyListed(BucketOf(point)); }
  /// Writes the numbers of the points for which MayBeNear holds to `near`, which has room for all,
  /// and returns how many. It starts loading their walls, so other work should come before Nearest.
  size_t SelectNear(std::span<const Vec2> points, uint32_t* near) const;
  double reach() const { return reach_; }

 private:
  struct Piece {
    Vec2 from;
    Vec2 along;  // Unit length.
    double length;

    Vec2 OffsetTo(Vec2 point) const;
    /// The share of `step` at which it passes from the walkable side to the other, if it does.
    std::optional<double> Crossing(Vec2 start, Vec2 step) const;
  };

  static int32_t Clamped(double bucket, int32_t count) {
    return static_cast<int32_t>(std::min(std::max(bucket, 0.0), count - 1.0));
  }
  int32_t ColumnOf(double x) const {
    return Clamped((x - origin_.x) * buckets_per_unit_, columns_);
  }
  int32_t RowOf(double y) const { return Clamped((y - origin_.y) * buckets_per_unit_, rows_); }
  std::span<const uint32_t> Listed(size_t bucket) const {
    return {listed_.data() + list_begin_[bucket], listed_.data() + list_begin_[bucket + 1]};
  }
  size_t BucketOf(Vec2 point) const {
    return static_cast<size_t>(RowOf(point.y)) * columns_ + ColumnOf(point.x);
  }
  bool AnyListed(size_t bucket) const { return (any_listed_[bucket / 64] >> bucket % 64 & 1) != 0; }
  std::span<const uint32_t> Listed(Vec2 point) const { return Listed(BucketOf(point)); }

  template <class Visit>
  void ForEachBucket(Vec2 from, Vec2 to, double margin, const Visit& visit) const;
  template <class Test>
  bool AnyPiece(Vec2 from, Vec2 to, double radius, const Test& test) const;
  Vec2 Slide(Vec2 from, Vec2 step, double radius) const;

  double reach_;
  Vec2 origin_;
  double buckets_per_unit_;
  int32_t columns_;
  int32_t rows_;
  std::vector<Piece> pieces_;
  // Each square bucket lists the pieces within reach of any point in it.
  std::vector<uint32_t> list_begin_;
  std::vector<uint32_t> listed_;
  std::vector<uint64_t> any_listed_;  // A bit each: small enough to stay in cache.
};

}  // namespace agmen
