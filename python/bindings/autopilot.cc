// The native half of agmen.autopilot. It deals in ids and codes, and holds no Python object, so
// that the garbage collector sees every reference between a world and its users' functions.
#include <optional>

#include "agmen/autopilot/world.h"
#include "agmen/core/error.h"
#include "agmen/core/snapshot.h"
#include "arrays.h"

namespace agmen::python {
namespace {

using namespace autopilot;
using WorldClass = py::classh<World, Simulation>;

std::vector<CharacterId> IdsOf(const ArrayLike& ids) { return ToIds(ids, "ids"); }

template <class Item>
std::vector<Item> ToVector(std::span<const Item> items) {
  return {items.begin(), items.end()};
}

std::vector<Spot> ToSpots(const ArrayLike& locations, const ArrayLike& points, size_t count) {
  const auto where = OneOrEach<int64_t>(locations, count, "location");
  const auto at = OneOrEach<Vec2>(points, count, "positions");
  std::vector<Spot> spots(count);
  for (size_t i = 0; i < count; ++i) spots[i] = {static_cast<LocationId>(where[i]), at[i]};
  return spots;
}

/// Calls a method of the Python object that `world` is the native part of.
template <class... Args>
py::object CallOwner(World& world, const char* method, const Args&... args) {
  const py::object owner = py::cast(&world, py::return_value_policy::reference);
  return owner.attr(method)(args...);
}

void TakeCodes(const py::object& answer, std::span<int32_t> codes) {
  const auto values = OneOrEach<int64_t>(answer, codes.size(), "the answer");
  for (size_t i = 0; i < codes.size(); ++i) codes[i] = static_cast<int32_t>(values[i]);
}

void CallOne(World& world, std::span<const CharacterId> ids, std::span<State> states,
             const Arguments& arguments) {
  const py::gil_scoped_acquire held;
  const ActionId action = world.ActionOf(ids[0]);
  states[0] =
      CallOwner(world, "_call_one", action, ids[0], states[0], arguments.payload).cast<State>();
}

void CallMany(World& world, std::span<const CharacterId> ids, std::span<State> states,
              const Arguments& arguments) {
  const py::gil_scoped_acquire held;
  TakeCodes(CallOwner(world, "_call_many", world.ActionOf(ids[0]), CopyToArray(ids),
                      CopyToArray<State>(states), arguments.payload),
            states);
}

void CallPolicy(World& world, std::span<const CharacterId> ids, std::span<ActionId> actions) {
  const py::gil_scoped_acquire held;
  TakeCodes(CallOwner(world, "_call_policy", CopyToArray(ids)), actions);
}

/// Binds a method that takes ids first.
template <class Result, class... Args>
void DefBatch(WorldClass& type, const char* name, Result (World::*method)(Ids, Args...)) {
  type.def(name, [method](World& self, const ArrayLike& ids, Args... args) {
    if constexpr (std::is_void_v<Result>) {
      (self.*method)(IdsOf(ids), args...);
    } else {
      return ToArray((self.*method)(IdsOf(ids), args...));
    }
  });
}

/// Binds a reader of one value per character.
template <class Read>
void DefColumn(WorldClass& type, const char* name, Read read) {
  type.def(name, [read](const World& self, const ArrayLike& ids) {
    const auto chosen = IdsOf(ids);
    self.RequireCharacters(chosen);
    std::vector<decltype(std::invoke(read, self, 0))> values(chosen.size());
    for (size_t i = 0; i < chosen.size(); ++i) values[i] = std::invoke(read, self, chosen[i]);
    return ToArray(std::move(values));
  });
}

void BindValues(py::module_& module) {
  module.attr("STANDARD_ACTIONS") = kStandardActionNames;
  module.attr("MAX_CHARACTERS") = kMaxCharacters;

  py::classh<Settings>(module, "WorldSettings")
      .def(py::init())
      .def_readwrite("seed", &Settings::seed)
      .def_readwrite("avoidance", &Settings::avoidance)
      .def_readwrite("dt", &Settings::dt)
      .def_readwrite("walk_speed", &Settings::walk_speed)
      .def_readwrite("run_speed", &Settings::run_speed)
      .def_readwrite("exit_length", &Settings::exit_length)
      .def_readwrite("seat_approach", &Settings::seat_approach)
      .def_readwrite("talk_distance", &Settings::talk_distance)
      .def_readwrite("home_stroll", &Settings::home_stroll)
      .def_readwrite("home_stay", &Settings::home_stay)
      .def_readwrite("failure_pause", &Settings::failure_pause)
      .def_readwrite("jam_patience", &Settings::jam_patience)
      .def_readwrite("decisions_per_tick", &Settings::decisions_per_tick);

  py::classh<Arguments>(module, "ActionArguments")
      .def(py::init())
      .def_readwrite("locations", &Arguments::locations)
      .def_readwrite("run", &Arguments::run)
      .def_readwrite("turn_at_the_end", &Arguments::turn_at_the_end)
      .def_readwrite("to", &Arguments::to)
      .def_readwrite("min_dist", &Arguments::min_dist)
      .def_readwrite("max_dist", &Arguments::max_dist)
      .def_readwrite("keep_dist", &Arguments::keep_dist)
      .def_readwrite("payload", &Arguments::payload);

  py::classh<Call>(module, "ActionCall")
      .def(py::init([](ActionId action, const std::optional<Arguments>& arguments, State state) {
        return Call{action, arguments ? std::make_shared<Arguments>(*arguments) : nullptr, state};
      }))
      .def_readonly("action", &Call::action)
      .def_readonly("state", &Call::state)
      .def_property_readonly(
          "payload", [](const Call& self) { return self.arguments ? self.arguments->payload : 0; });

  py::classh<IdList>(module, "IdList").def(py::init());
}

void BindRules(py::module_& module) {
  using Entry = std::tuple<std::string, ActionId, double, double, double>;
  py::classh<Rules>(module, "ActionRules")
      .def(py::init())
      .def(py::pickle(
          [](Rules& self) {
            return py::bytes(WriteSnapshot("rules", [&](Archive& archive) { archive(self); }));
          },
          [](const py::bytes& bytes) {
            Rules rules;
            ReadSnapshot(std::string_view(bytes), "rules",
                         [&](Archive& archive) { archive(rules); });
            return rules;
          }))
      .def_static("standard", [] { return Rules::Standard(); })
      .def("copy", [](const Rules& self) { return self; })
      .def("set_action", &Rules::SetAction)
      .def("set_cooldown", &Rules::SetCooldown)
      .def("set_random_param", &Rules::SetRandomParam)
      .def("code",
           [](const Rules& self, std::string_view name) { return self.EntryNamed(name).action; })
      .def("range",
           [](const Rules& self, std::string_view name) {
             return std::pair(self.ParamNamed(name).low, self.ParamNamed(name).high);
           })
      .def("recode", &Rules::Recode)
      .def_property_readonly(
          "entries",
          [](const Rules& self) {
            std::vector<Entry> entries;
            entries.reserve(self.entries.size());
            for (const auto& [name, action, low, high, cooldown] : self.entries) {
              entries.emplace_back(name, action, low, high, cooldown);
            }
            return entries;
          })
      .def_readwrite("allow", &Rules::allow)
      .def_readwrite("block", &Rules::block);
}

void BindMap(WorldClass& type) {
  type.def("_location_names", [](const World& self) { return ToVector(self.location_names()); })
      .def("_terrains", [](const World& self) { return self.crowd().locations(); })
      .def("_places",
           [](const World& self) {
             py::list places;
             for (const auto& [name, location, low, high] : self.places()) {
               places.append(py::make_tuple(name, location, low.x, low.y, high.x, high.y));
             }
             return places;
           })
      .def("_exits",
           [](const World& self) {
             py::list exits;
             for (const auto& [from, to, banned] : self.exits()) {
               exits.append(py::make_tuple(from, to, banned));
             }
             return exits;
           })
      .def("_seats",
           [](const World& self) {
             std::vector<double> rows;
             for (SeatId id = 0; const Seat& seat : self.seats()) {
               rows.insert(rows.end(), {static_cast<double>(seat.spot.location), seat.spot.point.x,
                                        seat.spot.point.y, seat.heading, seat.usable ? 1.0 : 0.0,
                                        static_cast<double>(self.SeatHolder(id++))});
             }
             return ToArray(std::move(rows), {std::ssize(self.seats()), 6});
           })
      .def("_seat_count", [](const World& self) { return self.seats().size(); })
      .def("_add_place",
           [](World& self, const std::string& name, LocationId location, const ArrayLike& low,
              const ArrayLike& high) {
             return self.AddPlace({name, location, ToPoint(low, "rect"), ToPoint(high, "rect")});
           })
      .def("_add_exit", &World::AddExit)
      .def("_add_seats",
           [](World& self, LocationId location, const ArrayLike& positions,
              const ArrayLike& heading, bool usable) {
             const Points points(positions, "positions", kMaxCharacters);
             const auto headings = OneOrEach<float>(heading, points.size(), "headings");
             std::vector<Seat> seats(points.size());
             for (size_t i = 0; i < seats.size(); ++i) {
               seats[i] = {{location, points.span()[i]}, headings[i], usable};
             }
             return self.AddSeats(seats);
           })
      .def("_set_seats_usable",
           [](World& self, const ArrayLike& seats, bool usable) {
             self.SetSeatUsable(ToIds(seats, "seats"), usable);
           })
      .def("_set_exit_banned", &World::SetExitBanned)
      .def(
          "prepare", [](World& self) { WithoutGil(self, [&] { self.Prepare(); }); },
          "Build the routing tables now, rather than when they are first needed.")
      .def("_random_free_point",
           [](World& self, const std::vector<LocationId>& locations, CharacterId drawer) {
             const auto spot = self.RandomFreePoint(locations, drawer);
             return spot ? std::optional(std::tuple(spot->location, spot->point.x, spot->point.y))
                         : std::nullopt;
           });
  DefBatch(type, "_set_exit_allowed", &World::SetExitAllowed);
}

void BindBodies(WorldClass& type) {
  type.def("_add",
           [](World& self, size_t count, const ArrayLike& locations, const ArrayLike& positions) {
             return ToArray(self.Add(ToSpots(locations, positions, count)));
           })
      .def("_contains", &World::Contains)
      .def("_require",
           [](const World& self, const ArrayLike& ids) { self.RequireCharacters(IdsOf(ids)); })
      .def("_count", [](const World& self) { return self.crowd().size(); })
      .def("_ids", [](const World& self) { return ToArray(self.crowd().Ids()); })
      .def("_all_positions", [](const World& self) { return ToArray(self.crowd().Positions()); })
      .def("_teleport",
           [](World& self, const ArrayLike& ids, const ArrayLike& locations,
              const ArrayLike& points) {
             const auto chosen = IdsOf(ids);
             self.Teleport(chosen, ToSpots(locations, points, chosen.size()));
           })
      .def("_set_headings",
           [](World& self, const ArrayLike& ids, const ArrayLike& headings) {
             const auto chosen = IdsOf(ids);
             self.SetHeadings(chosen, OneOrEach<float>(headings, chosen.size(), "headings"));
           })
      .def("_move_to", [](World& self, const ArrayLike& ids, const ArrayLike& locations,
                          const ArrayLike& points, bool run, bool force) {
        const auto chosen = IdsOf(ids);
        return ToArray(self.MoveTo(chosen, ToSpots(locations, points, chosen.size()), run, force));
      });
  DefBatch(type, "_remove", &World::Remove);
  DefBatch(type, "_halt", &World::Halt);

  using Id = CharacterId;
  DefColumn(type, "_positions", [](const World& self, Id id) { return self.crowd().Position(id); });
  DefColumn(type, "_velocities",
            [](const World& self, Id id) { return self.crowd().Velocity(id); });
  DefColumn(type, "_headings", [](const World& self, Id id) { return self.crowd().Heading(id); });
  DefColumn(type, "_locations", [](const World& self, Id id) { return self.crowd().Location(id); });
  DefColumn(type, "_poses",
            [](const World& self, Id id) { return static_cast<int8_t>(self.PoseOf(id)); });
  DefColumn(type, "_automatic",
            [](const World& self, Id id) -> uint8_t { return self.IsAuto(id); });
  DefColumn(type, "_interruptable",
            [](const World& self, Id id) -> uint8_t { return self.IsInterruptable(id); });
  DefColumn(type, "_actions", &World::ActionOf);
  DefColumn(type, "_states", &World::StateOf);
  DefColumn(type, "_held_seats", &World::SeatOf);
  DefColumn(type, "_partners", &World::PartnerOf);
}

void BindActionSets(WorldClass& type) {
  type.def("_set_actions",
           [](World& self, const ArrayLike& ids, const Rules& rules, const SharedList& places,
              const SharedList& friends, std::pair<LocationId, PlaceId> home,
              const std::vector<Call>& queue) {
             self.SetActions(IdsOf(ids),
                             {rules, places, friends, {home.first, home.second}, queue});
           })
      .def("_edit_rules",
           [](World& self, const ArrayLike& ids, const py::function& edit) {
             self.EditRules(IdsOf(ids),
                            [&](Rules& rules) { rules = edit(Rules(rules)).cast<Rules>(); });
           })
      .def("_rules", [](const World& self, CharacterId id) { return self.RulesOf(id); })
      .def("_code", [](const World& self, CharacterId id,
                       std::string_view name) { return self.RulesOf(id).EntryNamed(name).action; })
      .def("_interesting_places", &World::InterestingPlacesOf)
      .def("_friends", &World::FriendsOf)
      .def("_read_list", [](const World& /*guard*/, const IdList& list) { return list.ids; })
      .def("_write_list", [](World& /*guard*/, IdList& list,
                             const ArrayLike& ids) { list.ids = ToIds(ids, "the list"); })
      .def("_give_lists",
           [](World& self, const ArrayLike& ids, const Array<int64_t>& rows, bool of_friends) {
             const auto chosen = IdsOf(ids);
             self.RequireCharacters(chosen);
             Require(rows.ndim() == 2 && rows.shape(0) == std::ssize(chosen),
                     "there must be one row for each of ", chosen.size(), " characters");
             for (size_t i = 0; i < chosen.size(); ++i) {
               const int64_t* row = rows.data() + i * rows.shape(1);
               const auto list = std::make_shared<IdList>(IdList{{row, row + rows.shape(1)}});
               std::erase(list->ids, kNone);
               of_friends ? self.SetFriends(chosen[i], list)
                          : self.SetInterestingPlaces(chosen[i], list);
             }
           })
      .def("_home",
           [](const World& self, CharacterId id) {
             return std::pair(self.HomeOf(id).location, self.HomeOf(id).door);
           })
      .def("_set_homes",
           [](World& self, const ArrayLike& ids,
              const std::vector<std::pair<LocationId, PlaceId>>& pairs) {
             std::vector<Home> homes;
             homes.reserve(pairs.size());
             for (const auto& [location, door] : pairs) homes.push_back({location, door});
             self.SetHomes(IdsOf(ids), homes);
           })
      .def("_queue", [](const World& self, CharacterId id) { return ToVector(self.QueueOf(id)); })
      .def("_set_queue", [](World& self, const ArrayLike& ids,
                            const std::vector<Call>& queue) { self.SetQueue(IdsOf(ids), queue); })
      .def("_draw_param", &World::DrawParam);
  // Equal for characters whose rules are equal.
  DefColumn(type, "_rules_keys", [](const World& self, CharacterId id) {
    return reinterpret_cast<intptr_t>(&self.RulesOf(id));
  });
  DefBatch(type, "_set_interesting_places", &World::SetInterestingPlaces);
  DefBatch(type, "_set_friends", &World::SetFriends);
  DefBatch(type, "_enqueue", &World::Enqueue);
}

void BindLifeCycle(WorldClass& type) {
  DefBatch(type, "_set_auto", &World::SetAuto);
  DefBatch(type, "_set_interruptable", &World::SetInterruptable);
  DefBatch(type, "_start", &World::Start);
  DefBatch(type, "_stop", &World::Stop);
  DefBatch(type, "_start_random", &World::StartRandom);
  DefBatch(type, "_update", &World::Update);
  DefBatch(type, "_sleep", &World::Sleep);
  type.def("_call_standard", &World::CallStandard)
      .def("_define",
           [](World& self, const std::string& name, bool batched) {
             return self.Define({name, batched ? CallMany : CallOne, batched});
           })
      .def("_provide",
           [](World& self, ActionId action, bool batched) {
             self.Provide(action, batched ? CallMany : CallOne, batched);
           })
      .def("_use_policy",
           [](World& self, bool on) { self.SetPolicy(on ? Policy(CallPolicy) : Policy()); })
      .def("_state_named", &World::StateNamed)
      .def("_state_names", [](const World& self) { return ToVector(self.state_names()); })
      .def("_action_names", &World::ActionNames)
      .def("_in_callback", &World::in_callback)
      .def("_references",
           [](World& self, bool forget_unused) {
             const auto found = forget_unused ? self.ForgetUnused() : self.FindReferences();
             return std::pair(found.custom_actions, found.payloads);
           })
      .def("_tallies", [](const World& self) {
        py::list rows;
        for (const auto& [completed, failed, interrupted, ticks] : self.Tallies()) {
          rows.append(py::make_tuple(completed, failed, interrupted, ticks));
        }
        return rows;
      });
}

void BindAutopilot(py::module_& module) {
  BindValues(module);
  BindRules(module);
  WorldClass type = BindSimulation<World>(module, "World", "The native part of agmen.World.");
  type.def(py::init([](const std::vector<std::string>& names,
                       const std::vector<std::shared_ptr<SharedTerrain>>& terrains,
                       const Settings& settings) {
        std::vector<Location> locations;
        locations.reserve(names.size());
        for (size_t i = 0; i < names.size(); ++i) locations.push_back({names[i], terrains.at(i)});
        return WithoutGil([&] { return World(std::move(locations), settings); });
      }))
      .def(
          "get_game_time", &World::game_time,
          "Seconds on the clock that timers read. Inside a tick it is the time at that tick's end.")
      .def_property_readonly(
          "radius", [](const World& self) { return self.crowd().default_radius(); },
          "A character's body radius in metres.")
      .def_property_readonly(
          "route_waits", [](const World& self) { return CopyToArray(self.crowd().route_waits()); },
          "Routes planned so far, by the ticks that each waited; the last entry is that many or "
          "more.")
      .def_property(
          "_attachment", [](World& self) { return py::bytes(self.attachment()); },
          [](World& self, const py::bytes& bytes) { self.attachment() = bytes; });
  BindMap(type);
  BindBodies(type);
  BindActionSets(type);
  BindLifeCycle(type);
}

const Binder kBinder(Row::kSimulations, BindAutopilot);

}  // namespace
}  // namespace agmen::python
