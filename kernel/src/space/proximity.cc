#include "agmen/space/proximity.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "agmen/core/parallel.h"
#include "space/hilbert.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "space/proximity.cc"
#include "core/simd.h"
// After simd.h, which sets up the target.
#include "core/masks-inl.h"

#ifndef AGMEN_SPACE_PROXIMITY_SHARED_
#define AGMEN_SPACE_PROXIMITY_SHARED_
namespace agmen {
namespace {

constexpr uint32_t kLeafSize = 32;
constexpr uint32_t kBranching = 16;
constexpr uint32_t kMaxWithoutTree = 256;
constexpr float kInfinity = std::numeric_limits<float>::infinity();

using Search = Proximity::Search;
using Layout = Proximity::Layout;
using Found = Proximity::Found;

}  // namespace
}  // namespace agmen
#endif

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

// Rounding is monotonic, so this is never more than the distance computed for a point inside.
HWY_INLINE Floats SquaredDistances(Vec2f point, const Proximity::Boxes& boxes, size_t first) {
  const auto outside = [&](float at, const Buffer<float>& low, const Buffer<float>& high) HWY_ATTR {
    return hn::Max(hn::Max(hn::Load(kFloats, &low[first]) - Splat(at),
                           Splat(at) - hn::Load(kFloats, &high[first])),
                   Splat(0));
  };
  return SquaredLength(
      {outside(point.x, boxes.low_x, boxes.high_x), outside(point.y, boxes.low_y, boxes.high_y)});
}

// Calls `scan(begin, end)` on a branch's leaves within `limit`, nearer ones first. It may lower it.
template <class Scan>
void ForEachLeaf(const Layout& layout, const Search& search, size_t level, size_t branch,
                 const float& limit, const Scan& scan) {
  constexpr int32_t kNoKey = std::numeric_limits<int32_t>::max();
  const size_t first = branch * kBranching;
  HWY_ALIGN std::array<float, kBranching> distances;
  std::array<Ints, kBranching / kLanes> keys;  // A distance, with its box's number in the low bits.
  for (size_t i = 0; i < kBranching; i += kLanes) {
    const Floats squared = SquaredDistances(search.from, layout.levels[level], first + i);
    const FloatMask counts = SquaredDistances(search.fence, layout.levels[level], first + i) <=
                             Splat(search.squared_fence_radius);
    hn::Store(squared, kFloats, &distances[i]);
    keys[i / kLanes] = hn::IfThenElse(
        hn::RebindMask(kInts, counts),
        hn::Or(hn::AndNot(SplatInt(kBranching - 1), hn::BitCast(kInts, squared)), CountingFrom(i)),
        SplatInt(kNoKey));
  }
  for (int32_t key = -1;;) {
    Ints next = SplatInt(kNoKey);
    for (const Ints each : keys)
      next = hn::Min(next, hn::IfThenElse(each > SplatInt(key), each, next));
    key = hn::GetLane(hn::MinOfLanes(kInts, next));
    if (key == kNoKey || std::bit_cast<float>(key & ~(kBranching - 1)) > limit) return;
    if (distances[key % kBranching] > limit) continue;
    const size_t box = first + key % kBranching;
    if (level > 0) {
      ForEachLeaf(layout, search, level - 1, box, limit, scan);
    } else {
      scan(box * kLeafSize, (box + 1) * kLeafSize);
    }
  }
}

// Infinity for points that do not count.
HWY_INLINE Floats SquaredDistances(const Layout& layout, const Search& search, uint32_t place) {
  const Vec2s points{hn::Load(kFloats, &layout.xs[place]), hn::Load(kFloats, &layout.ys[place])};
  const Floats from_fence =
      SquaredLength(points - Vec2s{Splat(search.fence.x), Splat(search.fence.y)});
  const auto excepted = hn::Load(kInts, &layout.ids[place]) == SplatInt(search.except);
  return hn::IfThenElse(
      hn::Or(from_fence > Splat(search.squared_fence_radius), hn::RebindMask(kFloats, excepted)),
      Splat(kInfinity), SquaredLength(points - Vec2s{Splat(search.from.x), Splat(search.from.y)}));
}

HWY_INLINE float NearestAmong(const Layout& layout, const Search& search, uint32_t begin,
                              uint32_t end) {
  Floats nearest = Splat(kInfinity);
  for (uint32_t place = begin; place < end; place += kLanes) {
    nearest = hn::Min(nearest, SquaredDistances(layout, search, place));
  }
  return hn::GetLane(hn::MinOfLanes(kFloats, nearest));
}

HWY_NOINLINE float NearestInTree(const Layout& layout, const Search& search) {
  float nearest = kInfinity;
  float limit = search.squared_range;
  ForEachLeaf(layout, search, layout.depth - 1, 0, limit,
              [&](uint32_t begin, uint32_t end) HWY_ATTR {
                nearest = std::min(nearest, NearestAmong(layout, search, begin, end));
                // Only a nearer one matters now, or a pile would be searched whole.
                limit = std::min(limit, std::nextafter(nearest, -kInfinity));
              });
  return nearest;
}

float NearestSquaredDistance(const Layout& layout, const Search& search) {
  const float nearest = layout.depth > 0 ? NearestInTree(layout, search)
                                         : NearestAmong(layout, search, 0, layout.count);
  return nearest <= search.squared_range ? nearest : Proximity::kAnywhere;
}

// Fits a box round its points, or round the boxes of the level below.
void Fit(Layout& layout, size_t level, size_t box) {
  const size_t size = level == 0 ? kLeafSize : kBranching;
  const Proximity::Boxes& below = layout.levels[level == 0 ? 0 : level - 1];
  const float* presence = level == 0 ? layout.xs.data() : below.low_x.data();
  const auto least = [&](const Buffer<float>& of_points, const Buffer<float>& of_boxes,
                         float sign) HWY_ATTR {
    const float* values = (level == 0 ? of_points : of_boxes).data();
    Floats found = Splat(kInfinity);
    for (size_t i = box * size; i < (box + 1) * size; i += kLanes) {
      found = hn::Min(found, hn::IfThenElse(hn::Load(kFloats, presence + i) < Splat(kInfinity),
                                            hn::Load(kFloats, values + i) * Splat(sign), found));
    }
    return sign * hn::GetLane(hn::MinOfLanes(kFloats, found));
  };
  Proximity::Boxes& boxes = layout.levels[level];
  boxes.low_x[box] = least(layout.xs, below.low_x, 1);
  boxes.low_y[box] = least(layout.ys, below.low_y, 1);
  boxes.high_x[box] = least(layout.xs, below.high_x, -1);
  boxes.high_y[box] = least(layout.ys, below.high_y, -1);
}

void Collect(const Layout& layout, const Search& search, std::vector<Found>& found) {
  found.clear();
  const auto scan = [&](uint32_t begin, uint32_t end) HWY_ATTR {
    for (uint32_t first = begin; first < end; first += kLeafSize) {
      HWY_ALIGN float distances[kLeafSize];
      uint64_t fitting = 0;
      for (uint32_t i = 0; i < std::min(kLeafSize, end - first); i += kLanes) {
        const Floats squared = SquaredDistances(layout, search, first + i);
        hn::Store(squared, kFloats, distances + i);
        fitting |= BitsOf(squared <= Splat(search.squared_range)) << i;
      }
      for (; fitting != 0; fitting &= fitting - 1) {
        const uint32_t i = std::countr_zero(fitting);
        found.push_back({layout.ids[first + i], distances[i], first + i});
      }
    }
  };
  if (layout.depth == 0) return scan(0, layout.count);
  float limit = search.squared_range;
  ForEachLeaf(layout, search, layout.depth - 1, 0, limit,
              [&](uint32_t begin, uint32_t end) HWY_ATTR {
                scan(begin, end);
                if (found.size() >= search.enough) limit = -1;
              });
}

}  // namespace

const Proximity::Queries* ProximityQueries() {
  static constexpr Proximity::Queries kQueries{NearestSquaredDistance, Collect, Fit};
  return &kQueries;
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(ProximityQueries);

void Proximity::Build(std::span<const Vec2> points, std::span<const int32_t> ids) {
  queries_ = HWY_DYNAMIC_DISPATCH(ProximityQueries)();
  const size_t count = points.size();
  layout_.count = static_cast<uint32_t>(count);
  if (layout_.ids.size() < count + kLeafSize) {
    for (Buffer<float>* column : {&layout_.xs, &layout_.ys}) column->resize(2 * count + kLeafSize);
    layout_.ids.resize(2 * count + kLeafSize);
  }
  float* const xs = layout_.xs.data();
  float* const ys = layout_.ys.data();
  std::fill_n(xs + count, kLeafSize, kInfinity);
  std::fill_n(ys + count, kLeafSize, 0);
  if (count > kMaxWithoutTree) return BuildTree(points, ids);
  layout_.depth = 0;
  for (size_t i = 0; i < count; ++i) {
    const Vec2f point = ToFloat(points[i]);
    xs[i] = point.x;
    ys[i] = point.y;
  }
  std::ranges::copy(ids, layout_.ids.begin());
}

void Proximity::BuildTree(std::span<const Vec2> points, std::span<const int32_t> ids) {
  const std::span<const CurvePoint> order = AlongHilbertCurve(points);
  ParallelFor(points.size(), size_t{256} * kLeafSize, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) {
      const uint32_t i = order[place].index;
      layout_.xs[place] = static_cast<float>(points[i].x);
      layout_.ys[place] = static_cast<float>(points[i].y);
      layout_.ids[place] = ids[i];
    }
  });
  layout_.depth = 0;
  for (size_t count = ChunkCount(points.size(), kLeafSize); count > 1;
       count = ChunkCount(count, kBranching)) {
    const size_t level = layout_.depth++;
    layout_.levels.resize(std::max(layout_.depth, layout_.levels.size()));
    Boxes& boxes = layout_.levels[level];
    const size_t padded = ChunkCount(count, kBranching) * kBranching;
    for (Buffer<float>* low : {&boxes.low_x, &boxes.low_y}) low->assign(padded, kInfinity);
    for (Buffer<float>* high : {&boxes.high_x, &boxes.high_y}) high->assign(padded, -kInfinity);
    ParallelFor(count, 1024, [&](size_t begin, size_t end) {
      for (size_t box = begin; box < end; ++box) queries_->fit(layout_, level, box);
    });
  }
}

Found Proximity::Nearest(Search search) const {
  search.squared_range = NearestSquaredDistance(search);
  if (search.squared_range == kAnywhere) return {-1, kAnywhere, 0};
  search.enough = kEnoughToChooseFrom;
  thread_local std::vector<Found> tied;
  Collect(search, tied);
  return *std::ranges::min_element(tied, {}, &Found::id);
}

void Proximity::Remove(const Found& found) {
  layout_.xs[found.place] = kInfinity;
  size_t box = found.place / kLeafSize;
  for (size_t level = 0; level < layout_.depth; ++level, box /= kBranching)
    queries_->fit(layout_, level, box);
}

}  // namespace agmen
#endif
