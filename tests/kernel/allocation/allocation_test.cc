// Ticks reuse their memory: one allocates only when a list grows longer than it has ever been.
#include <fstream>
#include <sstream>

#include "agmen/autopilot/world.h"
#include "agmen/battle/battle.h"
#include "agmen/crowd/crowd.h"
#include "agmen/mission/sortie.h"
#include "agmen/space/free_points.h"
#include "agmen/steering/blend.h"
#include "allocation/counter.h"
#include "support.h"

namespace agmen {
namespace {

int TicksThatAllocate(Simulation& simulation, int ticks) {
  const ScopedThreads one(1);  // Or which thread's scratch grows would be up to chance.
  int count = 0;
  for (int tick = 0; tick < ticks; ++tick) {
    const int64_t before = test::AllocationCount();
    simulation.Step();
    count += test::AllocationCount() > before ? 1 : 0;
  }
  return count;
}

// A new record, such as the longest route so far, is rare but never impossible.
void ExpectToSettle(Simulation& simulation, int warm_up) {
  EXPECT_GT(TicksThatAllocate(simulation, warm_up), 0);
  EXPECT_LE(TicksThatAllocate(simulation, 300), 3);
  EXPECT_FALSE(simulation.finished());
}

Terrain Room() {
  std::vector<float> cost(size_t{60} * 60, 1);
  for (size_t y = 10; y < 50; ++y) cost[y * 60 + 30] = kBlocked;
  return {{60, 60, 1, {}}, cost};
}

TEST(Allocation, StopsInACrowd) {
  for (const AvoidanceModel& model : {AvoidanceModel::Pedestrian(), AvoidanceModel::Orca()}) {
    Crowd crowd({std::make_shared<SharedTerrain>(Room())}, {model});
    const auto ids = crowd.Add({FreePoints(Room(), 600, 0.3, 1), FreePoints(Room(), 600, 0.3, 2)});
    crowd.Steer(std::span(ids).first(50), steering::Flocking() + steering::WallAvoidance());
    ExpectToSettle(crowd, 200);
  }
}

TEST(Allocation, StopsInAWorld) {
  using namespace autopilot;
  World world({{"room", std::make_shared<SharedTerrain>(Room())}}, {.dt = 0.2});
  world.AddSeats(std::vector<Seat>{{{0, {5, 5}}}, {{0, {45, 5}}}});
  std::vector<Spot> spots;
  for (const Vec2 point : FreePoints(Room(), 40, 0.3, 1)) spots.push_back({0, point});
  const auto ids = world.Add(spots);
  Actions actions{.rules = Rules::Standard()};
  actions.friends->ids = ids;
  world.SetActions(ids, actions);
  world.SetAuto(ids, true);
  ExpectToSettle(world, 3000);
}

TEST(Allocation, StopsInASortie) {
  std::ostringstream text;
  text << std::ifstream("data/river_raid.mis").rdbuf();
  mission::Sortie sortie(mission::ReadMission({text.str()}), {.dt = 0.5});
  ExpectToSettle(sortie, 600);
}

TEST(Allocation, NeverHappensInAMatchThatWasPlayedBefore) {
  battle::Battle match(battle::Model(battle::Battlefield::Default(), {}), {}, 1);
  EXPECT_GT(TicksThatAllocate(match, 1500), 0);
  match.Reset({}, 1);
  EXPECT_EQ(TicksThatAllocate(match, 1500), 0);
}

}  // namespace
}  // namespace agmen
