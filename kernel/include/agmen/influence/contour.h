#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace agmen {

/// The cells where a maximum of influences is above one level, as a bit each. Under a maximum that
/// is a union of discs, which costs a few dozen word operations a source and no grid of values.
class Contour {
 public:
  static constexpr int32_t kMaxRadius = 28;

  /// The cells round a source at which its influence is above the level.
  class Disc {
   public:
    Disc() = default;
    /// The cells at most this squared distance away; none if it is negative.
    explicit Disc(int32_t squared_radius);

   private:
    friend class Contour;
    int32_t radius_ = -1;
    uint64_t rows_[2 * kMaxRadius + 1];
  };

  /// Empties the grid and sets its size.
  void Reset(int32_t width, int32_t height);
  /// Here and below, the cell must be inside the grid.
  void Add(const Disc& disc, int32_t x, int32_t y);
  bool Contains(int32_t x, int32_t y) const {
    const auto column = static_cast<size_t>(x) + kMaxRadius;
    return (bytes_[(static_cast<size_t>(y) + kMaxRadius) * stride_ + column / 8] >> column % 8) & 1;
  }

 private:
  size_t stride_ = 0;
  std::vector<uint8_t> bytes_;  // With a margin, so that no disc needs clipping.
};

}  // namespace agmen
