#include "agmen/space/cell_index.h"

#include <tuple>

#include "agmen/core/error.h"
#include "space/index_sort.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "space/cell_index.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

constexpr hn::ScalableTag<int64_t> kLongs;
constexpr size_t kStep = hn::MaxLanes(kDoubles);

HWY_INLINE auto CellsOf(Doubles coordinate, double origin, double size) {
  const Doubles last = hn::Set(kDoubles, CellShape::kLastCell);
  const Doubles cells = (coordinate - hn::Set(kDoubles, origin)) / hn::Set(kDoubles, size);
  const Doubles whole = hn::Floor(hn::Min(hn::Max(cells, hn::Neg(last)), last));
  // Adding this leaves the integer in the low bits; AVX2 has no such conversion.
  const Doubles magic = hn::Set(kDoubles, 0x1.8p52);
  return hn::BitCast(kLongs, whole + magic) - hn::BitCast(kLongs, magic);
}

void FindCells(std::span<const Vec2> points, CellShape shape, int64_t* rows, int64_t* columns) {
  size_t i = 0;
  for (; i + kStep <= points.size(); i += kStep) {
    Doubles x;
    Doubles y;
    hn::LoadInterleaved2(kDoubles, &points[i].x, x, y);
    hn::StoreU(CellsOf(y, shape.origin.y, shape.strip_height), kLongs, rows + i);
    hn::StoreU(CellsOf(x, shape.origin.x, shape.cell_width), kLongs, columns + i);
  }
  for (; i < points.size(); ++i) {
    rows[i] = shape.RowOf(points[i].y);
    columns[i] = shape.ColumnOf(points[i].x);
  }
}

size_t FindCuts(std::span<const int64_t> rows, const int32_t* layers, uint16_t* cuts) {
  const hn::Rebind<int32_t, decltype(kLongs)> halves;
  const auto changes = [&](size_t i) HWY_ATTR {
    const auto layer = hn::Xor(hn::LoadU(halves, layers + i), hn::LoadU(halves, layers + i - 1));
    return hn::Or(hn::Xor(hn::LoadU(kLongs, &rows[i]), hn::LoadU(kLongs, &rows[i - 1])),
                  hn::PromoteTo(kLongs, layer));
  };
  size_t found = 1;
  cuts[0] = 0;
  for (size_t begin = 1; begin < rows.size(); begin += 2 * kStep) {
    const size_t end = std::min(begin + 2 * kStep, rows.size());
    if (end - begin == 2 * kStep &&
        hn::AllTrue(kLongs, hn::Or(changes(begin), changes(begin + kStep)) == hn::Zero(kLongs)))
      continue;
    for (size_t i = begin; i < end; ++i) {
      cuts[found] = static_cast<uint16_t>(i);
      found += static_cast<size_t>(((rows[i] ^ rows[i - 1]) | (layers[i] ^ layers[i - 1])) != 0);
    }
  }
  cuts[found] = static_cast<uint16_t>(rows.size());
  return found;
}

PointBox BoundsOf(std::span<const Vec2> points) {
  Doubles low_x = hn::Set(kDoubles, points[0].x);
  Doubles low_y = hn::Set(kDoubles, points[0].y);
  Doubles high_x = low_x;
  Doubles high_y = low_y;
  size_t i = 0;
  for (; i + kStep <= points.size(); i += kStep) {
    Doubles x;
    Doubles y;
    hn::LoadInterleaved2(kDoubles, &points[i].x, x, y);
    low_x = hn::Min(low_x, x);
    low_y = hn::Min(low_y, y);
    high_x = hn::Max(high_x, x);
    high_y = hn::Max(high_y, y);
  }
  PointBox box{
      {hn::GetLane(hn::MinOfLanes(kDoubles, low_x)), hn::GetLane(hn::MinOfLanes(kDoubles, low_y))},
      {hn::GetLane(hn::MaxOfLanes(kDoubles, high_x)),
       hn::GetLane(hn::MaxOfLanes(kDoubles, high_y))}};
  for (const Vec2 point : points.subspan(i)) box.Add(point);
  return box;
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {
namespace {

HWY_EXPORT(FindCells);

HWY_EXPORT(FindCuts);
HWY_EXPORT(BoundsOf);

// Whether most points share a row with the next, going by a few of them.
bool LooksOrdered(std::span<const Vec2> points, const CellShape& shape) {
  constexpr size_t kProbes = 8;
  size_t close = 0;
  for (size_t probe = 0; probe < kProbes; ++probe) {
    const size_t i = probe * (points.size() - 1) / kProbes;
    close += static_cast<size_t>(std::abs(points[i + 1].y - points[i].y) < shape.strip_height);
  }
  return close > kProbes / 2;
}

}  // namespace

void index_sort::FindCells(std::span<const Vec2> points, const CellShape& shape, int64_t* rows,
                           int64_t* columns) {
  HWY_DYNAMIC_DISPATCH(FindCells)(points, shape, rows, columns);
}

size_t index_sort::FindCuts(std::span<const int64_t> rows, const int32_t* layers, uint16_t* cuts) {
  return HWY_DYNAMIC_DISPATCH(FindCuts)(rows, layers, cuts);
}

PointBox index_sort::BoundsOf(std::span<const Vec2> points) {
  return HWY_DYNAMIC_DISPATCH(BoundsOf)(points);
}

void CellIndex::Build(std::span<const Vec2> points, const CellShape& shape,
                      std::span<const int32_t> layers) {
  Require(points.size() <= kMaxIndexedPoints, "at most ", kMaxIndexedPoints,
          " points can be indexed, got ", points.size());
  Require(layers.empty() || layers.size() == points.size(),
          "layers must have one value for each of ", points.size(), " points, got ", layers.size());
  RequirePositive(shape.strip_height, "strip_height");
  RequirePositive(shape.cell_width, "cell_width");
  shape_ = shape;
  order_.resize(points.size());
  columns_.resize(points.size());
  Room(input_columns_, points.size());
  const bool shuffled = layers.empty() && points.size() > 1 && !LooksOrdered(points, shape);
  if (!shuffled || !SortByRows(points)) SortByBatches(points, layers);
}

size_t CellIndex::StripAt(size_t place) const {
  return std::ranges::upper_bound(strips_, place, {}, &Strip::end) - strips_.begin();
}

size_t CellIndex::FirstStripFrom(int32_t layer, int64_t row) const {
  const auto before = [&](const Strip& strip) {
    return std::tie(strip.layer, strip.row) < std::tie(layer, row);
  };
  return std::ranges::partition_point(strips_, before) - strips_.begin();
}

uint32_t CellIndex::FirstPlaceFrom(const Strip& strip, int64_t column) const {
  uint32_t place = strip.begin;
  for (uint32_t left = strip.end - strip.begin; left > 1; left -= left / 2) {
    place += left / 2 & -static_cast<uint32_t>(columns_[place + left / 2 - 1] < column);
  }
  return place + static_cast<uint32_t>(columns_[place] < column);
}

}  // namespace agmen
#endif
