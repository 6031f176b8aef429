#include "agmen/crowd/crowd.h"

#include <cmath>

#include "agmen/space/free_points.h"
#include "support.h"

namespace agmen::bench {
namespace {

// Open floor with a random goal each, after one second of walking.
void Walk(benchmark::State& state, const AvoidanceModel& model, double density) {
  const Case run(state);
  const auto side = static_cast<int32_t>(std::sqrt(static_cast<double>(run.size) / density)) + 1;
  const Terrain floor({side, side, 1, {}}, std::vector<float>(static_cast<size_t>(side) * side, 1));
  const std::vector<Vec2> starts = FreePoints(floor, state.range(0), model.radius, 1);
  const std::vector<Vec2> goals = FreePoints(floor, state.range(0), model.radius, 2);
  Crowd crowd({nullptr}, {model});
  crowd.Add({starts, goals});
  crowd.Step(60);
  crowd.profile().Clear();
  for (auto _ : state) crowd.Step();
  const auto agent_steps = static_cast<double>(state.iterations() * run.size);
  for (const Profile::Total& total : crowd.profile().totals()) {
    state.counters[std::string(total.phase) + " ns"] = total.seconds * 1e9 / agent_steps;
  }
}

void Orca(benchmark::State& state) { Walk(state, AvoidanceModel::Orca(), 0.5); }
void Pedestrians(benchmark::State& state) { Walk(state, AvoidanceModel::Pedestrian(), 0.5); }
void DensePedestrians(benchmark::State& state) { Walk(state, AvoidanceModel::Pedestrian(), 3); }

BENCHMARK(Orca)->Apply(Sizes<1000, 10'000, 100'000, 400'000>)->Iterations(60);
BENCHMARK(Pedestrians)->Apply(Sizes<1000, 10'000, 100'000>)->Iterations(60);
BENCHMARK(DensePedestrians)->Apply(Sizes<1000, 100'000>)->Iterations(60);

}  // namespace
}  // namespace agmen::bench
