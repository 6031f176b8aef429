#include "agmen/space/neighbors.h"

#include "arrays.h"
#include "binding.h"

namespace agmen::python {

template <>
inline constexpr bool kGuarded<NeighborSearch> = true;

namespace {

using OptionalArray = std::optional<ArrayLike>;

template <class Ask>
auto Query(NeighborSearch& search, const OptionalArray& queries, const Ask& ask) {
  std::optional<Points> points;
  if (queries && !queries->is_none()) points.emplace(*queries, "queries");
  return WithoutGil(
      search, [&] { return ask(points ? NeighborSearch::Queries(points->span()) : std::nullopt); });
}

auto Count(NeighborSearch& self, const OptionalArray& queries, double radius) {
  return ToArray(Query(self, queries, [&](auto from) { return self.Count(from, radius); }));
}

auto Within(NeighborSearch& self, const OptionalArray& queries, double radius) {
  NeighborLists lists = Query(self, queries, [&](auto from) { return self.Within(from, radius); });
  return std::pair(ToArray(std::move(lists.offsets)), ToArray(std::move(lists.indices)));
}

auto Pairs(NeighborSearch& self, double radius) {
  return ToArray(WithoutGil(self, [&] { return self.Pairs(radius); }));
}

auto Nearest(NeighborSearch& self, const OptionalArray& queries, int64_t k, double max_distance) {
  NearestNeighbors found =
      Query(self, queries, [&](auto from) { return self.Nearest(from, k, max_distance); });
  const std::vector<py::ssize_t> shape{std::ssize(found.indices) / k, k};
  return std::pair(ToArray(std::move(found.distances), shape),
                   ToArray(std::move(found.indices), shape));
}

void BindNeighbors(py::module_& module) {
  py::classh<NeighborSearch>(module, "NeighborSearch", "The native part of agmen.Neighbors.")
      .def(py::init([](const ArrayLike& positions) {
             return NeighborSearch(Points(positions, "positions"));
           }),
           "positions"_a)
      .def("__len__", [](const NeighborSearch& self) { return self.points().size(); })
      .def("points", [](const NeighborSearch& self) { return CopyToArray(self.points()); })
      .def("count", Count, "queries"_a, "radius"_a)
      .def("within", Within, "queries"_a, "radius"_a)
      .def("pairs", Pairs, "radius"_a)
      .def("nearest", Nearest, "queries"_a, "k"_a, "max_distance"_a);
}

const Binder kBinder(Row::kSpace, BindNeighbors);

}  // namespace
}  // namespace agmen::python
