#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "agmen/core/buffer.h"

namespace agmen {

/// A monotone queue of cells in numbered buckets. Near buckets are a ring of arrays; the rare far
/// ones, after a step far dearer than the cheapest, wait in a heap.
class BucketQueue {
 public:
  static constexpr size_t kMaxPush = 8;

  /// Empties the queue, whose first bucket is then 0.
  void Reset() {
    for (; current_ <= last_; ++current_) At(current_).size = 0;
    current_ = last_ = -1;
    far_.clear();
  }

  /// `write(place)` puts up to kMaxPush cells at `place` and returns how many of them to keep,
  /// which lets it choose without branching. The bucket must be after the one last popped.
  template <class Write>
  [[gnu::always_inline]] void Push(int64_t bucket, const Write& write) {
    const bool far = bucket - current_ >= kRing;
    Bucket& target = far ? staging_ : At(bucket);
    if (target.size + kMaxPush > target.cells.size()) [[unlikely]] {
      target.cells.resize(2 * target.size + 4 * kMaxPush);
    }
    target.size += write(target.cells.data() + target.size);
    if (far) [[unlikely]] {
      Defer(bucket);
    } else {
      last_ = std::max(last_, bucket);
    }
  }

  void PushOne(int64_t bucket, int32_t cell) {
    Push(bucket, [&](int32_t* place) {
      *place = cell;
      return 1;
    });
  }

  /// The cells of the next bucket that has any, or none at the end. Valid until the next Pop.
  std::span<int32_t> Pop() {
    while (current_ < last_ || !far_.empty()) {
      if (current_ >= last_) current_ = far_.front().first - 1;
      while (!far_.empty() && far_.front().first == current_ + 1) {
        std::ranges::pop_heap(far_, std::greater());
        const int32_t cell = far_.back().second;
        far_.pop_back();
        PushOne(current_ + 1, cell);
      }
      Bucket& bucket = At(++current_);
      if (bucket.size > 0) return {bucket.cells.data(), std::exchange(bucket.size, 0)};
    }
    return {};
  }

  /// The bucket last popped.
  int64_t current() const { return current_; }

 private:
  static constexpr int64_t kRing = 512;
  struct Bucket {
    Buffer<int32_t> cells;
    size_t size = 0;
  };

  Bucket& At(int64_t bucket) { return ring_[bucket & (kRing - 1)]; }

  [[gnu::noinline]] void Defer(int64_t bucket) {
    for (; staging_.size > 0; --staging_.size) {
      far_.emplace_back(bucket, staging_.cells[staging_.size - 1]);
      std::ranges::push_heap(far_, std::greater());
    }
  }

  std::array<Bucket, kRing> ring_;
  Bucket staging_;
  std::vector<std::pair<int64_t, int32_t>> far_;
  int64_t current_ = -1;
  int64_t last_ = -1;
};

}  // namespace agmen
