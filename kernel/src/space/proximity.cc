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
HWY_INLINE float SquaredDistance(Vec2f point, const Proximity::Box& box) {
  const float x = std::max(std::max(box.low.x - point.x, point.x - box.high.x), 0.0F);
  const float y = std::max(std::max(box.low.y - point.y, point.y - box.high.y), 0.0F);
  return x * x + y * y;
}

// Calls `scan(begin, end)` on the leaves within `limit`, nearer branches first. It may lower it.
template <class Scan>
HWY_INLINE void ForEachLeaf(const Layout& layout, const Search& search, const float& limit,
                            const Scan& scan) {
  struct Waiting {
    uint32_t node;
    float distance;
  };
  std::array<Waiting, 32> stack;
  size_t depth = 0;
  stack[depth++] = {1, SquaredDistance(search.from, layout.boxes[1])};
  while (depth > 0) {
    const auto [node, distance] = stack[--depth];
    if (distance > limit) continue;
    if (SquaredDistance(search.fence, layout.boxes[node]) > search.squared_fence_radius) continue;
    if (node >= layout.leaves) {
      const uint32_t begin = (node - layout.leaves) * kLeafSize;
      scan(begin, begin + kLeafSize);
      continue;
    }
    const float left = SquaredDistance(search.from, layout.boxes[2 * size_t{node}]);
    const float right = SquaredDistance(search.from, layout.boxes[2 * size_t{node} + 1]);
    const uint32_t right_first = right < left;
    stack[depth++] = {2 * node + 1 - right_first, std::max(left, right)};
    stack[depth++] = {2 * node + right_first, std::min(left, right)};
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
  ForEachLeaf(layout, search, limit, [&](uint32_t begin, uint32_t end) HWY_ATTR {
    nearest = std::min(nearest, NearestAmong(layout, search, begin, end));
    // Only a nearer one matters now, or a pile would be searched whole.
    limit = std::min(limit, std::nextafter(nearest, -kInfinity));
  });
  return nearest;
}

float NearestSquaredDistance(const Layout& layout, const Search& search) {
  const float nearest = layout.leaves > 0 ? NearestInTree(layout, search)
                                          : NearestAmong(layout, search, 0, layout.count);
  return nearest <= search.squared_range ? nearest : Proximity::kAnywhere;
}

Proximity::Box BoundsOfLeaf(const Layout& layout, uint32_t begin) {
  const Vec2s nowhere{Splat(kInfinity), Splat(kInfinity)};
  Vec2s low = nowhere;
  Vec2s negated_high = nowhere;
  for (uint32_t place = begin; place < begin + kLeafSize; place += kLanes) {
    const Vec2s points{hn::Load(kFloats, &layout.xs[place]), hn::Load(kFloats, &layout.ys[place])};
    const auto lower = [&](Vec2s& least, Vec2s values) HWY_ATTR {
      least = Select(points.x < nowhere.x, {hn::Min(least.x, values.x), hn::Min(least.y, values.y)}, least);
    };
    lower(low, points);
    lower(negated_high, points * Splat(-1));
  }
  const auto least = [](Vec2s values) HWY_ATTR {
    return Vec2f{hn::GetLane(hn::MinOfLanes(kFloats, values.x)), hn::GetLane(hn::MinOfLanes(kFloats, values.y))};
  };
  return {least(low), -least(negated_high)};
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
  if (layout.leaves == 0) return scan(0, layout.count);
  float limit = search.squared_range;
  ForEachLeaf(layout, search, limit, [&](uint32_t begin, uint32_t end) HWY_ATTR {
    scan(begin, end);
    if (found.size() >= search.enough) limit = -1;
  });
}

}  // namespace

const Proximity::Queries* ProximityQueries() {
  static constexpr Proximity::Queries kQueries{NearestSquaredDistance, Collect, BoundsOfLeaf};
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
  layout_.leaves = 0;
  for (size_t i = 0; i < count; ++i) {
    const Vec2f point = ToFloat(points[i]);
    xs[i] = point.x;
    ys[i] = point.y;
  }
  std::ranges::copy(ids, layout_.ids.begin());
}

void Proximity::BuildTree(std::span<const Vec2> points, std::span<const int32_t> ids) {
  const std::span<const CurvePoint> order = AlongHilbertCurve(points);
  const size_t used_leaves = ChunkCount(points.size(), kLeafSize);
  layout_.leaves = std::bit_ceil(used_leaves);
  layout_.boxes.assign(2 * size_t{layout_.leaves},
                       {{kInfinity, kInfinity}, {-kInfinity, -kInfinity}});
  ParallelFor(points.size(), size_t{256} * kLeafSize, [&](size_t begin, size_t end) {
    for (size_t place = begin; place < end; ++place) {
      const uint32_t i = order[place].index;
      layout_.xs[place] = static_cast<float>(points[i].x);
      layout_.ys[place] = static_cast<float>(points[i].y);
      layout_.ids[place] = ids[i];
    }
    for (size_t place = begin; place < end; place += kLeafSize) FitLeaf(place / kLeafSize);
  });
  for (uint32_t node = layout_.leaves - 1; node > 0; --node) FitBranch(node);
}

void Proximity::FitLeaf(uint32_t leaf) { layout_.boxes[layout_.leaves + leaf] = queries_->bounds(layout_, leaf * kLeafSize); }

void Proximity::FitBranch(uint32_t node) {
  const Box& a = layout_.boxes[2 * size_t{node}];
  const Box& b = layout_.boxes[2 * size_t{node} + 1];
  layout_.boxes[node] = {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y)},
                         {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y)}};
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
  if (layout_.leaves == 0) return;
  const uint32_t leaf = found.place / kLeafSize;
  FitLeaf(leaf);
  for (uint32_t node = (layout_.leaves + leaf) / 2; node > 0; node /= 2) FitBranch(node);
}

}  // namespace agmen
#endif
