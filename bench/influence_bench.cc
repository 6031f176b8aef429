#include "agmen/influence/influence.h"

#include <vector>

#include "scenes.h"
#include "support.h"

namespace agmen::bench {
namespace {

void TimeGrids(benchmark::State& state, const GridFrame& frame, const InfluenceOptions& options,
               bool own_radii = false) {
  const Case run(state);
  const std::vector<Vec2> points = Scatter(run.size, frame.width);
  const std::vector<float> strengths(run.size, 2);
  const std::vector<double> radii(own_radii ? run.size : 0, options.radius);
  std::vector<float> grid(frame.cell_count());
  InfluenceMapper mapper;
  while (state.KeepRunning()) mapper.Compute({points, strengths, radii}, frame, options, grid);
  state.SetItemsProcessed(state.iterations() * std::ssize(points));
}

template <int32_t kSide, int kRadius>
void Influence(benchmark::State& state) {
  TimeGrids(state, {kSide, kSide}, {kRadius});
}
BENCHMARK(Influence<256, 8>)->Apply(Sizes<10'000, 100'000>);
BENCHMARK(Influence<256, 16>)->Apply(Sizes<10'000, 100'000>);
BENCHMARK(Influence<512, 8>)->Apply(Sizes<50'000>);
BENCHMARK(Influence<1024, 8>)->Apply(Sizes<10'000, 100'000, 1'000'000>);
BENCHMARK(Influence<1024, 16>)->Apply(Sizes<10'000, 100'000, 1'000'000>);

void InfluenceOfASquad(benchmark::State& state) {
  TimeGrids(state, {80, 100}, {13, Falloff::kInverse, Combine::kMax});
}
BENCHMARK(InfluenceOfASquad)->Apply(Sizes<20>);

void InfluenceWithOwnRadii(benchmark::State& state) {
  TimeGrids(state, {1024, 1024}, {.radius = 100, .snap = false}, true);
}
BENCHMARK(InfluenceWithOwnRadii)->Apply(Sizes<1000>);

}  // namespace
}  // namespace agmen::bench
