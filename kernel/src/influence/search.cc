#include "agmen/influence/search.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <tuple>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "influence/search.cc"
#include "core/simd.h"
// After simd.h, which sets the target.
#include "core/masks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

constexpr float kNever = std::numeric_limits<float>::infinity();

// Cells along one axis, from `begin` up to `end`.
struct Extent {
  int32_t begin;
  int32_t end;
};

// The cells of a grid within a disc, measured in cells.
class Disc {
 public:
  Disc(std::span<const float> grid, const GridFrame& frame, Vec2 point, double radius)
      : grid_(grid),
        frame_(frame),
        center_((point - frame.origin) / frame.cell_size - Vec2{0.5, 0.5}),
        radius_(radius / frame.cell_size * (1 + 1e-12)) {}

  HWY_INLINE Extent Rows() const { return Within(center_.y, radius_, frame_.height); }
  HWY_INLINE Extent Chord(int32_t y) const {
    const double dy = y - center_.y;
    return Within(center_.x, std::sqrt(std::max((radius_ - dy) * (radius_ + dy), 0.0)),
                  frame_.width);
  }
  double SquaredDistance(int32_t x, int32_t y) const {
    return SquaredLength(Vec2{x - center_.x, y - center_.y});
  }

  // A vector of a row's cells from `x`; those from `end` on are kNever.
  HWY_INLINE Floats Load(int32_t x, int32_t end, int32_t y) const {
    const std::span<const float> rest =
        grid_.subspan(std::min(static_cast<size_t>(y) * frame_.width + x, grid_.size()));
    const FloatMask inside = hn::RebindMask(kFloats, CountingFrom(0) < SplatInt(end - x));
    if (rest.size() >= kLanes)
      return hn::IfThenElse(inside, hn::LoadU(kFloats, rest.data()), Splat(kNever));
    std::array<float, kLanes> tail{};
    std::ranges::copy(rest, tail.begin());
    return hn::IfThenElse(inside, hn::LoadU(kFloats, tail.data()), Splat(kNever));
  }

  // The lowest value, and the rows from the first that holds it to the last.
  HWY_INLINE std::pair<float, Extent> Lowest() const {
    // Every row is read as far as the widest, so that the loop's length is predictable.
    const auto widest = static_cast<int32_t>(std::min<double>(2 * radius_ + 1.001, frame_.width));
    Floats lowest = Splat(kNever);
    Ints first = SplatInt(0);
    Ints last = first;
    for (auto [y, end_row] = Rows(); y < end_row; ++y) {
      const auto [begin, end] = Chord(y);
      Floats in_row = Splat(kNever);
      for (int32_t x = 0; x < widest; x += kLanes) {
        const Floats values = Load(begin + x, end, y);
        in_row = hn::IfThenElse(values < in_row, values, in_row);
      }
      first = hn::IfThenElse(hn::RebindMask(kInts, in_row < lowest), SplatInt(y), first);
      last = hn::IfThenElse(hn::RebindMask(kInts, in_row <= lowest), SplatInt(y), last);
      lowest = hn::Min(lowest, in_row);
    }
    const Floats least = hn::MinOfLanes(kFloats, lowest);
    const auto holds = hn::RebindMask(kInts, lowest == least);
    return {
        hn::GetLane(least),
        {hn::GetLane(hn::MinOfLanes(kInts, hn::IfThenElse(holds, first, SplatInt(frame_.height)))),
         hn::GetLane(hn::MaxOfLanes(kInts, hn::IfThenElseZero(holds, last))) + 1}};
  }

  // The index of the nearest cell in these rows that holds `value`.
  HWY_INLINE int32_t Nearest(float value, Extent rows) const {
    std::pair<double, int32_t> best{std::numeric_limits<double>::infinity(), -1};
    const int32_t middle =
        static_cast<int32_t>(std::clamp<double>(center_.y + 1, rows.begin, rows.end));
    for (const int32_t step : {1, -1}) {
      for (int32_t y = step > 0 ? middle : middle - 1; y >= rows.begin && y < rows.end; y += step) {
        if ((y - center_.y) * (y - center_.y) > best.first) break;
        for (auto [x, end] = Chord(y); x < end; x += kLanes) {
          for (uint64_t bits = BitsOf(Load(x, end, y) == Splat(value)); bits != 0;
               bits &= bits - 1) {
            const int32_t column = x + std::countr_zero(bits);
            best = std::min(best, {SquaredDistance(column, y), y * frame_.width + column});
          }
        }
      }
    }
    return best.second;
  }

 private:
  HWY_INLINE static Extent Within(double center, double half, int32_t size) {
    // Written so that the NaN of an overflow gives an empty extent.
    const auto clamp = [size](double at) {
      return at > 0 ? static_cast<int32_t>(std::min<double>(at, size)) : 0;
    };
    const int32_t begin = clamp(std::ceil(center - half));
    return {begin, std::max(begin, clamp(center + half + 1))};
  }

  std::span<const float> grid_;
  const GridFrame& frame_;
  Vec2 center_;
  double radius_;
};

int32_t FindLowestCell(std::span<const float> grid, const GridFrame& frame, Vec2 point,
                       double radius) {
  const Disc disc(grid, frame, point, radius);
  const auto [lowest, rows] = disc.Lowest();
  const int32_t own = frame.CellAt(point);
  if (own >= 0 && grid[own] <= lowest && grid[own] < kNever) return own;
  return lowest < kNever ? disc.Nearest(lowest, rows) : -1;
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(FindLowestCell);

namespace {

// Short rows are over before the hardware sees them coming.
HWY_INLINE void PrefetchRows(std::span<const float> grid, const GridFrame& frame, Vec2 point,
                             double radius) {
  constexpr double kShort = 24;
  constexpr ptrdiff_t kLine = 16;
  const int32_t cell = frame.CellAt(point);
  if (cell < 0 || radius > kShort * frame.cell_size) return;
  const auto reach = static_cast<ptrdiff_t>(radius / frame.cell_size);
  for (ptrdiff_t dy = -reach; dy <= reach; ++dy) {
    for (ptrdiff_t dx = -reach; dx < reach + kLine; dx += kLine)
      __builtin_prefetch(
          &grid[std::clamp<ptrdiff_t>(cell + dy * frame.width + dx, 0, std::ssize(grid) - 1)]);
  }
}

}  // namespace

void FindLowestCells(std::span<const float> grid, const GridFrame& frame,
                     std::span<const Vec2> points, std::span<const double> radii,
                     std::span<int32_t> cells) {
  constexpr size_t kCachedCells = 1 << 17;
  frame.Validate();
  Require(grid.size() == frame.cell_count(), "the grid must have ", frame.cell_count(),
          " cells, got ", grid.size());
  Require(cells.size() == points.size() && (radii.size() == 1 || radii.size() == points.size()),
          "there must be a cell for each point, and one radius or one each");
  RequireFinite(points, "positions");
  for (const double radius : radii) RequireNonNegative(radius, "radius");
  ParallelFor(points.size(), 64, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const double radius = radii[radii.size() > 1 ? i : 0];
      if (i == begin || radius > 256 * frame.cell_size) PollInterrupt();
      if (i + 1 < end && grid.size() > kCachedCells)
        PrefetchRows(grid, frame, points[i + 1], radius);
      cells[i] = HWY_DYNAMIC_DISPATCH(FindLowestCell)(grid, frame, points[i], radius);
    }
  });
}

}  // namespace agmen
#endif
