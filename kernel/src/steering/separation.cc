#include "agmen/steering/separation.h"

#include <algorithm>
#include <array>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"
#include "agmen/space/stretches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steering/separation.cc"
#include "core/simd.h"

#ifndef AGMEN_STEERING_SEPARATION_SHARED_
#define AGMEN_STEERING_SEPARATION_SHARED_
namespace agmen {
namespace {

// Coordinates are fixed point and wrap round, so that the offset between two discs is exact
// wherever they are, provided that they are less than kMaxSpan diameters apart.
constexpr int kDiameterBits = 20;
constexpr int32_t kDiameter = 1 << kDiameterBits;
constexpr int64_t kMaxSpan = 2000;
constexpr uint32_t kBlock = DiscSeparation::kMaxPushersPerCell;

struct Discs {
  const int32_t* xs;
  const int32_t* ys;
  float diameter;
  Overlap* overlaps;
};

}  // namespace
}  // namespace agmen
#endif

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

// One disc per lane, and the sums of what has pushed it.
class Stretch {
 public:
  HWY_INLINE Stretch(const Discs& discs, uint32_t first)
      : discs_(discs),
        x_(hn::LoadU(kInts, discs.xs + first)),
        y_(hn::LoadU(kInts, discs.ys + first)) {}

  // At most kBlock others. A test without branches leaves few for the square root.
  HWY_INLINE void Meet(Places others) {
    std::array<uint32_t, kBlock> close;
    uint32_t count = 0;
    const Ints right = x_ + SplatInt(kDiameter);
    const Ints top = y_ + SplatInt(kDiameter);
    for (uint32_t other = others.begin; other < others.end; ++other) {
      const Ints both =
          hn::Or(right - SplatInt(discs_.xs[other]), top - SplatInt(discs_.ys[other]));
      const auto in_square = hn::ShiftRight<kDiameterBits + 1>(both) == hn::Zero(kInts);
      const auto itself = both == SplatInt(kDiameter);
      close[count] = other;
      count += !hn::AllFalse(kInts, hn::AndNot(itself, in_square));
    }
    for (uint32_t i = 0; i < count; ++i) Push(close[i]);
  }

  template <class IndexOf>
  HWY_INLINE void Store(Places own, const IndexOf& index_of) const {
    const Floats unit = Splat(discs_.diameter / kDiameter);
    HWY_ALIGN float x[kLanes], y[kLanes], depth[kLanes];
    hn::Store(push_.x * unit, kFloats, x);
    hn::Store(push_.y * unit, kFloats, y);
    hn::Store(depth_ * unit, kFloats, depth);
    for (uint32_t lane = 0; lane < own.size(); ++lane) {
      discs_.overlaps[index_of(own.begin + lane)] = {{x[lane], y[lane]}, depth[lane]};
    }
  }

 private:
  HWY_INLINE void Push(uint32_t other) {
    const Vec2s offset{hn::ConvertTo(kFloats, x_ - SplatInt(discs_.xs[other])),
                       hn::ConvertTo(kFloats, y_ - SplatInt(discs_.ys[other]))};
    const Floats distance = Length(offset);
    const Floats depth =
        hn::IfThenElseZero(distance > Splat(0), hn::Max(Splat(kDiameter) - distance, Splat(0)));
    push_ = push_ + offset * (depth / hn::Max(distance, Splat(1)));
    depth_ = depth_ + depth;
  }

  const Discs& discs_;
  Ints x_;
  Ints y_;
  Vec2s push_{Splat(0), Splat(0)};
  Floats depth_ = Splat(0);
};

// Takes the next block off a run of whole cells, leaving out the excess of an overfull cell.
HWY_INLINE Places TakeBlock(Places& run, const int64_t* columns) {
  const uint32_t begin = run.begin;
  if (run.size() <= kBlock) return {begin, run.begin = run.end};
  const int64_t cut = columns[begin + kBlock];
  if (cut == columns[begin]) {
    run.begin = std::upper_bound(columns + begin, columns + run.end, cut) - columns;
    return {begin, begin + kBlock};
  }
  run.begin = std::lower_bound(columns + begin, columns + begin + kBlock, cut) - columns;
  return {begin, run.begin};
}

}  // namespace

void OverlapAllPairs(const Discs& discs, uint32_t count) {
  for (uint32_t first = 0; first < count; first += kLanes) {
    Stretch stretch(discs, first);
    stretch.Meet({0, count});
    stretch.Store({first, std::min<uint32_t>(first + kLanes, count)},
                  [](uint32_t place) { return place; });
  }
}

void OverlapIndexed(const Discs& discs, const CellIndex& index, size_t begin, size_t end) {
  for (StretchWalk walk(index, begin, end, {kLanes, 1, kMaxSpan - 4}); walk.Next();) {
    Stretch stretch(discs, walk.own().begin);
    for (Places run : walk.runs()) {
      while (run.size() > 0) stretch.Meet(TakeBlock(run, index.columns().data()));
    }
    stretch.Store(walk.own(), [&](uint32_t place) { return index.order()[place]; });
  }
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(OverlapAllPairs);
HWY_EXPORT(OverlapIndexed);

namespace {

// Each disc is nudged by up to 1/4000 of a diameter, which parts those that share a point.
int32_t FixedX(double quanta, uint32_t index) {
  return static_cast<int32_t>(static_cast<int64_t>(quanta) + (index * 0x9e3779b9U >> 24));
}
int32_t FixedY(double quanta, uint32_t index) {
  return static_cast<int32_t>(static_cast<int64_t>(quanta) + (index * 0xc13fa9a9U >> 24));
}

}  // namespace

bool DiscSeparation::MeasureAllPairs(std::span<const Vec2> centers, double diameter,
                                     std::span<Overlap> overlaps) {
  std::array<int32_t, kBlock + kMaxLanes> xs;
  std::array<int32_t, kBlock + kMaxLanes> ys;
  const double quanta = kDiameter / diameter;
  const auto count = static_cast<uint32_t>(centers.size());
  for (uint32_t i = 0; i < count; ++i) {
    const Vec2 offset = (centers[i] - centers[0]) * quanta;
    if (std::max(std::abs(offset.x), std::abs(offset.y)) > 0.5 * kMaxSpan * kDiameter) return false;
    xs[i] = FixedX(offset.x, i);
    ys[i] = FixedY(offset.y, i);
  }
  std::fill_n(xs.begin() + count, kMaxLanes, 0);
  std::fill_n(ys.begin() + count, kMaxLanes, 0);
  const Discs discs{xs.data(), ys.data(), static_cast<float>(diameter), overlaps.data()};
  HWY_DYNAMIC_DISPATCH(OverlapAllPairs)(discs, count);
  return true;
}

void DiscSeparation::Measure(std::span<const Vec2> centers, double radius,
                             std::span<Overlap> overlaps) {
  RequirePositive(radius, "radius");
  Require(centers.size() == overlaps.size(), "each disc needs one overlap");
  const double diameter = 2 * radius;
  if (centers.size() <= kBlock && MeasureAllPairs(centers, diameter, overlaps)) return;

  // Cells are a little wider than a disc, to cover the nudges.
  index_.Build(centers, {diameter * 1.001, diameter * 1.001});
  xs_.resize(centers.size());
  ys_.resize(centers.size());
  const double quanta = kDiameter / diameter;
  ParallelFor(centers.size(), 8192, [&](size_t begin, size_t end) {
    constexpr double kLimit = 0x1p62;
    for (size_t place = begin; place < end; ++place) {
      const uint32_t i = index_.order()[place];
      xs_[place] = FixedX(std::clamp(centers[i].x * quanta, -kLimit, kLimit), i);
      ys_[place] = FixedY(std::clamp(centers[i].y * quanta, -kLimit, kLimit), i);
    }
  });
  const Discs discs{xs_.data(), ys_.data(), static_cast<float>(diameter), overlaps.data()};
  ParallelFor(centers.size(), 2048, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(OverlapIndexed)(discs, index_, begin, end);
  });
}

}  // namespace agmen
#endif
