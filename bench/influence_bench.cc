#include "agmen/influence/influence.h"

#include <array>
#include <vector>

#include "agmen/influence/contour.h"
#include "agmen/influence/sample.h"
#include "agmen/influence/search.h"
#include "scenes.h"
#include "serial_share.h"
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
  const SerialShare serial(state);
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

struct Painted : Case {
  explicit Painted(benchmark::State& state) : Case(state), points(Scatter(size, frame.width)) {
    InfluenceMapper().Compute({Scatter(5000, frame.width)}, frame, {}, grid);
  }

  GridFrame frame{512, 512};
  std::vector<float> grid = std::vector<float>(frame.cell_count());
  std::vector<Vec2> points;
};

void LowestCellsWithinEight(benchmark::State& state) {
  const Painted run(state);
  std::vector<int32_t> cells(run.size);
  while (state.KeepRunning())
    FindLowestCells(run.grid, run.frame, run.points, std::array{8.0}, cells);
}
BENCHMARK(LowestCellsWithinEight)->Apply(Sizes<10, 1000, 100'000>);

void Samples(benchmark::State& state) {
  const Painted run(state);
  std::vector<double> values(run.size);
  while (state.KeepRunning()) SampleGrid(run.grid, run.frame, run.points, values);
}
BENCHMARK(Samples)->Apply(Sizes<10, 1000, 1'000'000>);

void ContourOfDiscs(benchmark::State& state) {
  const Painted run(state);
  const Contour::Disc disc(64);
  Contour contour;
  while (state.KeepRunning()) {
    contour.Reset(run.frame.width, run.frame.height);
    for (const Vec2 point : run.points)
      contour.Add(disc, static_cast<int32_t>(point.x), static_cast<int32_t>(point.y));
  }
}
BENCHMARK(ContourOfDiscs)->Apply(Sizes<10, 10'000>);

}  // namespace
}  // namespace agmen::bench
