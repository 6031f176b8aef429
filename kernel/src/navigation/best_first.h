#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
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
    heap_.clear();
    ties_.clear();
    level_ = -1;
  }

  bool Improves(int32_t node, double cost) const {
    // Sums of the same steps in another order differ by rounding alone.
    return (int{nodes_[node].mark < open_mark_} | int{cost < nodes_[node].cost * (1 - 1e-12)}) != 0;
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
    heap_.push_back(0);
    SiftUp(heap_.size() - 1,
           uint64_t{std::bit_cast<uint32_t>(priority)} << 32 | static_cast<uint32_t>(node));
  }

  /// Closes and returns the most promising open node, the latest among ties, or -1.
  int32_t Next() {
    while (!ties_.empty() || !heap_.empty()) {
      const int32_t node = ties_.empty() ? PopHeap() : PopTie();
      if (nodes_[node].mark != open_mark_) continue;
      ++nodes_[node].mark;
      return node;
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
  struct Node {
    double cost = 0;
    int32_t parent = -1;
    uint32_t mark = 0;  ///< open_mark_ if open, one more if closed, less if not yet seen.
  };

  int32_t PopTie() {
    const int32_t node = ties_.back();
    ties_.pop_back();
    return node;
  }

  // Unlike std::pop_heap, picks each child without a branch, which the CPU could not predict.
  int32_t PopHeap() {
    const uint64_t top = heap_.front();
    const size_t size = heap_.size() - 1;
    size_t hole = 0;
    for (size_t child = 1; child < size; child = 2 * hole + 1) {
      child += heap_[child + 1] < heap_[child];
      heap_[hole] = heap_[child];
      hole = child;
    }
    SiftUp(hole, heap_.back());
    heap_.pop_back();
    level_ = std::bit_cast<float>(static_cast<uint32_t>(top >> 32));
    return static_cast<int32_t>(top);
  }

  void SiftUp(size_t hole, uint64_t key) {
    for (; hole > 0 && key < heap_[(hole - 1) / 2]; hole = (hole - 1) / 2) {
      heap_[hole] = heap_[(hole - 1) / 2];
    }
    heap_[hole] = key;
  }

  std::vector<Node> nodes_;
  std::vector<uint64_t> heap_;  ///< Priority above node.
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
