#include "agmen/crowd/crowd.h"

#include <optional>

#include "agmen/crowd/trajectory_text.h"
#include "agmen/steering/blend.h"
#include "arrays.h"

namespace agmen::python {
namespace {

using OptionalArray = std::optional<ArrayLike>;

template <class T>
std::vector<T> NoneOneOrEach(const OptionalArray& value, size_t count, const char* name) {
  return value ? OneOrEach<T>(*value, count, name) : std::vector<T>{};
}

Area ToArea(const ArrayLike& outline, int32_t location) {
  const Points corners(outline, "area");
  return {{corners.span().begin(), corners.span().end()}, location};
}

template <auto kRead>
auto Column(const Crowd& self) {
  return ToArray((self.*kRead)());
}

template <auto kRead>
py::array_t<bool> Flags(const Crowd& self) {
  return ToFlags((self.*kRead)());
}

void BindModel(py::module_& module) {
  using Model = AvoidanceModel;
  py::classh<Model>(module, "AvoidanceModel")
      .def_static("pedestrian", Model::Pedestrian)
      .def_static("conservative", Model::Conservative)
      .def_static("orca", Model::Orca)
      .def_readwrite("radius", &Model::radius)
      .def_readwrite("max_speed", &Model::max_speed)
      .def_readwrite("neighbor_distance", &Model::neighbor_distance)
      .def_readwrite("max_neighbors", &Model::max_neighbors)
      .def_readwrite("time_horizon", &Model::time_horizon)
      .def_readwrite("time_gap", &Model::time_gap)
      .def_readwrite("lane_width", &Model::lane_width)
      .def_readwrite("squeeze", &Model::squeeze)
      .def_readwrite("repulsion", &Model::repulsion)
      .def_readwrite("repulsion_range", &Model::repulsion_range)
      .def_readwrite("rear_weight", &Model::rear_weight)
      .def_readwrite("anticipation", &Model::anticipation)
      .def_readwrite("keep_right", &Model::keep_right)
      .def_readwrite("spreading", &Model::spreading)
      .def_readwrite("wall_repulsion", &Model::wall_repulsion)
      .def_readwrite("wall_range", &Model::wall_range)
      .def_readwrite("reaction_time", &Model::reaction_time);
}

using CrowdClass = py::classh<Crowd, Simulation>;

void BindCommands(CrowdClass& type) {
  type.def(
      "add",
      [](Crowd& self, const ArrayLike& positions, const OptionalArray& goal,
         const OptionalArray& radius, const OptionalArray& max_speed,
         const OptionalArray& arrival_radius, const OptionalArray& location) {
        const Points starts(positions, "positions", Crowd::kMaxAgents);
        const std::vector<Vec2> own_starts(starts.span().begin(), starts.span().end());
        const size_t count = starts.size();
        const auto goals = NoneOneOrEach<Vec2>(goal, count, "goal");
        const auto radii = NoneOneOrEach<float>(radius, count, "radius");
        const auto speeds = NoneOneOrEach<float>(max_speed, count, "max_speed");
        const auto locations = NoneOneOrEach<int64_t>(location, count, "location");
        const auto arrival_radii = NoneOneOrEach<float>(arrival_radius, count, "arrival_radius");
        return ToArray(WithoutGil(self, [&] {
          return self.Add({own_starts, goals, radii, speeds, locations, arrival_radii});
        }));
      },
      "positions"_a, "goal"_a = py::none(), "radius"_a = py::none(), "max_speed"_a = py::none(),
      py::kw_only(), "arrival_radius"_a = py::none(), "location"_a = py::none(),
      "Add agents at (n, 2) positions in metres and return their ids.\n\n"
      "Each other argument is one value or one per agent. `radius` (m) and `max_speed` (m/s) "
      "default to\n"
      "the model's, `arrival_radius` (m) to the agent's radius and `location` to 0.");
  type.def(
      "remove", [](Crowd& self, const ArrayLike& ids) { self.Remove(ToIds(ids, "ids")); }, "ids"_a,
      "Remove agents. Their ids are never used again.");
  type.def(
      "set_goals",
      [](Crowd& self, const ArrayLike& ids, const ArrayLike& goals,
         const OptionalArray& arrival_radius) {
        const auto agents = ToIds(ids, "ids");
        const auto points = OneOrEach<Vec2>(goals, agents.size(), "goals");
        const auto radii = NoneOneOrEach<float>(arrival_radius, agents.size(), "arrival_radius");
        WithoutGil(self, [&] { self.SetGoals(agents, points, radii); });
      },
      "ids"_a, "goals"_a, py::kw_only(), "arrival_radius"_a = py::none(),
      "Send agents to one goal or one each, in metres. Those who cannot get there are `stranded`.");
  type.def(
      "set_preferred_velocities",
      [](Crowd& self, const ArrayLike& ids, const ArrayLike& velocities) {
        const auto agents = ToIds(ids, "ids");
        self.SetPreferredVelocities(agents,
                                    OneOrEach<Vec2>(velocities, agents.size(), "velocities"));
      },
      "ids"_a, "velocities"_a,
      "Drive agents by velocity (m/s) in place of a goal. Avoidance and walls still apply.");
  type.def(
      "_steer",
      [](Crowd& self, const ArrayLike& ids, const steering::Blend& blend) {
        self.Steer(ToIds(ids, "ids"), blend);
      },
      "ids"_a, "blend"_a);
  type.def(
      "set_velocities",
      [](Crowd& self, const ArrayLike& ids, const ArrayLike& velocities) {
        const auto agents = ToIds(ids, "ids");
        self.SetVelocities(agents, OneOrEach<Vec2>(velocities, agents.size(), "velocities"));
      },
      "ids"_a, "velocities"_a, "Set the present velocities (m/s), as for a running start.");
  type.def(
      "set_max_speeds",
      [](Crowd& self, const ArrayLike& ids, const ArrayLike& max_speed) {
        const auto agents = ToIds(ids, "ids");
        self.SetMaxSpeeds(agents, OneOrEach<float>(max_speed, agents.size(), "max_speed"));
      },
      "ids"_a, "max_speed"_a, "Set top speeds, in m/s.");
  type.def(
      "set_positions",
      [](Crowd& self, const ArrayLike& ids, const ArrayLike& positions,
         const OptionalArray& location) {
        const auto agents = ToIds(ids, "ids");
        const auto points = OneOrEach<Vec2>(positions, agents.size(), "positions");
        const auto locations = NoneOneOrEach<int64_t>(location, agents.size(), "location");
        WithoutGil(self, [&] { self.SetPositions(agents, points, locations); });
      },
      "ids"_a, "positions"_a, py::kw_only(), "location"_a = py::none(),
      "Move agents at once, in metres. They keep their goals unless their `location` changes;\n"
      "location -1 makes them inactive.");
  type.def(
      "halt", [](Crowd& self, const ArrayLike& ids) { self.HaltAll(ToIds(ids, "ids")); }, "ids"_a,
      "Drop the agents' goals. They stand, but step aside for others.");
  type.def(
      "_add_exit",
      [](Crowd& self, const ArrayLike& outline, int32_t location) {
        return self.AddExit(ToArea(outline, location));
      },
      "outline"_a, "location"_a);
  type.def(
      "_add_source",
      [](Crowd& self, const ArrayLike& outline, int32_t location, const ArrayLike& goal,
         double rate, int64_t count, float radius, float max_speed) {
        self.AddSource(
            {ToArea(outline, location), ToPoint(goal, "goal"), rate, count, radius, max_speed});
      },
      "outline"_a, "location"_a, "goal"_a, "rate"_a, "count"_a, "radius"_a, "max_speed"_a);
}

void BindColumns(CrowdClass& type) {
  type.def("__len__", &Crowd::size)
      .def_property_readonly("ids", Column<&Crowd::Ids>,
                             "Rising. Every other array is in this order.")
      .def_property_readonly("positions", Column<&Crowd::Positions>, "(n, 2) metres.")
      .def_property_readonly("velocities", Column<&Crowd::Velocities>, "(n, 2) m/s.")
      .def_property_readonly("goals", Column<&Crowd::Goals>, "(n, 2) metres; NaN without one.")
      .def_property_readonly("headings", Column<&Crowd::Headings>, "Radians, from +x towards +y.")
      .def_property_readonly("radii", Column<&Crowd::Radii>, "Metres.")
      .def_property_readonly("max_speeds", Column<&Crowd::MaxSpeeds>, "Top speeds in m/s.")
      .def_property_readonly("locations", Column<&Crowd::Locations>,
                             "Which terrain each is on; -1 if inactive.")
      .def_property_readonly("arrived", Flags<&Crowd::ArrivedFlags>,
                             "Whether each has reached its goal, or the group round it.")
      .def_property_readonly("stranded", Flags<&Crowd::StrandedFlags>,
                             "Whether each is cut off from its goal.")
      .def_property_readonly(
          "arrivals", [](const Crowd& self) { return CopyToArray(self.arrivals()); },
          "The ids that arrived in the last tick.")
      .def(
          "_departures",
          [](const Crowd& self, size_t first) {
            const std::span<const Departure> all = self.departures();
            const std::span<const Departure> later = all.subspan(std::min(first, all.size()));
            return py::bytes(reinterpret_cast<const char*>(later.data()), later.size_bytes());
          },
          "first"_a)
      .def_property_readonly("_model", [](const Crowd& self) { return self.settings().model; })
      .def_property_readonly("_terrains", &Crowd::locations);
}

void BindCrowd(py::module_& module) {
  BindModel(module);
  module.def(
      "trajectory_lines",
      [](const ArrayLike& ids, int64_t frame, const ArrayLike& positions) {
        return py::bytes(TrajectoryLines(ToIds(ids, "ids"), frame, Points(positions, "positions")));
      },
      "ids"_a, "frame"_a, "positions"_a);
  CrowdClass type = BindSimulation<Crowd>(module, "Crowd", "The native part of agmen.Crowd.");
  type.def(py::init([](const std::vector<std::optional<std::shared_ptr<SharedTerrain>>>& terrains,
                       const AvoidanceModel& model, double dt, uint64_t seed, float slow_radius) {
             std::vector<std::shared_ptr<SharedTerrain>> locations;
             locations.reserve(terrains.size());
             for (const auto& terrain : terrains) locations.push_back(terrain.value_or(nullptr));
             return WithoutGil(
                 [&] { return Crowd(std::move(locations), {model, dt, seed, slow_radius}); });
           }),
           "terrains"_a, "model"_a, "dt"_a, "seed"_a, "slow_radius"_a);
  BindCommands(type);
  BindColumns(type);
}

const Binder kBinder(Row::kCrowd, BindCrowd);

}  // namespace
}  // namespace agmen::python
