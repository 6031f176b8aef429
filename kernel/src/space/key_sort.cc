#include "space/key_sort.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "space/key_sort.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

void StartsFromCounts(std::span<uint32_t> counts) {
  size_t i = 0;
  uint32_t total = 0;
#if HWY_TARGET != HWY_SCALAR
  // Lanes shift cheaply only within 128 bits.
  const hn::FixedTag<uint32_t, 4> four;
  auto before = hn::Zero(four);
#pragma GCC unroll 4
  for (; i + 4 <= counts.size(); i += 4) {
    const auto own = hn::LoadU(four, &counts[i]);
    const auto pairs = own + hn::ShiftLeftLanes<1>(four, own);
    const auto sums = pairs + hn::ShiftLeftLanes<2>(four, pairs);
    hn::StoreU(before + (sums - own), four, &counts[i]);
    before = before + hn::Broadcast<3>(sums);
  }
  total = hn::GetLane(before);
#endif
  for (; i < counts.size(); ++i) total += std::exchange(counts[i], total);
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(StartsFromCounts);

void StartsFromCounts(std::span<uint32_t> counts) {
  HWY_DYNAMIC_DISPATCH(StartsFromCounts)(counts);
}

}  // namespace agmen
#endif
