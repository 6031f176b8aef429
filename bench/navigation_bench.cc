#include <algorithm>
#include <memory>
#include <vector>

#include "agmen/core/random.h"
#include "agmen/navigation/detour.h"
#include "agmen/navigation/flow_field.h"
#include "agmen/navigation/lrta.h"
#include "agmen/navigation/spread.h"
#include "agmen/navigation/terrain_search.h"
#include "agmen/space/free_points.h"
#include "serial_share.h"
#include "support.h"

namespace agmen::bench {
namespace {

constexpr double kRadius = 0.2;
constexpr size_t kPairs = 1000;

enum class Ground : uint8_t { kBlocks, kPatches, kNoise };

/// Blocks over a fifth of the ground, whose cost is even, or differs by patch or by cell.
std::shared_ptr<const Terrain> Generate(size_t size, Ground ground) {
  const auto side = static_cast<int32_t>(size);
  RandomStream random{size};
  std::vector<float> cost(size * size, 1);
  const auto paint = [&](uint32_t largest, float value) {
    const size_t width = 1 + random.Index(largest);
    const size_t height = 1 + random.Index(largest);
    const size_t corner = random.Index(size - height) * size + random.Index(size - width);
    for (size_t row = 0; row < height; ++row) std::fill_n(&cost[corner + row * size], width, value);
  };
  if (ground == Ground::kNoise) {
    for (float& cell : cost) cell = static_cast<float>(random.Uniform(1, 4));
  }
  for (size_t i = 0; ground == Ground::kPatches && i < cost.size() / 2000; ++i) paint(48, 2);
  for (size_t i = 0; i < cost.size() / 1300; ++i) paint(32, kBlocked);
  return std::make_shared<const Terrain>(GridFrame{side, side, 0.25, {}}, cost);
}

struct Scene : Case {
  Scene(benchmark::State& state, Ground ground)
      : Case(state),
        terrain(Generate(size, ground)),
        search(terrain),
        points(FreePoints(*terrain, kPairs + 1, kRadius, 1)),
        cells(search.CellsOf(points, "points")) {}

  const GridGraph& graph() const { return search.router().graph(); }

  std::shared_ptr<const Terrain> terrain;
  TerrainSearch search;
  std::vector<Vec2> points;
  std::vector<int32_t> cells;
};

template <Ground kGround>
void ExactField(benchmark::State& state) {
  const Scene scene(state, kGround);
  std::vector<double> distance(scene.terrain->cost().size());
  for ([[maybe_unused]] auto _ : state) {
    DistanceField(scene.graph(), std::span(scene.cells).first(1), distance);
  }
}
BENCHMARK(ExactField<Ground::kBlocks>)->Apply(Sizes<90, 512, 1000, 1024>);
BENCHMARK(ExactField<Ground::kNoise>)->Apply(Sizes<1024>);

void Directions(benchmark::State& state) {
  const Scene scene(state, Ground::kBlocks);
  std::vector<double> distance(scene.terrain->cost().size());
  std::vector<Vec2f> directions(distance.size());
  DistanceField(scene.graph(), std::span(scene.cells).first(1), distance);
  for ([[maybe_unused]] auto _ : state) FlowDirections(scene.graph(), distance, directions);
}
BENCHMARK(Directions)->Apply(Sizes<90, 1024>);

void RegionsFromCosts(benchmark::State& state) {
  const Scene scene(state, Ground::kBlocks);
  for ([[maybe_unused]] auto _ : state)
    benchmark::DoNotOptimize(TerrainSearch(scene.terrain).RegionGrid(0));
}
BENCHMARK(RegionsFromCosts)->Apply(Sizes<90, 1024>);

void DetoursRoundSquares(benchmark::State& state) {
  const Scene scene(state, Ground::kPatches);
  const StepField field(scene.graph(), std::span(scene.cells).last(1));
  const auto toll = [](int32_t x, int32_t y) { return x % 24 < 9 && y % 24 < 9 ? 1.F : 0.F; };
  size_t walker = 0;
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(
        PlanDetour(scene.graph(), field, scene.cells[walker++ % kPairs], kMaxLookAhead, toll));
  }
}
BENCHMARK(DetoursRoundSquares)->Apply(Sizes<90, 512>);

void BodyField(benchmark::State& state) {
  const Scene scene(state, Ground::kBlocks);
  const Navigator navigator(scene.terrain);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(navigator.FieldTo(scene.points[0], kRadius));
  }
}
BENCHMARK(BodyField)->Apply(Sizes<90, 512, 1024>);

template <Ground kGround>
void BuildNavigator(benchmark::State& state) {
  const Scene scene(state, kGround);
  for ([[maybe_unused]] auto _ : state) Navigator(scene.terrain).Prepare(kRadius);
}
BENCHMARK(BuildNavigator<Ground::kBlocks>)->Apply(Sizes<90, 512, 2048>);
BENCHMARK(BuildNavigator<Ground::kPatches>)->Apply(Sizes<512>);

template <Ground kGround>
void BodyRoute(benchmark::State& state) {
  const Scene scene(state, kGround);
  const Navigator navigator(scene.terrain);
  navigator.Prepare(kRadius);
  std::vector<Vec2> corners;
  size_t pair = 0;
  double work = 0;
  for ([[maybe_unused]] auto _ : state) {
    work += navigator.PlanRoute(scene.points[pair], scene.points[pair + 1], kRadius, corners).work;
    pair = (pair + 1) % kPairs;
  }
  state.counters["work"] = {work, benchmark::Counter::kAvgIterations};
}
BENCHMARK(BodyRoute<Ground::kBlocks>)->Apply(Sizes<90, 512, 2048>);
BENCHMARK(BodyRoute<Ground::kPatches>)->Apply(Sizes<90, 512>);
BENCHMARK(BodyRoute<Ground::kNoise>)->Apply(Sizes<90, 512>);

void ThousandExactRoutes(benchmark::State& state) {
  const Scene scene(state, Ground::kBlocks);
  const std::span<const Vec2> points = scene.points;
  scene.search.router().Prepare();
  const SerialShare serial(state);
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(scene.search.ExactRoutes(points.first(kPairs), points.last(kPairs)));
  }
}
BENCHMARK(ThousandExactRoutes)->Apply(Sizes<90, 512, 2048>);

void AStar(benchmark::State& state) {
  const Scene scene(state, Ground::kPatches);
  std::vector<int32_t> route;
  size_t pair = 0;
  for ([[maybe_unused]] auto _ : state) {
    FindRoute(scene.graph(), scene.cells[pair], scene.cells[pair + 1], route);
    pair = (pair + 1) % kPairs;
  }
}
BENCHMARK(AStar)->Apply(Sizes<90, 512>);

void SpreadThousandSources(benchmark::State& state) {
  const Scene scene(state, Ground::kPatches);
  std::vector<float> grid(scene.terrain->cost().size());
  const auto weight = [](double cost) { return static_cast<float>(1 / (1 + cost)); };
  for ([[maybe_unused]] auto _ : state) {
    SpreadInfluence(scene.graph(), scene.cells, std::array{1.F}, {4, weight}, grid);
  }
}
BENCHMARK(SpreadThousandSources)->Apply(Sizes<512>);

void LrtaSevenSteps(benchmark::State& state) {
  const Scene scene(state, Ground::kBlocks);
  Lrta lrta(scene.graph(), scene.cells.back());
  std::vector<int32_t> steps;
  size_t walker = 0;
  for ([[maybe_unused]] auto _ : state) lrta.Plan(scene.cells[walker++ % kPairs], 7, steps);
}
BENCHMARK(LrtaSevenSteps)->Apply(Sizes<512>);

void DrawFreePoints(benchmark::State& state) {
  const Case run(state);
  const GridFrame frame{1024, 1024, 2, {}};
  const Terrain terrain(frame, std::vector<float>(frame.cell_count(), 1));
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(FreePoints(terrain, static_cast<int64_t>(run.size), 0.25, 1));
  }
}
BENCHMARK(DrawFreePoints)->Apply(Sizes<1000, 1000000>);

}  // namespace
}  // namespace agmen::bench
