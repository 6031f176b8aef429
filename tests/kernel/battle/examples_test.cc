// Cases worked out by hand from the rules. Mixes are melee, ranged, scout, artillery.
#include "battle/combat.h"
#include "battle/economy.h"
#include "fixtures.h"

namespace agmen::battle {
namespace {

constexpr double kTolerance = 1e-4;

void ExpectNear(const std::array<double, 4>& actual, const std::array<double, 4>& expected) {
  for (size_t i = 0; i < 4; ++i) EXPECT_NEAR(actual[i], expected[i], kTolerance) << "item " << i;
}

Force Melee(int32_t count) { return ForceOf({count, 0, 0, 0}); }

struct Commander {
  Commander() {
    own.crossings.resize(3);
    enemy.crossings.resize(3);
  }
  Situation situation() const {
    return {OriginalModel(), OriginalModel().sides[0], params, own, enemy};
  }
  PerStrategy<int32_t> QuotasFor(const PerStrategy<double>& scores) const {
    return Quotas(situation(), Shares(situation(), scores));
  }

  Params params;
  Census own;
  Census enemy;
};

TEST(Example, RecruitsTheTypeFurthestBelowItsIdeal) {
  const PerType<double> mix = AdaptedMix({}, {0, 1, 0, 0}, {0, 5, 4, 0});
  ExpectNear(mix, {8, 5, 4, 3});
  EXPECT_EQ(MostNeeded({4, 3, 1, 3}, mix), kScout);
}

TEST(Example, FieldArmyFacingNoRangedDropsItsScouts) {
  const PerType<double> mix = AdaptedMix({}, {0, 0, 0, 1}, {0, 0, 4, 0});
  ExpectNear(mix, {12, 7, 0, 1});
  EXPECT_EQ(MostNeeded({4, 3, 1, 3}, mix), kMelee);
}

TEST(Example, LargeArmyAdaptsInStandardTerms) {
  const double k = Model(OriginalModel().battlefield, {{2000, 2000}}).sides[1].k;
  const PerType<double> mix = AdaptedMix({}, {0, 0, 1, 0}, {0, 700 / k, 500 / k, 0});
  ExpectNear(mix, {6, 5, 6, 3});
  EXPECT_EQ(MostNeeded({400, 200, 300, 300}, mix), kRanged);
}

TEST(Example, Damage) {
  EXPECT_EQ(Damage(OriginalModel(), {kScout, kRanged}), 8);
  EXPECT_EQ(Damage(OriginalModel(), {kRanged, kArtillery}), 1);
  EXPECT_EQ(
      Damage(OriginalModel(),
             {.attacker = kMelee, .target = kRanged, .target_ground = kForest, .berserk = true}),
      4);
}

TEST(Example, Advantage) {
  const auto& units = OriginalModel().units;
  EXPECT_NEAR(Advantage(units, ForceOf({0, 0, 1, 0}), ForceOf({0, 1, 0, 0})), 2.1651, kTolerance);
  EXPECT_NEAR(Advantage(units, Melee(3), Melee(2)), 1.5, kTolerance);
  EXPECT_NEAR(Advantage(units, ForceOf({2, 1, 0, 0}), ForceOf({0, 0, 2, 0})), 1.3874, kTolerance);
}

TEST(Example, InfluenceLayers) {
  Stage stage;
  stage.Add(0, kMelee, {43.5, 20.5});
  stage.Add(0, kMelee, {40.5, 24.5});
  stage.Add(1, kScout, {40.5, 11.5});
  const auto read = [&](int team, Layer layer) {
    float value = 0;
    stage.battle.Influence(team, layer, 0, {1, 1, 1, {40, 20}}, {&value, 1});
    return value;
  };
  EXPECT_NEAR(read(0, Layer::kPresence), 0.9, kTolerance);
  EXPECT_NEAR(read(0, Layer::kThreat), 0.5, kTolerance);
  EXPECT_NEAR(read(1, Layer::kThreat), 0.2, kTolerance);
  EXPECT_NEAR(read(1, Layer::kRangedThreat), 0.5, kTolerance);
}

TEST(Example, SafePathCost) {
  // Enemies 9, 5.66, 2.24 and 3 cells from the four cells give threats of 0.2, 0.3, 0.62 and 0.5.
  const std::array<Vec2, 4> offsets{{{9, 0}, {4, 4}, {2, 1}, {3, 0}}};
  const Model& model = OriginalModel();
  std::array<float, 6> tolls{};
  for (size_t i = 0; i < offsets.size(); ++i) {
    Army enemy;
    enemy.footprints = {{model.Across(Vec2{50.5, 20.5} + offsets[i]), kMelee}};
    tolls[i + 1] = Awareness(model, 0).ThreatTo(kMelee, enemy).Toll(50, 20, 1, 4);
  }
  const GridGraph corridor({6, 1}, std::vector<float>(6, model.units[kMelee].cost[kGrass]));
  const StepField field(corridor, std::array{5});
  const float cost = field.distance[0] - field.distance[4];
  EXPECT_EQ(cost, 6);
  const auto toll = [&](int32_t x, int32_t /*y*/) { return tolls[x]; };
  EXPECT_EQ(cost + PlanDetour(corridor, field, 0, 30, toll).extra_cost, 12);
}

std::vector<Fighter> MeleeAlong(double y, std::initializer_list<double> xs) {
  std::vector<Fighter> fighters;
  for (const double x : xs) {
    fighters.push_back({{x, y}, static_cast<int32_t>(fighters.size()), 10, kMelee});
  }
  return fighters;
}

TEST(Example, Clusters) {
  ClusterResponse response;
  response.Plan(OriginalModel(), {}, MeleeAlong(0, {0, 4, 8, 12.5}), MeleeAlong(50, {0}));
  ASSERT_EQ(response.clusters().size(), 2);
  EXPECT_EQ(response.clusters()[0].center.x, 12.5);  // The smaller is served first.
  EXPECT_EQ(response.clusters()[1].center.x, 4);
}

TEST(Example, AttackBaseScore) {
  Commander commander;
  commander.own.all = Melee(12);
  commander.own.invading = Melee(6);
  commander.enemy.all = Melee(10);
  commander.enemy.at_home = commander.enemy.near_own_base = Melee(5);
  EXPECT_NEAR(AttackBaseScore(commander.situation(), commander.own, commander.enemy), 1,
              kTolerance);
  commander.params.ab_race = 0.1;
  EXPECT_NEAR(AttackBaseScore(commander.situation(), commander.own, commander.enemy), 0.7,
              kTolerance);
}

TEST(Example, DefendBaseScore) {
  Stage stage;
  for (const double y : {10, 20, 29, 31, 45, 51, 55, 60, 64, 66}) stage.Add(1, kMelee, {40, y});
  Commander commander;
  commander.enemy.Take(OriginalModel(), 1, stage.battle.army(1));
  EXPECT_NEAR(DefendBaseScore(commander.situation(), 0.2), 0.52, kTolerance);
}

TEST(Example, CrossingScore) {
  Commander commander;
  for (const size_t crossing : {0, 1}) {
    commander.enemy.crossings[crossing] = {Melee(8), 8};
    commander.own.crossings[crossing] = {Melee(9), 0};
  }
  EXPECT_NEAR(CrossingScore(commander.situation(), 0), 0.55, kTolerance);
  EXPECT_NEAR(CrossingScore(commander.situation(), 1), 0.385, kTolerance);
}

TEST(Example, Opening) {
  Battle battle(OriginalModel(), {}, 0);
  battle.Step();
  for (int team = 0; team < kTeams; ++team) {
    ExpectNear(battle.army(team).scores, {0, 0, 0, 1});
    EXPECT_EQ(battle.army(team).quotas, (PerStrategy<int32_t>{2, 0, 0, 18}));
  }
}

TEST(Example, SharesArePrunedAndTheGarrisonIsKept) {
  Commander commander;
  commander.own.all = Melee(20);
  ExpectNear(Shares(commander.situation(), {0.1, 0.5, 0.3, 0.6}), {0, 0.3571, 0.2143, 0.4286});
  EXPECT_EQ(commander.QuotasFor({0.1, 0.5, 0.3, 0.6}), (PerStrategy<int32_t>{2, 6, 4, 8}));
}

TEST(Example, OffensiveFactor) {
  Commander commander;
  commander.own.all = Melee(20);
  commander.params.offensive_factor = 0.5;
  EXPECT_EQ(commander.QuotasFor({0.1, 0.5, 0.3, 0.6}), (PerStrategy<int32_t>{2, 9, 0, 9}));
}

TEST(Example, RaidIsJustOutnumberedAndABigAttackRecallsAll) {
  Commander commander;
  commander.own.all = Melee(20);
  commander.enemy.invading = commander.enemy.near_enemy_base = Melee(4);
  EXPECT_EQ(commander.QuotasFor({0.6, 0, 0, 0.4}), (PerStrategy<int32_t>{5, 0, 0, 15}));
  commander.enemy.invading = commander.enemy.near_enemy_base = Melee(8);
  EXPECT_EQ(commander.QuotasFor({0.6, 0, 0, 0.4}), (PerStrategy<int32_t>{20, 0, 0, 0}));
}

TEST(Example, ClusterIsMetByTheClosestDefenders) {
  ClusterResponse response;
  const auto targets = response.Plan(OriginalModel(), {}, MeleeAlong(0, {0, 1}),
                                     MeleeAlong(5, {-1, 2, 3, 4, 5, 6, 7, 8, 9, 10}));
  EXPECT_EQ(response.clusters()[0].needed, 3);
  EXPECT_EQ(std::vector(targets.begin(), targets.end()),
            (std::vector{0, 1, 1, 1, 1, 1, kNoUnit, kNoUnit, kNoUnit, kNoUnit}));
}

TEST(Example, BaseFallsOnThe25thStep) {
  Stage stage;
  for (int i = 0; i < 7; ++i) stage.Add(1, kMelee, {34.0 + i, 12});
  for (int i = 0; i < 3; ++i) stage.Add(0, kMelee, {39.0 + i, 2});
  stage.Freeze(0);
  stage.Freeze(1);
  stage.battle.Step(1000);
  EXPECT_EQ(stage.battle.tick(), 250);
  EXPECT_EQ(stage.battle.outcome(), Outcome::kTeam1Won);
}

TEST(Example, WoundedThresholds) {
  constexpr PerType<int32_t> kHighestWounded{1, 1, 5, 3};
  Stage stage;
  stage.Add(1, kMelee, {40, 95});
  for (int type = 0; type < kUnitTypes; ++type) {
    for (const int extra : {0, 1}) {
      stage.Add(0, static_cast<UnitType>(type), {40, 5}, kHighestWounded[type] + extra);
    }
  }
  stage.battle.Step();
  for (int32_t slot = 0; slot < 8; ++slot) {
    EXPECT_EQ(stage.unit(0, slot).trigger == Trigger::kWounded, slot % 2 == 0) << slot;
  }
}

TEST(Example, TargetChoiceByStance) {
  const auto chosen = [](double stance, bool berserk) {
    Params params;
    params.stance[kMelee] = stance;
    Scenario scenario = OriginalScenario();
    scenario.camps[0].berserk[kMelee] = berserk;
    Stage stage(params, scenario);
    stage.battle.SetControl(0, Control::kOrdersAndTriggers);
    stage.Add(0, kMelee, {40, 60});
    stage.Add(1, kMelee, {40, 62});
    stage.Add(1, kRanged, {40, 65});
    stage.Add(1, kArtillery, {40, 67});
    stage.battle.Step();
    return stage.unit(1, stage.unit(0, 0).target).type;
  };
  EXPECT_EQ(chosen(1, false), kRanged);
  EXPECT_EQ(chosen(0, false), kMelee);
  EXPECT_EQ(chosen(1, true), kMelee);
}

TEST(Example, FirstRecruitComesAtTwelveAndAHalfSeconds) {
  for (const double dt : {0.1, 1.0 / 60}) {
    Battle battle(Model(OriginalModel().battlefield, {.dt = dt}), {}, 0);
    battle.RemoveUnit(0, 7);
    while (!battle.army(0).units[7].alive()) battle.Step();
    EXPECT_NEAR(battle.time(), 12.5, 1e-9);
  }
}

}  // namespace
}  // namespace agmen::battle
