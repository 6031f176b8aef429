#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

#include "agmen/cluster/cluster.h"

namespace agmen::cluster {

/// Union-find over sets of core points, for any number of threads at once. A root is always the
/// set with the earliest input point, so the order of the unions does not matter.
class Forest {
 public:
  explicit Forest(ClusterFinder::Sorted& sorted)
      : parents_(sorted.parents.data()), firsts_(sorted.firsts.data()) {}

  uint32_t ParentOf(uint32_t set) const { return Parent(set).load(std::memory_order_relaxed); }

  uint32_t RootOf(uint32_t set) const {
    // Most sets are within two links of their root, and those take no unpredictable branch.
    uint32_t root = ParentOf(ParentOf(set));
    if (ParentOf(root) == root) return root;
    do {
      const uint32_t above = ParentOf(ParentOf(root));
      if (above == root) break;
      Parent(root).store(above, std::memory_order_relaxed);
      root = above;
    } while (true);
    Parent(set).store(root, std::memory_order_relaxed);
    return root;
  }

  /// Joins two sets that were roots a moment ago, and returns the new root.
  uint32_t Join(uint32_t a, uint32_t b) const {
    while (a != b) {
      if (firsts_[a] > firsts_[b]) std::swap(a, b);
      uint32_t expected = b;
      if (Parent(b).compare_exchange_strong(expected, a, std::memory_order_relaxed)) break;
      a = RootOf(a);
      b = RootOf(b);
    }
    return a;
  }

 private:
  std::atomic_ref<uint32_t> Parent(uint32_t set) const { return std::atomic_ref(parents_[set]); }

  uint32_t* parents_;
  const uint32_t* firsts_;
};

}  // namespace agmen::cluster
