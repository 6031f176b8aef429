#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace agmen {

/// The bookkeeping of A* and Dijkstra's algorithm over numbered nodes, reusable without clearing.
/// Priorities are rounded to float, which makes ties of equal sums; a node found again more cheaply
/// is opened again, so results are exact to a part in ten million.
class BestFirst {
 public:
  void Reset(size_t node_count) {
    if (nodes_.size() < node_count) nodes_.resize(node_count);
    if (open_mark_ > std::numeric_limits<uint32_t>::max() - 4) {
      std::ranges::fill(nodes_, Node{});
      open_mark_ = 0;
    }
    open_mark_ += 2;
    heap_.assign(kArity, kPastEnd);
    ties_.clear();
    level_ = -1;
  }

  bool Improves(int32_t node, double cost) const {
    // Sums of the same steps in another order differ by rounding alone.
    return (int{nodes_[node].mark < open_mark_} | int{cost < nodes_[node].cost * (1 - 1e-12)}) != 0;
  }

  /// Calls `visit(node, cost)` for each of some distinct nodes that `cost_at(i)` improves. They are
  /// picked out first without a branch, which the CPU could not predict.
  template <class CostAt, class Visit>
  [[gnu::always_inline]] void ForEachImproved(std::span<const int32_t> nodes, const CostAt& cost_at,
                                              const Visit& visit) const {
    for (size_t first = 0; first < nodes.size(); first += 64) {
      uint64_t better = 0;
      for (size_t i = std::min(first + 64, nodes.size()); i-- > first;)
        better = 2 * better + uint64_t{Improves(nodes[i], cost_at(i))};
      for (; better != 0; better &= better - 1) {
        const size_t i = first + std::countr_zero(better);
        visit(nodes[i], cost_at(i));
      }
    }
  }

  bool closed(int32_t node) const { return nodes_[node].mark > open_mark_; }

  /// `estimate` is of the cost still to come.
  void Open(int32_t node, int32_t parent, double cost, double estimate) {
    nodes_[node] = {cost, parent, open_mark_};
    const auto priority = static_cast<float>(cost + estimate);
    if (priority <= level_) {
      ties_.push_back(node);
      return;
    }
    heap_.push_back(kPastEnd);
    SiftUp(heap_size() - 1,
           uint64_t{std::bit_cast<uint32_t>(priority)} << 32 | static_cast<uint32_t>(node));
  }

  /// Closes and returns the most promising open node, the latest among ties, or -1.
  int32_t Next() {
    while (!ties_.empty() || heap_size() > 0) {
      const int32_t node = ties_.empty() ? PopHeap() : PopTie();
      if (nodes_[node].mark != open_mark_) continue;
      ++nodes_[node].mark;
      return node;
    }
    return -1;
  }

  /// A* over a grid, from whatever is open. Returns the node at which it ended, or -1.
  /// `visit(node)` gives an object with `IsEnd()`; `Price()`, which returns a bit for each step
  /// that improves on what is known; and `Open(step)`. Pricing should not branch, since few steps
  /// are kept and no CPU can guess which.
  template <class Visit>
  [[gnu::always_inline]] int32_t Explore(const Visit& visit) {
    for (int32_t node = Next(); node >= 0; node = Next()) {
      auto from = visit(node);
      if (from.IsEnd()) return node;
      for (uint32_t better = from.Price(); better != 0; better &= better - 1)
        from.Open(std::countr_zero(better));
    }
    return -1;
  }

  double cost(int32_t node) const { return nodes_[node].cost; }
  int32_t parent(int32_t node) const { return nodes_[node].parent; }

  /// The nodes from the first, whose parent is -1, to `last`.
  void Trace(int32_t last, std::vector<int32_t>& path) const {
    path.clear();
    for (int32_t node = last; node >= 0; node = parent(node)) path.push_back(node);
    std::ranges::reverse(path);
  }

 private:
  static constexpr size_t kArity = 4;
  static constexpr uint64_t kPastEnd = std::numeric_limits<uint64_t>::max();

  struct Node {
    double cost = 0;
    int32_t parent = -1;
    uint32_t mark = 0;  ///< open_mark_ if open, one more if closed, less if not yet seen.
  };

  struct Entry {
    uint64_t key;
    size_t place;
  };

  // With masks, since the compiler would make a branch of anything plainer.
  static Entry Lesser(Entry a, Entry b) {
    const uint64_t swap = -uint64_t{b.key < a.key};
    return {a.key ^ ((a.key ^ b.key) & swap), a.place ^ ((a.place ^ b.place) & swap)};
  }

  size_t heap_size() const { return heap_.size() - kArity; }

  int32_t PopTie() {
    const int32_t node = ties_.back();
    ties_.pop_back();
    return node;
  }

  // Unlike std::pop_heap, picks each child without a branch, which the CPU could not predict.
  int32_t PopHeap() {
    const uint64_t top = heap_.front();
    const size_t size = heap_size() - 1;
    const uint64_t last = std::exchange(heap_[size], kPastEnd);
    size_t hole = 0;
    for (size_t child = 1; child < size; child = kArity * hole + 1) {
      const auto entry = [&](size_t i) { return Entry{heap_[child + i], child + i}; };
      const Entry least = Lesser(Lesser(entry(0), entry(1)), Lesser(entry(2), entry(3)));
      heap_[hole] = least.key;
      hole = least.place;
    }
    if (size > 0) SiftUp(hole, last);
    heap_.pop_back();
    level_ = std::bit_cast<float>(static_cast<uint32_t>(top >> 32));
    return static_cast<int32_t>(top);
  }

  void SiftUp(size_t hole, uint64_t key) {
    for (; hole > 0 && key < heap_[(hole - 1) / kArity]; hole = (hole - 1) / kArity) {
      heap_[hole] = heap_[(hole - 1) / kArity];
    }
    heap_[hole] = key;
  }

  std::vector<Node> nodes_;
  std::vector<uint64_t> heap_;  ///< Priority above node, and then kArity of kPastEnd.
  std::vector<int32_t> ties_;   ///< Open nodes as good as the last one taken from the heap.
  float level_ = -1;
  uint32_t open_mark_ = 0;
};

/// This thread's BestFirst, reset.
inline BestFirst& NewSearch(size_t node_count) {
  thread_local BestFirst search;
  search.Reset(node_count);
  return search;
}

}  // namespace agmen
