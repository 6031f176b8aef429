#include <array>
#include <bit>
#include <limits>
#include <utility>

#include "influence/job.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/sources.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "influence/merge-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using influence::Band;
using influence::Job;
using influence::kSourceChunk;
using influence::Source;

constexpr size_t kStep = hn::MaxLanes(kDoubles);
constexpr hn::Rebind<int32_t, decltype(kDoubles)> kCells;

// Finds cells along one axis. Those out of reach all become the first such, to fit 32 bits.
class Axis {
 public:
  HWY_INLINE Axis(double origin, int32_t size, const Job& job)
      : origin_(hn::Set(kDoubles, origin)),
        low_(hn::Set(kDoubles, -job.reach - 1)),
        high_(hn::Set(kDoubles, size + job.reach)),
        cell_size_(hn::Set(kDoubles, job.frame.cell_size)),
        inverse_(hn::Set(kDoubles, 1 / job.frame.cell_size)),
        inverse_is_exact_(std::bit_cast<uint64_t>(job.frame.cell_size) << 12 == 0) {}

  HWY_INLINE auto CellsOf(Doubles coordinate) const {
    const Doubles cells =
        inverse_is_exact_ ? (coordinate - origin_) * inverse_ : (coordinate - origin_) / cell_size_;
    return hn::DemoteTo(kCells, hn::Floor(hn::Min(hn::Max(cells, low_), high_)));
  }

 private:
  Doubles origin_;
  Doubles low_;
  Doubles high_;
  Doubles cell_size_;
  Doubles inverse_;
  bool inverse_is_exact_;
};

// The cells of a chunk of sources.
class Located {
 public:
  HWY_INLINE Located(const Job& job, size_t chunk)
      : begin(chunk * kSourceChunk),
        count(std::min(kSourceChunk, job.input.positions.size() - begin)) {
    const Axis across(job.frame.origin.x, job.frame.width, job);
    const Axis down(job.frame.origin.y, job.frame.height, job);
    const std::span<const Vec2> positions = job.input.positions.subspan(begin, count);
    std::array<Vec2, kStep> tail{};
    std::ranges::copy(positions.last(count % kStep), tail.begin());
    Doubles poison = hn::Zero(kDoubles);  // Stays zero while all is finite.
    for (size_t i = 0; i < positions.size(); i += kStep) {
      Doubles xs;
      Doubles ys;
      hn::LoadInterleaved2(kDoubles, i + kStep <= positions.size() ? &positions[i].x : &tail[0].x,
                           xs, ys);
      poison = hn::Or(poison, hn::Or(hn::Sub(xs, xs), hn::Sub(ys, ys)));
      hn::StoreU(across.CellsOf(xs), kCells, &x[i]);
      hn::StoreU(down.CellsOf(ys), kCells, &y[i]);
    }
    finite = hn::AllTrue(kDoubles, poison == hn::Zero(kDoubles));
  }

  // Fills `key` with `key_of(x, y)`, or `otherwise` for the sources out of reach of the grid.
  template <class KeyOf>
  HWY_INLINE void FillKeys(const Job& job, int32_t otherwise, const KeyOf& key_of) {
    const Ints low = SplatInt(-job.reach - 1);
    const Ints right = SplatInt(job.frame.width + job.reach);
    const Ints bottom = SplatInt(job.frame.height + job.reach);
    for (size_t i = 0, end = count; i < end; i += kLanes) {
      const Ints xs = hn::LoadU(kInts, &x[i]);
      const Ints ys = hn::LoadU(kInts, &y[i]);
      const auto reaches = hn::And(hn::Min(xs, ys) > low, hn::And(xs < right, ys < bottom));
      hn::StoreU(hn::IfThenElse(reaches, key_of(xs, ys), SplatInt(otherwise)), kInts, &key[i]);
    }
  }

  size_t begin;
  size_t count;
  bool finite;
  alignas(64) std::array<int32_t, kSourceChunk + kMaxLanes> x;
  alignas(64) std::array<int32_t, kSourceChunk + kMaxLanes> y;
  alignas(64) std::array<int32_t, kSourceChunk + kMaxLanes> key;
};

// Reads one strength for all, or one each, without a branch.
class Strengths {
 public:
  Strengths(std::span<const float> strengths, size_t begin)
      : step_(strengths.size() > 1 ? 1 : 0),
        first_(strengths.empty() ? &kUnit : &strengths[begin * step_]) {}
  float operator[](size_t i) const { return first_[i * step_]; }

 private:
  static constexpr float kUnit = 1;
  size_t step_;
  const float* first_;
};

bool GroupSources(const Job& job, size_t chunk) {
  Located located(job, chunk);
  if (!located.finite) return false;
  located.FillKeys(
      job, job.groups,
      [last = job.frame.height - 1, shift = job.group_shift](Ints /*x*/, Ints y) HWY_ATTR {
        return hn::ShiftRightSame(hn::Min(hn::Max(y, SplatInt(0)), SplatInt(last)), shift);
      });
  std::array<uint32_t, influence::kMostGroups + 1> next;
  std::fill_n(next.begin(), job.groups + 1, 0);
  for (size_t i = 0; i < located.count; ++i) ++next[located.key[i]];
  uint32_t total = 0;
  for (int32_t group = 0; group <= job.groups; ++group) {
    job.group_starts[chunk * (job.groups + 1) + group] = static_cast<uint16_t>(total);
    total += std::exchange(next[group], total);
  }
  const Strengths strengths(job.input.strengths, located.begin);
  Source* const sources = job.sources + located.begin;
  for (size_t i = 0; i < located.count; ++i) {
    sources[next[located.key[i]]++] = {located.x[i], located.y[i], strengths[i],
                                       static_cast<uint32_t>(located.begin + i)};
  }
  return true;
}

template <Combine kCombine>
HWY_INLINE void BinRowsAs(const Job& job, Band rows, float* bins) {
  const auto stride = static_cast<ptrdiff_t>(job.bin_stride);
  std::fill_n(bins, (rows.end - rows.begin) * stride, 0.0F);
  const ptrdiff_t origin = job.reach - rows.begin * stride;
  for (size_t chunk = 0; chunk < job.chunks(); ++chunk) {
    for (const Source& source : job.SourcesIn(rows, chunk)) {
      float& bin = bins[origin + source.y * stride + source.x];
      bin = Merge<kCombine>(bin, source.strength);
    }
  }
}

void BinRows(const Job& job, Band rows, float* bins) {
  job.options.combine == Combine::kSum ? BinRowsAs<Combine::kSum>(job, rows, bins)
                                       : BinRowsAs<Combine::kMax>(job, rows, bins);
}

template <Combine kCombine>
HWY_INLINE bool BinChunkAs(const Job& job, size_t chunk, float* bins) {
  Located located(job, chunk);
  if (!located.finite) return false;
  const auto stride = static_cast<int32_t>(job.bin_stride);
  located.FillKeys(job, static_cast<int32_t>(job.bin_count()),
                   [stride, first = job.reach * (stride + 1)](Ints x, Ints y)
                       HWY_ATTR { return y * SplatInt(stride) + x + SplatInt(first); });
  const Strengths strengths(job.input.strengths, located.begin);
#pragma GCC unroll 4
  for (size_t i = 0; i < located.count; ++i)
    bins[located.key[i]] = Merge<kCombine>(bins[located.key[i]], strengths[i]);
  return true;
}

bool BinChunk(const Job& job, size_t chunk, float* bins) {
  return job.options.combine == Combine::kSum ? BinChunkAs<Combine::kSum>(job, chunk, bins)
                                              : BinChunkAs<Combine::kMax>(job, chunk, bins);
}

void MergeBins(Combine combine, std::span<const float> from, float* into) {
  for (size_t i = 0; i < from.size(); i += kLanes) {
    const Floats a = hn::Load(kFloats, into + i);
    const Floats b = hn::Load(kFloats, &from[i]);
    hn::Store(combine == Combine::kSum ? a + b : hn::Max(a, b), kFloats, into + i);
  }
}

// Sizes of floats are ordered as their bits are, NaN last; and one less than zero's wraps round.
std::pair<float, float> SizeRange(std::span<const float> values) {
  uint32_t least = std::numeric_limits<uint32_t>::max();
  uint32_t most = 0;
  for (const float value : values) {
    const auto bits = std::bit_cast<uint32_t>(std::abs(value));
    least = std::min(least, bits - 1);
    most = std::max(most, bits);
  }
  return {std::bit_cast<float>(least + 1), std::bit_cast<float>(most)};
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(GroupSources);
HWY_EXPORT(BinRows);
HWY_EXPORT(BinChunk);
HWY_EXPORT(MergeBins);
HWY_EXPORT(SizeRange);

bool influence::GroupSources(const Job& job, size_t chunk) {
  return HWY_DYNAMIC_DISPATCH(GroupSources)(job, chunk);
}
void influence::BinRows(const Job& job, Band rows, float* bins) {
  HWY_DYNAMIC_DISPATCH(BinRows)(job, rows, bins);
}
bool influence::BinChunk(const Job& job, size_t chunk, float* bins) {
  return HWY_DYNAMIC_DISPATCH(BinChunk)(job, chunk, bins);
}
void influence::MergeBins(Combine combine, std::span<const float> from, float* into) {
  HWY_DYNAMIC_DISPATCH(MergeBins)(combine, from, into);
}
std::pair<float, float> influence::SizeRange(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(SizeRange)(values);
}

}  // namespace agmen
#endif
