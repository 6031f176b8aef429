#include "agmen/core/error.h"
#include "agmen/influence/falloff.h"
#include "agmen/navigation/flow_field.h"
#include "agmen/navigation/lrta.h"
#include "agmen/navigation/spread.h"
#include "agmen/navigation/terrain_search.h"
#include "arrays.h"

namespace agmen::python {

template <>
inline constexpr bool kGuarded<Lrta> = true;
template <>
inline constexpr bool kGuarded<TerrainSearch> = true;

namespace {

std::unique_ptr<TerrainSearch> NewTerrainSearch(const SharedTerrain& shared,
                                                const py::object& extra_cost) {
  if (extra_cost.is_none()) return std::make_unique<TerrainSearch>(shared.current());
  const Array<float> extra = ToNumbers<float>(extra_cost, "extra_cost");
  auto terrain = std::make_shared<Terrain>(*shared.current());
  terrain->AddCost({extra.data(), static_cast<size_t>(extra.size())});
  return std::make_unique<TerrainSearch>(std::move(terrain));
}

std::vector<py::ssize_t> GridShape(const TerrainSearch& self) {
  return {self.terrain().frame().height, self.terrain().frame().width};
}

template <class Option>
auto Routes(RouteBatch (TerrainSearch::*find)(std::span<const Vec2>, std::span<const Vec2>, Option)
                const) {
  return [find](const TerrainSearch& self, const ArrayLike& starts, const ArrayLike& goals,
                Option option) {
    const Points from(starts, "start");
    const Points to(goals, "goal");
    RouteBatch batch = WithoutGil([&] { return (self.*find)(from, to, option); });
    return std::tuple(ToArray(std::move(batch.points)), ToArray(std::move(batch.offsets)),
                      ToArray(std::move(batch.costs)));
  };
}

auto OneRoute(const TerrainSearch& self, const ArrayLike& start, const ArrayLike& goal,
              bool indexed) {
  const std::array from{ToPoint(start, "start")};
  const std::array to{ToPoint(goal, "goal")};
  const RouteBatch batch = WithoutGil([&] { return self.ExactRoutes(from, to, indexed); });
  py::array_t<double> points({std::ssize(batch.points), py::ssize_t{2}});
  std::ranges::copy(batch.points, reinterpret_cast<Vec2*>(points.mutable_data()));
  return std::pair(points, batch.costs[0]);
}

auto Distances(const TerrainSearch& self, const ArrayLike& goals) {
  const Points points(goals, "goals");
  Require(points.size() > 0, "goals must hold at least one point");
  py::array_t<double> distance(GridShape(self));
  const std::span<double> cells(distance.mutable_data(), distance.size());
  WithoutGil([&] { DistanceField(self.router().graph(), self.CellsOf(points, "goals"), cells); });
  return distance;
}

auto Directions(const TerrainSearch& self, const Array<double>& distance) {
  Buffer<Vec2f> directions(self.terrain().cost().size());
  const std::span<const double> cells(distance.data(), distance.size());
  WithoutGil([&] { FlowDirections(self.router().graph(), cells, directions); });
  return ToArray(std::move(directions), GridShape(self));
}

auto Regions(const TerrainSearch& self, const ArrayLike& positions, double radius) {
  const Points points(positions, "points");
  return ToArray(WithoutGil([&] { return self.Regions(points, radius); }));
}

auto Spread(const TerrainSearch& self, const ArrayLike& positions, const ArrayLike& strength,
            double radius, Falloff falloff, Combine combine) {
  const Points points(positions, "positions");
  const std::vector<float> strengths = OneOrEach<float>(strength, points.size(), "strength");
  std::vector<float> grid(self.terrain().cost().size());
  const auto weight = [&](double cost) {
    return static_cast<float>(FalloffWeight(falloff, cost, radius));
  };
  WithoutGil([&] {
    SpreadInfluence(self.router().graph(), self.CellsOf(points, "positions"), strengths,
                    {radius, weight, combine == Combine::kMax}, grid);
  });
  return ToArray(std::move(grid), GridShape(self));
}

int32_t CellOf(const TerrainSearch& search, const ArrayLike& point, const char* name) {
  return search.CellsOf(std::array{ToPoint(point, name)}, name)[0];
}

auto PlanSteps(Lrta& self, const TerrainSearch& search, const ArrayLike& start, int64_t steps) {
  const int32_t cell = CellOf(search, start, "start");
  std::vector<int32_t> cells;
  if (search.router().Region(cell) == search.router().Region(self.goal())) {
    WithoutGil(self, [&] { self.Plan(cell, steps, cells); });
  }
  std::vector<Vec2> points(cells.size());
  std::ranges::transform(cells, points.begin(),
                         [&](int32_t step) { return search.terrain().frame().Center(step); });
  return ToArray(std::move(points));
}

void BindNavigation(py::module_& module) {
  py::classh<TerrainSearch>(module, "TerrainSearch", "Searches over one version of a terrain.")
      .def(py::init(&NewTerrainSearch), "terrain"_a, "extra_cost"_a)
      .def("is_current",
           [](const TerrainSearch& self, const SharedTerrain& shared) {
             return &self.terrain() == shared.current().get();
           })
      .def("exact_route", OneRoute, "start"_a, "goal"_a, "indexed"_a)
      .def("exact_routes", Routes(&TerrainSearch::ExactRoutes), "starts"_a, "goals"_a, "indexed"_a)
      .def("smooth_routes", Routes(&TerrainSearch::SmoothRoutes), "starts"_a, "goals"_a, "radius"_a)
      .def("distances", Distances, "goals"_a)
      .def("directions", Directions, "distance"_a)
      .def("regions", Regions, "points"_a, "radius"_a)
      .def(
          "region_grid",
          [](const TerrainSearch& self, double radius) {
            return ToArray(WithoutGil([&] { return self.RegionGrid(radius); }));
          },
          "radius"_a)
      .def("spread", Spread, "positions"_a, "strength"_a, "radius"_a, "falloff"_a, "combine"_a);

  py::classh<Lrta>(module, "Lrta", "The learned estimates behind agmen.navigation.Lrta.")
      .def(py::init([](const TerrainSearch& search, const ArrayLike& goal) {
             return Lrta(search.router().graph(), CellOf(search, goal, "goal"));
           }),
           "search"_a, "goal"_a, py::keep_alive<1, 2>())
      .def("plan", PlanSteps, "search"_a, "start"_a, "steps"_a)
      .def("estimates", [](Lrta& self) { return CopyToArray(self.estimates()); });
}

// After the kernels, whose Falloff and Combine it takes.
const Binder kBinder(Row::kCrowd, BindNavigation);

}  // namespace
}  // namespace agmen::python
