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
  /// The room that Push gives.
  static constexpr ptrdiff_t kMaxPush = kMaxLanes;

  /// Empties the queue, whose first bucket is then 0.
  void Reset() {
    for (; current_ <= last_; ++current_) At(current_).Take();
    current_ = last_ = -1;
    far_.clear();
  }

  /// `write(place)` puts cells at `place` and returns how many of them to keep, which lets it
  /// choose without branching. A bucket that has been popped stands for the next one.
  template <class Write>
  [[gnu::always_inline]] void Push(int64_t bucket, const Write& write) {
    bucket = std::max(bucket, current_ + 1);
    if (bucket <= last_ && At(bucket).tail < At(bucket).limit) [[likely]] {
      int32_t*& tail = At(bucket).tail;
      int32_t* const place = tail;
      tail = place + write(place);
    } else {
      Insert(bucket, write(staging_.data()));
    }
  }

  void PushOne(int64_t bucket, int32_t cell) {
    staging_[0] = cell;
    Insert(bucket, 1);
  }

  /// The cells of the next bucket that has any, or none at the end. Valid until the next Pop.
  std::span<int32_t> Pop() {
    while (current_ < last_ || !far_.empty()) {
      if (current_ >= last_) current_ = far_.front().first - 1;
      while (!far_.empty() && far_.front().first == current_ + 1) {
        std::ranges::pop_heap(far_, std::greater());
        PushOne(current_ + 1, far_.back().second);
        far_.pop_back();
      }
      if (const std::span<int32_t> cells = At(++current_).Take(); !cells.empty()) return cells;
    }
    return {};
  }

 private:
  static constexpr int64_t kRing = 512;
  struct Bucket {
    int32_t* tail = nullptr;
    int32_t* limit = nullptr;
    Buffer<int32_t> cells;

    std::span<int32_t> Take() { return {cells.data(), std::exchange(tail, cells.data())}; }
  };

  Bucket& At(int64_t bucket) { return ring_[bucket & (kRing - 1)]; }

  /// The slow way in, for the first `count` cells of staging_.
  [[gnu::noinline]] void Insert(int64_t number, size_t count) {
    if (number - current_ >= kRing) {
      for (const int32_t cell : std::span(staging_).first(count)) {
        far_.emplace_back(number, cell);
        std::ranges::push_heap(far_, std::greater());
      }
      return;
    }
    Bucket& bucket = At(number);
    if (bucket.tail >= bucket.limit) {
      const ptrdiff_t size = bucket.tail - bucket.cells.data();
      bucket.cells.resize(2 * size + 4 * kMaxPush);
      bucket.tail = bucket.cells.data() + size;
      bucket.limit = bucket.cells.data() + bucket.cells.size() - kMaxPush;
    }
    bucket.tail = std::copy_n(staging_.data(), count, bucket.tail);
    last_ = std::max(last_, number);
  }

  std::array<Bucket, kRing> ring_;
  std::array<int32_t, kMaxPush> staging_{};
  std::vector<std::pair<int64_t, int32_t>> far_;
  int64_t current_ = -1;
  int64_t last_ = -1;  ///< No later bucket of the ring holds a cell.
};

}  // namespace agmen
