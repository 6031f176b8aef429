#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "agmen/navigation/grid_graph.h"

namespace agmen {

class BodyGrid;
class Walls;

/// Which way to walk to one goal from anywhere, for the many agents that share it. One byte a cell.
class GoalField {
 public:
  /// A field that is zero everywhere.
  GoalField() = default;

  /// The unit direction at any position. Zero means that the goal is straight ahead and near, or
  /// that there is no way to it.
  Vec2f Direction(Vec2 position) const {
    const Vec2 at = (position - origin_) * cells_per_unit_;
    if (!(at.x >= 0 && at.x < width_ && at.y >= 0 && at.y < height_)) return {};
    const auto x = static_cast<int32_t>(at.x);
    const auto y = static_cast<int32_t>(at.y);
    const uint8_t code = codes_[y * width_ + x];
    if (code >= kStraight) return kHeadings[code];
    return Normalized(ToFloat({x + kStepX[code] + 0.5 - at.x, y + kStepY[code] + 0.5 - at.y}));
  }

  /// Asks for the memory that Direction will read. GCC drops a call that is not inlined early.
  [[gnu::always_inline]] void Prefetch(Vec2 position) const {
    const Vec2 at = (position - origin_) * cells_per_unit_;
    if (at.x >= 0 && at.x < width_ && at.y >= 0 && at.y < height_)
      __builtin_prefetch(&codes_[static_cast<int32_t>(at.y) * width_ + static_cast<int32_t>(at.x)]);
  }

  size_t bytes() const { return codes_.size(); }

 private:
  friend class Navigator;

  // A code is a step, meaning "aim at that neighbour's centre", which takes a disc round a corner
  // from anywhere in the cell; or kStraight; or one of the headings of a quadrant.
  static constexpr uint8_t kStraight = 8;
  static constexpr uint8_t kFirstHeading = 16;
  static constexpr int kQuadrantHeadings = 60;
  static const std::array<Vec2f, 256> kHeadings;

  GoalField(const BodyGrid& body, const Walls& walls, Vec2 goal);
  static uint8_t CodeAt(const BodyGrid& body, const double* time, int32_t cell);

  Vec2 origin_{};
  double cells_per_unit_ = 1;
  int32_t width_ = 0;
  int32_t height_ = 0;
  std::vector<uint8_t> codes_;
};

}  // namespace agmen
