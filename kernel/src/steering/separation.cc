#include "agmen/steering/separation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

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

// Each disc is nudged by up to 1/4000 of a diameter, which parts those that share a point.
constexpr int32_t NudgeX(uint32_t index) { return static_cast<int32_t>(index * 0x9e3779b9U >> 24); }
constexpr int32_t NudgeY(uint32_t index) { return static_cast<int32_t>(index * 0xc13fa9a9U >> 24); }

static_assert(kBlock <= 64, "a block has a bit for each disc");

struct Discs {
  const int32_t* xs;
  const int32_t* ys;
  float diameter;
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
    uint64_t close = 0;
    const Ints right = x_ + SplatInt(kDiameter);
    const Ints top = y_ + SplatInt(kDiameter);
    for (uint32_t other = others.end; other-- > others.begin;) {
      const Ints both =
          hn::Or(right - SplatInt(discs_.xs[other]), top - SplatInt(discs_.ys[other]));
      const auto in_square = hn::ShiftRight<kDiameterBits + 1>(both) == hn::Zero(kInts);
      const auto itself = both == SplatInt(kDiameter);
      close = 2 * close + !hn::AllFalse(kInts, hn::AndNot(itself, in_square));
    }
    for (; close != 0; close &= close - 1) Push(others.begin + std::countr_zero(close));
  }

  HWY_INLINE void Store(Overlap* lanes) const {
    const Floats unit = Splat(discs_.diameter / kDiameter);
    hn::StoreInterleaved3(push_.x * unit, push_.y * unit, depth_ * unit, kFloats,
                          reinterpret_cast<float*>(lanes));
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

// For up to kBlock discs. False, with nothing done, if they are too far apart for fixed point.
bool OverlapAllPairs(std::span<const Vec2> centers, double diameter, std::span<Overlap> overlaps) {
  std::array<int32_t, kBlock + kLanes> xs;
  std::array<int32_t, kBlock + kLanes> ys;
  const double quanta = kDiameter / diameter;
  const auto count = static_cast<uint32_t>(centers.size());
  for (uint32_t i = 0; i < count; ++i) {
    const Vec2 offset = (centers[i] - centers[0]) * quanta;
    if (std::abs(offset.x) + std::abs(offset.y) > 0.5 * kMaxSpan * kDiameter) return false;
    xs[i] = static_cast<int32_t>(offset.x) + NudgeX(i);
    ys[i] = static_cast<int32_t>(offset.y) + NudgeY(i);
  }
  // Spare lanes are out of everyone's reach.
  std::fill_n(xs.begin() + count, kLanes, std::numeric_limits<int32_t>::min());
  std::fill_n(ys.begin() + count, kLanes, 0);
  std::array<Overlap, kBlock + kLanes> whole_vectors;
  const Discs discs{xs.data(), ys.data(), static_cast<float>(diameter)};
  for (uint32_t first = 0; first < count; first += kLanes) {
    Stretch stretch(discs, first);
    stretch.Meet({0, count});
    stretch.Store(&whole_vectors[first]);
  }
  std::copy_n(whole_vectors.begin(), count, overlaps.begin());
  return true;
}

void OverlapIndexed(const Discs& discs, const CellIndex& index, size_t begin, size_t end,
                    std::span<Overlap> overlaps) {
  for (StretchWalk walk(index, begin, end, {kLanes, 1, kMaxSpan - 4}); walk.Next();) {
    Stretch stretch(discs, walk.own().begin);
    for (Places run : walk.runs()) {
      while (run.size() > 0) stretch.Meet(TakeBlock(run, index.columns().data()));
    }
    std::array<Overlap, kLanes> lanes;
    stretch.Store(lanes.data());
    for (uint32_t lane = 0; lane < walk.own().size(); ++lane) {
      overlaps[index.order()[walk.own().begin + lane]] = lanes[lane];
    }
  }
}

void Yield(const Overlap* overlaps, const Softness& softness, std::span<Vec2f> velocities) {
  for (size_t first = 0; first < velocities.size(); first += kLanes) {
    auto* const stored = reinterpret_cast<float*>(&velocities[first]);
    Vec2s wanted;
    Vec2s push;
    Floats depth;
    hn::LoadInterleaved2(kFloats, stored, wanted.x, wanted.y);
    hn::LoadInterleaved3(kFloats, reinterpret_cast<const float*>(overlaps + first), push.x, push.y,
                         depth);
    push = push * Splat(softness.stiffness);
    const Floats crush = hn::Min(depth * Splat(0.5F / softness.radius), Splat(1));
    const Floats pace = Splat(1) - hn::IfThenElseZero(Dot(push, wanted) < Splat(0), crush);
    const Vec2s result = wanted * pace + Limited(push, Splat(softness.max_push_speed));
    hn::StoreInterleaved2(result.x, result.y, kFloats, stored);
  }
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(OverlapAllPairs);
HWY_EXPORT(OverlapIndexed);
HWY_EXPORT(Yield);

void YieldToOverlaps(const Overlap* overlaps, const Softness& softness,
                     std::span<Vec2f> velocities) {
  HWY_DYNAMIC_DISPATCH(Yield)(overlaps, softness, velocities);
}

void DiscSeparation::Measure(std::span<const Vec2> centers, double radius,
                             std::span<Overlap> overlaps) {
  Require(radius > 0 && radius < 1e30, "radius must be positive and finite, got ", radius);
  Require(centers.size() == overlaps.size(), "each disc needs one overlap");
  const double diameter = 2 * radius;
  if (centers.empty()) return;
  if (centers.size() <= kBlock &&
      HWY_DYNAMIC_DISPATCH(OverlapAllPairs)(centers, diameter, overlaps))
    return;

  // Cells are a little wider than a disc, to cover the nudges.
  index_.Build(centers, {diameter * 1.001, diameter * 1.001});
  xs_.resize(centers.size());
  ys_.resize(centers.size());
  const double quanta = kDiameter / diameter;
  ParallelFor(centers.size(), 8192, [&](size_t begin, size_t end) {
    const auto fixed = [&](double coordinate, int32_t nudge) {
      constexpr double kLimit = 0x1p62;
      return static_cast<int32_t>(
          static_cast<int64_t>(std::clamp(coordinate * quanta, -kLimit, kLimit)) + nudge);
    };
    for (size_t place = begin; place < end; ++place) {
      const uint32_t i = index_.order()[place];
      xs_[place] = fixed(centers[i].x, NudgeX(i));
      ys_[place] = fixed(centers[i].y, NudgeY(i));
    }
  });
  const Discs discs{xs_.data(), ys_.data(), static_cast<float>(diameter)};
  ParallelFor(centers.size(), 2048, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(OverlapIndexed)(discs, index_, begin, end, overlaps);
  });
}

}  // namespace agmen
#endif
