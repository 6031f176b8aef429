#if defined(AGMEN_INFLUENCE_MERGE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_INFLUENCE_MERGE_INL_H_
#undef AGMEN_INFLUENCE_MERGE_INL_H_
#else
#define AGMEN_INFLUENCE_MERGE_INL_H_
#endif

#include <algorithm>

#include "core/lanes-inl.h"
#include "influence/job.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

using influence::RowStride;

template <Combine kCombine, class Vector>
HWY_INLINE Vector Merge(Vector a, Vector b) {
  return kCombine == Combine::kSum ? a + b : hn::Max(a, b);
}

template <Combine kCombine>
HWY_INLINE float Merge(float a, float b) {
  return kCombine == Combine::kSum ? a + b : std::max(a, b);
}

/// Writes finished cells to the caller's grid, which has no padding, with what is kept of the old.
template <Combine kCombine>
HWY_INLINE void WriteCells(const float* cells, size_t count, float keep, float* grid) {
  constexpr float kFaded = 1e-30F;  // Old values end here, before they turn into slow subnormals.
  const auto write = [=](auto d, size_t x) HWY_ATTR {
    auto value = hn::LoadU(d, cells + x);
    if (keep > 0) {
      const auto old = hn::LoadU(d, grid + x) * hn::Set(d, keep);
      value = Merge<kCombine>(value, hn::IfThenElseZero(hn::Abs(old) > hn::Set(d, kFaded), old));
    }
    // Adding zero turns -0 into +0: which of them a maximum picks depends on the CPU.
    hn::StoreU(value + hn::Zero(d), d, grid + x);
  };
  size_t x = 0;
  for (; x + kLanes <= count; x += kLanes) write(kFloats, x);
  for (; x < count; ++x) write(hn::CappedTag<float, 1>(), x);
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
