#include <string>
#include <tuple>
#include <vector>

#include "agmen/core/parallel.h"
#include "agmen/core/simd_target.h"
#include "agmen/core/snapshot.h"
#include "binding.h"

namespace agmen::python {
namespace {

auto ProfileTotals(Simulation& self, bool reset) {
  std::vector<std::tuple<std::string_view, double, double>> totals;
  for (const Profile::Total& total : self.profile().totals()) {
    totals.emplace_back(total.phase, total.seconds, total.parallel_seconds);
  }
  const int64_t ticks = self.profile().ticks();
  if (reset) self.profile().Clear();
  return std::pair(ticks, totals);
}

auto StopTraceAsTuples() {
  std::vector<std::tuple<std::string_view, int, double, double>> spans;
  for (const TraceSpan& span : StopTrace()) {
    spans.emplace_back(span.name, span.thread, span.begin, span.end);
  }
  return spans;
}

void BindCore(py::module_& module) {
  module.def("thread_count", ThreadCount, "Threads that calls from this thread may use.");
  module.def("set_thread_count", SetThreadCount, "count"_a);
  module.def("simd_targets", SimdTargets, "Instruction sets usable on this CPU, best first.");
  module.def("simd_target", SimdTarget, "The instruction set in use.");
  module.def("set_simd_target", SetSimdTarget, "name"_a);
  module.def("start_trace", StartTrace);
  module.def("stop_trace", StopTraceAsTuples);
  module.def("snapshot_kind",
             [](const py::bytes& bytes) { return SnapshotKind(std::string_view(bytes)); });

  py::classh<Simulation>(module, "Simulation")
      // Signal handlers run between ticks, where they may use the simulation, as to save it.
      .def("_step", [](Simulation& self, int64_t ticks) { WithoutGil([&] { self.Step(ticks); }); })
      .def_property_readonly("time", &Simulation::time, "Simulated seconds so far.")
      .def_property_readonly("tick", &Simulation::tick, "Ticks completed so far.")
      .def_property_readonly("dt", &Simulation::dt, "Seconds per tick.")
      .def(
          "state_hash",
          [](const Simulation& self) { return Reading(self, [&] { return self.StateHash(); }); },
          "A 64-bit hash of the state: the same on any thread count and SIMD target.")
      .def("_profile_totals", ProfileTotals, "reset"_a);
}

const Binder kBinder(Row::kCore, BindCore);

}  // namespace
}  // namespace agmen::python
