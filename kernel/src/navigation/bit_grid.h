#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/count_bits.h"

namespace agmen {

/// One bit a cell, in rows of whole words, with quick scans along a row.
class BitGrid {
 public:
  BitGrid() = default;
  BitGrid(int32_t width, int32_t height)
      : stride_((static_cast<size_t>(width) + 63) / 64), words_(stride_ * height) {}

  size_t stride() const { return stride_; }
  uint64_t* row(int32_t y) { return &words_[y * stride_]; }
  const uint64_t* row(int32_t y) const { return &words_[y * stride_]; }

  void Set(int32_t x, int32_t y) { row(y)[x >> 6] |= uint64_t{1} << (x & 63); }
  bool Get(int32_t x, int32_t y) const { return ((row(y)[x >> 6] >> (x & 63)) & 1) != 0; }

  /// How many clear bits follow (x, y) in direction `sign`, counting to `limit` at most. That many
  /// cells must exist.
  int32_t ClearRun(int32_t x, int32_t y, int32_t sign, int32_t limit) const {
    const uint64_t* words = row(y);
    for (int32_t run = 0; run < limit;) {
      const int32_t at = x + sign * (run + 1);
      const int32_t skipped = sign > 0 ? at & 63 : 63 - (at & 63);
      const uint64_t rest = sign > 0 ? words[at >> 6] >> skipped : words[at >> 6] << skipped;
      if (rest != 0) {
        return std::min(limit, run + (sign > 0 ? std::countr_zero(rest) : std::countl_zero(rest)));
      }
      run += 64 - skipped;
    }
    return limit;
  }

  /// Calls `visit(x)` for each set bit of a row, in order.
  template <class Visit>
  void ForEachInRow(int32_t y, const Visit& visit) const {
    for (size_t word = 0; word < stride_; ++word) {
      for (uint64_t bits = row(y)[word]; bits != 0; bits &= bits - 1) {
        visit(static_cast<int32_t>(word * 64) + std::countr_zero(bits));
      }
    }
  }

  /// Prepares Rank, once the bits are final, and returns how many are set.
  int32_t Count() {
    ranks_.resize(words_.size());
    int32_t count = 0;
    for (size_t word = 0; word < words_.size(); ++word) {
      ranks_[word] = count;
      count += CountBits(words_[word]);
    }
    return count;
  }

  /// The number, in row-major order, of the last set bit at or before (x, y).
  int32_t Rank(int32_t x, int32_t y) const {
    const size_t word = y * stride_ + (x >> 6);
    return ranks_[word] + CountBits(words_[word] << (63 - (x & 63))) - 1;
  }

 private:
  size_t stride_ = 0;
  std::vector<uint64_t> words_;
  std::vector<int32_t> ranks_;
};

}  // namespace agmen
