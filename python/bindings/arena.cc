#include "agmen/battle/arena.h"

#include <memory>
#include <optional>
#include <vector>

#include "arrays.h"

template <>
inline constexpr bool agmen::python::kGuarded<agmen::battle::Arena> = true;

namespace agmen::python {
namespace {

using namespace agmen::battle;
using Picks = Array<int64_t>;
using Marks = Array<bool>;

template <class T>
std::span<const T> SpanOf(const Array<T>& array) {
  return {array.data(), static_cast<size_t>(array.size())};
}

/// Memory from arrays that Python has let go of. Megabytes fresh from the system at every step
/// would cost more than filling them. Guarded by the GIL.
template <class Records>
class Spares {
 public:
  static Records Take() {
    if (Kept().empty()) return {};
    Records records = std::move(Kept().back());
    Kept().pop_back();
    records.clear();
    return records;
  }
  static void Give(void* owned) {
    const std::unique_ptr<Records> records(static_cast<Records*>(owned));
    const size_t bytes = records->capacity() * sizeof(typename Records::value_type);
    if (Kept().size() < kMostKept && bytes <= kMostBytes) Kept().push_back(std::move(*records));
  }

 private:
  static constexpr size_t kMostKept = 2;
  static constexpr size_t kMostBytes = size_t{64} << 20;

  static std::vector<Records>& Kept() {
    static std::vector<Records> kept;
    return kept;
  }
};

/// Hands records made of one type of number to NumPy, with their fields as the last axis.
template <class Scalar, class Records>
py::array_t<Scalar> RecordsToArray(Records records) {
  constexpr py::ssize_t kFields = sizeof(typename Records::value_type) / sizeof(Scalar);
  auto* owned = new Records(std::move(records));
  const py::capsule owner(owned, Spares<Records>::Give);
  return py::array_t<Scalar>({std::ssize(*owned), kFields},
                             reinterpret_cast<const Scalar*>(owned->data()), owner);
}

Arena MakeArena(const std::shared_ptr<const Battlefield>& field, const PerTeam<int32_t>& caps,
                double dt, int64_t count, double interval, int seats, int control, int team,
                const std::array<int32_t, 2>& cap_range, double imbalance, double scatter,
                double shaping, double discount, const std::vector<ParamVector>& opponents,
                bool choose_opening) {
  ArenaSettings settings{dt,
                         interval,
                         seats,
                         static_cast<Control>(control),
                         team,
                         caps,
                         cap_range,
                         imbalance,
                         scatter,
                         shaping,
                         discount,
                         {},
                         choose_opening};
  for (const ParamVector& values : opponents) {
    settings.opponents.push_back(Params::FromVector(values));
  }
  return {field, std::move(settings), count};
}

std::pair<py::array_t<bool>, py::dict> Statuses(const Arena& self) {
  Arena::Statuses all = self.Report();
  return {ToFlags(all.done), py::dict("outcome"_a = ToArray(std::move(all.outcome)),
                                      "team"_a = ToArray(std::move(all.team)),
                                      "opponent"_a = ToArray(std::move(all.opponent)),
                                      "unit_ticks"_a = ToArray(std::move(all.unit_ticks)))};
}

void BindStepping(py::classh<Arena>& arena) {
  arena
      .def("reset",
           [](Arena& self, const Picks& picks) {
             WithoutGil(self, [&] { self.Reset(SpanOf(picks)); });
           })
      .def("step_commanders",
           [](Arena& self, const ArrayLike& actions, const Marks& restart) {
             const Array<double> commands = ToNumbers<double>(actions, "actions");
             return ToArray(WithoutGil(
                 self, [&] { return self.StepCommanders(SpanOf(commands), SpanOf(restart)); }));
           })
      .def("step_units",
           [](Arena& self, const ArrayLike& actions, const Marks& restart) {
             const Array<int64_t> orders = ToNumbers<int64_t>(actions, "actions");
             return ToArray(
                 WithoutGil(self, [&] { return self.StepUnits(SpanOf(orders), SpanOf(restart)); }));
           })
      .def("observe_armies",
           [](Arena& self, const Picks& picks) {
             return ToArray(WithoutGil(self, [&] { return self.ObserveArmies(SpanOf(picks)); }));
           })
      .def("observe_planes",
           [](Arena& self, const Picks& picks, int32_t side) {
             return ToArray(
                 WithoutGil(self, [&] { return self.ObservePlanes(SpanOf(picks), side); }));
           })
      .def("observe_units", [](Arena& self, const Picks& picks) {
        Arena::UnitViews views{Spares<Buffer<UnitObservation>>::Take(),
                               Spares<Buffer<ActionMask>>::Take()};
        WithoutGil(self, [&] { views = self.ObserveUnits(SpanOf(picks), std::move(views)); });
        return std::pair(RecordsToArray<float>(std::move(views.observations)),
                         RecordsToArray<int8_t>(std::move(views.masks)));
      });
}

void BindArena(py::module_& module) {
  py::classh<Arena> arena(module, "Arena", "The matches behind an environment.");
  arena
      .def(py::init(&MakeArena), "battlefield"_a, "caps"_a, "dt"_a, "count"_a, "interval"_a,
           "seats"_a, "control"_a, "team"_a, "cap_range"_a, "imbalance"_a, "scatter"_a, "shaping"_a,
           "discount"_a, "opponents"_a, "choose_opening"_a)
      .def(PicklingBySnapshot<Arena>())
      .def("__deepcopy__", [](const Arena& self, const py::dict& /*memo*/) { return Arena(self); })
      .def_property_readonly("slots", &Arena::slots)
      .def("seed", &Arena::Seed)
      .def("set_opening",
           [](Arena& self, const Picks& picks, const ParamVector& values) {
             self.SetOpening(SpanOf(picks), Params::FromVector(values));
           })
      .def("branch", &Arena::Branch)
      .def("statuses", Statuses)
      .def("plane_shape", &Arena::PlaneShape)
      .def("battle", &Arena::CopyBattle);
  BindStepping(arena);
  module.def("command_of",
             [](const ParamVector& values) { return CommandOf(Params::FromVector(values)); });
  module.def("with_command", [](const ParamVector& values, const CommandVector& command) {
    return WithCommand(Params::FromVector(values), command).ToVector();
  });
}

const Binder kBinder(Row::kTraining, BindArena);

}  // namespace
}  // namespace agmen::python
