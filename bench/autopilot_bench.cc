#include <cmath>

#include "agmen/autopilot/world.h"
#include "agmen/core/random.h"
#include "support.h"

namespace agmen::autopilot {
namespace {

/// One open square at 0.3 characters per square metre, with a seat for every eighth.
World Square(size_t population) {
  const auto side = static_cast<int32_t>(std::sqrt(static_cast<double>(population) / 0.3));
  const GridFrame frame{side, side, 1, {}};
  Terrain terrain(frame, std::vector<float>(frame.cell_count(), 1));
  World world({{"square", std::make_shared<SharedTerrain>(std::move(terrain))}}, {});
  RandomStream random;
  const auto draw = [&] {
    return Spot{0, {random.Uniform(1, side - 1), random.Uniform(1, side - 1)}};
  };
  std::vector<Seat> seats(population / 8);
  for (Seat& seat : seats) seat.spot = draw();
  world.AddSeats(seats);
  std::vector<Spot> spots(population);
  for (Spot& spot : spots) spot = draw();
  const auto ids = world.Add(spots);
  world.SetActions(ids, {.rules = Rules::Standard(), .home = {0, kNone}});
  for (const CharacterId id : ids) {
    const CharacterId other = random.Index(static_cast<uint32_t>(population));
    world.SetFriends(id, std::make_shared<IdList>(IdList{{other}}));
  }
  world.SetAuto(ids, true);
  return world;
}

void WorldTick(benchmark::State& state) {
  const bench::Case scope(state);
  World world = Square(scope.size);
  world.Step(120);
  for ([[maybe_unused]] auto iteration : state) world.Step();
  state.SetItemsProcessed(state.iterations() * static_cast<int64_t>(scope.size));
}
BENCHMARK(WorldTick)->Apply(bench::Sizes<100, 10'000, 100'000>);

}  // namespace
}  // namespace agmen::autopilot
