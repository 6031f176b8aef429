#include <algorithm>

#include "agmen/battle/play.h"
#include "agmen/core/snapshot.h"
#include "battle/awareness.h"
#include "battle/chart.h"
#include "fixtures.h"
#include "support.h"

namespace agmen::battle {
namespace {

Params RandomParams(RandomStream& random) {
  ParamVector values{};
  for (size_t i = 0; i < kParamCount; ++i) {
    values[i] = random.Uniform(ParamTable()[i].low, ParamTable()[i].high);
  }
  return Params::FromVector(values);
}

// Armies too large for one task or a flat scan, on a map so small that they meet at once.
Battle CrampedWar() {
  static const auto battlefield = [] {
    Scenario scenario = Scenario::Default();
    scenario.drawn_for = 700;
    return std::make_shared<const Battlefield>(scenario);
  }();
  return {Model(battlefield, {{701, 613}}), {}, 3};
}

TEST(Battle, SameOnAnyThreadCountAndTarget) {
  test::ExpectSameEverywhere([] {
    Battle battle(Model(Battlefield::Default(), {}), {}, 5);
    battle.Step(6000);
    return battle.StateHash();
  });
  Battle fighting = CrampedWar();
  fighting.Step(280);
  ASSERT_GT(fighting.army(0).lost, 0);
  test::ExpectSameEverywhere([&] {
    Battle battle = fighting;
    battle.Step(35);
    return battle.StateHash();
  });
}

TEST(Battle, CopiesSnapshotsAndResetsCarryOnAlike) {
  RandomStream random{1};
  const Model model(Battlefield::Default(), {});
  Battle reused(model, {}, 99);
  for (uint64_t seed = 0; seed < 6; ++seed) {
    const PerTeam<Params> params{RandomParams(random), RandomParams(random)};
    Battle battle(model, params, seed);
    battle.Step(300 + random.Index(500));
    Battle copy = battle;
    Battle restored = Battle::FromSnapshot(battle.Snapshot());
    reused.Reset(params, seed);
    for (Battle* each : {&battle, &copy, &restored, &reused}) {
      each->Step(6000);
      EXPECT_EQ(each->StateHash(), battle.StateHash());
    }
  }
}

TEST(Battle, AlteredSnapshotIsRefusedOrRuns) {
  Scenario scenario = Scenario::Derive(16, 3, std::vector<uint8_t>(48, kRoad), {{{1, 1}, {14, 1}}});
  scenario.drawn_for = 4;
  Battle battle(Model(std::make_shared<const Battlefield>(scenario), {{4, 4}}), {}, 0);
  battle.Step(25);
  Archive writer = Archive::Writer();
  battle.Transfer(writer);
  const std::string bytes = writer.TakeBytes();
  RandomStream random{2};
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string altered = bytes;
    altered[random.Index(altered.size())] = static_cast<char>(random.Bits());
    try {
      Battle::FromSnapshot(WriteSnapshot("battle", [&](Archive& archive) {
        for (char& byte : altered) archive(byte);
      })).Step(20);
    } catch (const std::invalid_argument&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, 1400);
}

void ExpectSound(const Battle& battle, int team) {
  const Army& army = battle.army(team);
  const Model& model = battle.model();
  for (const int32_t slot : army.living) {
    const Unit& unit = army.units[slot];
    ASSERT_EQ(model.GroundAt(team, unit.position), unit.ground);
    ASSERT_TRUE(unit.hp > 0 && unit.hp <= model.units[unit.type].hp);
    ASSERT_TRUE(unit.target == kNoUnit || battle.army(1 - team).units[unit.target].alive());
    if (unit.unseen_until <= battle.tick()) continue;
    for (const int32_t other : battle.army(1 - team).living) {
      const Vec2 enemy = model.Across(battle.army(1 - team).units[other].position);
      ASSERT_GT(Distance(unit.position, enemy), army.params.sight) << "an enemy went unnoticed";
    }
  }
}

TEST(Battle, InvariantsHoldForAnyParameters) {
  RandomStream random{3};
  for (uint64_t seed = 0; seed < 24; ++seed) {
    const auto cap = [&] { return static_cast<int32_t>(1 + random.Index(40)); };
    Battle battle(Model(Battlefield::Default(), {{cap(), cap()}}),
                  {RandomParams(random), RandomParams(random)}, seed);
    while (!battle.finished()) {
      battle.Step();
      ASSERT_NO_FATAL_FAILURE(ExpectSound(battle, 0)) << seed;
      ASSERT_NO_FATAL_FAILURE(ExpectSound(battle, 1)) << seed;
    }
  }
}

TEST(Battle, TeamsInMirroredPositionsActAlike) {
  Scenario scenario = OriginalScenario();
  scenario.rules.roll_spread = scenario.rules.critical_chance = scenario.rules.stiffness = 0;
  Stage stage({}, scenario);
  RandomStream random{4};
  for (int32_t slot = 0; slot < 12; ++slot) {
    const Vec2 position{random.Uniform(35, 45), 2.0 + 2 * slot};
    for (int team = 0; team < kTeams; ++team) {
      stage.battle.PlaceUnit(team, slot, static_cast<UnitType>(slot % kUnitTypes), position);
    }
  }
  stage.battle.Step(6000);
  EXPECT_GT(stage.battle.army(0).lost, 0);
  EXPECT_EQ(stage.battle.outcome(), Outcome::kDraw);
  for (int32_t slot = 0; slot < 12; ++slot) {
    EXPECT_EQ(stage.unit(0, slot).position, stage.unit(1, slot).position);
  }
}

// The rules' shortcuts against whole grids from the influence kernel.
TEST(Awareness, AgreesWithWholeGrids) {
  RandomStream random{5};
  for (const bool by_path : {false, true}) {
    Scenario scenario = OriginalScenario();
    scenario.terrain_influence = by_path;
    const Stage empty({}, scenario);
    int owned_cases = 0;
    for (int round = 0; round < 40; ++round) {
      Stage stage = empty;
      PerTeam<Army> armies;
      armies[0].params.heal_danger = 0.1 * random.Index(11) + 1e-3;
      for (int i = 0; i < 6; ++i) {
        const Vec2 point{random.Uniform(25, 55), random.Uniform(52.5, 69)};
        const int team = point.y > 58;
        const auto type = static_cast<UnitType>(random.Index(kUnitTypes));
        armies[team].footprints.push_back(
            {stage.unit(team, stage.Add(team, type, point)).position, type});
      }
      const GridFrame frame = stage.battle.influence_frame();
      const auto grid = [&](int team, Layer layer) {
        std::vector<float> values(frame.cell_count());
        stage.battle.Influence(team, layer, 0, frame, values);
        return values;
      };
      const auto threat = grid(1, Layer::kThreat);
      const auto ranged = grid(1, Layer::kRangedThreat);
      const auto theirs = grid(1, Layer::kPresence);
      const auto ours = grid(0, Layer::kPresence);
      Awareness awareness(stage.battle.model(), 0);
      const auto level = [](float value) { return value > 0.500001F ? 2 : value > 0.250001F; };
      bool owned = false;
      for (int32_t cell = 0; cell < std::ssize(threat); ++cell) {
        const int32_t x = cell % frame.width;
        const int32_t y = cell / frame.width;
        ASSERT_EQ(awareness.ThreatTo(kMelee, armies[1]).Toll(x, y, 1, 2), level(threat[cell]));
        ASSERT_EQ(awareness.ThreatTo(kRanged, armies[1]).Toll(x, y, 1, 2), level(ranged[cell]));
        ASSERT_EQ(awareness.DangerToWounded(armies[0], armies[1]).Contains(x, y),
                  threat[cell] > armies[0].params.heal_danger);
        owned |= Distance(frame.Center(cell), {40, 5}) <= 45 && theirs[cell] - ours[cell] > 0.05;
      }
      EXPECT_EQ(awareness.EnemyOwnsTerritory(armies[0], armies[1]), owned) << round;
      owned_cases += owned;
    }
    EXPECT_TRUE(by_path || (owned_cases > 3 && owned_cases < 37)) << owned_cases;
  }
}

TEST(Play, MatchesReplayAsBattles) {
  const Model model(Battlefield::Default(), {});
  Pairing pairing;
  pairing.player.weight[kAtkBase] = 2;
  const Series series{.matches = 2, .first_match = 6, .seed = 8};
  const MatchResult result = Play(model, {&pairing, 1}, series)[1];
  Battle battle(model, {pairing.opponent, pairing.player}, series.BattleSeed(7));
  battle.Step(6000);
  EXPECT_EQ(result.unit_ticks, battle.unit_ticks());
  EXPECT_EQ(result.outcome == 1, battle.outcome() == Outcome::kTeam1Won);
}

TEST(Battle, RefusesBadCommandsAndChangesNothing) {
  Battle battle(Model(Battlefield::Default(), {}), {}, 0);
  battle.SetControl(1, Control::kOrders);
  const uint64_t before = battle.StateHash();
  Params bad;
  bad.sight = std::nan("");
  test::ExpectRefusal("sight", [&] { battle.SetParams(0, bad); });
  test::ExpectRefusal("sight", [&] { battle.Reset({Params{}, bad}, 1); });
  test::ExpectRefusal("schedulers", [&] { battle.Command(0, 0, Order::Hold()); });
  test::ExpectRefusal("slot", [&] { battle.Command(1, 0, Order::Attack(20)); });
  test::ExpectRefusal("point", [&] { battle.Command(1, 0, Order::Move({std::nan(""), 0})); });
  test::ExpectRefusal("impassable", [&] { battle.PlaceUnit(0, 0, kMelee, {5, 50}); });
  EXPECT_EQ(battle.StateHash(), before);
}

}  // namespace
}  // namespace agmen::battle
