#include "fixtures.h"

namespace agmen::battle {
namespace {

Scenario WithoutLuck() {
  Scenario scenario = OriginalScenario();
  scenario.rules.roll_spread = scenario.rules.critical_chance = 0;
  return scenario;
}

TEST(Combat, HitsComeAtTheRateAndLandTogether) {
  for (const double dt : {0.1, 1.0 / 60}) {
    Stage stage({}, WithoutLuck(), dt);
    for (int team = 0; team < kTeams; ++team) {
      stage.Add(team, kMelee, {40, 30 + 1.5 * team});
      stage.Freeze(team);
    }
    const Model& model = stage.battle.model();
    stage.battle.Step(model.Ticks(1 / 1.5) - 1);
    EXPECT_EQ(stage.unit(1, 0).hp, 10);
    stage.battle.Step();
    EXPECT_EQ(stage.unit(1, 0).hp, 8);
    while (stage.unit(1, 0).alive()) stage.battle.Step();
    EXPECT_EQ(stage.battle.tick(), model.Ticks(5 / 1.5));
    EXPECT_FALSE(stage.unit(0, 0).alive());
  }
}

TEST(Conduct, WoundedUnitHealsAtTheClosestSafePoint) {
  for (const bool guarded : {false, true}) {
    Stage stage;
    stage.Add(0, kScout, {36, 14}, 2);
    if (guarded) stage.Add(1, kMelee, {20, 18});
    stage.Freeze(1);
    stage.battle.Step();
    while (stage.unit(0, 0).wounded && stage.battle.time() < 30) stage.battle.Step();
    EXPECT_EQ(stage.unit(0, 0).hp, 12);
    EXPECT_LE(Distance(stage.Position(0, 0), {guarded ? 60.0 : 20.0, 14}), 2);
  }
}

TEST(Conduct, SafePathGoesRoundAnEnemy) {
  const auto closest_pass = [](double toll) {
    Params params;
    params.safe_low = params.safe_high = toll;
    Stage stage(params);
    stage.Add(0, kMelee, {40, 85});
    stage.Add(1, kMelee, {40, 63});
    stage.Freeze(1);
    double closest = 100;
    while (stage.unit(0, 0).alive() && stage.Position(0, 0).y > 48 && stage.battle.time() < 60) {
      stage.battle.Step();
      closest = std::min(closest, Distance(stage.Position(0, 0), {40, 63}));
    }
    return closest;
  };
  EXPECT_LT(closest_pass(0.5), 3);
  EXPECT_GT(closest_pass(20), 5.5);
}

TEST(Conduct, ChaseGoesOverTheBridge) {
  Stage stage;
  stage.Add(0, kMelee, {30, 46});
  stage.Add(1, kScout, {30, 54}, 1);
  stage.Freeze(0);
  stage.Freeze(1);
  stage.battle.Command(0, 0, Order::Attack(0));
  stage.battle.Step(300);
  EXPECT_FALSE(stage.unit(1, 0).alive());
  EXPECT_GT(stage.Position(0, 0).y, 52);
}

TEST(Conduct, MoveOrderEndsAtItsPoint) {
  Stage stage;
  stage.Add(1, kArtillery, {29, 80});
  stage.Freeze(1);
  stage.battle.Command(1, 0, Order::Move(stage.battle.model().InFrame(1, {29, 67})));
  stage.battle.Step(600);
  EXPECT_LE(Distance(stage.Position(1, 0), {29, 67}), 0.5);
}

TEST(Conduct, LoneScoutRunsToItsAlly) {
  Stage stage;
  stage.battle.SetControl(0, Control::kOrdersAndTriggers);
  stage.Add(0, kScout, {40, 60});
  stage.Add(0, kMelee, {70, 60});
  stage.Add(1, kMelee, {36, 60});
  stage.Freeze(1);
  stage.battle.Step(10);
  EXPECT_GT(stage.Position(0, 0).x, 41.5);
}

TEST(Conduct, AlarmReachesOnlyThoseWithinTheLeash) {
  Stage stage;
  stage.battle.SetControl(0, Control::kOrdersAndTriggers);
  for (const double y : {4, 6, 28, 32}) stage.Add(0, kMelee, {40, y});
  stage.Add(1, kMelee, {52, 5});
  stage.battle.Step();
  EXPECT_EQ(stage.unit(0, 2).trigger, Trigger::kAlarm);
  EXPECT_EQ(stage.unit(0, 3).trigger, Trigger::kDefault);
}

TEST(Conduct, ArtilleryBesiegesOnlyAnEmptyBase) {
  for (const bool defended : {false, true}) {
    Stage stage;
    stage.Add(0, kArtillery, {40, 60});
    stage.Add(1, kMelee, {40, defended ? 85.0 : 78.0});
    stage.battle.Step();
    EXPECT_EQ(stage.unit(0, 0).trigger == Trigger::kSiege, !defended);
  }
}

TEST(Conduct, RangedUnitStepsOntoBetterFootingWhileItShoots) {
  Stage stage;
  stage.battle.SetControl(0, Control::kOrdersAndTriggers);
  stage.Add(0, kRanged, {38.5, 60});
  stage.Add(1, kMelee, {38.5, 63});
  stage.Freeze(1);
  stage.battle.Step(10);
  EXPECT_EQ(stage.unit(0, 0).ground, kGrass);
  EXPECT_LT(stage.unit(1, 0).hp, 10);
}

TEST(Schedulers, GarrisonSalliesOnlyWhenStronger) {
  for (const int enemies : {1, 3}) {
    Stage stage;
    for (const double x : {39, 41}) stage.Add(0, kMelee, {x, 5});
    for (int i = 0; i < enemies; ++i) stage.Add(1, kMelee, {39.0 + i, 28});
    stage.battle.Step();
    EXPECT_EQ(stage.unit(0, 0).order.task, enemies == 1 ? Task::kSally : Task::kPatrol);
  }
}

TEST(Schedulers, DefendersGuardTheBankOfTheThreatenedBridge) {
  Params params;
  params.weight = {0, 0, 1, 0};
  for (const double x : {20, 40, 60}) {
    Stage stage(params);
    for (int i = 0; i < 6; ++i) stage.Add(0, kMelee, {40, 10.0 + i});
    stage.Add(1, kMelee, {x, 63});
    stage.Freeze(1);
    stage.battle.Step(600);
    EXPECT_LE(Distance(stage.Position(0, 5), {x, 44}), 4) << x;
  }
}

}  // namespace
}  // namespace agmen::battle
