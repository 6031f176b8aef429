#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "agmen/core/buffer.h"

namespace agmen {

/// At least `count` elements of `scratch`, of any value. It grows with room to spare, so that a
/// need that wavers from tick to tick stops allocating.
template <class T>
std::span<T> Room(Buffer<T>& scratch, size_t count) {
  if (scratch.size() < count) {
    scratch.clear();
    scratch.resize(count + count / 2);
  }
  return {scratch.data(), count};
}

/// Replaces each count by the sum of those before it.
void StartsFromCounts(std::span<uint32_t> counts);

/// A stable sort by an integer key, linear in the items for any spread of keys: a counting sort on
/// the keys' leading bits, repeated within each crowded bin.
template <class Item>
class KeySorter {
 public:
  static constexpr size_t kFewItems = 12;

  template <class Key>
  void Sort(std::span<Item> items, const Key& key) {
    if (items.size() <= kFewItems) return SortFew(items, key);
    int64_t low = key(items[0]);
    int64_t high = low;
    for (const Item& item : items) {
      low = std::min(low, key(item));
      high = std::max(high, key(item));
    }
    if (low == high) return;
    const std::span<Item> copy = Room(copy_, items.size());
    std::ranges::copy(items, copy.begin());
    const auto range = static_cast<uint64_t>(high - low);
    const int shift =
        SpreadSorts(items.size(), low, high)
            ? 0
            : static_cast<int>(std::bit_width(range / std::min(items.size(), kCachedBins)));
    Spread(
        copy, [&, low, shift](const Item& item) { return (key(item) - low) >> shift; },
        (range >> shift) + 1, [items](size_t place, const Item& item) { items[place] = item; });
    if (shift > 0) SortWithinBins(items, key, low, shift);
  }

  /// Whether Spread alone sorts `count` keys from `low` to `high`.
  static bool SpreadSorts(size_t count, int64_t low, int64_t high) {
    return static_cast<uint64_t>(high - low) < MostBins(count);
  }

  /// One counting pass, which calls `put(place, item)`.
  template <class Bin, class Put>
  void Spread(std::span<const Item> items, Bin bin, size_t bins, Put put) {
    const std::span<uint32_t> starts = Room(starts_, bins);
    std::ranges::fill(starts, 0);
#pragma GCC unroll 4
    for (const Item& item : items) ++starts[bin(item)];
    StartsFromCounts(starts);
#pragma GCC unroll 4
    for (const Item& item : items) put(starts[bin(item)]++, item);
  }

 private:
  static constexpr size_t kCachedBins = size_t{1} << 16;

  static size_t MostBins(size_t count) { return 12 * count; }

  template <class Key>
  static void SortFew(std::span<Item> items, const Key& key) {
    for (size_t i = 1; i < items.size(); ++i) {
      const Item item = items[i];
      size_t place = i;
      for (; place > 0 && key(items[place - 1]) > key(item); --place)
        items[place] = items[place - 1];
      items[place] = item;
    }
  }

  template <class Key>
  void SortWithinBins(std::span<Item> items, const Key& key, int64_t low, int shift) {
    const auto bin = [&](size_t i) { return (key(items[i]) - low) >> shift; };
    // Small bins are left to insertion, many at a time.
    size_t unsorted = 0;
    for (size_t begin = 0; begin + kFewItems < items.size();) {
      if (bin(begin) != bin(begin + kFewItems)) {
        ++begin;
        continue;
      }
      size_t end = begin + kFewItems;
      while (end < items.size() && bin(end) == bin(begin)) ++end;
      SortFew(items.subspan(unsorted, begin - unsorted), key);
      Sort(items.subspan(begin, end - begin), key);
      unsorted = begin = end;
    }
    SortFew(items.subspan(unsorted), key);
  }

  Buffer<Item> copy_;
  Buffer<uint32_t> starts_;
};

}  // namespace agmen
