#include "agmen/influence/sample.h"

#include <array>

#include "space/finite.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/sample.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

// A cell along one axis, held inside the grid, and its share of the value: none if it was outside.
struct Tap {
  Doubles cell;
  Doubles weight;
};

HWY_INLINE std::array<Tap, 2> TapsOf(Doubles coordinate, double origin, double cell_size,
                                     int32_t size) {
  const auto all = [](double value) HWY_ATTR { return hn::Set(kDoubles, value); };
  const Doubles at = (coordinate - all(origin)) / all(cell_size) - all(0.5);
  const auto tap = [&](Doubles cell) HWY_ATTR {
    // Written so that NaN, from a point that another thread changed, stays inside too.
    const auto inside = hn::And(cell >= all(0), cell < all(size));
    return Tap{hn::IfThenElseZero(inside, cell),
               hn::IfThenElseZero(inside, all(1) - hn::Abs(at - cell))};
  };
  return {tap(hn::Floor(at)), tap(hn::Floor(at) + all(1))};
}

void SampleGrid(const float* grid, const GridFrame& frame, std::span<const Vec2> points,
                double* values) {
  constexpr size_t kStep = hn::MaxLanes(kDoubles);
  const hn::Rebind<int32_t, decltype(kDoubles)> indices;
  const hn::Rebind<float, decltype(kDoubles)> cells;
  std::array<Vec2, kStep> last_points{};
  std::array<double, kStep> last_values{};
  const size_t left = points.size() % kStep;
  std::ranges::copy(points.last(left), last_points.begin());
  for (size_t i = 0; i < points.size(); i += kStep) {
    const bool whole = i + kStep <= points.size();
    Doubles x;
    Doubles y;
    hn::LoadInterleaved2(kDoubles, whole ? &points[i].x : &last_points[0].x, x, y);
    const auto columns = TapsOf(x, frame.origin.x, frame.cell_size, frame.width);
    Doubles sum = hn::Zero(kDoubles);
    for (const Tap& row : TapsOf(y, frame.origin.y, frame.cell_size, frame.height)) {
      for (const Tap& column : columns) {
        const auto index =
            hn::DemoteTo(indices, row.cell * hn::Set(kDoubles, frame.width) + column.cell);
        sum = sum + row.weight * column.weight *
                        hn::PromoteTo(kDoubles, hn::GatherIndex(cells, grid, index));
      }
    }
    hn::StoreU(sum, kDoubles, whole ? values + i : last_values.data());
  }
  std::copy_n(last_values.begin(), left, values + points.size() - left);
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(SampleGrid);

void SampleGrid(std::span<const float> grid, const GridFrame& frame, std::span<const Vec2> points,
                std::span<double> values) {
  frame.Validate();
  Require(grid.size() == frame.cell_count() && values.size() == points.size(),
          "there must be a value for each cell and for each point");
  RequireFiniteInParallel(points, "points");
  ParallelFor(points.size(), 8192, [&](size_t begin, size_t end) {
    HWY_DYNAMIC_DISPATCH(SampleGrid)(grid.data(), frame, points.subspan(begin, end - begin),
                                     &values[begin]);
  });
}

}  // namespace agmen
#endif
