#if defined(AGMEN_INFLUENCE_MERGE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_INFLUENCE_MERGE_INL_H_
#undef AGMEN_INFLUENCE_MERGE_INL_H_
#else
#define AGMEN_INFLUENCE_MERGE_INL_H_
#endif

#include <algorithm>

#include "agmen/influence/influence.h"
#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

template <Combine kCombine>
HWY_INLINE Floats Merge(Floats a, Floats b) {
  return kCombine == Combine::kSum ? a + b : hn::Max(a, b);
}

template <Combine kCombine>
HWY_INLINE float Merge(float a, float b) {
  return kCombine == Combine::kSum ? a + b : std::max(a, b);
}

/// Writes finished cells to the caller's grid, which has no padding, with what is kept of the old.
template <Combine kCombine>
HWY_INLINE void WriteCells(const float* cells, size_t count, float keep, float* grid) {
  // Adding zero turns -0 into +0: which of them a maximum picks depends on the CPU.
  size_t x = 0;
  for (; x + kLanes <= count; x += kLanes) {
    Floats value = hn::LoadU(kFloats, cells + x);
    if (keep > 0) value = Merge<kCombine>(value, hn::LoadU(kFloats, grid + x) * Splat(keep));
    hn::StoreU(value + Splat(0), kFloats, grid + x);
  }
  for (; x < count; ++x)
    grid[x] = (keep > 0 ? Merge<kCombine>(cells[x], grid[x] * keep) : cells[x]) + 0.0F;
}

/// A row length of at least `cells` floats, in an odd number of cache lines, so that the cells of
/// a column do not compete for the same cache sets.
constexpr size_t RowStride(size_t cells) {
  return ((cells + kMaxLanes - 1) / kMaxLanes | 1) * kMaxLanes;
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
