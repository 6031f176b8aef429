// Squared distances between spots, one instruction for a vector of them.
#if defined(AGMEN_CORE_SPOTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CORE_SPOTS_INL_H_
#undef AGMEN_CORE_SPOTS_INL_H_
#else
#define AGMEN_CORE_SPOTS_INL_H_
#endif

#include <bit>

#include "agmen/core/spot.h"
#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

HWY_INLINE Ints LoadSpots(const Spot* spots) {
  return hn::LoadU(kInts, reinterpret_cast<const int32_t*>(spots));
}

HWY_INLINE void StoreSpots(Ints values, Spot* spots) {
  hn::StoreU(values, kInts, reinterpret_cast<int32_t*>(spots));
}

HWY_INLINE Ints SplatSpot(Spot spot) { return SplatInt(std::bit_cast<int32_t>(spot)); }

/// Spot::Of for each lane.
template <int kDroppedBits>
HWY_INLINE Ints SpotsOf(Ints xs, Ints ys) {
  return hn::Or(hn::And(hn::ShiftRight<kDroppedBits>(xs), SplatInt(0xffff)),
                hn::ShiftLeft<16>(hn::ShiftRight<kDroppedBits>(ys)));
}

/// Offsets wrap round at 2^16.
HWY_INLINE Ints SquaredDistances(Ints spots, Spot other) {
#if HWY_TARGET == HWY_SCALAR
  const auto spot = std::bit_cast<Spot>(hn::GetLane(spots));
  const auto x = static_cast<int16_t>(spot.x - other.x);
  const auto y = static_cast<int16_t>(spot.y - other.y);
  return SplatInt(static_cast<int32_t>(int64_t{x} * x + int64_t{y} * y));
#else
  const hn::ScalableTag<int16_t> halves;
  const auto offsets = hn::BitCast(halves, spots) - hn::BitCast(halves, SplatSpot(other));
  Ints odd = hn::Zero(kInts);
  const Ints even = hn::ReorderWidenMulAccumulate(kInts, offsets, offsets, hn::Zero(kInts), odd);
  return hn::RearrangeToOddPlusEven(even, odd);
#endif
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
