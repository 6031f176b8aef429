// The table is symmetric in x and in y, so a quarter of it does all the multiplying. For each row:
//   folded[dy][x] = bins[y - dy][x] + bins[y + dy][x]
//   weighted[dx][x] = sum over dy of table[dy][dx] * folded[dy][x]
//   grid[y][x] = sum over dx of weighted[dx][x - dx] + weighted[dx][x + dx]
// Weights are never negative, so the same holds with maxima in place of sums.
#include <array>

#include "influence/job.h"
#include "space/key_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/convolve.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "influence/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using influence::Job;
using influence::Tile;

constexpr size_t kTaps = 4;           // Values of dx that are weighted at once,
constexpr size_t kSpan = 2 * kLanes;  // over this many cells.

template <Combine kCombine>
class Convolution {
 public:
  Convolution(const Job& job, Tile tile)
      : job_(job),
        tile_(tile),
        reach_(job.reach),
        weighted_stride_(RowStride(influence::kConvolvedWidth + 2 * reach_ + 2 * kSpan)) {
    thread_local Buffer<float> folded;
    thread_local Buffer<float> weighted;
    folded_ = Room(folded, kSpan * (reach_ + 1)).data();
    weighted_ = Room(weighted, weighted_stride_ * (reach_ + kTaps)).data();
    for (size_t dx = 0; dx <= reach_; dx += kTaps) {
      int32_t last = job.reach;
      while (last > 0 && job.table->Row(last)[dx] == 0) --last;
      depths_[dx / kTaps] = last + 1;
    }
  }

  void Paint(const float* bins) {
    HWY_ALIGN std::array<float, influence::kConvolvedWidth> cells;
    bins += reach_ * job_.bin_stride;
    for (size_t y = tile_.y; y < tile_.y + tile_.height; ++y, bins += job_.bin_stride) {
      for (size_t x = 0; x < tile_.width + 2 * reach_; x += kSpan) Weigh(bins + x, weighted_ + x);
      Gather(tile_.width, cells.data());
      WriteCells<kCombine>(cells.data(), tile_.width, job_.options.keep,
                           job_.grid + y * job_.frame.width + tile_.x);
    }
  }

 private:
  struct Pair {
    Floats left;
    Floats right;
  };

  HWY_INLINE static Pair LoadPair(const float* from) {
    return {hn::LoadU(kFloats, from), hn::LoadU(kFloats, from + kLanes)};
  }
  HWY_INLINE static void StorePair(Pair pair, float* to) {
    hn::Store(pair.left, kFloats, to);
    hn::Store(pair.right, kFloats, to + kLanes);
  }
  HWY_INLINE static Pair MergePairs(Pair a, Pair b) {
    return {Merge<kCombine>(a.left, b.left), Merge<kCombine>(a.right, b.right)};
  }
  HWY_INLINE static Pair Scaled(Pair pair, float weight) {
    return {pair.left * Splat(weight), pair.right * Splat(weight)};
  }

  // `fold(dy)` gives the folded bins.
  template <class Fold>
  HWY_INLINE void WeighTaps(Pair middle, size_t dx, const Fold& fold,
                            float* HWY_RESTRICT weighted) const {
    const size_t table_stride = job_.table->stride;
    const size_t depth = depths_[dx / kTaps];
    const float* weights = job_.table->Row(0) + dx;
    std::array<Pair, kTaps> sums;
    for (size_t tap = 0; tap < kTaps; ++tap) sums[tap] = Scaled(middle, weights[tap]);
    for (size_t dy = 1; dy < depth; ++dy) {
      const Pair folded = fold(dy);
      weights += table_stride;
      for (size_t tap = 0; tap < kTaps; ++tap)
        sums[tap] = MergePairs(sums[tap], Scaled(folded, weights[tap]));
    }
    const size_t stride = weighted_stride_;
    for (size_t tap = 0; tap < kTaps; ++tap) StorePair(sums[tap], weighted + (dx + tap) * stride);
  }

  HWY_INLINE void Weigh(const float* bins, float* weighted) const {
    float* const folded = folded_;
    const size_t stride = job_.bin_stride;
    const auto fold = [=](size_t dy) HWY_ATTR {
      const Pair pair = MergePairs(LoadPair(bins - dy * stride), LoadPair(bins + dy * stride));
      StorePair(pair, folded + dy * kSpan);
      return pair;
    };
    const auto recall = [=](size_t dy) HWY_ATTR { return LoadPair(folded + dy * kSpan); };
    WeighTaps(LoadPair(bins), 0, fold, weighted);
    for (size_t dx = kTaps; dx <= reach_; dx += kTaps)
      WeighTaps(LoadPair(bins), dx, recall, weighted);
  }

  HWY_INLINE void Gather(size_t count, float* HWY_RESTRICT cells) const {
    for (size_t x = 0; x < count; x += 2 * kSpan) {
      const float* before = weighted_ + reach_ + x;
      const float* after = before;
      std::array<Pair, 2> sums{LoadPair(before), LoadPair(before + kSpan)};
      for (size_t dx = 1; dx <= reach_; ++dx) {
        before += weighted_stride_ - 1;
        after += weighted_stride_ + 1;
        for (size_t i = 0; i < sums.size(); ++i) {
          sums[i] = MergePairs(
              sums[i], MergePairs(LoadPair(before + i * kSpan), LoadPair(after + i * kSpan)));
        }
      }
      for (size_t i = 0; i < sums.size(); ++i) StorePair(sums[i], cells + x + i * kSpan);
    }
  }

  const Job& job_;
  Tile tile_;
  size_t reach_;
  size_t weighted_stride_;
  std::array<size_t, influence::kMostTableRadius / kTaps + 1> depths_;  // Rows with any weight.
  float* folded_;
  float* weighted_;
};

void ConvolveTile(const Job& job, Tile tile, const float* bins) {
  job.options.combine == Combine::kSum ? Convolution<Combine::kSum>(job, tile).Paint(bins)
                                       : Convolution<Combine::kMax>(job, tile).Paint(bins);
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(ConvolveTile);

void influence::ConvolveTile(const Job& job, Tile tile, const float* bins) {
  HWY_DYNAMIC_DISPATCH(ConvolveTile)(job, tile, bins);
}

}  // namespace agmen
#endif
