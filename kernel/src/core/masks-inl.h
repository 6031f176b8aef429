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
template <class Tag>
HWY_INLINE uint64_t BitsOf(Tag tag, hn::Mask<Tag> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}
HWY_INLINE uint64_t BitsOf(FloatMask mask) { return BitsOf(kFloats, mask); }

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

/// Highway's CompressStore for whole vectors of 32 or 64 bits a lane: stores the chosen lanes and
/// then anything, and returns their number. With GCC and AVX2, Highway 1.0 copies its table to the
/// stack on every call, which takes ten times as long as the rest.
template <class Tag>
HWY_INLINE size_t StoreChosen(hn::Vec<Tag> values, hn::Mask<Tag> chosen, Tag tag,
                              hn::TFromD<Tag>* to) {
#if HWY_TARGET == HWY_AVX2
  constexpr size_t kWords = sizeof(*to) / sizeof(int32_t);
  alignas(8) static constexpr auto kOrders = [] {
    std::array<std::array<uint8_t, kLanes>, size_t{1} << kLanes / kWords> orders{};
    for (size_t bits = 0; bits < orders.size(); ++bits) {
      for (size_t word = 0, count = 0; word < kLanes; ++word) {
        if ((bits >> word / kWords & 1) != 0) orders[bits][count++] = static_cast<uint8_t>(word);
      }
    }
    return orders;
  }();
  const uint64_t bits = BitsOf(tag, chosen);
  const hn::Rebind<uint8_t, decltype(kInts)> bytes;
  const Ints order = hn::PromoteTo(kInts, hn::LoadU(bytes, kOrders[bits].data()));
  const Ints packed =
      hn::TableLookupLanes(hn::BitCast(kInts, values), hn::IndicesFromVec(kInts, order));
  hn::StoreU(hn::BitCast(tag, packed), tag, to);
  return hwy::PopCount(bits);
#else
  return hn::CompressStore(values, chosen, tag, to);
#endif
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
