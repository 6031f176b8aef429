#include "agmen/steering/separation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "agmen/core/error.h"
#include "agmen/core/parallel.h"
#include "agmen/space/stretches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steering/separation.cc"
#include "core/simd.h"
// After simd.h, which sets up the target.
#include "core/masks-inl.h"
#include "core/spots-inl.h"

#ifndef AGMEN_STEERING_SEPARATION_SHARED_
#define AGMEN_STEERING_SEPARATION_SHARED_
namespace agmen {
namespace {

// Coordinates are fixed point and wrap round, so that the offset between two discs is exact
// wherever they are, provided that they are less than kMaxSpan diameters apart.
constexpr int kDiameterBits = 20;
constexpr int32_t kDiameter = 1 << kDiameterBits;
constexpr int64_t kMaxSpan = 2000;
constexpr int kSpotShift = 12;
// Rounding moves a spot by less than this margin.
constexpr int32_t kSpotDiameter = (kDiameter >> kSpotShift) + 2;
constexpr uint32_t kBlock = DiscSeparation::kMaxPushersPerCell;

// Each disc is nudged by up to 1/4000 of a diameter, which parts those that share a point.
constexpr uint32_t kNudgeX = 0x9e3779b9;
constexpr uint32_t kNudgeY = 0xc13fa9a9;
constexpr int32_t Nudge(uint32_t index, uint32_t multiplier) {
  return static_cast<int32_t>(index * multiplier >> 24);
}
// Beyond every disc that is measured without the index, and not near the first as a spot.
constexpr int32_t kSpareX = (1 << 30) + (1 << (kSpotShift + 15));

static_assert(kBlock <= 64, "a block has a bit for each disc");

struct Discs {
  const int32_t* xs;
  const int32_t* ys;
  const Spot* spots;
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
        first_(first),
        x_(hn::LoadU(kInts, discs.xs + first)),
        y_(hn::LoadU(kInts, discs.ys + first)) {}

  // At most kBlock others. A coarse test, with those in the lanes, leaves few for the square root.
  HWY_INLINE void Meet(Places others) {
    uint64_t close = 0;
    for (uint32_t first = others.begin; first < others.end; first += kLanes) {
      const Ints spots = LoadSpots(discs_.spots + first);
      const Ints places = CountingFrom(first);
      // A mask counts -1, so this makes up for each of the stretch's own meeting itself.
      Ints misses =
          hn::IfThenElseZero(hn::And(places > SplatInt(static_cast<int32_t>(first_) - 1),
                                     places < SplatInt(static_cast<int32_t>(first_ + kLanes))),
                             SplatInt(1));
#pragma GCC unroll 16
      for (size_t lane = 0; lane < kLanes; ++lane) {
        misses += hn::VecFromMask(kInts, SquaredDistances(spots, discs_.spots[first_ + lane]) <
                                             SplatInt(kSpotDiameter * kSpotDiameter));
      }
      close |= BitsOf(hn::RebindMask(kFloats, misses < SplatInt(0))) << (first - others.begin);
    }
    if (others.size() < 64) close &= (uint64_t{1} << others.size()) - 1;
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
  uint32_t first_;
  Ints x_;
  Ints y_;
  Vec2s push_{Splat(0), Splat(0)};
  Floats depth_ = Splat(0);
};

// One vector of offsets from `origin`, times `scale`, which saturate.
HWY_INLINE std::pair<Ints, Ints> Quantize(const Vec2* points, Vec2 origin, double scale) {
  const auto half = [&](const Vec2* from) HWY_ATTR {
    const hn::Rebind<int32_t, decltype(kDoubles)> narrow;
    Doubles x;
    Doubles y;
    hn::LoadInterleaved2(kDoubles, &from->x, x, y);
    return std::pair{
        hn::DemoteTo(narrow, (x - hn::Set(kDoubles, origin.x)) * hn::Set(kDoubles, scale)),
        hn::DemoteTo(narrow, (y - hn::Set(kDoubles, origin.y)) * hn::Set(kDoubles, scale))};
  };
#if HWY_TARGET == HWY_SCALAR
  return half(points);
#else
  const auto [low_x, low_y] = half(points);
  const auto [high_x, high_y] = half(points + kLanes / 2);
  return {hn::Combine(kInts, high_x, low_x), hn::Combine(kInts, high_y, low_y)};
#endif
}

HWY_INLINE Ints Nudged(Ints coordinates, Ints indices, uint32_t multiplier) {
  const hn::RebindToUnsigned<decltype(kInts)> wrapping;
  return hn::BitCast(kInts, hn::BitCast(wrapping, coordinates) +
                                hn::ShiftRight<24>(hn::BitCast(wrapping, indices) *
                                                   hn::Set(wrapping, multiplier)));
}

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
bool OverlapAllPairs(const Buffer<Vec2>& centers, double diameter, Overlap* overlaps) {
  constexpr float kFarthest = 0.25F * kMaxSpan * kDiameter;
  HWY_ALIGN std::array<int32_t, kBlock> xs;
  HWY_ALIGN std::array<int32_t, kBlock> ys;
  HWY_ALIGN std::array<Spot, kBlock> spots;
  const auto count = static_cast<uint32_t>(centers.size());
  for (uint32_t first = 0; first < count; first += kLanes) {
    const auto [x, y] = Quantize(&centers[first], centers[0], kDiameter / diameter);
    const FloatMask real = FirstLanes(count - first);
    const Floats away =
        hn::Max(hn::Abs(hn::ConvertTo(kFloats, x)), hn::Abs(hn::ConvertTo(kFloats, y)));
    if (Any(hn::And(real, away > Splat(kFarthest)))) return false;
    // Spare lanes are out of everyone's reach.
    const Ints indices = CountingFrom(first);
    const Ints nudged_x =
        hn::IfThenElse(hn::RebindMask(kInts, real), Nudged(x, indices, kNudgeX), SplatInt(kSpareX));
    const Ints nudged_y =
        hn::IfThenElseZero(hn::RebindMask(kInts, real), Nudged(y, indices, kNudgeY));
    hn::Store(nudged_x, kInts, &xs[first]);
    hn::Store(nudged_y, kInts, &ys[first]);
    StoreSpots(SpotsOf<kSpotShift>(nudged_x, nudged_y), &spots[first]);
  }
  const Discs discs{xs.data(), ys.data(), spots.data(), static_cast<float>(diameter)};
  for (uint32_t first = 0; first < count; first += kLanes) {
    Stretch stretch(discs, first);
    stretch.Meet({0, count});
    stretch.Store(&overlaps[first]);
  }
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

void DiscSeparation::Measure(const Buffer<Vec2>& centers, double radius,
                             Buffer<Overlap>& overlaps) {
  Require(radius > 0 && radius < 1e30, "radius must be positive and finite, got ", radius);
  overlaps.resize(centers.size());
  const double diameter = 2 * radius;
  if (centers.empty()) return;
  if (centers.size() <= kBlock &&
      HWY_DYNAMIC_DISPATCH(OverlapAllPairs)(centers, diameter, overlaps.data()))
    return;

  // Cells are a little wider than a disc, to cover the nudges.
  index_.Build(centers, {diameter * 1.001, diameter * 1.001});
  xs_.resize(centers.size());
  ys_.resize(centers.size());
  spots_.resize(centers.size());
  const double quanta = kDiameter / diameter;
  ParallelFor(centers.size(), 8192, [&](size_t begin, size_t end) {
    const auto fixed = [&](double coordinate, int32_t nudge) {
      constexpr double kLimit = 0x1p62;
      return static_cast<int32_t>(
          static_cast<int64_t>(std::clamp(coordinate * quanta, -kLimit, kLimit)) + nudge);
    };
    for (size_t place = begin; place < end; ++place) {
      const uint32_t i = index_.order()[place];
      xs_[place] = fixed(centers[i].x, Nudge(i, kNudgeX));
      ys_[place] = fixed(centers[i].y, Nudge(i, kNudgeY));
      spots_[place] = Spot::Of(xs_[place], ys_[place], kSpotShift);
    }
  });
  const Discs discs{xs_.data(), ys_.data(), spots_.data(), static_cast<float>(diameter)};
  ParallelFor(centers.size(), 2048, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(OverlapIndexed)(discs, index_, begin, end, overlaps);
  });
}

}  // namespace agmen
#endif
