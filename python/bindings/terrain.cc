#include "agmen/space/terrain.h"

#include <algorithm>
#include <optional>

#include "agmen/core/error.h"
#include "agmen/core/snapshot.h"
#include "agmen/space/free_points.h"
#include "arrays.h"

namespace agmen::python {
namespace {

using Shared = std::shared_ptr<SharedTerrain>;

GridFrame FrameOf(py::ssize_t height, py::ssize_t width, double cell_size,
                  const ArrayLike& origin) {
  const auto side = [](py::ssize_t cells) {
    return static_cast<int32_t>(std::clamp<py::ssize_t>(cells, 0, kMaxGridCells + 1));
  };
  const GridFrame frame{side(width), side(height), cell_size, ToPoint(origin, "origin")};
  frame.Validate();
  return frame;
}

Shared FromCost(const ArrayLike& cost, double cell_size, const ArrayLike& origin) {
  if (py::isinstance<py::array>(cost)) {  // Refuses too many cells before they are converted.
    const py::array given(cost);
    if (given.ndim() == 2) FrameOf(given.shape(0), given.shape(1), cell_size, origin);
  }
  const Array<float> grid = ToNumbers<float>(cost, "cost");
  Require(grid.ndim() == 2, "cost must be a 2D grid, got ", grid.ndim(), " dimensions");
  const GridFrame frame = FrameOf(grid.shape(0), grid.shape(1), cell_size, origin);
  return std::make_shared<SharedTerrain>(Terrain(frame, {grid.data(), grid.data() + grid.size()}));
}

std::vector<Segment> ToSegments(const ArrayLike& ends) {
  const Points points(ends, "walls");
  std::vector<Segment> segments(points.size() / 2);
  for (size_t i = 0; i < segments.size(); ++i) {
    segments[i] = {points.span()[2 * i], points.span()[2 * i + 1]};
  }
  return segments;
}

Shared FromOutline(const ArrayLike& ends, py::ssize_t height, py::ssize_t width, double cell_size,
                   const ArrayLike& origin) {
  return std::make_shared<SharedTerrain>(
      Terrain::FromOutline(FrameOf(height, width, cell_size, origin), ToSegments(ends)));
}

void Edit(SharedTerrain& self, const Array<int32_t>& cells, const ArrayLike& cost,
          const std::optional<ArrayLike>& outline) {
  const std::vector<float> costs = OneOrEach<float>(cost, cells.size(), "cost");
  self.Edit([&](Terrain& terrain) {
    if (outline) terrain.SetOutline(ToSegments(*outline));
    terrain.SetCost({cells.data(), costs.size()}, costs);
  });
}

auto WallEnds(const SharedTerrain& self) {
  std::vector<Vec2> ends;
  for (const Segment& wall : self.current()->WallSegments()) {
    ends.insert(ends.end(), {wall.from, wall.to});
  }
  const py::ssize_t count = std::ssize(ends) / 2;
  return ToArray(std::move(ends), {count, 2});
}

auto Contains(const SharedTerrain& self, const ArrayLike& positions) {
  const Points points(positions, "points");
  const auto terrain = self.current();
  py::array_t<bool> inside(static_cast<py::ssize_t>(points.size()));
  std::ranges::transform(points.span(), inside.mutable_data(),
                         [&](Vec2 point) { return terrain->Contains(point); });
  return inside;
}

auto DrawFreePoints(const SharedTerrain& self, int64_t count, double radius, uint64_t seed,
                    const Array<uint8_t>& allowed) {
  const std::span<const uint8_t> cells(allowed.data(), allowed.size());
  return ToArray(
      WithoutGil([&] { return FreePoints(*self.current(), count, radius, seed, cells); }));
}

py::bytes Pickle(const SharedTerrain& self) {
  Terrain terrain = *self.current();
  return WriteSnapshot("Terrain", [&](Archive& archive) { archive(terrain); });
}

Shared Unpickle(const py::bytes& bytes) {
  Terrain terrain;
  ReadSnapshot(std::string_view(bytes), "Terrain", [&](Archive& archive) { archive(terrain); });
  return std::make_shared<SharedTerrain>(std::move(terrain));
}

void BindTerrain(py::module_& module) {
  module.attr("MAX_GRID_CELLS") = kMaxGridCells;
  py::classh<SharedTerrain>(module, "Terrain")
      .def(py::init(&FromCost), "cost"_a, "cell_size"_a, "origin"_a)
      .def(py::init(&FromOutline), "wall_ends"_a, "height"_a, "width"_a, "cell_size"_a, "origin"_a)
      .def(py::init([](Shared same) { return same; }), py::arg("same").none(false))
      .def(py::pickle(&Pickle, &Unpickle))
      .def_property_readonly(
          "cost",
          [](const SharedTerrain& self) {
            const auto terrain = self.current();
            return CopyToArray(terrain->cost(), {terrain->frame().height, terrain->frame().width});
          },
          "A copy of the cost per metre in each cell, indexed [y, x]; inf is blocked.")
      .def_property_readonly(
          "shape",
          [](const SharedTerrain& self) {
            const GridFrame frame = self.current()->frame();
            return std::pair(frame.height, frame.width);
          },
          "(height, width) in cells.")
      .def_property_readonly(
          "cell_size", [](const SharedTerrain& self) { return self.current()->frame().cell_size; },
          "The side of a cell in metres.")
      .def_property_readonly(
          "origin",
          [](const SharedTerrain& self) {
            const Vec2 origin = self.current()->frame().origin;
            return std::pair(origin.x, origin.y);
          },
          "(x, y) in metres of the outer corner of cell [0, 0].")
      .def_property_readonly(
          "version", [](const SharedTerrain& self) { return self.current()->version(); },
          "A number that rises with each edit.")
      .def_property_readonly(
          "has_outline", [](const SharedTerrain& self) { return self.current()->has_outline(); },
          "Whether the walls are exact polygons, which the cells only approximate.")
      .def_property_readonly(
          "walls", WallEnds,
          "(n, 2, 2) ends of the wall segments in metres, with walkable ground on their left.")
      .def("contains", Contains, "points"_a, "Whether each (x, y) is on walkable ground.")
      .def("_edit", Edit, "cells"_a, "cost"_a, "outline"_a)
      .def("_free_points", DrawFreePoints, "count"_a, "radius"_a, "seed"_a, "allowed"_a);
}

const Binder kBinder(Row::kSpace, BindTerrain);

}  // namespace
}  // namespace agmen::python
