#include <numeric>

#include "agmen/core/snapshot.h"
#include "agmen/steering/steerer.h"
#include "support.h"

namespace agmen::steering {
namespace {

/// Agents that start at rest facing +x, of which the first `steered` follow a blend.
struct Scene {
  explicit Scene(std::vector<Vec2> points, size_t steered = 1)
      : positions(std::move(points)),
        velocities(positions.size()),
        headings(positions.size()),
        members(steered),
        states(NewStates(steered)) {
    std::iota(members.begin(), members.end(), 0);
  }

  std::vector<Motion> Steer(const Blend& blend) {
    std::vector<Motion> motions(members.size());
    const Agents agents{.positions = positions,
                        .velocities = velocities,
                        .headings = headings,
                        .locations = locations};
    steerer.Steer(blend, agents, members, {.tick = tick++, .walls = std::span(&walls, 1)}, states,
                  motions);
    return motions;
  }
  Vec2f Linear(const Blend& blend) { return Steer(blend)[0].linear; }
  float Angular(const Blend& blend) { return Steer(blend)[0].angular; }

  void Run(const Blend& blend, int ticks) {
    for (int i = 0; i < ticks; ++i) {
      const std::vector<Motion> motions = Steer(blend);
      for (size_t member = 0; member < members.size(); ++member) {
        velocities[members[member]] = motions[member].velocity;
        headings[members[member]] = motions[member].heading;
        positions[members[member]] += ToDouble(motions[member].velocity) / 60;
      }
    }
  }

  std::vector<Vec2> positions;
  std::vector<Vec2f> velocities;
  std::vector<float> headings;
  std::vector<int32_t> locations;
  std::vector<uint32_t> members;
  std::vector<MemberState> states;
  const Walls* walls = nullptr;
  Steerer steerer;
  int64_t tick = 0;
};

Scene Alone(Vec2f velocity = {}) {
  Scene scene({Vec2{0, 0}});
  scene.velocities[0] = velocity;
  return scene;
}

float Angle(double degrees) { return static_cast<float>(Radians(degrees)); }
Target Heading(double degrees) { return {.headings = {Angle(degrees)}}; }

template <class T>
testing::AssertionResult Near(BasicVec2<T> actual, Vec2 expected, double tolerance = 1e-4) {
  if (Distance(Vec2{actual.x, actual.y}, expected) <= tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << actual.x << ", " << actual.y;
}

TEST(Steering, SeekPointsAtTheTargetAndFleeAway) {
  EXPECT_TRUE(Near(Alone().Linear(Seek(Target::At({3, 4}))), {9, 12}));
  EXPECT_TRUE(Near(Alone().Linear(Flee(Target::At({3, 4}))), {-9, -12}));
}

TEST(Steering, ArriveSlowsAndRestsOnTheTarget) {
  EXPECT_TRUE(Near(Alone().Linear(Arrive(Target::At({0, 0}))), {0, 0}, 0));
  EXPECT_TRUE(Near(Alone().Linear(Arrive(Target::At({1, 0}))), {6, 0}));
  EXPECT_TRUE(Near(Alone().Linear(Arrive(Target::At({0, 0}), 0)), {0, 0}, 0));
}

TEST(Steering, LeaveEndsAtRestOutsideTheRadius) {
  Scene scene = Alone();
  scene.Run(Leave(Target::At({1, 0})), 600);
  EXPECT_TRUE(Near(scene.velocities[0], {0, 0}));
  EXPECT_TRUE(Near(scene.positions[0], {-4.5, 0}, 0.5));
}

TEST(Steering, VelocityMatchIsZeroForEqualVelocities) {
  const Blend blend = VelocityMatch(Target::At({}, {1, 1}));
  EXPECT_TRUE(Near(Alone({1, 1}).Linear(blend), {0, 0}, 0));
  EXPECT_TRUE(Near(Alone({1, 0}).Linear(blend), {0, 10}));
}

TEST(Steering, AlignTurnsTheShortWayAndAntiAlignSettlesOpposite) {
  Scene scene = Alone();
  scene.headings[0] = Angle(350);
  EXPECT_GT(scene.Angular(Align(Heading(10))), 0);
  scene.Run(AntiAlign(Heading(60)), 900);
  EXPECT_NEAR(Degrees(scene.headings[0]), -120, 1);
  EXPECT_EQ(Alone().Angular(Align(Heading(0.9))), 0);
}

TEST(Steering, FacingNothingIsZero) {
  Scene scene = Alone();
  scene.headings[0] = 2;
  EXPECT_EQ(scene.Angular(Face(Target::At({0, 0}))), 0);
  EXPECT_EQ(scene.Angular(LookWhereGoing()), 0);
  EXPECT_GT(Alone().Angular(Face(Target::At({0, 1}))), 0);
  EXPECT_LT(Alone({0, -1}).Angular(LookWhereGoing()), 0);
}

TEST(Steering, PursueAndEvadeUseThePredictedPoint) {
  const auto linear = [](const Blend& blend) { return Alone({2, 0}).Linear(blend); };
  EXPECT_EQ(linear(Pursue(Target::At({3, 4}))), linear(Seek(Target::At({3, 4}))));
  EXPECT_EQ(linear(Evade(Target::At({3, 4}))), linear(Flee(Target::At({3, 4}))));
  EXPECT_EQ(linear(Pursue(Target::At({9, 0}, {0, 4}))), linear(Seek(Target::At({9, 4}))));
  EXPECT_EQ(linear(Evade(Target::At({1, 0}, {0, 4}))), linear(Flee(Target::At({1, 2}))));
}

TEST(Steering, WanderGoesStraightOnlyAtRateZero) {
  Scene straight = Alone();
  straight.Run(Wander(2, 1, 0), 300);
  EXPECT_TRUE(Near(straight.positions[0], {14.7, 0}, 0.05));
  Scene drifting = Alone();
  drifting.Run(Wander(), 300);
  EXPECT_GT(std::abs(drifting.positions[0].y), 0.1);
}

TEST(Steering, PathsStayLoopOrReverse) {
  const auto visits = [](PathMode mode) {
    Scene scene({Vec2{-2, 0}});
    const Blend path = PathFollowing({{0, 0}, {4, 0}, {4, 4}}, mode);
    std::vector<uint32_t> seen{0};
    while (seen.size() < 5 && scene.tick < 1200) {
      scene.Run(path, 1);
      if (scene.states[0].waypoint != seen.back()) seen.push_back(scene.states[0].waypoint);
    }
    return seen;
  };
  EXPECT_EQ(visits(PathMode::kStay), (std::vector<uint32_t>{0, 1, 2}));
  EXPECT_EQ(visits(PathMode::kLoop), (std::vector<uint32_t>{0, 1, 2, 0, 1}));
  EXPECT_EQ(visits(PathMode::kReverse), (std::vector<uint32_t>{0, 1, 2, 1, 0}));
}

TEST(Steering, OnlyATolerantPathPassesABlockedWaypoint) {
  const auto waypoint_after = [](const Blend& path, int ticks) {
    Scene held = Alone();
    for (int i = 0; i < ticks; ++i) held.Steer(path);
    return held.states[0].waypoint;
  };
  const std::vector<Vec2> points{{2.3, 0}, {9, 0}, {9, 9}};
  EXPECT_EQ(waypoint_after(TolerantPathFollowing(points), 115), 0);
  EXPECT_EQ(waypoint_after(TolerantPathFollowing(points), 125), 1);
  EXPECT_EQ(waypoint_after(PathFollowing(points), 600), 0);
}

TEST(Steering, WallAvoidanceSeeksAlongTheClosestNormal) {
  const Walls walls(Terrain({20, 20}, std::vector<float>(400, 1)), 4);
  const auto linear = [&](Vec2 position) {
    Scene scene({position});
    scene.walls = &walls;
    scene.velocities[0] = {0.001F, 0};
    return scene.Linear(WallAvoidance());
  };
  EXPECT_TRUE(Near(linear({10, 10}), {0, 0}, 0));
  EXPECT_TRUE(Near(linear({10, 1.1}), {0, 0}, 0));
  EXPECT_TRUE(Near(linear({18, 10}), {-15, 0}));
  EXPECT_TRUE(Near(linear({18, 0.8}), {0, 15}, 0.01));
  EXPECT_TRUE(Near(linear({10, 0.2}), {0, 15}, 0.01));
}

TEST(Steering, CollisionAvoidanceDodgesTheSoonest) {
  Scene scene({{0, 0}, {2, 0.5}, {2.5, -0.5}});
  scene.velocities = {{1, 0}, {1, 0}, {1, 0}};
  EXPECT_TRUE(Near(scene.Linear(CollisionAvoidance()), {0, 0}, 0));
  scene.velocities[1] = {};
  EXPECT_TRUE(Near(scene.Linear(CollisionAvoidance()), {0, -15}));
  scene.velocities[2] = {-3, 0};
  EXPECT_TRUE(Near(scene.Linear(CollisionAvoidance()), {0, 15}));
  scene.positions[2].y = 0;
  EXPECT_TRUE(Near(scene.Linear(CollisionAvoidance()), {-15, 0}));
}

TEST(Steering, HidePutsTheObstacleBetweenOrEvades) {
  const Target threat = Target::At({4, -9});
  Scene scene = Alone();
  EXPECT_EQ(scene.Linear(Hide(threat, {{11, 0}}, {1})), scene.Linear(Evade(threat)));
  scene.Run(Hide(threat, {{-8, 0}, {4, 0}, {90, 0}}, {1, 2, 1}), 1200);
  EXPECT_TRUE(Near(scene.positions[0], {4, 2.6}, 0.01));
}

TEST(Steering, SeparationOfAPairIsOpposite) {
  for (const auto& [gap, push] : {std::pair(0.0, 15.0), {0.1, 15.0}, {2.0, 0.25}, {3.0, 0.0}}) {
    const auto motions = Scene({{0, 0}, {gap, 0}}, 2).Steer(Separation());
    EXPECT_EQ(motions[0].linear, -motions[1].linear);
    EXPECT_NEAR(Length(motions[0].linear), push, 1e-4);
  }
}

TEST(Steering, CohesionPointsAtTheMeanOnItsOwnPlane) {
  Scene scene({{0, 0}, {1, 1}, {-1, 1}, {3, 1}, {1, 0}});
  scene.locations = {0, 0, 0, 0, 1};
  EXPECT_TRUE(Near(scene.Linear(Cohesion()), {0, 15}));
  EXPECT_TRUE(Near(Alone({1, 0}).Linear(Cohesion()), {0, 0}, 0));
}

TEST(Steering, AlignmentUsesTheCircularMean) {
  Scene scene({{0, 0}, {1, 1}, {-1, 1}});
  scene.headings = {Angle(100), Angle(350), Angle(10)};
  scene.Run(Alignment(), 900);
  EXPECT_NEAR(Degrees(scene.headings[0]), 0, 1);
}

TEST(Steering, UnitAvoidanceGetsAHeadOnPairPastOnTheRight) {
  Scene scene({{-2, 0}, {2, 0}}, 2);
  const Blend blend = Seek({.points = {{20, 0}, {-20, 0}}}) + UnitAvoidance();
  scene.Run(blend, 120);
  EXPECT_GT(scene.positions[0].x, 1);
  EXPECT_LT(scene.positions[0].y, 0);
  EXPECT_LT(scene.positions[1].x, -1);
}

TEST(Steering, OneFlockingWeightReproducesThatPart) {
  const auto motions = [](const Blend& blend) {
    Scene scene(test::RandomPoints(50, 8, 1), 50);
    std::iota(scene.headings.begin(), scene.headings.end(), 0);
    return scene.Steer(blend);
  };
  EXPECT_EQ(motions(Flocking({1, 0, 0, 0})), motions(Separation()));
  EXPECT_EQ(motions(Flocking({0, 1, 0, 0})), motions(Cohesion()));
  EXPECT_EQ(motions(Flocking({0, 0, 1, 0})), motions(Alignment()));
  EXPECT_EQ(motions(Flocking({0, 0, 0, 1})), motions(Wander()));
}

TEST(Steering, ALoneFollowerLeavesTheLaneAndSettlesTwoBehind) {
  Scene scene({{5, 0.2}, {0, 0}});
  EXPECT_GT(scene.Linear(LeaderFollowing(Target::Agent(1), 2, 10, {0, 0, 1})).x, 14);
  scene.positions[0].y = 3;
  scene.Run(LeaderFollowing(Target::Agent(1)), 2400);
  EXPECT_TRUE(Near(scene.positions[0], {-2, 0}, 0.01));
}

TEST(Steering, AMissingTargetYieldsZero) {
  Scene scene({{0, 0}, {5, 0}});
  scene.velocities[0] = {0, 1};
  scene.locations = {0, 1};
  for (const int64_t id : {-1, 0, 1, 2}) EXPECT_EQ(scene.Linear(Seek(Target::Agent(id))), Vec2f{});
}

TEST(Formation, PatternsHaveTheirSlots) {
  std::vector<Vec2> slots(6);
  Pattern::Circle().Offsets(slots);
  EXPECT_TRUE(Near(slots[0], {3.6, 0}));
  for (size_t i = 0; i < 6; ++i) EXPECT_NEAR(Distance(slots[i], slots[(i + 1) % 6]), 3.6, 1e-6);
  Pattern::Square().Offsets(slots);
  EXPECT_TRUE(Near(slots[1], {2.4, 0}));
  EXPECT_TRUE(Near(slots[2], {0, -1.2}));
  EXPECT_TRUE(Near(SlotPositions(Pattern::Cross(), 4, {10, 0}, 0)[0], {11.2, 1.2}));
  test::ExpectRefusal("4 slots", [] { SlotPositions(Pattern::Cross(), 5, {}, 0); });
}

TEST(Formation, MembersFollowTheLeaderRigidlyAndRenumber) {
  Scene scene({{0, 0}, {20, 5}, {1, 0}, {2, 0}, {3, 0}}, 5);
  scene.headings[1] = Angle(90);
  const Blend blend = Formation(Target::Agent(1), Pattern::Cross());
  scene.Run(blend, 1800);
  EXPECT_TRUE(Near(scene.positions[0], {18.8, 6.2}, 0.01));
  EXPECT_TRUE(Near(scene.positions[4], {21.2, 3.8}, 0.01));
  EXPECT_NEAR(Degrees(scene.headings[4]), 90, 1);
  scene.members.erase(scene.members.begin());
  scene.states.erase(scene.states.begin());
  scene.Run(blend, 1200);
  EXPECT_TRUE(Near(scene.positions[2], {18.8, 6.2}, 0.01));
}

Blend Everything(Vec2 origin) {
  const Target leader = Target::Agent(7);
  return Flocking() + CollisionAvoidance() + UnitAvoidance() + LeaderFollowing(leader) +
         Formation(leader, Pattern::Circle()) + PathFollowing({origin, origin + Vec2{9, 9}}) +
         Hide(leader, test::RandomPoints(30, 60, 2, origin), std::vector<float>(30, 1));
}

TEST(Steering, IsTheSameOnEveryTargetAndThreadCount) {
  for (const size_t members : {701, 3001}) {
    test::ExpectSameEverywhere([&] {
      Scene scene(test::RandomPoints(3001, 60, 1), members);
      std::fill_n(scene.positions.begin(), 5, Vec2{9, 9});
      scene.Run(Everything({}), 2);
      return scene.Steer(Everything({}));
    });
  }
}

TEST(Steering, IsTheSameAtSurveyCoordinates) {
  const auto motions = [](Vec2 origin) {
    return Scene(test::RandomPoints(500, 30, 1, origin), 500).Steer(Everything(origin));
  };
  const auto here = motions({});
  const auto there = motions({500000, 5000000});
  for (size_t i = 0; i < here.size(); ++i) {
    EXPECT_TRUE(Near(there[i].linear, ToDouble(here[i].linear), 1e-3));
  }
}

TEST(Steering, ABlendSurvivesASnapshot) {
  Blend blend = Everything({}).WithLimits({.max_accel = 7});
  Blend restored;
  ReadSnapshot(WriteSnapshot("blend", [&](Archive& archive) { archive(blend); }), "blend",
               [&](Archive& archive) { archive(restored); });
  const auto points = test::RandomPoints(50, 8, 1);
  EXPECT_EQ(Scene(points, 50).Steer(restored), Scene(points, 50).Steer(blend));
}

}  // namespace
}  // namespace agmen::steering
