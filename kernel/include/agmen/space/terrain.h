#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "agmen/core/archive.h"
#include "agmen/core/function_ref.h"
#include "agmen/core/vec2.h"

namespace agmen {

inline constexpr float kBlocked = std::numeric_limits<float>::infinity();
inline constexpr int64_t kMaxGridCells = int64_t{1} << 28;
/// The range in which sums of costs along any route stay exact enough to compare.
inline constexpr float kMinCost = 1e-4F;
inline constexpr float kMaxCost = 1e6F;

/// Refuses any cost that is neither in range nor kBlocked.
void RequireCosts(std::span<const float> costs);

/// Where a row-major grid lies. Cell (x, y) covers origin + [x, x + 1) * [y, y + 1) * cell_size.
struct GridFrame {
  int32_t width = 0;
  int32_t height = 0;
  double cell_size = 1;
  Vec2 origin{};

  /// Refuses an empty, oversized or non-finite frame.
  void Validate() const;
  size_t cell_count() const { return static_cast<size_t>(width) * height; }
  /// The index of the cell under a point, or -1 outside the grid.
  int32_t CellAt(Vec2 point) const {
    const Vec2 cell = (point - origin) / cell_size;
    if (!(cell.x >= 0 && cell.x < width && cell.y >= 0 && cell.y < height)) return -1;
    return static_cast<int32_t>(cell.y) * width + static_cast<int32_t>(cell.x);
  }
  Vec2 Center(int32_t cell) const {
    const int32_t row = cell / width;
    return origin + Vec2{cell - row * width + 0.5, row + 0.5} * cell_size;
  }
  void Transfer(Archive& archive);
};

/// A piece of wall. Walkable ground is on the left, going from `from` to `to`.
struct Segment {
  Vec2 from;
  Vec2 to;

  void Transfer(Archive& archive) { archive(from, to); }
};

class Outline;

/// The ground: a cost per unit length in each cell, and the walls round what can be walked on.
class Terrain {
 public:
  Terrain() = default;
  /// Costs are positive, or kBlocked.
  Terrain(const GridFrame& frame, std::vector<float> cost);
  /// Ground bounded exactly by closed rings of segments, which lie within the frame. Cells whose
  /// centres are outside it, or within half a cell of a wall, are blocked; the others cost 1.
  static Terrain FromOutline(const GridFrame& frame, std::vector<Segment> walls);

  const GridFrame& frame() const { return frame_; }
  std::span<const float> cost() const { return cost_; }
  /// Rises with each edit.
  uint64_t version() const { return version_; }

  /// Whether the walls are polygons, which the cells only approximate.
  bool has_outline() const { return outline_ != nullptr; }

  /// Whether a point is on walkable ground.
  bool Contains(Vec2 point) const;
  /// The open cell that stands for a point on walkable ground, or -1.
  int32_t OpenCellAt(Vec2 point) const;
  /// Closed outlines of the walkable ground, the map's edge included, in maximal straight pieces.
  std::vector<Segment> WallSegments() const;

  /// Where there is an outline it alone decides what is blocked, so blocked cells stay blocked and
  /// kBlocked is refused.
  void SetCost(std::span<const int32_t> cells, std::span<const float> costs);
  /// Adds 0 or more to every cell's cost; kBlocked only where there is no outline.
  void AddCost(std::span<const float> extra);
  /// Replaces the walls. Cells that stay open keep their costs.
  void SetOutline(std::vector<Segment> walls);
  void Transfer(Archive& archive);

 private:
  GridFrame frame_;
  std::vector<float> cost_;
  std::shared_ptr<const Outline> outline_;
  uint64_t version_ = 0;
};

/// A terrain that may be edited while others use it. An edit makes a new version; whoever holds
/// the old one keeps it whole, and simulations pick up the new one at their next tick.
class SharedTerrain {
 public:
  explicit SharedTerrain(Terrain terrain)
      : current_(std::make_shared<const Terrain>(std::move(terrain))) {}

  std::shared_ptr<const Terrain> current() const {
    const std::lock_guard lock(mutex_);
    return current_;
  }
  /// Nothing changes if `edit` throws.
  void Edit(FunctionRef<void(Terrain&)> edit);

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Terrain> current_;
};

}  // namespace agmen
