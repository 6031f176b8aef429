#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace agmen::crowd {

struct Census;

/// What the mix of radii means for the search for neighbours.
struct SizeClasses {
  float largest_usual;  ///< The few beyond it are LargeAgents.
  /// Whether the usual ones differ so much that small ones could hide a bigger one's centre.
  bool rank_by_edges;
};

/// A histogram of radii, in quarters of an octave.
class Sizes {
 public:
  void Add(float radius) { ++counts_[BinOf(radius)]; }
  SizeClasses Classify(const Census& census, float default_radius) const;

 private:
  static size_t BinOf(float radius);
  static float TopOf(size_t bin);

  std::array<uint32_t, 96> counts_{};
};

}  // namespace agmen::crowd
