#include <vector>

#include "agmen/core/random.h"
#include "agmen/space/cell_index.h"
#include "scenes.h"
#include "support.h"

namespace agmen::bench {
namespace {

constexpr CellShape kShape{3, 0.375};

void TimeBuilds(benchmark::State& state, const std::vector<Vec2>& points,
                const std::vector<int32_t>& layers) {
  CellIndex index;
  index.Build(points, kShape, layers);
  while (state.KeepRunning()) index.Build(points, kShape, layers);
  state.SetItemsProcessed(state.iterations() * std::ssize(points));
}

// Points in the order of the tick before, each a walker's step from where it was then.
void TimeTick(benchmark::State& state, const std::vector<Vec2>& points,
              const std::vector<int32_t>& layers) {
  CellIndex index;
  index.Build(points, kShape, layers);
  RandomStream random{1};
  std::vector<Vec2> moved;
  std::vector<int32_t> moved_layers;
  for (const uint32_t i : index.order()) {
    moved.push_back(points[i] +
                    Normalized(Vec2{random.Unit() - 0.5, random.Unit() - 0.5}) * (1.4 / 60));
    if (!layers.empty()) moved_layers.push_back(layers[i]);
  }
  TimeBuilds(state, moved, moved_layers);
}

void IndexShuffled(benchmark::State& state) {
  const Case run(state);
  TimeBuilds(state, Scatter(run.size, std::sqrt(2 * run.size)), {});
}
BENCHMARK(IndexShuffled)->Apply(Sizes<40, 1000, 100'000, 1'000'000>);

void IndexTick(benchmark::State& state) {
  const Case run(state);
  TimeTick(state, Scatter(run.size, std::sqrt(2 * run.size)), {});
}
BENCHMARK(IndexTick)->Apply(Sizes<40, 1000, 100'000, 1'000'000>);

// Half of the points outdoors, the rest in rooms of twenty.
void IndexTickWithRooms(benchmark::State& state) {
  const Case run(state);
  std::vector<Vec2> points = Scatter(run.size / 2, std::sqrt(run.size));
  std::vector<int32_t> layers(points.size());
  for (const Vec2 point : Scatter(run.size / 2, 8)) {
    points.push_back(point);
    layers.push_back(static_cast<int32_t>(layers.size() / 20));
  }
  TimeTick(state, points, layers);
}
BENCHMARK(IndexTickWithRooms)->Apply(Sizes<100'000, 1'000'000>);

}  // namespace
}  // namespace agmen::bench
