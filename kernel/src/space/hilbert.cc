#include "space/hilbert.h"

#include <array>

#include "agmen/core/parallel.h"
#include "space/index_sort.h"

namespace agmen {
namespace {

constexpr int kBitsAtOnce = 4;  // Of each coordinate.
constexpr int kBits = 3 * kBitsAtOnce;
constexpr uint32_t kMask = (1 << kBitsAtOnce) - 1;

// How the curve lies in a square.
constexpr uint32_t kSwapped = 1;
constexpr uint32_t kReversed = 2;

struct Descent {
  uint8_t distance;
  uint8_t lie;
};

// By the square's lie, then x, then y: which of its 16 by 16 parts that is, and how that one lies.
constexpr auto kDescents = [] {
  std::array<Descent, 4 << 2 * kBitsAtOnce> descents{};
  for (uint32_t entry = 0; entry < descents.size(); ++entry) {
    uint32_t lie = entry >> 2 * kBitsAtOnce;
    uint32_t distance = 0;
    for (int bit = kBitsAtOnce - 1; bit >= 0; --bit) {
      uint32_t x = ((entry >> (kBitsAtOnce + bit)) ^ (lie / kReversed)) & 1;
      uint32_t y = ((entry >> bit) ^ (lie / kReversed)) & 1;
      if ((lie & kSwapped) != 0) std::swap(x, y);
      distance = 4 * distance + ((3 * x) ^ y);
      if (y == 0) lie ^= kSwapped | x * kReversed;
    }
    descents[entry] = {static_cast<uint8_t>(distance), static_cast<uint8_t>(lie)};
  }
  return descents;
}();

uint32_t DistanceAlong(uint32_t x, uint32_t y) {
  uint32_t distance = 0;
  uint32_t lie = 0;
  for (int shift = kBits - kBitsAtOnce; shift >= 0; shift -= kBitsAtOnce) {
    const Descent descent = kDescents[(lie << kBitsAtOnce | (x >> shift & kMask)) << kBitsAtOnce |
                                      (y >> shift & kMask)];
    distance = distance << 2 * kBitsAtOnce | descent.distance;
    lie = descent.lie;
  }
  return distance;
}

// One stable counting pass, on kBits of the distances.
void SortByDigit(KeySorter<CurvePoint>& sorter, std::span<const CurvePoint> from, int shift,
                 CurvePoint* to) {
  sorter.Spread(
      from, [shift](CurvePoint point) { return (point.distance >> shift) % (1 << kBits); },
      1 << kBits, [to](size_t place, CurvePoint point) { to[place] = point; });
}

}  // namespace

std::span<const CurvePoint> AlongHilbertCurve(std::span<const Vec2> points) {
  thread_local Buffer<CurvePoint> room;
  thread_local KeySorter<CurvePoint> sorter;
  const std::span<CurvePoint> both = Room(room, 2 * points.size());
  const std::span<CurvePoint> order = both.first(points.size());
  const PointBox bounds = index_sort::BoundsOf(points);
  const Vec2 size = bounds.high - bounds.low;
  const double scale = ((1 << kBits) - 1) / std::max({size.x, size.y, 1e-30});
  ParallelFor(points.size(), 16'384, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const Vec2 cell = (points[i] - bounds.low) * scale;
      order[i] = {DistanceAlong(static_cast<uint32_t>(cell.x), static_cast<uint32_t>(cell.y)),
                  static_cast<uint32_t>(i)};
    }
  });
  SortByDigit(sorter, order, 0, &both[points.size()]);
  SortByDigit(sorter, both.last(points.size()), kBits, order.data());
  return order;
}

}  // namespace agmen
