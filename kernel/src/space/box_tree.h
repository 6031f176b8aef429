#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "agmen/core/buffer.h"
#include "agmen/core/vec2.h"
#include "agmen/space/stretches.h"

namespace agmen {

/// The bounds of at least one point.
struct PointBox {
  Vec2 low;
  Vec2 high;

  void Add(Vec2 point) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  double Vec2::* LongerAxis() const {
    return high.x - low.x > high.y - low.y ? &Vec2::x : &Vec2::y;
  }
  /// Squared distances to the box's nearest and farthest points.
  double Nearest(Vec2 point) const {
    return SquaredLength(
        point - Vec2{std::clamp(point.x, low.x, high.x), std::clamp(point.y, low.y, high.y)});
  }
  double Farthest(Vec2 point) const {
    return SquaredLength(Vec2{std::max(point.x - low.x, high.x - point.x),
                              std::max(point.y - low.y, high.y - point.y)});
  }
};

/// Points as columns for vector loads. Ids are doubles so that they share lanes with distances.
struct PointColumns {
  Buffer<double> x;
  Buffer<double> y;
  Buffer<double> id;

  void Gather(std::span<const Vec2> points, std::span<const uint32_t> order);
};

/// A k-d tree, for the queries that no one size of cell suits: far from all points, or by a pile.
class BoxTree {
 public:
  struct Node {
    PointBox box;
    Places places;
    uint32_t lowest_id;
    uint32_t highest_id;
    uint32_t first_child;  ///< The other is next to it.

    bool is_leaf() const { return places.size() <= 32; }
  };

  /// There must be a point.
  explicit BoxTree(std::span<const Vec2> points);

  /// The root is node 0.
  const Node& node(size_t number) const { return nodes_[number]; }
  const PointColumns& columns() const { return columns_; }

 private:
  Buffer<Node> nodes_;
  PointColumns columns_;
};

}  // namespace agmen
