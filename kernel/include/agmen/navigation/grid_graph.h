#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include "agmen/core/buffer.h"
#include "agmen/space/terrain.h"

namespace agmen {

inline constexpr double kUnreachable = std::numeric_limits<double>::infinity();

/// The steps to the eight neighbours: four straight ones, then the diagonal between straight steps
/// i and i + 1 as step 4 + i. Step i ^ 2 is the reverse of step i.
inline constexpr std::array<int32_t, 8> kStepX = {1, 0, -1, 0, 1, -1, -1, 1};
inline constexpr std::array<int32_t, 8> kStepY = {0, 1, 0, -1, 1, 1, -1, -1};

/// The length in cells of the shortest walk over open ground by those steps.
constexpr double OctileLength(int32_t dx, int32_t dy) {
  const int32_t x = dx < 0 ? -dx : dx;
  const int32_t y = dy < 0 ? -dy : dy;
  return (x > y ? x : y) + (std::numbers::sqrt2 - 1) * (x > y ? y : x);
}

/// A grid as exact searches see it. A step costs its length, in world units, times the cost of the
/// cell entered. A diagonal step needs both cells beside it open. Immutable; 5 bytes a cell.
class GridGraph {
 public:
  GridGraph() = default;
  /// Copies the costs, which are as for a Terrain.
  GridGraph(const GridFrame& frame, std::span<const float> cost);
  explicit GridGraph(const Terrain& terrain) : GridGraph(terrain.frame(), terrain.cost()) {}

  const GridFrame& frame() const { return frame_; }
  std::span<const float> cost() const { return cost_; }
  bool open(int32_t cell) const { return cost_[cell] != kBlocked; }
  /// The same for any number, which is false outside the grid.
  bool HasOpen(int32_t cell) const { return cell >= 0 && cell < std::ssize(cost_) && open(cell); }
  /// For each cell, bit i says whether step i may be taken from it.
  std::span<const uint8_t> moves() const { return moves_; }
  /// What step i adds to a cell's index.
  int32_t offset(int step) const { return offsets_[step]; }
  /// Where step i leads if `allowed` is 1, or `cell` if it is 0, without a branch.
  int32_t StepOrStay(int32_t cell, int step, uint32_t allowed) const {
    return cell + (offsets_[step] & -static_cast<int32_t>(allowed));
  }
  /// In world units.
  double length(int step) const { return lengths_[step / 4]; }
  /// What step i from `cell` costs.
  double StepCost(int32_t cell, int step) const {
    return length(step) * cost_[cell + offsets_[step]];
  }
  /// The range of the costs of open cells.
  float min_cost() const { return min_cost_; }
  float max_cost() const { return max_cost_; }
  /// Whether all open cells cost the same.
  bool uniform() const { return min_cost_ == max_cost_; }

  /// Refuses a cell that is outside the grid or blocked.
  void RequireOpen(int32_t cell, const char* name) const;

 private:
  GridFrame frame_;
  Buffer<float> cost_;
  Buffer<uint8_t> moves_;
  std::array<int32_t, 8> offsets_{};
  std::array<double, 2> lengths_{};
  float min_cost_ = 1;
  float max_cost_ = 1;
};

}  // namespace agmen
