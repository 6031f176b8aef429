#include "agmen/space/neighbors.h"

#include <limits>

#include "scenes.h"
#include "support.h"

namespace agmen::bench {
namespace {

constexpr double kAnyDistance = std::numeric_limits<double>::infinity();

// Each search is built afresh, as it is when the points move.
template <class Ask>
void TimeSearches(benchmark::State& state, const Ask& ask) {
  const Case run(state);
  const double side = std::sqrt(static_cast<double>(run.size));
  const std::vector<Vec2> points = Scatter(run.size, side);
  std::vector<Vec2> afar = points;
  for (Vec2& point : afar) point.x += 2 * side;
  while (state.KeepRunning()) {
    NeighborSearch search(points);
    benchmark::DoNotOptimize(ask(search, afar));
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(points));
}

void EightNearest(benchmark::State& state) {
  TimeSearches(state, [](NeighborSearch& search, const auto& /*afar*/) {
    return search.Nearest({}, 8, kAnyDistance);
  });
}
BENCHMARK(EightNearest)->Apply(Sizes<40, 100'000, 1'000'000>);

void NearestFromAfar(benchmark::State& state) {
  TimeSearches(state, [](NeighborSearch& search, const auto& afar) {
    return search.Nearest(afar, 1, kAnyDistance);
  });
}
BENCHMARK(NearestFromAfar)->Apply(Sizes<100'000>);

void CountWithinTwo(benchmark::State& state) {
  TimeSearches(state,
               [](NeighborSearch& search, const auto& /*afar*/) { return search.Count({}, 2); });
}
BENCHMARK(CountWithinTwo)->Apply(Sizes<40, 100'000, 1'000'000>);

void PairsWithinTwo(benchmark::State& state) {
  TimeSearches(state, [](NeighborSearch& search, const auto& /*afar*/) { return search.Pairs(2); });
}
BENCHMARK(PairsWithinTwo)->Apply(Sizes<40, 100'000, 1'000'000>);

}  // namespace
}  // namespace agmen::bench
