#include "crowd/sizes.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "crowd/limits.h"
#include "crowd/mover.h"

namespace agmen::crowd {
namespace {

constexpr int kBitsWithinBin = 21;  // All but two of a float's mantissa.
constexpr uint32_t kFirstBin =
    std::bit_cast<uint32_t>(static_cast<float>(kRadii.low)) >> kBitsWithinBin;

}  // namespace

size_t Sizes::BinOf(float radius) {
  return (std::bit_cast<uint32_t>(radius) >> kBitsWithinBin) - kFirstBin;
}

float Sizes::TopOf(size_t bin) {
  return std::bit_cast<float>((static_cast<uint32_t>(kFirstBin + bin + 1) << kBitsWithinBin) - 1);
}

SizeClasses Sizes::Classify(const Census& census, float default_radius) const {
  constexpr float kAlike = 3;               // Radii within this ratio.
  constexpr uint32_t kAgentsPerLarge = 32;  // Each costs as much as several usual ones.
  if (census.largest_radius <= kAlike * census.smallest_radius)
    return {census.largest_radius, false};
  const uint32_t most_large = std::reduce(counts_.begin(), counts_.end()) / kAgentsPerLarge;
  size_t bin = counts_.size() - 1;
  for (uint32_t large = 0; bin > 0; large += counts_[bin--]) {
    if (counts_[bin] > 0 && (large + counts_[bin] > most_large || TopOf(bin) <= default_radius))
      break;
  }
  const float largest_usual = std::min(TopOf(bin), census.largest_radius);
  return {largest_usual, largest_usual > kAlike * census.smallest_radius};
}

}  // namespace agmen::crowd
