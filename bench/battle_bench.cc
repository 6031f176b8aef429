#include <benchmark/benchmark.h>

#include <cmath>
#include <vector>

#include "agmen/battle/play.h"
#include "agmen/core/random.h"
#include "agmen/steering/separation.h"
#include "support.h"

namespace agmen::battle {
namespace {

// Items are unit-ticks throughout.

void Matches(benchmark::State& state) {
  const bench::Case setting(state);
  const auto army = static_cast<int32_t>(setting.size);
  const Model model(Battlefield::Default(), {{army, army}});
  const Pairing mirror{};
  Series series{.matches = army <= kStandardArmy ? 32 : 2, .swap_sides = false};
  int64_t unit_ticks = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (const MatchResult& result : Play(model, {&mirror, 1}, series))
      unit_ticks += result.unit_ticks;
    series.first_match += series.matches;
  }
  state.SetItemsProcessed(unit_ticks);
}
BENCHMARK(Matches)->Apply(bench::Sizes<20, 200>);

// One strategy period at 60 Hz, once a fiftieth of both armies has fallen. The size counts both.
void War(benchmark::State& state) {
  const bench::Case setting(state);
  const auto army = static_cast<int32_t>(setting.size / 2);
  Battle fighting(Model(Battlefield::Default(), {{army, army}, 1.0 / 60}), {}, 0);
  while (fighting.army(0).lost < army / 50 && !fighting.finished()) fighting.Step(90);
  const int64_t before = fighting.unit_ticks();
  for ([[maybe_unused]] auto iteration : state) fighting.Step(90);
  state.SetItemsProcessed(fighting.unit_ticks() - before);
}
BENCHMARK(War)->Apply(bench::Sizes<2000, 20000>)->Iterations(10);

void CopyBattle(benchmark::State& state) {
  Battle battle(Model(Battlefield::Default(), {}), {}, 0);
  battle.Step(500);
  for ([[maybe_unused]] auto iteration : state) {
    Battle copy = battle;
    benchmark::DoNotOptimize(copy);
  }
}
BENCHMARK(CopyBattle);

void PrepareBattlefield(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    Battlefield battlefield(Scenario::Default());
    benchmark::DoNotOptimize(battlefield);
  }
}
BENCHMARK(PrepareBattlefield)->Unit(benchmark::kMillisecond);

// Discs of radius 0.4 at one per unit of area, so that each overlaps two others on average.
void SeparateDiscs(benchmark::State& state) {
  const bench::Case setting(state);
  RandomStream random{1};
  Buffer<Vec2> centers(setting.size);
  for (Vec2& center : centers) {
    center = Vec2{random.Unit(), random.Unit()} * std::sqrt(static_cast<double>(setting.size));
  }
  Buffer<Overlap> overlaps;
  DiscSeparation separation;
  for ([[maybe_unused]] auto iteration : state) separation.Measure(centers, 0.4, overlaps);
  state.SetItemsProcessed(state.iterations() * std::ssize(centers));
}
BENCHMARK(SeparateDiscs)->Apply(bench::Sizes<40, 20000, 200000>);

}  // namespace
}  // namespace agmen::battle
