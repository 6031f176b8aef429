#include "agmen/influence/influence.h"

#include <pybind11/native_enum.h>

#include "agmen/core/error.h"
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
  return ToArray(std::move(cells));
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
             "The flat index of the lowest cell near each point; lengths are in world units.");
  module.attr("MAX_INFLUENCE_CELLS") = kMaxGridCells;
  module.def("influence", Influence, "grid"_a.noconvert(), "positions"_a, "strength"_a, "radius"_a,
             "falloff"_a, "combine"_a, "cell_size"_a, "origin"_a, "snap"_a, "keep"_a,
             "Write an influence grid; lengths are in world units.");
}

const Binder kBinder(Row::kKernels, BindInfluence);

}  // namespace
}  // namespace agmen::python
