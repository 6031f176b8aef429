#include <cmath>
#include <vector>

#include "agmen/battle/arena.h"
#include "support.h"

namespace agmen::battle {
namespace {

/// One match of `size` a side, strewn over the map.
void UnitObservations(benchmark::State& state) {
  const bench::Case setup(state);
  ArenaSettings settings;
  settings.seats = 2;
  settings.control = Control::kOrders;
  settings.caps.fill(static_cast<int32_t>(setup.size));
  settings.scatter = 20 * std::sqrt(setup.size);
  Arena arena(Battlefield::Default(), settings, 1);
  const std::vector<int64_t> only{0};
  arena.Reset(only);
  while (state.KeepRunning()) benchmark::DoNotOptimize(arena.ObserveUnits(only));
  state.SetItemsProcessed(state.iterations() * kTeams * state.range(0));
}
BENCHMARK(UnitObservations)->Apply(bench::Sizes<20, 1000, 20000>);

}  // namespace
}  // namespace agmen::battle
