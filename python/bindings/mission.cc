#include <algorithm>
#include <map>
#include <string>

#include "agmen/core/error.h"
#include "agmen/mission/sortie.h"
#include "arrays.h"
#include "mission_records.h"

namespace agmen::python {

/// Python's handle on a mission, which sorties share.
struct ReadMission {
  std::shared_ptr<const mission::Mission> mission;
};

template <>
inline constexpr bool kGuarded<ReadMission> = true;

namespace {

using mission::Belligerent;
using mission::Event;
using mission::Group;
using mission::Rules;
using mission::Sortie;
using mission::Unit;

using Sides = std::vector<std::pair<std::string, uint8_t>>;

ReadMission Read(const py::bytes& text, bool skip_bad_lines, const Sides& sides) {
  mission::Source source{std::string(text), skip_bad_lines};
  for (const auto& [name, side] : sides)
    source.sides.emplace_back(name, static_cast<Belligerent>(side));
  return {WithoutGil([&] { return mission::ReadMission(std::move(source)); })};
}

py::tuple SourceOf(const ReadMission& self) {
  const mission::Source& source = *self.mission->source;
  py::list sides;
  for (const auto& [name, side] : source.sides)
    sides.append(py::make_tuple(py::bytes(name), static_cast<int>(side)));
  return py::make_tuple(py::bytes(source.text), source.skip_bad_lines, sides);
}

/// One field of each item, as an array.
template <class Out, class Items, class Field>
auto Column(const Items& items, const Field& field) {
  std::vector<Out> column;
  column.reserve(items.size());
  for (const auto& item : items) column.push_back(static_cast<Out>(std::invoke(field, item)));
  return ToArray(std::move(column));
}

template <class Objects>
auto GroundPositions(const Objects& objects) {
  return Column<Vec2>(objects, [](const auto& object) { return object.pos.ground(); });
}

Sortie NewSortie(const ReadMission& read, double dt, uint64_t seed, bool damage, bool log_shots,
                 const ArrayLike& runway_ends, const std::vector<double>& rules) {
  mission::SortieSettings settings{dt, seed, damage, log_shots};
  const Points ends(runway_ends, "runways");
  for (size_t i = 0; i + 1 < ends.size(); i += 2)
    settings.runways.push_back({ends.span()[i], ends.span()[i + 1]});
  Require(rules.size() == Rules::Fields().size(), "one value is needed for each rule");
  for (size_t i = 0; i < rules.size(); ++i) settings.rules.*Rules::Fields()[i].member = rules[i];
  return WithoutGil([&] { return Sortie(read.mission, settings); });
}

py::dict DefaultRules() {
  py::dict defaults;
  for (const Rules::Field& field : Rules::Fields())
    defaults[ToStr(field.name)] = Rules().*field.member;
  return defaults;
}

py::tuple GroupColumns(const Sortie& self) {
  py::list ids;
  for (const Group& group : self.groups()) ids.append(ToStr(group.id));
  return py::make_tuple(ids, Column<uint8_t>(self.groups(), &Group::side),
                        Column<uint8_t>(self.groups(), &Group::type),
                        Column<int64_t>(self.groups(), &Group::count));
}

py::tuple EventColumns(const Sortie& self) {
  const auto& events = self.events();
  return py::make_tuple(Column<double>(events, &Event::time), Column<uint8_t>(events, &Event::kind),
                        Column<int32_t>(events, &Event::unit),
                        Column<int32_t>(events, &Event::other),
                        Column<int32_t>(events, &Event::point), GroundPositions(events),
                        Column<double>(events, [](const Event& event) { return event.pos.z; }));
}

py::array_t<float> Threat(Sortie& self, uint8_t side, bool against_air, bool with_aircraft,
                          int32_t height, int32_t width, double cell_size,
                          const ArrayLike& origin) {
  const GridFrame frame{width, height, cell_size, ToPoint(origin, "origin")};
  frame.Validate();
  std::vector<float> grid(frame.cell_count());
  const auto against = against_air ? mission::Against::kAir : mission::Against::kSurface;
  WithoutGil(self, [&] {
    self.Threat(static_cast<Belligerent>(side), against, with_aircraft, frame, grid);
  });
  return ToArray(std::move(grid), {height, width});
}

py::array_t<int32_t> Losses(Sortie& self, const std::vector<uint64_t>& seeds, double time_limit) {
  return ToArray(WithoutGil(self, [&] { return self.Losses(seeds, time_limit); }),
                 {std::ssize(seeds), std::ssize(self.groups())});
}

void BindMission(py::module_& module) {
  module.def("default_sortie_rules", DefaultRules);
  module.def("side_of_regiment", [](const py::bytes& name) {
    return static_cast<int>(mission::SideOfRegiment(std::string_view(name)));
  });
  module.attr("MAX_MISSION_BYTES") = mission::kMaxFileBytes;

  py::classh<ReadMission>(module, "ReadMission")
      .def("part", [](const ReadMission& self,
                      std::string_view name) { return MissionPart(*self.mission, name); })
      .def("source", SourceOf)
      .def("stationary_positions",
           [](const ReadMission& self) { return GroundPositions(self.mission->stationary); })
      .def("stationary_sides",
           [](const ReadMission& self) {
             return Column<uint8_t>(self.mission->stationary, &mission::Stationary::belligerent);
           })
      .def("building_positions",
           [](const ReadMission& self) { return GroundPositions(self.mission->buildings); });

  module.def("read_mission", Read);

  BindSimulation<Sortie>(module, "Sortie", "A mission being flown.")
      .def(py::init(&NewSortie))
      .def_property_readonly("done", &Sortie::done,
                             "Whether every flight has landed, been lost or run out of route, and "
                             "every column has stopped.")
      .def_property_readonly(
          "positions",
          [](const Sortie& self) { return Column<Vec2>(self.units(), &Unit::position); },
          "Each unit's (x, y) in metres.")
      .def_property_readonly(
          "heights", [](const Sortie& self) { return Column<double>(self.units(), &Unit::height); },
          "Each unit's z in metres.")
      .def_property_readonly(
          "facings", [](const Sortie& self) { return Column<Vec2f>(self.units(), &Unit::facing); },
          "The unit vector along which each moving unit points.")
      .def_property_readonly(
          "status", [](const Sortie& self) { return Column<uint8_t>(self.units(), &Unit::status); },
          "Each unit's Status.")
      .def("_run",
           [](Sortie& self, double time_limit) { WithoutGil([&] { self.Run(time_limit); }); })
      .def("_read_mission", [](const Sortie& self) { return ReadMission{self.mission()}; })
      .def("_longest_range", &Sortie::longest_range)
      .def("_group_columns", GroupColumns)
      .def("_event_columns", EventColumns)
      .def("_threat", Threat)
      .def("_losses", Losses);
}

const Binder kBinder(Row::kSimulations, BindMission);

}  // namespace
}  // namespace agmen::python
