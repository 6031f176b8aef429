#include "agmen/influence/influence.h"

#include <pybind11/native_enum.h>

#include "agmen/core/error.h"
#include "agmen/influence/sample.h"
#include "agmen/influence/search.h"
#include "arrays.h"
#include "binding.h"
#include "scratch.h"

namespace agmen::python {
namespace {

using Grid = py::array_t<float, py::array::c_style>;

template <class T>
std::span<const T> OneOrEachView(const Array<T>& values, size_t count, const char* name) {
  const auto size = static_cast<size_t>(values.size());
  Require(values.ndim() <= 1 && (size == 1 || size == count), name,
          " must be one value or one for each of ", count, ", got shape ",
          std::string(py::str(values.attr("shape"))));
  return {values.data(), size};
}

GridFrame FrameOf(const py::array& grid, double cell_size, const ArrayLike& origin) {
  Require(grid.ndim() == 2 && grid.size() > 0 && grid.size() <= kMaxGridCells,
          "a grid must have two axes and from 1 to ", kMaxGridCells, " cells, got shape ",
          std::string(py::str(grid.attr("shape"))));
  return {static_cast<int32_t>(grid.shape(1)), static_cast<int32_t>(grid.shape(0)), cell_size,
          ToPoint(origin, "origin")};
}

// The C library gives blocks over 32 MiB back to the system at once, and getting fresh pages costs
// a third as much as painting them. So the last such grid that Python let go of is used again.
Grid EmptyGrid(int32_t height, int32_t width) {
  constexpr size_t kLeastKept = size_t{1} << 23;
  constexpr size_t kMostKept = size_t{1} << 25;
  using Cells = std::unique_ptr<Buffer<float>>;
  static Cells& spare = *new Cells;  // Guarded by the GIL. Grids may outlive static destructors.
  const GridFrame frame{width, height};
  frame.Validate();
  if (frame.cell_count() < kLeastKept || frame.cell_count() > kMostKept)
    return Grid({height, width});
  Cells cells = std::move(spare);
  if (!cells || cells->size() != frame.cell_count())
    cells = std::make_unique<Buffer<float>>(frame.cell_count());
  float* const data = cells->data();
  const py::capsule owner(cells.release(),
                          [](void* done) { spare.reset(static_cast<Buffer<float>*>(done)); });
  return Grid({height, width}, data, owner);
}

void Influence(Grid grid, const ArrayLike& positions, const ArrayLike& strength,
               const ArrayLike& radius, Falloff falloff, Combine combine, double cell_size,
               const ArrayLike& origin, bool snap, float keep) {
  const Points points(positions, "positions");
  const auto strengths = ToNumbers<float>(strength, "strength");
  const auto radii = ToNumbers<double>(radius, "radius");
  InfluenceSources sources{points, OneOrEachView(strengths, points.size(), "strength"),
                           OneOrEachView(radii, points.size(), "radius")};
  InfluenceOptions options{0, falloff, combine, snap, keep};
  if (sources.radii.size() == 1) options.radius = std::exchange(sources.radii, {})[0];
  const GridFrame frame = FrameOf(grid, cell_size, origin);
  const std::span cells(grid.mutable_data(), frame.cell_count());
  const Scratch<InfluenceMapper> mapper(points.size());
  WithoutGil([&] { mapper->Compute(sources, frame, options, cells); });
}

auto LowestCells(const ArrayLike& grid, const ArrayLike& positions, const ArrayLike& radius,
                 double cell_size, const ArrayLike& origin) {
  const auto values = ToNumbers<float>(grid, "grid");
  const Points points(positions, "positions");
  const auto numbers = ToNumbers<double>(radius, "radius");
  const auto radii = OneOrEachView(numbers, points.size(), "radius");
  const GridFrame frame = FrameOf(values, cell_size, origin);
  std::vector<int32_t> cells(points.size());
  WithoutGil(
      [&] { FindLowestCells({values.data(), frame.cell_count()}, frame, points, radii, cells); });
  constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
  Buffer<Vec2> centers(cells.size());
  std::ranges::transform(cells, centers.begin(), [&](int32_t cell) {
    return cell < 0 ? Vec2{kNone, kNone} : frame.Center(cell);
  });
  return ToArray(std::move(centers));
}

auto Sample(const ArrayLike& grid, const ArrayLike& positions, double cell_size,
            const ArrayLike& origin) {
  const auto cells = ToNumbers<float>(grid, "grid");
  const Points points(positions, "points");
  const GridFrame frame = FrameOf(cells, cell_size, origin);
  Buffer<double> values(points.size());
  WithoutGil([&] { SampleGrid({cells.data(), frame.cell_count()}, frame, points, values); });
  return ToArray(std::move(values));
}

void BindInfluence(py::module_& module) {
  py::native_enum<Falloff>(module, "Falloff", "enum.Enum", "How influence fades with distance.")
      .value("linear", Falloff::kLinear)
      .value("inverse", Falloff::kInverse)
      .value("gaussian", Falloff::kGaussian)
      .value("constant", Falloff::kConstant)
      .finalize();
  py::native_enum<Combine>(module, "Combine", "enum.Enum", "How sources merge in a cell.")
      .value("sum", Combine::kSum)
      .value("max", Combine::kMax)
      .finalize();
  module.def("lowest_cells", LowestCells, "grid"_a, "positions"_a, "radius"_a, "cell_size"_a,
             "origin"_a,
             "The centre of the lowest cell near each point, or NaN; lengths are in world units.");
  module.def("sample_grid", Sample, "grid"_a, "points"_a, "cell_size"_a, "origin"_a,
             "A grid's value at each point, blended between cell centres, in world units.");
  module.def("empty_grid", EmptyGrid, "height"_a, "width"_a, "A float32 grid of any values.");
  module.attr("MAX_INFLUENCE_CELLS") = kMaxGridCells;
  module.def("influence", Influence, "grid"_a.noconvert(), "positions"_a, "strength"_a, "radius"_a,
             "falloff"_a, "combine"_a, "cell_size"_a, "origin"_a, "snap"_a, "keep"_a,
             "Write an influence grid; lengths are in world units.");
}

const Binder kBinder(Row::kKernels, BindInfluence);

}  // namespace
}  // namespace agmen::python
