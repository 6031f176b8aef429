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

thread_local bool searching = false;

/// WithoutGil for searches. They share this thread's scratch, so a signal handler may not start one
/// in the middle of another.
template <class Work>
auto Searching(const Work& work) {
  if (searching) throw std::runtime_error("a search cannot start in the middle of another");
  const std::unique_ptr<bool, void (*)(bool*)> mark(&(searching = true),
                                                    [](bool* flag) { *flag = false; });
  return WithoutGil(work);
}

std::unique_ptr<TerrainSearch> NewTerrainSearch(const SharedTerrain& shared,
                                                const ArrayLike& extra_cost) {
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
    RouteBatch batch = Searching([&] { return (self.*find)(from, to, option); });
    return std::tuple(ToArray(std::move(batch.points)), ToArray(std::move(batch.offsets)),
                      ToArray(std::move(batch.costs)));
  };
}

py::tuple OneRoute(const TerrainSearch& self, const ArrayLike& start, const ArrayLike& goal,
                   bool indexed) {
  const int32_t from = self.CellOf(ToPoint(start, "start"), "start");
  const int32_t to = self.CellOf(ToPoint(goal, "goal"), "goal");
  thread_local std::vector<int32_t> cells;
  const double cost = Searching([&] { return self.ExactRoute(from, to, indexed, cells); });
  py::array_t<double> points({std::ssize(cells), py::ssize_t{2}});
  const GridFrame frame = self.terrain().frame();
  std::ranges::transform(cells, reinterpret_cast<Vec2*>(points.mutable_data()),
                         [&](int32_t cell) { return frame.Center(cell); });
  return py::make_tuple(std::move(points), cost);
}

/// The searches of a terrain's latest version.
class LatestSearch {
 public:
  explicit LatestSearch(std::shared_ptr<SharedTerrain> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<TerrainSearch> Get() {
    std::shared_ptr<const Terrain> terrain = shared_->current();
    if (!search_ || &search_->terrain() != terrain.get())
      search_ = std::make_shared<TerrainSearch>(std::move(terrain));
    return search_;
  }

 private:
  std::shared_ptr<SharedTerrain> shared_;
  std::shared_ptr<TerrainSearch> search_;
};

auto Distances(const TerrainSearch& self, const ArrayLike& goals) {
  const Points points(goals, "goals");
  Require(points.size() > 0, "goals must hold at least one point");
  py::array_t<double> distance(GridShape(self));
  const std::span<double> cells(distance.mutable_data(), distance.size());
  Searching([&] { DistanceField(self.router().graph(), self.CellsOf(points, "goals"), cells); });
  return distance;
}

auto Directions(const TerrainSearch& self, const Array<double>& distance) {
  Buffer<Vec2f> directions(self.terrain().cost().size());
  const std::span<const double> cells(distance.data(), distance.size());
  Searching([&] { FlowDirections(self.router().graph(), cells, directions); });
  return ToArray(std::move(directions), GridShape(self));
}

auto Regions(const TerrainSearch& self, const ArrayLike& positions, double radius) {
  const Points points(positions, "points");
  return ToArray(Searching([&] { return self.Regions(points, radius); }));
}

auto Spread(const TerrainSearch& self, const ArrayLike& positions, const ArrayLike& strength,
            double radius, Falloff falloff, Combine combine) {
  const Points points(positions, "positions");
  const std::vector<float> strengths = OneOrEach<float>(strength, points.size(), "strength");
  std::vector<float> grid(self.terrain().cost().size());
  const auto weight = [&](double cost) {
    return static_cast<float>(FalloffWeight(falloff, cost, radius));
  };
  Searching([&] {
    SpreadInfluence(self.router().graph(), self.CellsOf(points, "positions"), strengths,
                    {radius, weight, combine == Combine::kMax}, grid);
  });
  return ToArray(std::move(grid), GridShape(self));
}

auto PlanSteps(Lrta& self, const TerrainSearch& search, const ArrayLike& start, int64_t steps) {
  const int32_t cell = search.CellOf(ToPoint(start, "start"), "start");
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
      .def("exact_route", OneRoute, "start"_a, "goal"_a, "indexed"_a)
      .def("exact_routes", Routes(&TerrainSearch::ExactRoutes), "starts"_a, "goals"_a, "indexed"_a)
      .def("smooth_routes", Routes(&TerrainSearch::SmoothRoutes), "starts"_a, "goals"_a, "radius"_a)
      .def("distances", Distances, "goals"_a)
      .def("directions", Directions, "distance"_a)
      .def("regions", Regions, "points"_a, "radius"_a)
      .def(
          "region_grid",
          [](const TerrainSearch& self, double radius) {
            return ToArray(Searching([&] { return self.RegionGrid(radius); }));
          },
          "radius"_a)
      .def("spread", Spread, "positions"_a, "strength"_a, "radius"_a, "falloff"_a, "combine"_a);

  py::classh<LatestSearch>(module, "LatestSearch", "Searches that follow a terrain's edits.")
      .def(py::init<std::shared_ptr<SharedTerrain>>(), py::arg("terrain").none(false))
      .def("get", &LatestSearch::Get)
      .def("exact_route", [](LatestSearch& self, const ArrayLike& start, const ArrayLike& goal) {
        return OneRoute(*self.Get(), start, goal, true);
      });

  py::classh<Lrta>(module, "Lrta", "The learned estimates behind agmen.navigation.Lrta.")
      .def(py::init([](const TerrainSearch& search, const ArrayLike& goal) {
             return Lrta(search.router().graph(), search.CellOf(ToPoint(goal, "goal"), "goal"));
           }),
           "search"_a, "goal"_a, py::keep_alive<1, 2>())
      .def("plan", PlanSteps, "search"_a, "start"_a, "steps"_a)
      .def(
          "recall",
          [](Lrta& self, const Array<double>& estimates) {
            self.Recall({estimates.data(), static_cast<size_t>(estimates.size())});
          },
          "estimates"_a)
      .def("estimates", [](Lrta& self) { return CopyToArray(self.estimates()); });
}

// After the kernels, whose Falloff and Combine it takes.
const Binder kBinder(Row::kCrowd, BindNavigation);

}  // namespace
}  // namespace agmen::python
