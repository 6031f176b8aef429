// Keeps the few smallest of many keys in each lane, by min and max alone. With a candidate's number
// in the low bits of its distance, that finds the nearest and says who they are.
#if defined(AGMEN_CORE_SMALLEST_KEYS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CORE_SMALLEST_KEYS_INL_H_
#undef AGMEN_CORE_SMALLEST_KEYS_INL_H_
#else
#define AGMEN_CORE_SMALLEST_KEYS_INL_H_
#endif

#include <array>
#include <bit>
#include <utility>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

inline constexpr size_t kMergedAtOnce = 8;

/// The smallest keys so far, in rising order.
template <size_t kKept>
class SmallestKeys {
 public:
  HWY_INLINE explicit SmallestKeys(Ints limit) { keys.fill(limit); }

  HWY_INLINE void Insert(Ints key) {
    for (Ints& kept : keys) Order(kept, key);
  }

  /// Sorts the batch, folds it onto the largest kept, and sorts the bitonic sequence that results.
  HWY_INLINE void Merge(std::array<Ints, kMergedAtOnce> batch) {
    static_assert(kKept >= kMergedAtOnce);
    constexpr std::array<std::array<size_t, 2>, 19> kShortestNetwork{{{0, 2},
                                                                      {1, 3},
                                                                      {4, 6},
                                                                      {5, 7},
                                                                      {0, 4},
                                                                      {1, 5},
                                                                      {2, 6},
                                                                      {3, 7},
                                                                      {0, 1},
                                                                      {2, 3},
                                                                      {4, 5},
                                                                      {6, 7},
                                                                      {2, 4},
                                                                      {3, 5},
                                                                      {1, 4},
                                                                      {3, 6},
                                                                      {1, 2},
                                                                      {3, 4},
                                                                      {5, 6}}};
#pragma GCC unroll 19
    for (const auto [low, high] : kShortestNetwork) Order(batch[low], batch[high]);
#pragma GCC unroll 8
    for (size_t i = 0; i < batch.size(); ++i)
      keys[kKept - 1 - i] = hn::Min(keys[kKept - 1 - i], batch[i]);
    SortBitonic<std::bit_ceil(kKept) / 2>(std::make_index_sequence<kKept>{});
  }

  std::array<Ints, kKept> keys;

 private:
  static HWY_INLINE void Order(Ints& low, Ints& high) {
    const Ints least = hn::Min(low, high);
    high = hn::Max(low, high);
    low = least;
  }

  // The network for the next power of two, as if the keys followed ones smaller than any.
  template <size_t kStride, size_t... kAll>
  HWY_INLINE void SortBitonic(std::index_sequence<kAll...> all) {
    (OrderWithPartner<kAll, kStride>(), ...);
    if constexpr (kStride > 1) SortBitonic<kStride / 2>(all);
  }

  template <size_t kKey, size_t kStride>
  HWY_INLINE void OrderWithPartner() {
    constexpr size_t kWire = kKey + std::bit_ceil(kKept) - kKept;
    if constexpr ((kWire & kStride) == 0) Order(keys[kKey], keys[kKey + kStride]);
  }
};

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
