#include "agmen/autopilot/world.h"

#include <algorithm>

#include "agmen/core/snapshot.h"
#include "support.h"

namespace agmen::autopilot {
namespace {

/// Two rooms joined by a door, with too few seats, and characters who are all friends.
World TwoRooms(size_t population, const Settings& settings = {}) {
  const auto room = [] {
    return std::make_shared<SharedTerrain>(Terrain({20, 20, 1, {}}, std::vector<float>(400, 1)));
  };
  World world({{"east", room()}, {"west", room()}}, settings);
  const PlaceId east = world.AddPlace({"door", 0, {0, 7}, {1, 13}});
  const PlaceId west = world.AddPlace({"door", 1, {19, 7}, {20, 13}});
  world.AddExit(east, west);
  world.AddExit(west, east);
  world.AddSeats(std::vector<Seat>{{{0, {5, 5}}}, {{0, {15, 5}}}, {{1, {5, 15}}}});

  std::vector<Spot> spots;
  for (const Vec2 point : test::RandomPoints(population, 18, 1, {1, 1})) {
    spots.push_back({static_cast<LocationId>(spots.size() % 2), point});
  }
  const auto ids = world.Add(spots);
  Actions actions{.rules = Rules::Standard()};
  actions.friends->ids = ids;
  actions.home = {0, world.AddPlace({"home", 0, {9, 18}, {11, 19}})};
  world.SetActions(ids, actions);
  world.SetAuto(ids, true);
  return world;
}

TEST(World, IsTheSameOnAnyThreadsAndTarget) {
  test::ExpectSameEverywhere([] {
    World world = TwoRooms(203);
    world.Start(7, {kFollow, std::make_shared<Arguments>(Arguments{.to = 8})});
    world.Step(400);
    return world.StateHash();
  });
}

TEST(World, DependsOnItsSeed) {
  World first = TwoRooms(20);
  World second = TwoRooms(20, {.seed = 1});
  first.Step(60);
  second.Step(60);
  EXPECT_NE(first.crowd().Positions(), second.crowd().Positions());
}

TEST(World, CompletesEveryStandardActionWithAChance) {
  World world = TwoRooms(100);
  world.Step(6000);
  for (const Rules::Entry& entry : Rules::Standard().entries) {
    EXPECT_EQ(world.Tallies()[entry.action].completed > 0, entry.max_chance > 0) << entry.name;
  }
}

TEST(World, StoresEqualRulesOnce) {
  World world = TwoRooms(4);
  const auto block_sit = [](Rules& rules) { rules.block.push_back(kSit); };
  world.EditRules(0, block_sit);
  world.EditRules(1, block_sit);
  EXPECT_EQ(&world.RulesOf(0), &world.RulesOf(1));
  EXPECT_EQ(&world.RulesOf(2), &world.RulesOf(3));
  EXPECT_TRUE(world.RulesOf(2).block.empty());
}

TEST(World, SpreadsAFloodOfDecisionsOverTicks) {
  World world = TwoRooms(25, {.decisions_per_tick = 10});
  const auto ids = world.crowd().Ids();
  world.EditRules(ids, [](Rules& rules) { rules.allow = {kLookAround}; });
  for (const int64_t expected : {10, 20, 25}) {
    world.Step();
    const auto busy = [&](CharacterId id) { return world.ActionOf(id) != kNoAction; };
    EXPECT_EQ(std::ranges::count_if(ids, busy), expected);
  }
}

TEST(World, RunsAndSavesCustomActions) {
  World world = TwoRooms(1);
  const StepFunction run_west = [](World& its_world, std::span<const CharacterId> ids,
                                   std::span<State> states, const Arguments& arguments) {
    if (states[0] == kStart) {
      its_world.MoveTo(ids, std::vector<Spot>{{1, {static_cast<double>(arguments.payload), 10}}},
                       true);
    }
    states[0] = its_world.IsMoving(ids[0]) ? its_world.StateNamed("hurrying") : kEnd;
  };
  const ActionId action = world.Define({"run_west", run_west});
  world.EditRules(0, [&](Rules& rules) { rules.SetAction("run_west", action, 0, 0); });
  world.Start(0, {action, std::make_shared<Arguments>(Arguments{.payload = 3})});
  world.Step(10);

  World loaded = World::FromSnapshot(world.Snapshot());
  test::ExpectRefusal("run_west", [&] { loaded.Step(); });
  loaded.Provide(action, run_west, false);
  EXPECT_EQ(loaded.state_names()[loaded.StateOf(0)], "hurrying");
  while (loaded.ActionOf(0) == action) loaded.Step();
  EXPECT_EQ(loaded.SpotOf(0).location, 1);
  EXPECT_NEAR(Distance(loaded.SpotOf(0).point, {3, 10}), 0, 0.03);
}

// The checksum is made good, as a crafted file's would be.
TEST(World, RefusesOrSurvivesAnyAlteredSnapshot) {
  World world = TwoRooms(6);
  world.Step(700);
  Archive writer = Archive::Writer();
  world.Transfer(writer);
  const std::string bytes = writer.TakeBytes();
  constexpr size_t kOwnBytes = 3000;  // The crowd, which has tests of its own, comes before these.
  int refused = 0;
  for (size_t at = bytes.size() - kOwnBytes; at < bytes.size(); ++at) {
    std::string altered = bytes;
    altered[at] = static_cast<char>(altered[at] ^ (1 << at % 8));
    try {
      World::FromSnapshot(WriteSnapshot("world", [&](Archive& archive) {
        for (char& byte : altered) archive(byte);
      })).Step(3);
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace agmen::autopilot
