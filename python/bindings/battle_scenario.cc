// Scenarios cross as dictionaries with the keys of a scenario file, all present.
#include <string>
#include <tuple>
#include <vector>

#include "agmen/battle/model.h"
#include "agmen/battle/params.h"
#include "agmen/core/error.h"
#include "agmen/space/terrain.h"
#include "arrays.h"

namespace agmen::python {
namespace {

using namespace agmen::battle;
using Pair = std::array<double, 2>;

// Each of these copies one way or the other, so that the keys are listed once.
struct Reader {
  template <class T>
  void operator()(const py::dict& table, const char* key, T& value) const {
    value = table[key].cast<T>();
  }
  void operator()(const py::dict& table, const char* key, Vec2& value) const {
    value = ToPoint(table[key], key);
  }
};

struct Writer {
  template <class T>
  void operator()(const py::dict& table, const char* key, const T& value) const {
    table[key] = value;
  }
  void operator()(const py::dict& table, const char* key, const Vec2& value) const {
    table[key] = Pair{value.x, value.y};
  }
};

template <class Copy>
py::dict CopyFields(const py::dict& table, UnitStats& unit, Copy copy) {
  copy(table, "hp", unit.hp);
  copy(table, "attack", unit.attack);
  copy(table, "defence", unit.defence);
  copy(table, "range", unit.range);
  copy(table, "rate", unit.rate);
  copy(table, "speed", unit.speed);
  copy(table, "price", unit.price);
  copy(table, "cost", unit.cost);
  copy(table, "footing", unit.footing);
  copy(table, "matchup", unit.matchup);
  return table;
}

template <class Copy>
py::dict CopyFields(const py::dict& table, Camp& camp, Copy copy) {
  copy(table, "base", camp.base);
  copy(table, "recruit", camp.recruit);
  copy(table, "front", camp.front);
  copy(table, "cap", camp.cap);
  copy(table, "berserk", camp.berserk);
  return table;
}

template <class Copy>
py::dict CopyFields(const py::dict& table, Scenario& scenario, Copy copy) {
  copy(table, "scale", scenario.scale);
  copy(table, "drawn_for", scenario.drawn_for);
  copy(table, "terrain_influence", scenario.terrain_influence);
  return table;
}

std::vector<uint8_t> ToCodes(const Array<uint8_t>& grid) {
  Require(grid.ndim() == 2 && grid.size() <= kMaxGridCells, "a map must be a 2D array");
  return {grid.data(), grid.data() + grid.size()};
}

py::dict Describe(Scenario scenario) {
  const py::dict table = CopyFields({}, scenario, Writer{});
  table["map"] = ToArray(scenario.ground, {scenario.height, scenario.width});
  table["halves"] = ToArray(scenario.halves, {scenario.height, scenario.width});
  table["healing_points"] = ToArray(scenario.healing_points).attr("tolist")();
  py::list teams;
  for (Camp& camp : scenario.camps) teams.append(CopyFields({}, camp, Writer{}));
  py::list crossings;
  for (const Crossing& crossing : scenario.crossings) {
    crossings.append(py::dict("center"_a = Pair{crossing.center.x, crossing.center.y},
                              "banks"_a = CopyToArray<Vec2>(crossing.banks).attr("tolist")()));
  }
  const py::dict units;
  for (int type = 0; type < kUnitTypes; ++type) {
    units[py::cast(kTypeNames[type])] = CopyFields({}, scenario.units[type], Writer{});
  }
  const py::dict rules;
  const RuleVector values = scenario.rules.ToVector();
  for (size_t i = 0; i < kRuleCount; ++i) rules[py::cast(RuleTable()[i].name)] = values[i];
  table["teams"] = teams;
  table["crossings"] = crossings;
  table["units"] = units;
  table["rules"] = rules;
  return table;
}

std::shared_ptr<Battlefield> Prepare(const py::dict& table) {
  Scenario scenario;
  CopyFields(table, scenario, Reader{});
  const auto map = table["map"].cast<Array<uint8_t>>();
  scenario.ground = ToCodes(map);
  scenario.halves = ToCodes(table["halves"].cast<Array<uint8_t>>());
  scenario.height = static_cast<int32_t>(map.shape(0));
  scenario.width = static_cast<int32_t>(map.shape(1));
  for (const py::handle point : table["healing_points"]) {
    scenario.healing_points.push_back(ToPoint(point.cast<py::object>(), "a healing point"));
  }
  for (int team = 0; team < kTeams; ++team) {
    CopyFields(table["teams"][py::int_(team)], scenario.camps[team], Reader{});
  }
  for (const py::handle crossing : table["crossings"]) {
    const py::object banks = crossing["banks"];
    scenario.crossings.push_back(
        {ToPoint(crossing["center"], "center"),
         {ToPoint(banks[py::int_(0)], "banks"), ToPoint(banks[py::int_(1)], "banks")}});
  }
  for (int type = 0; type < kUnitTypes; ++type) {
    CopyFields(table["units"][py::cast(kTypeNames[type])], scenario.units[type], Reader{});
  }
  std::vector<double> rules;
  for (const Setting& rule : RuleTable()) {
    rules.push_back(table["rules"][py::cast(rule.name)].cast<double>());
  }
  scenario.rules = Rules::FromVector(rules);
  return WithoutGil([&] { return std::make_shared<Battlefield>(std::move(scenario)); });
}

py::dict Derive(const Array<uint8_t>& map, const ArrayLike& first, const ArrayLike& second) {
  const std::vector<uint8_t> codes = ToCodes(map);
  const auto width = static_cast<int32_t>(map.shape(1));
  const auto height = static_cast<int32_t>(map.shape(0));
  const PerTeam<Vec2> bases{ToPoint(first, "base"), ToPoint(second, "base")};
  return Describe(WithoutGil([&] { return Scenario::Derive(width, height, codes, bases); }));
}

auto ParamRows() {
  std::vector<std::tuple<std::string_view, double, double, double>> rows;
  const ParamVector defaults = Params{}.ToVector();
  for (const Setting& setting : ParamTable()) {
    rows.emplace_back(setting.name, defaults[rows.size()], setting.low, setting.high);
  }
  return rows;
}

void BindScenario(py::module_& module) {
  module.attr("UNIT_TYPES") = kTypeNames;
  module.attr("STRATEGIES") = kStrategyNames;
  module.attr("MAX_ARMY") = kMaxArmy;
  module.attr("MAX_MAP_CELLS") = kMaxMapCells;
  module.def("battle_param_table", ParamRows, "(name, default, low, high) in vector order.");
  module.def(
      "check_battle_params", [](const std::vector<double>& values) { Params::FromVector(values); },
      "values"_a);
  module.def("default_scenario", [] { return Describe(Scenario::Default()); });
  module.def("derive_scenario", Derive, "map"_a, "first_base"_a, "second_base"_a);
  py::classh<Battlefield>(module, "Battlefield", "A scenario with its flow fields worked out.")
      .def(py::init(&Prepare), "description"_a)
      .def("describe", [](const Battlefield& self) { return Describe(self.scenario()); });
}

const Binder kBinder(Row::kCrowd, BindScenario);

}  // namespace
}  // namespace agmen::python
