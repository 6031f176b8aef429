#include "agmen/crowd/crowd.h"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "agmen/core/interrupt.h"
#include "agmen/core/math.h"
#include "agmen/space/free_points.h"
#include "agmen/steering/blend.h"
#include "support.h"

namespace agmen {
namespace {

const auto kModels = {AvoidanceModel::Pedestrian(), AvoidanceModel::Orca()};

Terrain Pillars(Vec2 origin) {
  const GridFrame frame{60, 50, 1, origin};
  std::vector<float> cost(frame.cell_count(), 1);
  for (int32_t cell = 0; cell < std::ssize(cost); ++cell) {
    if (cell % 60 % 7 > 4 && cell / 60 % 6 == 3) cost[cell] = kBlocked;
  }
  return {frame, cost};
}

// A bit of everything: two locations, fields, routes, a flock, mixed radii, a pile and a doorway.
Crowd BusyScene(const AvoidanceModel& model, Vec2 origin = {}) {
  constexpr size_t kCount = 1501;
  Crowd crowd({std::make_shared<SharedTerrain>(Pillars(origin)), nullptr}, {model});
  std::vector<Vec2> starts = FreePoints(Pillars({}), kCount, 0.3, 1);
  std::vector<Vec2> goals = FreePoints(Pillars({}), kCount, 0.3, 2);
  std::fill_n(goals.begin(), 300, goals[0]);
  std::vector<float> radii(kCount);
  for (size_t i = 0; i < kCount; ++i) {
    starts[i] += origin;
    goals[i] += origin;
    radii[i] = 0.15F + 0.05F * static_cast<float>(i % 3);
  }
  const std::vector<AgentId> ids = crowd.Add({starts, goals, radii});
  crowd.SetFixed(ids[400], true);
  crowd.Remove(std::span(ids).last(7));
  crowd.Add({.positions = std::vector<Vec2>(37, origin), .locations = std::vector<int64_t>(37, 1)});
  crowd.AddExit({{origin, origin + Vec2{4, 0}, origin + Vec2{0, 4}}});
  return crowd;
}

uint64_t HashAfterBusyTicks(const AvoidanceModel& model) {
  Crowd crowd = BusyScene(model);
  crowd.Steer(std::vector<AgentId>{500, 501, 502}, steering::Flocking());
  crowd.AddSource({{{{1, 40}, {4, 40}, {4, 44}}}, {57.5, 1.5}, 20, 100, 0.2F, 1});
  crowd.Step(40);
  return crowd.StateHash();
}

TEST(Crowd, IsTheSameOnEveryThreadCountAndTarget) {
  for (const AvoidanceModel& model : kModels) {
    test::ExpectSameEverywhere([&] { return HashAfterBusyTicks(model); });
  }
}

TEST(Crowd, APileTooLargeToSearchIsTheSameEverywhereToo) {
  test::ExpectSameEverywhere([] {
    Crowd crowd({nullptr}, {});
    crowd.Add({test::RandomPoints(1500, 3, 1)});
    crowd.Add({test::RandomPoints(300, 20, 2)});
    crowd.Step(2);
    return crowd.StateHash();
  });
}

TEST(Crowd, MovesAtSurveyCoordinatesAsAtTheOrigin) {
  const Vec2 survey{500000, 5000000};
  for (const AvoidanceModel& model : kModels) {
    Crowd near = BusyScene(model);
    Crowd far = BusyScene(model, survey);
    near.Step(60);
    far.Step(60);
    ASSERT_EQ(near.Ids(), far.Ids());
    size_t alike = 0;
    for (const AgentId id : near.Ids())
      alike += Distance(near.Position(id), far.Position(id) - survey) < 1e-3 ? 1 : 0;
    EXPECT_GT(alike, near.size() * 99 / 100);
  }
}

TEST(Crowd, ASnapshotGoesOnAsTheOriginalDoes) {
  Crowd crowd = BusyScene(AvoidanceModel::Pedestrian());
  crowd.Step(20);
  const std::vector<int32_t> cells{10, 70, 130, 190};
  crowd.locations()[0]->Edit(
      [&](Terrain& terrain) { terrain.SetCost(cells, std::vector<float>(4, kBlocked)); });
  for (int round = 0; round < 2; ++round) {
    Crowd copy = Crowd::FromSnapshot(crowd.Snapshot());
    const uint64_t before = crowd.StateHash();
    EXPECT_EQ(copy.StateHash(), before);
    crowd.Step(3);
    copy.Step(3);
    EXPECT_EQ(copy.StateHash(), crowd.StateHash());
    EXPECT_NE(crowd.StateHash(), before);
  }
}

// The reference: whether a velocity leads to a collision within the horizon, by plain geometry.
bool Collides(Vec2 offset, Vec2 closing, double contact, double horizon) {
  const double time =
      std::clamp(Dot(offset, closing) / std::max(SquaredLength(closing), 1e-12), 0.0, horizon);
  return Length(offset - closing * time) < contact;
}

TEST(Crowd, OrcaPairsChooseVelocitiesThatJustMiss) {
  constexpr size_t kPairs = 501;
  RandomStream random{3};
  std::vector<Vec2> starts;
  std::vector<Vec2> wishes;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    starts.push_back({20.0 * static_cast<double>(pair), 0});
    starts.push_back(starts.back() + UnitVector(random.Uniform(0, 7)) * random.Uniform(0.6, 2.9));
    for (int each = 0; each < 2; ++each)
      wishes.push_back(UnitVector(random.Uniform(0, 7)) * random.Unit());
  }
  test::ForEachTarget([&] {
    Crowd crowd({nullptr}, {AvoidanceModel::Orca()});
    const std::vector<AgentId> ids =
        crowd.Add({.positions = starts, .max_speeds = std::vector<float>(starts.size(), 5)});
    crowd.SetVelocities(ids, wishes);
    crowd.SetPreferredVelocities(ids, wishes);
    crowd.Step();
    const std::vector<Vec2f> chosen = crowd.Velocities();
    size_t dodged = 0;
    for (size_t a = 0; a < starts.size(); a += 2) {
      const Vec2 offset = starts[a + 1] - starts[a];
      const Vec2 closing = ToDouble(chosen[a] - chosen[a + 1]);
      EXPECT_FALSE(Collides(offset, closing, 0.499, 2));
      if (Collides(offset, wishes[a] - wishes[a + 1], 0.5, 2)) {
        EXPECT_TRUE(Collides(offset, closing, 0.501, 2));
        ++dodged;
      } else {
        EXPECT_LT(Distance(ToDouble(chosen[a]), wishes[a]), 1e-5);
      }
    }
    EXPECT_GT(dodged, 20U);
  });
}

TEST(Crowd, PedestriansNeverOverlap) {
  test::ForEachTarget([] {
    const Terrain floor({10, 10, 1, {}}, std::vector<float>(100, 1));
    Crowd crowd({std::make_shared<SharedTerrain>(floor)}, {.model = {}, .dt = 0.05});
    crowd.Add({FreePoints(floor, 203, 0.2, 1), FreePoints(floor, 203, 0.2, 2)});
    for (int tick = 0; tick < 100; ++tick) {
      crowd.Step();
      const std::vector<Vec2> at = crowd.Positions();
      double nearest = 1;
      for (size_t a = 0; a < at.size(); ++a) {
        for (size_t b = 0; b < a; ++b) nearest = std::min(nearest, Distance(at[a], at[b]));
      }
      ASSERT_GT(nearest, 2 * crowd.default_radius() - 1e-4);
    }
  });
}

TEST(Crowd, SmallAgentsKeepOutOfALargeOne) {
  for (const AvoidanceModel& model : kModels) {
    test::ExpectSameEverywhere([&] {
      const Terrain floor({30, 12, 1, {-15, 6}}, std::vector<float>(360, 1));
      std::vector<Vec2> starts = FreePoints(floor, 400, 0.25, 1);
      std::vector<Vec2> goals = starts;
      for (Vec2& goal : goals) goal.y -= 30;
      Crowd crowd({nullptr}, {.model = model, .dt = 0.1});
      crowd.Add({starts, goals});
      const AgentId large = crowd.Add(
          {std::vector<Vec2>{{0, 0}}, std::vector<Vec2>{{0, 30}}, std::vector<float>{5}})[0];
      double least_gap = 1;
      for (int tick = 0; tick < 50; ++tick) {
        crowd.Step();
        for (AgentId id = 0; id < large; ++id) {
          least_gap = std::min(
              least_gap, Distance(crowd.Position(id), crowd.Position(large)) - 5 - model.radius);
        }
      }
      // They do meet, and ORCA yields a little in a crush.
      EXPECT_LT(least_gap, 0.2);
      EXPECT_GT(least_gap, model.kind == Avoidance::kOrca ? -0.1 : -1e-4);
      return crowd.StateHash();
    });
  }
}

TEST(Crowd, PedestriansKeepOutOfManyBiggerOnes) {
  test::ExpectSameEverywhere([] {
    const Terrain floor({16, 5, 1, {0, 3}}, std::vector<float>(80, 1));
    std::vector<Vec2> starts = FreePoints(floor, 240, 0.16, 1);
    std::vector<float> radii(starts.size(), 0.155F);
    for (int column = 0; column < 5; ++column) {
      starts.insert(starts.end(), {{3.5 * column, 0}, {3.5 * column, -3.5}});
    }
    radii.resize(starts.size(), 1.5F);
    std::vector<Vec2> goals = starts;
    for (Vec2& goal : goals) goal.y += goal.y > 0 ? -30 : 30;
    Crowd crowd({nullptr}, {.model = {}, .dt = 0.05});
    crowd.Add({starts, goals, radii});
    double least_gap = 1;
    for (int tick = 0; tick < 80; ++tick) {
      crowd.Step();
      const std::vector<Vec2> at = crowd.Positions();
      for (size_t big = 240; big < at.size(); ++big) {
        for (size_t other = 0; other < big; ++other)
          least_gap = std::min(least_gap, Distance(at[big], at[other]) - radii[big] - radii[other]);
      }
    }
    EXPECT_LT(least_gap, 0.2);
    EXPECT_GT(least_gap, -1e-4);
    return crowd.StateHash();
  });
}

TEST(Crowd, ASourceWaitsWhileALargeAgentStandsOnIt) {
  Crowd crowd({nullptr}, {});
  const auto large =
      crowd.Add({.positions = std::vector<Vec2>{{0, 0}}, .radii = std::vector<float>{20}});
  crowd.AddSource({{{{12, 0}, {14, 0}, {14, 2}}}, {50, 0}, 60, 1, 0.2F, 1});
  crowd.Step(10);
  EXPECT_EQ(crowd.Ids(), large);
  crowd.Remove(large);
  crowd.Step(10);
  EXPECT_EQ(crowd.Ids(), std::vector<AgentId>{1});
}

// Nearness is judged modulo 32 m, in stretches of one strip.
TEST(Crowd, AgentsFarApartOnALineIgnoreEachOther) {
  test::ForEachTarget([] {
    std::vector<Vec2> starts(12);
    for (int i = 0; i < 12; ++i) starts[i] = {32.0 * i, 0};
    starts.push_back({0.6, 0});
    Crowd crowd({nullptr},
                {.model = {.kind = Avoidance::kOrca, .radius = 0.25, .max_neighbors = 1}});
    const std::vector<AgentId> ids = crowd.Add({starts});
    crowd.SetPreferredVelocities(ids, std::vector<Vec2>(ids.size(), {1, 0}));
    crowd.Step();
    EXPECT_LT(crowd.Velocity(0).x, 0.1F);
    for (AgentId id = 1; id < 12; ++id) EXPECT_EQ(crowd.Velocity(id).x, 1);
  });
}

template <class Call>
void Interrupt(const Call& call) {
  std::this_thread::sleep_for(std::chrono::milliseconds(60));  // Until the next poll is due.
  const ScopedThreads one(1);
  const ScopedInterruptCheck check([] { throw std::runtime_error("interrupted"); });
  EXPECT_THROW(call(), std::runtime_error);
}

TEST(Crowd, TakingInAnEditCanBeInterruptedAndChangesNothing) {
  std::array crowds{BusyScene({}), BusyScene({})};
  for (Crowd& crowd : crowds) {
    crowd.locations()[0]->Edit([](Terrain& terrain) {
      terrain.SetCost(std::vector<int32_t>{10}, std::vector<float>{kBlocked});
    });
  }
  Interrupt([&] { crowds[0].SyncTerrain(); });
  for (Crowd& crowd : crowds) crowd.Step(3);
  EXPECT_EQ(crowds[0].StateHash(), crowds[1].StateHash());
}

TEST(Crowd, AnInterruptedOrderLeavesTheRestInTheQueue) {
  Crowd crowd({std::make_shared<SharedTerrain>(Pillars({}))}, {});
  const std::vector<Vec2> starts = FreePoints(Pillars({}), 200, 0.3, 1);
  const std::vector<Vec2> goals = FreePoints(Pillars({}), 200, 0.3, 2);
  const std::vector<AgentId> ids = crowd.Add({starts});
  Interrupt([&] { crowd.Add({starts, goals}); });
  EXPECT_EQ(crowd.Ids(), ids);
  Interrupt([&] { crowd.SetGoals(ids, goals, {}); });
  EXPECT_EQ(crowd.Goals(), goals);
  const auto waits = [&](AgentId id) { return crowd.WaitingForRoute(id); };
  EXPECT_TRUE(std::ranges::any_of(ids, waits));
  crowd.Step(5);
  EXPECT_TRUE(std::ranges::none_of(ids, waits));
}

TEST(Crowd, RoutesWaitForTheBudgetOldestFirst) {
  Crowd crowd({std::make_shared<SharedTerrain>(Pillars({}))}, {.model = {}, .route_work = 1});
  const std::vector<AgentId> ids = crowd.Add({FreePoints(Pillars({}), 200, 0.3, 1)});
  const std::vector<Vec2> goals = FreePoints(Pillars({}), 200, 0.3, 2);
  for (const AgentId id : ids) ASSERT_TRUE(crowd.SetGoal(id, goals[id], 0.2F));
  const auto waiting = [&] {
    std::vector<AgentId> found;
    std::ranges::copy_if(ids, std::back_inserter(found),
                         [&](AgentId id) { return crowd.WaitingForRoute(id); });
    return found;
  };
  const std::vector<AgentId> queued = waiting();
  crowd.Step();
  const std::vector<AgentId> left = waiting();
  ASSERT_GT(left.size(), 0U);
  ASSERT_LT(left.size(), queued.size());
  EXPECT_TRUE(std::equal(left.rbegin(), left.rend(), queued.rbegin()));
  crowd.Step(10);
  EXPECT_TRUE(waiting().empty());
}

}  // namespace
}  // namespace agmen
