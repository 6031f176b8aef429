#include "agmen/battle/battle.h"

#include <optional>
#include <vector>

#include "agmen/battle/play.h"
#include "agmen/core/buffer.h"
#include "agmen/core/error.h"
#include "arrays.h"

namespace agmen::python {
namespace {

using namespace agmen::battle;
using Field = std::shared_ptr<const Battlefield>;

// One value for each living unit: team 0's by slot, then team 1's.
template <class Read>
auto UnitColumn(Read read) {
  return [read](const Battle& self) {
    std::vector<decltype(read(self, 0, 0))> values;
    values.reserve(self.army(0).living.size() + self.army(1).living.size());
    for (int team = 0; team < kTeams; ++team) {
      for (const int32_t slot : self.army(team).living) values.push_back(read(self, team, slot));
    }
    return ToArray(std::move(values));
  };
}

template <class Out, class Member>
auto UnitField(Member Unit::* member) {
  return UnitColumn([member](const Battle& self, int team, int32_t slot) {
    return static_cast<Out>(self.army(team).units[slot].*member);
  });
}

template <class Member>
auto ArmyField(Member Army::* member) {
  return [member](const Battle& self) {
    return py::array(py::cast(std::array{self.army(0).*member, self.army(1).*member}));
  };
}

void BindUnits(py::classh<Battle, Simulation>& battle) {
  battle
      .def_property_readonly(
          "positions", UnitColumn([](const Battle& self, int team, int32_t slot) {
            return self.model().InFrame(team, self.army(team).units[slot].position);
          }),
          "(n, 2) in cells, for the living: team 0's by slot, then team 1's.")
      .def_property_readonly("teams",
                             UnitColumn([](const Battle&, int team, int32_t) { return team; }),
                             "Each unit's team, 0 or 1.")
      .def_property_readonly("slots",
                             UnitColumn([](const Battle&, int, int32_t slot) { return slot; }),
                             "Each unit's slot in its team, which it keeps for life.")
      .def_property_readonly("types", UnitField<int32_t>(&Unit::type),
                             "0 melee, 1 ranged, 2 scout, 3 artillery.")
      .def_property_readonly("hp", UnitField<int32_t>(&Unit::hp), "Each unit's health points.")
      .def_property_readonly("strategies", UnitField<int32_t>(&Unit::strategy),
                             "0 def_base, 1 atk_base, 2 def_half, 3 atk_half, 4 none yet.")
      .def_property_readonly(
          "triggers", UnitField<int32_t>(&Unit::trigger),
          "What each acted on last: 0 orders, 1 alarm, 2 wounds, 3 sight, 4 siege.")
      .def_property_readonly("targets", UnitField<int32_t>(&Unit::target),
                             "The enemy slot that each is fighting, or -1.");
}

void BindArmies(py::classh<Battle, Simulation>& battle) {
  battle.def_property_readonly("base_hp", ArmyField(&Army::base_hp), "Health points, by team.")
      .def_property_readonly("gold", ArmyField(&Army::gold), "Unspent gold, by team.")
      .def_property_readonly("scores", ArmyField(&Army::scores), "From 0 to 1, [team, strategy].")
      .def_property_readonly("quotas", ArmyField(&Army::quotas), "Units, [team, strategy].")
      .def_property_readonly("recruited", ArmyField(&Army::recruited),
                             "Units so far, the opening army included, [team, type].")
      .def_property_readonly("units_lost", ArmyField(&Army::lost), "Units killed, by their team.");
}

py::array_t<float> Influence(Battle& self, int team, int layer, int64_t coarseness) {
  Require(layer >= 0 && layer <= static_cast<int>(Layer::kRangedThreat), "unknown layer");
  Require(coarseness >= 1 && coarseness <= 1024, "cell_size must be from 1 to 1024, got ",
          coarseness);
  const GridFrame fine = self.influence_frame();
  const auto step = static_cast<int32_t>(coarseness);
  const GridFrame frame{(fine.width + step - 1) / step, (fine.height + step - 1) / step,
                        1.0 * step};
  Buffer<float> grid(frame.cell_count());
  WithoutGil(self, [&] { self.Influence(team, static_cast<Layer>(layer), 0, frame, grid); });
  return ToArray(std::move(grid), {frame.height, frame.width});
}

void SetUnits(Battle& self, int team, const ArrayLike& positions, const ArrayLike& types,
              const ArrayLike& hp) {
  const Points points(positions, "positions", kMaxArmy);
  const auto type_numbers = OneOrEach<int64_t>(types, points.size(), "types");
  const auto health = OneOrEach<int64_t>(hp, points.size(), "hp");
  std::vector<Placement> units(points.size());
  for (size_t i = 0; i < units.size(); ++i) {
    Setting{"types", 0, kUnitTypes - 1}.Check(static_cast<double>(type_numbers[i]));
    Setting{"hp", 0, 1e6}.Check(static_cast<double>(health[i]));
    units[i] = {static_cast<UnitType>(type_numbers[i]),
                self.model().InFrame(team, points.span()[i]), static_cast<int32_t>(health[i])};
  }
  self.SetUnits(team, units);
}

py::dict PlayPairings(const Field& field, const PerTeam<int32_t>& caps, double dt,
                      const std::vector<std::pair<ParamVector, ParamVector>>& vectors,
                      int64_t matches, int64_t first_match, uint64_t seed, bool swap_sides) {
  const Model model(field, {caps, dt});
  std::vector<Pairing> pairings;
  pairings.reserve(vectors.size());
  for (const auto& [player, opponent] : vectors) {
    pairings.push_back({Params::FromVector(player), Params::FromVector(opponent)});
  }
  const Series series{matches, first_match, seed, swap_sides};
  const std::vector<MatchResult> results =
      WithoutGil([&] { return Play(model, pairings, series); });
  const auto column = [&]<class T>(T MatchResult::* member) {
    std::vector<py::ssize_t> shape{std::ssize(pairings), matches};
    if constexpr (std::is_arithmetic_v<T>) {
      std::vector<T> values;
      values.reserve(results.size());
      for (const MatchResult& result : results) values.push_back(result.*member);
      return ToArray(std::move(values), shape);
    } else {
      std::vector<typename T::value_type> values;
      for (const MatchResult& result : results) {
        values.insert(values.end(), (result.*member).begin(), (result.*member).end());
      }
      shape.push_back(std::tuple_size_v<T>);
      return ToArray(std::move(values), shape);
    }
  };
  return py::dict("outcome"_a = column(&MatchResult::outcome),
                  "team"_a = column(&MatchResult::team),
                  "seconds"_a = column(&MatchResult::seconds),
                  "match_unit_ticks"_a = column(&MatchResult::unit_ticks),
                  "base_health"_a = column(&MatchResult::base_health),
                  "units_lost"_a = column(&MatchResult::units_lost),
                  "recruited"_a = column(&MatchResult::recruited),
                  "assigned"_a = column(&MatchResult::assigned));
}

void BindBattle(py::module_& module) {
  auto battle = BindSimulation<Battle>(module, "Battle", "A match between two armies.");
  battle
      .def(py::init([](const Field& field, const PerTeam<int32_t>& caps, double dt,
                       const PerTeam<ParamVector>& params, uint64_t seed) {
             return std::make_unique<Battle>(
                 Model(field, {caps, dt}),
                 PerTeam<Params>{Params::FromVector(params[0]), Params::FromVector(params[1])},
                 seed);
           }),
           "battlefield"_a, "caps"_a, "dt"_a, "params"_a, "seed"_a)
      .def(py::init<const Battle&>(), "other"_a)
      .def_property_readonly("done", &Battle::finished, "Whether the match is over.")
      .def_property_readonly(
          "winner",
          [](const Battle& self) -> std::optional<int> {
            if (self.outcome() >= Outcome::kDraw) return std::nullopt;
            return static_cast<int>(self.outcome());
          },
          "The team that won; None for a draw or while the match goes on.")
      .def_property_readonly("unit_ticks", &Battle::unit_ticks, "Living units, summed over ticks.")
      .def_property_readonly(
          "caps",
          [](const Battle& self) {
            return std::pair(self.model().sides[0].cap, self.model().sides[1].cap);
          },
          "The most units that each team may have.")
      .def_property_readonly(
          "cell_size", [](const Battle& self) { return self.model().cell_size; },
          "How many cells wide each cell of the scenario's map has grown for these armies.")
      .def_property_readonly(
          "time_limit", [](const Battle& self) { return self.model().rules.time_limit; },
          "Seconds after which the healthier base wins.")
      .def_property_readonly(
          "full_base_hp", [](const Battle& self) { return self.model().rules.base_hp; },
          "The health points that each base starts with.")
      .def("_reseed", &Battle::Reseed)
      .def("_battlefield", [](const Battle& self) { return self.model().battlefield; })
      .def("_params",
           [](const Battle& self) {
             return std::pair(self.army(0).params.ToVector(), self.army(1).params.ToVector());
           })
      .def(
          "_set_params",
          [](Battle& self, int team, const ParamVector& values) {
            self.SetParams(team, Params::FromVector(values));
          },
          "team"_a, "values"_a)
      .def("_set_units", SetUnits, "team"_a, "positions"_a, "types"_a, "hp"_a)
      .def("_influence", Influence, "team"_a, "layer"_a, "cell_size"_a);
  BindUnits(battle);
  BindArmies(battle);
  module.attr("MAX_MATCHES") = kMaxMatches;
  module.def("play", PlayPairings, "battlefield"_a, "caps"_a, "dt"_a, "pairings"_a, "matches"_a,
             "first_match"_a, "seed"_a, "swap_sides"_a);
  module.def(
      "match_seed",
      [](uint64_t seed, int64_t match, bool swap_sides) {
        return Series{.seed = seed, .swap_sides = swap_sides}.BattleSeed(match);
      },
      "seed"_a, "match"_a, "swap_sides"_a);
}

const Binder kBinder(Row::kSimulations, BindBattle);

}  // namespace
}  // namespace agmen::python
