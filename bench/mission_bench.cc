#include <cmath>
#include <string>

#include "agmen/core/error.h"
#include "agmen/core/random.h"
#include "agmen/mission/sortie.h"
#include "serial_share.h"
#include "support.h"

namespace agmen::mission {
namespace {

/// `count` aircraft in flights of four, over as many guns, one to every 9 square kilometres.
std::string AirWar(size_t count) {
  RandomStream random{1};
  const double side = 3000 * std::sqrt(count);
  const auto coordinate = [&] { return ToText(std::round(100 * random.Uniform(0, side)) / 100); };
  const auto place = [&] {
    const std::string x = coordinate();
    return x + " " + coordinate();
  };
  std::string wing = "[Wing]\n";
  std::string flights;
  for (size_t i = 0; i < count / 4; ++i) {
    const std::string id = ToText(i) + (i % 2 == 0 ? "IAP00" : "Squadriglia00");
    wing.append(id).append("\n");
    flights.append("[").append(id).append("]\nPlanes 4\n[").append(id).append("_Way]\n");
    for (int point = 0; point < 6; ++point)
      flights += "NORMFLY " + place() + " 1000.00 400.00 &0\n";
  }
  std::string guns = "[NStationary]\n";
  for (size_t i = 0; i < count; ++i) {
    guns += ToText(i) + "_Static vehicles.artillery.Artillery$Flak30_20mm " + ToText(1 + i % 2) +
            " " + place() + " 360.00 0.0 0 1 0\n";
  }
  return wing + flights + guns;
}

void Read(benchmark::State& state) {
  const bench::Case run(state);
  const std::string text = AirWar(run.size);
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(ReadMission({text}));
  state.SetBytesProcessed(state.iterations() * std::ssize(text));
}
BENCHMARK(Read)->Apply(bench::Sizes<100, 10000>);

void Fly(benchmark::State& state) {
  const bench::Case run(state);
  Sortie sortie(ReadMission({AirWar(run.size)}), {.damage = false, .log_shots = false});
  const bench::SerialShare serial(state);
  for ([[maybe_unused]] auto _ : state) sortie.Step();
  state.SetItemsProcessed(state.iterations() * state.range(0));
}
BENCHMARK(Fly)->Apply(bench::Sizes<100, 10000, 100000>);

}  // namespace
}  // namespace agmen::mission
