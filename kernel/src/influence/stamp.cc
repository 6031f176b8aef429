#include <cmath>

#include "agmen/core/interrupt.h"
#include "influence/job.h"
#include "space/key_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/stamp.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "core/math-inl.h"
#include "influence/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using influence::Band;
using influence::Job;
using influence::Source;
using influence::Table;

constexpr auto kStep = static_cast<int32_t>(kLanes);
// From these sizes on, in cells, sorting the sources pays.
constexpr int32_t kWideStamp = 12;
constexpr int32_t kWideGrid = 256;

// The falloff of one radius, measured in cells.
class Weights {
 public:
  Weights(double radius, double cell_size, Falloff falloff)
      : squared_radius_(static_cast<float>(radius * radius)),
        radius_(static_cast<float>(std::max(radius, 1e-15))),
        cell_size_(static_cast<float>(std::min(cell_size, 1e30))),
        falloff_(falloff) {}

  HWY_INLINE Floats At(Floats dx, float dy) const {
    const Floats squared = dx * dx + Splat(dy * dy);
    return hn::IfThenZeroElse(squared > Splat(squared_radius_), Inside(squared));
  }

 private:
  HWY_INLINE Floats Inside(Floats squared) const {
    switch (falloff_) {
      case Falloff::kLinear:
        return hn::Max(Splat(radius_) - hn::Sqrt(squared), Splat(0)) * Splat(1 / radius_);
      case Falloff::kInverse:
        return Splat(1) / (Splat(1) + hn::Sqrt(squared) * Splat(cell_size_));
      case Falloff::kGaussian:
        return Exp(kFloats, squared * Splat(-4.5F / (radius_ * radius_)));
      case Falloff::kConstant:
        break;
    }
    return Splat(1);
  }

  float squared_radius_;
  float radius_;
  float cell_size_;
  Falloff falloff_;
};

HWY_INLINE Floats Counting(int32_t first) {
  return hn::ConvertTo(kFloats, hn::Iota(kInts, 0) + SplatInt(first));
}

void FillTable(Table& table) {
  const Weights weights(table.radius, table.cell_size, table.falloff);
  table.reach = static_cast<int32_t>(table.radius) + 1;
  while (hn::GetLane(weights.At(Splat(0), static_cast<float>(table.reach))) == 0) --table.reach;
  table.stride = RowStride(2 * (table.reach + kMaxLanes + 1));
  table.weights.resize(table.stride * (table.reach + 1));
  const auto stride = static_cast<int32_t>(table.stride);
  for (int32_t dy = 0; dy <= table.reach; ++dy) {
    for (int32_t x = 0; x < stride; x += kStep) {
      hn::Store(weights.At(Counting(x - stride / 2), static_cast<float>(dy)), kFloats,
                &table.weights[dy * stride + x]);
    }
  }
}

// This order keeps the cells being painted in the L1 cache.
std::span<const Source> FromLeftToRight(const Job& job, Band rows) {
  thread_local Buffer<Source> sources;
  thread_local KeySorter<Source> sorter;
  sources.clear();
  for (size_t chunk = 0; chunk < job.chunks(); ++chunk) {
    const std::span<const Source> part = job.SourcesIn(rows, chunk);
    sources.insert(sources.end(), part.begin(), part.end());
  }
  sorter.Sort(sources, [](const Source& source) -> int64_t { return source.x >> 5; });
  return sources;
}

// A band's cells while they are painted, in padded and aligned rows.
template <Combine kCombine>
class Canvas {
 public:
  Canvas(const Job& job, Band band) : job_(job), band_(band), stride_(RowStride(job.frame.width)) {
    thread_local Buffer<float> scratch;
    const std::span<float> cells = Room(scratch, stride_ * (band.end - band.begin));
    std::ranges::fill(cells, 0.0F);
    cells_ = cells.data();
  }

  void Paint() {
    const Band reached{band_.begin - job_.reach, band_.end + job_.reach};
    if (job_.table != nullptr && job_.reach >= kWideStamp && job_.frame.width >= kWideGrid) {
      for (const Source& source : FromLeftToRight(job_, reached)) StampTable(source);
    } else {
      for (size_t chunk = 0; chunk < job_.chunks(); ++chunk) {
        for (const Source& source : job_.SourcesIn(reached, chunk))
          job_.table != nullptr ? StampTable(source) : StampComputed(source);
      }
    }
    const size_t width = job_.frame.width;
    for (int32_t y = band_.begin; y < band_.end; ++y) {
      WriteCells<kCombine>(Row(y), width, job_.options.keep, job_.grid + y * width);
    }
  }

 private:
  float* Row(int32_t y) const { return cells_ + (y - band_.begin) * stride_; }
  Band RowsWithin(int32_t y, int32_t reach) const {
    return {std::max(y - reach, band_.begin), std::min(y + reach + 1, band_.end)};
  }
  static int32_t FirstVector(int32_t x) { return std::max(x, 0) & -kStep; }

  HWY_INLINE static void MergeInto(float* cells, Floats value) {
    hn::Store(Merge<kCombine>(hn::Load(kFloats, cells), value), kFloats, cells);
  }

  template <size_t kVectors>
  HWY_INLINE void StampColumns(Source source, Band rows, int32_t x) {
    const Floats strength = Splat(source.strength);
    const float* const middle = job_.table->Row(0) + (x - source.x);
    const size_t table_stride = job_.table->stride;
    const size_t stride = stride_;
    float* cells = Row(rows.begin) + x;
    for (int32_t dy = rows.begin - source.y; dy < rows.end - source.y; ++dy, cells += stride) {
      const float* const weights = middle + std::abs(dy) * table_stride;
      for (size_t i = 0; i < kVectors * kLanes; i += kLanes) {
        MergeInto(cells + i, hn::LoadU(kFloats, weights + i) * strength);
      }
    }
  }

  HWY_INLINE void StampTable(Source source) {
    const Band rows = RowsWithin(source.y, job_.reach);
    if (rows.begin >= rows.end) return;
    const int32_t end = std::min(source.x + job_.reach + 1, job_.frame.width);
    int32_t x = FirstVector(source.x - job_.reach);
    for (; end - x > 5 * kStep; x += 5 * kStep) StampColumns<5>(source, rows, x);
    switch ((end - x - 1) / kStep) {
      case 0:
        return StampColumns<1>(source, rows, x);
      case 1:
        return StampColumns<2>(source, rows, x);
      case 2:
        return StampColumns<3>(source, rows, x);
      case 3:
        return StampColumns<4>(source, rows, x);
      default:
        return StampColumns<5>(source, rows, x);
    }
  }

  void StampComputed(Source source) {
    constexpr int32_t kSlowReach = 256;
    const GridFrame& frame = job_.frame;
    const double radius =
        (job_.input.radii.empty() ? job_.options.radius : job_.input.radii[source.index]) /
        frame.cell_size;
    const int32_t reach = static_cast<int32_t>(radius) + 1;
    const Band rows = RowsWithin(source.y, reach);
    if (rows.begin >= rows.end) return;
    if (reach > kSlowReach) PollInterrupt();

    Vec2f offset{};  // From the centre of the source's cell.
    if (!job_.options.snap) {
      const Vec2 cell = (job_.input.positions[source.index] - frame.origin) / frame.cell_size;
      offset = ToFloat(cell - Vec2{source.x + 0.5, source.y + 0.5});
    }
    const Weights weights(radius, frame.cell_size, job_.options.falloff);
    const Floats strength = Splat(source.strength);
    const double outer = radius * radius * (1 + 1e-6);  // Surely past every cell with any weight.
    const auto end =
        static_cast<int32_t>(std::min<int64_t>(int64_t{source.x} + reach + 1, frame.width));
    const size_t stride = stride_;
    // Down one column of vectors at a time, which needs few chords and few short loops.
    for (int32_t x = FirstVector(source.x - reach); x < end; x += kStep) {
      const double gap = std::max({x - source.x - 0.5, source.x - x - kStep + 0.5, 0.0});
      if (gap * gap > outer) continue;
      const Band chord =
          RowsWithin(source.y, static_cast<int32_t>(std::sqrt(outer - gap * gap) + 0.501));
      const Floats dx = Counting(x - source.x) - Splat(offset.x);
      float* const cells = cells_ + x;
      for (int32_t y = chord.begin, top = band_.begin; y < chord.end; ++y) {
        MergeInto(cells + (y - top) * stride,
                  weights.At(dx, static_cast<float>(y - source.y) - offset.y) * strength);
      }
    }
  }

  const Job& job_;
  Band band_;
  size_t stride_;
  float* cells_;
};

void StampBand(const Job& job, Band band) {
  job.options.combine == Combine::kSum ? Canvas<Combine::kSum>(job, band).Paint()
                                       : Canvas<Combine::kMax>(job, band).Paint();
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(FillTable);
HWY_EXPORT(StampBand);

void influence::FillTable(Table& table, double radius, double cell_size, Falloff falloff) {
  if (table.radius == radius && table.cell_size == cell_size && table.falloff == falloff) return;
  table.radius = radius;
  table.cell_size = cell_size;
  table.falloff = falloff;
  table.filters.clear();
  HWY_DYNAMIC_DISPATCH(FillTable)(table);
}

void influence::StampBand(const Job& job, Band band) { HWY_DYNAMIC_DISPATCH(StampBand)(job, band); }

}  // namespace agmen
#endif
