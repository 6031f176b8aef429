#include "agmen/battle/arena.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "agmen/core/archive.h"
#include "support.h"

namespace agmen::battle {
namespace {

std::vector<int64_t> Everyone(const Arena& arena) {
  std::vector<int64_t> picks(arena.size());
  std::iota(picks.begin(), picks.end(), 0);
  return picks;
}

/// Both armies under orders, strewn over the map so that they mingle.
Arena MingledArena(int32_t cap, int64_t matches) {
  ArenaSettings settings;
  settings.interval = 0.5;
  settings.seats = 2;
  settings.control = Control::kOrders;
  settings.caps = {cap, cap - 3};
  settings.scatter = 25 * std::sqrt(cap);
  Arena arena(Battlefield::Default(), settings, matches);
  for (const int64_t match : Everyone(arena)) arena.Seed(match, match);
  arena.Reset(Everyone(arena));
  return arena;
}

template <class Items>
uint64_t HashOf(const Items& items, uint64_t seed) {
  return HashBytes({reinterpret_cast<const char*>(items.data()), items.size() * sizeof items[0]},
                   seed);
}

uint64_t PlayAtRandom(Arena& arena, int steps) {
  const std::vector<int64_t> picks = Everyone(arena);
  RandomStream random{7};
  uint64_t hash = 0;
  for (int step = 0; step < steps; ++step) {
    const Arena::UnitViews views = arena.ObserveUnits(picks);
    hash =
        HashOf(views.masks, HashOf(views.observations, HashOf(arena.ObserveArmies(picks), hash)));
    std::vector<int64_t> actions(views.masks.size());
    for (int64_t& action : actions) action = random.Index(kUnitActions);
    hash = HashOf(arena.StepUnits(actions), hash);
  }
  return hash;
}

/// The distances from a unit to the others of a team that it can see, nearest first.
std::vector<double> DistancesInView(const Battle& battle, int team, int32_t slot, int seen_team) {
  const Model& model = battle.model();
  const Vec2 here = model.InFrame(team, battle.army(team).units[slot].position);
  std::vector<double> distances;
  for (const int32_t other : battle.army(seen_team).living) {
    const Vec2 there = model.InFrame(seen_team, battle.army(seen_team).units[other].position);
    const bool itself = seen_team == team && other == slot;
    if (!itself && Distance(here, there) <= ViewRadius(model)) {
      distances.push_back(Distance(here, there));
    }
  }
  std::ranges::sort(distances);
  return distances;
}

void ExpectNeighbors(const std::vector<double>& distances, double radius,
                     const std::array<UnitView, kNeighbors>& seen, float presence) {
  double sum = 0;
  for (const double distance : distances) sum += 2 / (1 + distance);
  EXPECT_NEAR(presence, sum / (1 + sum), 1e-4);
  for (size_t rank = 0; rank < kNeighbors; ++rank) {
    EXPECT_EQ(seen[rank].health > 0, rank < distances.size());
    EXPECT_NEAR(Length(seen[rank].position) * radius, rank < distances.size() ? distances[rank] : 0,
                2e-3);
  }
}

TEST(UnitObservations, MatchAPlainSearchWithAndWithoutTheIndex) {
  for (const int32_t cap : {4, 21, 61, 403}) {
    test::ForEachTarget([&] {
      Arena arena = MingledArena(cap, 1);
      const Arena::UnitViews views = arena.ObserveUnits(Everyone(arena));
      const Battle& battle = arena.battle(0);
      const double radius = ViewRadius(battle.model());
      int sightings = 0;
      for (int team = 0; team < kTeams; ++team) {
        for (const int32_t slot : battle.army(team).living) {
          const UnitObservation& seen = views.observations[team * arena.slots() + slot];
          ExpectNeighbors(DistancesInView(battle, team, slot, team), radius, seen.allies,
                          seen.presence[0]);
          ExpectNeighbors(DistancesInView(battle, team, slot, 1 - team), radius, seen.enemies,
                          seen.presence[1]);
          sightings += seen.enemies[0].health > 0;
        }
      }
      EXPECT_TRUE(sightings > 0 || cap < 50);
    });
  }
}

TEST(Arena, GivesTheSameBitsEverywhere) {
  for (const int32_t cap : {19, 301}) {
    test::ExpectSameEverywhere([&] {
      Arena arena = MingledArena(cap, cap < 100 ? 17 : 1);
      return PlayAtRandom(arena, 4);
    });
  }
}

TEST(Arena, ContinuesFromASnapshot) {
  Arena arena = MingledArena(20, 2);
  PlayAtRandom(arena, 10);
  Arena restored = Arena::FromSnapshot(arena.Snapshot());
  EXPECT_EQ(PlayAtRandom(restored, 10), PlayAtRandom(arena, 10));
}

TEST(Arena, RefusesBadPicksAndActions) {
  Arena arena = MingledArena(20, 2);
  test::ExpectRefusal("match numbers", [&] { arena.Reset(std::vector<int64_t>{1, 1}); });
  test::ExpectRefusal("match numbers", [&] { arena.Reset(std::vector<int64_t>{2}); });
  test::ExpectRefusal("wrong size", [&] { arena.StepUnits(std::vector<int64_t>(3)); });
  test::ExpectRefusal("got 16", [&] { arena.StepUnits(std::vector<int64_t>(80, 16)); });
}

TEST(Commands, SpanTheBoundsWithTheDefaultsAtZero) {
  EXPECT_EQ(WithCommand({}, {}), Params{});
  const CommandVector command{-1, 1, 0.5, -0.5, -1, 1, 0.25, 0};
  const Params params = WithCommand({}, command);
  EXPECT_EQ(params.weight, (PerStrategy<double>{0, 3, 2, 0.5}));
  EXPECT_EQ(params.ideal, (PerType<double>{0, 20, 8, 3}));
  EXPECT_EQ(CommandOf(params), command);
}

}  // namespace
}  // namespace agmen::battle
