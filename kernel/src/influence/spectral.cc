// Convolution for wide tables. A Fourier transform down the columns, with one column in each lane,
// turns the table's rows into one short filter along x for each frequency. The table is real and
// symmetric, so those filters are too, and two halves of a tile can pass through one transform as
// its real and imaginary parts. Frequencies stay in digit-reversed order throughout.
#include <hwy/cache_control.h>

#include <array>
#include <bit>

#include "agmen/core/math.h"
#include "influence/job.h"
#include "space/key_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/spectral.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "influence/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using influence::Job;
using influence::Table;
using influence::Tile;

// Rounding leaves noise of about 2^-23 of a column's largest value. Flushing a little more than
// that keeps the cells that no source reaches at exactly zero.
constexpr float kNoiseFloor = 0x1p-20F;

// A column of complex numbers in each lane, held as Vec2s.
class Columns {
 public:
  explicit Columns(const Table& table) : size_(table.turns.size()), turns_(table.turns.data()) {
    thread_local Buffer<float> scratch;
    values_ = Room(scratch, 2 * kLanes * size_).data();
  }

  HWY_INLINE Vec2s Get(size_t row) const {
    return {hn::Load(kFloats, values_ + 2 * kLanes * row),
            hn::Load(kFloats, values_ + 2 * kLanes * row + kLanes)};
  }
  HWY_INLINE void Set(size_t row, Vec2s value) const {
    hn::Store(value.x, kFloats, values_ + 2 * kLanes * row);
    hn::Store(value.y, kFloats, values_ + 2 * kLanes * row + kLanes);
  }

  HWY_INLINE void Forward() const {
    size_t span = size_;
    for (; span >= 4; span /= 4) Radix4<false>(span);
    if (span == 2) Radix2();
  }

  // Undoes Forward, but for a factor of the size.
  HWY_INLINE void Inverse() const {
    const bool odd = std::countr_zero(size_) % 2 == 1;
    if (odd) Radix2();
    for (size_t span = odd ? 8 : 4; span <= size_; span *= 4) Radix4<true>(span);
  }

 private:
  template <bool kInverse>
  HWY_INLINE static Vec2s Turned(Vec2s value, Vec2s turn) {
    if (kInverse) return {Dot(value, turn), Cross(turn, value)};
    return {value.x * turn.x - value.y * turn.y, value.x * turn.y + value.y * turn.x};
  }

  HWY_INLINE void Radix2() const {
    for (size_t row = 0; row < size_; row += 2) {
      const Vec2s a = Get(row);
      const Vec2s b = Get(row + 1);
      Set(row, a + b);
      Set(row + 1, a - b);
    }
  }

  template <bool kInverse>
  HWY_INLINE void Radix4(size_t span) const {
    const size_t quarter = span / 4;
    const size_t turn_step = size_ / span;
    for (size_t i = 0; i < quarter; ++i) {
      std::array<Vec2s, 4> turns;
      for (size_t k = 1; k < 4; ++k)
        turns[k] = {Splat(turns_[k * i * turn_step].x), Splat(turns_[k * i * turn_step].y)};
      for (size_t row = i; row < size_; row += span) {
        std::array<Vec2s, 4> in;
        for (size_t k = 0; k < 4; ++k) in[k] = Get(row + k * quarter);
        if (kInverse && i > 0) {
          for (size_t k = 1; k < 4; ++k) in[k] = Turned<true>(in[k], turns[k]);
        }
        const Vec2s even = in[0] - in[2];
        const Vec2s odd = kInverse ? in[3] - in[1] : in[1] - in[3];
        std::array<Vec2s, 4> out{
            (in[0] + in[2]) + (in[1] + in[3]), Vec2s{even.x - odd.y, even.y + odd.x},
            (in[0] + in[2]) - (in[1] + in[3]), Vec2s{even.x + odd.y, even.y - odd.x}};
        if (!kInverse && i > 0) {
          for (size_t k = 1; k < 4; ++k) out[k] = Turned<false>(out[k], turns[k]);
        }
        for (size_t k = 0; k < 4; ++k) Set(row + k * quarter, out[k]);
      }
    }
  }

  size_t size_;
  const Vec2f* turns_;
  float* values_;
};

void FillFilters(Table& table) {
  const size_t size = table.turns.size();
  const size_t taps = table.reach + 1;
  const Columns columns(table);
  table.filters.resize(size * taps);
  for (size_t dx = 0; dx < taps; dx += kLanes) {
    for (size_t row = 0; row < size; ++row) {
      const auto dy = static_cast<int32_t>(std::min(row, size - row));
      columns.Set(
          row, {dy <= table.reach ? hn::LoadU(kFloats, table.Row(dy) + dx) : Splat(0), Splat(0)});
    }
    columns.Forward();
    for (size_t row = 0; row < size; ++row) {
      std::array<float, kLanes> filter;
      hn::StoreU(columns.Get(row).x * Splat(1 / static_cast<float>(size)), kFloats, filter.data());
      std::copy_n(filter.begin(), std::min(kLanes, taps - dx), &table.filters[row * taps + dx]);
    }
  }
}

// A tile's two halves, side by side in rows of scratch.
class Halves {
 public:
  Halves(const Job& job, Tile tile)
      : job_(job),
        tile_(tile),
        size_(job.table->turns.size()),
        reach_(job.reach),
        half_(influence::HalfWidth(tile.width)),
        stride_(RowStride(half_ + 2 * reach_ + kGroup)) {
    thread_local Buffer<float> scratch;
    values_ = Room(scratch, (2 * size_ + 1) * stride_).data();
  }

  void Paint(const float* bins) {
    const Columns columns(*job_.table);
    for (size_t x = 0; x < half_ + 2 * reach_; x += kLanes) Transform(columns, bins + x, x);
    for (size_t row = 0; row < 2 * size_; ++row)
      Filter(values_ + row * stride_, &job_.table->filters[row / 2 * (reach_ + 1)]);
    for (size_t x = 0; x < half_; x += kLanes) TransformBack(columns, x);
    for (size_t y = 0; y < tile_.height; ++y) {
      float* const cells = job_.grid + (tile_.y + y) * job_.frame.width + tile_.x;
      const size_t left = std::min(half_, tile_.width);
      WriteCells<Combine::kSum>(values_ + 2 * y * stride_, left, job_.options.keep, cells);
      WriteCells<Combine::kSum>(values_ + (2 * y + 1) * stride_, tile_.width - left,
                                job_.options.keep, cells + left);
    }
  }

 private:
  static constexpr size_t kGroup = 4 * kLanes;

  HWY_INLINE void Transform(Columns columns, const float* bins, size_t x) const {
    const size_t rows = tile_.height + 2 * reach_;
    const size_t bin_stride = job_.bin_stride;
    const size_t half = half_;
    for (size_t row = 0; row < rows; ++row, bins += bin_stride) {
      columns.Set(row, {hn::LoadU(kFloats, bins), hn::LoadU(kFloats, bins + half)});
      // The hardware does not see a walk down columns coming.
      hwy::Prefetch(bins + kMaxLanes + (x % kMaxLanes == 0 ? 0 : half));
    }
    for (size_t row = rows; row < size_; ++row) columns.Set(row, {Splat(0), Splat(0)});
    columns.Forward();
    float* values = values_ + x;
    for (size_t row = 0, size = size_, stride = stride_; row < size; ++row, values += 2 * stride) {
      const Vec2s value = columns.Get(row);
      hn::Store(value.x, kFloats, values);
      hn::Store(value.y, kFloats, values + stride);
    }
  }

  // In place: each result lands `reach_` before its centre, where nothing later looks.
  HWY_INLINE void Filter(float* values, const float* filter) const {
    const size_t reach = reach_;
    for (float* const end = values + half_; values < end; values += kGroup) {
      const float* const middle = values + reach;
      std::array<Floats, kGroup / kLanes> sums;
      for (size_t i = 0; i < sums.size(); ++i)
        sums[i] = hn::LoadU(kFloats, middle + i * kLanes) * Splat(filter[0]);
      for (size_t dx = 1; dx <= reach; ++dx) {
        for (size_t i = 0; i < sums.size(); ++i) {
          sums[i] += (hn::LoadU(kFloats, middle + i * kLanes - dx) +
                      hn::LoadU(kFloats, middle + i * kLanes + dx)) *
                     Splat(filter[dx]);
        }
      }
      for (size_t i = 0; i < sums.size(); ++i) hn::Store(sums[i], kFloats, values + i * kLanes);
    }
  }

  HWY_INLINE void TransformBack(Columns columns, size_t x) const {
    const size_t stride = stride_;
    float* const values = values_ + x;
    for (size_t row = 0, size = size_; row < size; ++row) {
      columns.Set(row, {hn::Load(kFloats, values + 2 * row * stride),
                        hn::Load(kFloats, values + (2 * row + 1) * stride)});
    }
    columns.Inverse();
    Floats largest = Splat(0);
    for (size_t row = 0; row < size_; ++row)
      largest = hn::Max(largest, hn::Max(hn::Abs(columns.Get(row).x), hn::Abs(columns.Get(row).y)));
    const Floats floor = largest * Splat(kNoiseFloor);
    for (size_t y = 0, height = tile_.height, reach = reach_; y < height; ++y) {
      const Vec2s value = columns.Get(y + reach);
      hn::Store(hn::IfThenZeroElse(hn::Abs(value.x) < floor, value.x), kFloats,
                values + 2 * y * stride);
      hn::Store(hn::IfThenZeroElse(hn::Abs(value.y) < floor, value.y), kFloats,
                values + (2 * y + 1) * stride);
    }
  }

  const Job& job_;
  Tile tile_;
  size_t size_;
  size_t reach_;
  size_t half_;
  size_t stride_;
  float* values_;
};

void TransformTile(const Job& job, Tile tile, const float* bins) { Halves(job, tile).Paint(bins); }

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(FillFilters);
HWY_EXPORT(TransformTile);

void influence::FillFilters(Table& table) {
  if (!table.filters.empty()) return;
  table.turns.resize(TransformSize(table.reach));
  const double step = 2 * std::numbers::pi / static_cast<double>(table.turns.size());
  for (size_t i = 0; i < table.turns.size(); ++i)
    table.turns[i] = ToFloat(UnitVector(step * static_cast<double>(i)));
  HWY_DYNAMIC_DISPATCH(FillFilters)(table);
}

void influence::TransformTile(const Job& job, Tile tile, const float* bins) {
  HWY_DYNAMIC_DISPATCH(TransformTile)(job, tile, bins);
}

}  // namespace agmen
#endif
