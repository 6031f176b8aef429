#include "mission/target_index.h"

#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mission/target_index.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using mission::Nearest;
using mission::Position;
using mission::TargetIndex;

/// One candidate per lane. Of equally near ones the first place wins, whatever the width.
void SearchRun(const TargetIndex& index, Position from, uint32_t begin, uint32_t end,
               Nearest& best) {
  const Doubles none = hn::Set(kDoubles, std::numeric_limits<double>::infinity());
  Doubles least = none;
  Doubles least_place = none;
  for (size_t first = begin; first < end; first += hn::Lanes(kDoubles)) {
    const Doubles x = hn::LoadU(kDoubles, index.x.data() + first) - hn::Set(kDoubles, from.x);
    const Doubles y = hn::LoadU(kDoubles, index.y.data() + first) - hn::Set(kDoubles, from.y);
    const Doubles z = hn::LoadU(kDoubles, index.z.data() + first) - hn::Set(kDoubles, from.z);
    const Doubles squared = x * x + y * y + z * z;
    const Doubles place = hn::Iota(kDoubles, 0) + hn::Set(kDoubles, static_cast<double>(first));
    const auto nearer = hn::And(squared < least, place < hn::Set(kDoubles, end));
    least = hn::IfThenElse(nearer, squared, least);
    least_place = hn::IfThenElse(nearer, place, least_place);
  }
  const Doubles overall = hn::MinOfLanes(kDoubles, least);
  const double distance = std::sqrt(hn::GetLane(overall));
  if (!(distance <= best.distance)) return;
  const double place =
      hn::GetLane(hn::MinOfLanes(kDoubles, hn::IfThenElse(least == overall, least_place, none)));
  best = {static_cast<int32_t>(index.units[index.cells.order()[static_cast<size_t>(place)]]),
          distance};
}

/// Goes outwards from the point's own strip, so that a near find cuts the search short.
void SearchLayer(const TargetIndex& index, Position from, int32_t layer, Nearest& best) {
  const CellIndex& cells = index.cells;
  const CellShape& shape = cells.shape();
  const auto search = [&](const CellIndex::Strip& strip) HWY_ATTR {
    const double bottom = static_cast<double>(strip.row) * shape.strip_height;
    const double gap = std::max(bottom - from.y, from.y - (bottom + shape.strip_height));
    if (strip.layer != layer || gap > best.distance) return false;
    const uint32_t begin = cells.FirstPlaceFrom(strip, shape.ColumnOf(from.x - best.distance));
    const uint32_t end = cells.FirstPlaceFrom(strip, shape.ColumnOf(from.x + best.distance) + 1);
    if (begin < end) SearchRun(index, from, begin, end, best);
    return true;
  };
  const std::span<const CellIndex::Strip> strips = cells.strips();
  const size_t own = cells.FirstStripFrom(layer, shape.RowOf(from.y));
  bool rising = true;
  bool falling = true;
  for (size_t away = 0; rising || falling; ++away) {
    rising = rising && own + away < strips.size() && search(strips[own + away]);
    falling = falling && away < own && search(strips[own - away - 1]);
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen::mission {

HWY_EXPORT(SearchLayer);

void TargetIndex::Build(std::span<const Unit> all, std::span<const Belligerent> sides,
                        uint32_t first, uint32_t end, Status status) {
  constexpr CellShape kShape{.strip_height = 2000, .cell_width = 250};
  sides_present = 0;
  points.clear();
  layers.clear();
  units.clear();
  // Room for all at once, since they take off over many ticks.
  points.reserve(end - first);
  layers.reserve(end - first);
  units.reserve(end - first);
  for (Buffer<double>* column : {&x, &y, &z}) column->reserve(end - first);
  for (uint32_t unit = first; unit < end; ++unit) {
    if (all[unit].status != status || sides[unit] == Belligerent::kNone) continue;
    const auto layer = static_cast<int32_t>(sides[unit]);
    const Vec2 point = all[unit].position;
    Box& box = boxes[layer];
    if ((sides_present >> layer & 1) == 0) box = {point, point};
    box = {{std::min(box.low.x, point.x), std::min(box.low.y, point.y)},
           {std::max(box.high.x, point.x), std::max(box.high.y, point.y)}};
    sides_present |= 1U << layer;
    points.push_back(point);
    layers.push_back(layer);
    units.push_back(unit);
  }
  cells.Build(points, kShape, layers);
  for (Buffer<double>* column : {&x, &y, &z}) column->resize(units.size());
  for (size_t place = 0; place < units.size(); ++place) {
    const Unit& unit = all[units[cells.order()[place]]];
    x[place] = unit.position.x;
    y[place] = unit.position.y;
    z[place] = unit.height;
  }
}

Nearest TargetIndex::Improve(Nearest best, Position from, Belligerent side) const {
  if (side == Belligerent::kNone) return best;
  for (uint32_t enemies = sides_present & ~(1U << static_cast<int>(side)); enemies != 0;
       enemies &= enemies - 1) {
    const int32_t layer = std::countr_zero(enemies);
    const Box& box = boxes[layer];
    const double gap = std::max(
        {box.low.x - from.x, from.x - box.high.x, box.low.y - from.y, from.y - box.high.y});
    if (gap <= best.distance) HWY_DYNAMIC_DISPATCH(SearchLayer)(*this, from, layer, best);
  }
  return best;
}

}  // namespace agmen::mission
#endif
