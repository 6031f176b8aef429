#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "agmen/cluster/cluster.h"

namespace agmen::cluster {

/// Union-find over sorted places, for any number of threads at once. The root of a set is always
/// its earliest input point, so the order of the unions does not matter.
class Forest {
 public:
  explicit Forest(ClusterFinder::Sorted& sorted)
      : parents_(sorted.parents.data()), order_(sorted.index.order().data()) {}

  uint32_t ParentOf(uint32_t place) const { return Link(place).load(std::memory_order_relaxed); }

  uint32_t RootOf(uint32_t place) const {
    // Most places are within two links of their root, and those take no unpredictable branch.
    uint32_t root = ParentOf(ParentOf(place));
    if (ParentOf(root) == root) return root;
    do {
      const uint32_t above = ParentOf(ParentOf(root));
      if (above == root) break;
      Link(root).store(above, std::memory_order_relaxed);
      root = above;
    } while (true);
    Link(place).store(root, std::memory_order_relaxed);
    return root;
  }

  /// Shortens a place's way to its root. No thread may be joining sets.
  void Shorten(uint32_t place) const {
    Link(place).store(ParentOf(ParentOf(ParentOf(place))), std::memory_order_relaxed);
  }

  /// Joins the sets of two places that were roots a moment ago, and returns the new root.
  uint32_t Join(uint32_t a, uint32_t b) const {
    while (a != b) {
      if (order_[a] > order_[b]) std::swap(a, b);
      uint32_t expected = b;
      if (Link(b).compare_exchange_strong(expected, a, std::memory_order_relaxed)) break;
      a = RootOf(a);
      b = RootOf(b);
    }
    return a;
  }

 private:
  std::atomic_ref<uint32_t> Link(uint32_t place) const { return std::atomic_ref(parents_[place]); }

  uint32_t* parents_;
  const uint32_t* order_;
};

}  // namespace agmen::cluster
