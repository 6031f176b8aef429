// Numbering lanes and picking them out.
#if defined(AGMEN_CORE_MASKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CORE_MASKS_INL_H_
#undef AGMEN_CORE_MASKS_INL_H_
#else
#define AGMEN_CORE_MASKS_INL_H_
#endif

#include <array>

#include "agmen/core/buffer.h"
#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

/// One bit for each lane.
HWY_INLINE uint64_t BitsOf(FloatMask mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(kFloats, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

/// first, first + 1 and so on. Highway 1.0's Iota stalls on a round trip through memory.
HWY_INLINE Ints CountingFrom(size_t first) {
  alignas(64) static constexpr std::array<int32_t, kMaxLanes> kSteps = {
      0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return SplatInt(static_cast<int32_t>(first)) + hn::Load(kInts, kSteps.data());
}

/// The lanes below `count`.
HWY_INLINE FloatMask FirstLanes(size_t count) {
  return hn::RebindMask(kFloats, CountingFrom(0) < SplatInt(static_cast<int32_t>(count)));
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
