#include "battle/strategy.h"

#include <utility>

#include "battle/chart.h"
#include "battle/numbers.h"

namespace agmen::battle {
namespace {

double Clamp01(double value) { return std::clamp(value, 0.0, 1.0); }

double AttackHalfScore(const Situation& situation, double best_other) {
  const Params& params = situation.params;
  const std::array<double, 3> ring_weights{1, params.ah_ring2, params.ah_ring3};
  double weight = 0;
  for (size_t ring = 0; ring < ring_weights.size(); ++ring) {
    const auto [in_lane, aside] = situation.enemy.rings[ring];
    weight += ring_weights[ring] * (in_lane + params.ah_side * aside);
  }
  const Force& ours = situation.own.forward.empty() ? situation.own.all : situation.own.forward;
  return params.ah_count * weight / situation.side.k +
         Edge(situation.model.units, ours, situation.enemy.midfield, params.ah_force) +
         params.ah_slack * (1 - best_other);
}

bool Normalize(PerStrategy<double>& shares) {
  const double sum = shares[0] + shares[1] + shares[2] + shares[3];
  if (sum <= 0) return false;
  for (double& share : shares) share /= sum;
  return true;
}

bool UnderBigAttack(const Situation& situation) {
  return situation.enemy.near_enemy_base.size() >=
         RoundUp(situation.side.k * situation.params.all_in);
}

}  // namespace

void Census::Take(const Model& model, int team, const Army& army, Detail detail) {
  const Side& side = model.sides[team];
  const Rules& rules = model.rules;
  const Chart::Outline& outline = side.chart->outline;
  auto kept = std::move(crossings);
  *this = {};
  crossings = std::move(kept);
  crossings.assign(side.crossings.size(), {});
  const Vec2 base = side.places[kOwnBase];
  const Vec2 enemy_base = side.places[kEnemyBase];
  const Vec2 axis = Normalized(enemy_base - base);
  for (const int32_t slot : army.living) {
    const Unit& unit = army.units[slot];
    const Vec2 at = unit.position;
    // Adding nothing is cheaper than a branch that differs from unit to unit.
    const auto count_in = [type = unit.type, hp = unit.hp](Force& force, bool member) {
      force.counts[type] += member;
      force.hp += hp * member;
    };
    bool at_crossing = false;
    for (size_t i = 0; i < crossings.size(); ++i) {
      if (!Within(at, side.crossings[i], rules.crossing_radius)) continue;
      AtCrossing& crossing = crossings[outline.crossing_ids[i]];
      count_in(crossing.force, true);
      crossing.in_core += Within(at, side.crossings[i], rules.crossing_core);
      at_crossing = true;
    }
    const bool near_home = Within(at, base, rules.near_base);
    const bool invades = Within(at, enemy_base, rules.territory);
    const bool near_enemy = Within(at, enemy_base, rules.near_base);
    count_in(near_own_base, near_home);
    count_in(invading, invades);
    count_in(near_enemy_base, near_enemy);
    in_enemy_zone += Within(at, enemy_base, rules.base_zone);
    if (detail == Detail::kForSchedulers) continue;

    const bool home = Within(at, base, rules.territory);
    const Chart::Half half = outline.halves[unit.cell];
    const bool in_zone = Within(at, base, rules.base_zone);
    count_in(all, true);
    count_in(at_home, home);
    count_in(midfield, half == Chart::Half::kOwn && !in_zone);
    count_in(forward, half == Chart::Half::kEnemy || at_crossing);
    const int ring = (2 - Within(at, base, rules.middle_ring)) * !near_home;
    rings[ring][std::abs(Cross(axis, at - base)) > rules.lane_width] += home;
    invading_afar += invades && !near_enemy;
    at_crossing_only += at_crossing && !invades && !near_enemy;
  }
}

double AttackBaseScore(const Situation& situation, const Census& attacker, const Census& defender) {
  const Params& params = situation.params;
  const PerType<UnitStats>& units = situation.model.units;
  const double race = Advantage(units, attacker.invading, defender.at_home) -
                      Advantage(units, defender.invading, attacker.at_home);
  const double score =
      Clamp01(Edge(units, attacker.invading, defender.near_own_base, params.ab_local) +
              Edge(units, attacker.all, defender.all, params.ab_total) +
              Edge(units, attacker.invading, defender.invading, params.ab_invade) +
              std::clamp(race, -params.ab_race, params.ab_race));
  return race < 0 ? score * params.ab_losing : score;
}

double DefendBaseScore(const Situation& situation, double enemy_attack_score) {
  const Params& params = situation.params;
  const Census& enemy = situation.enemy;
  const double pressure = params.db_near * enemy.near_enemy_base.size() +
                          params.db_territory * enemy.invading_afar +
                          params.db_bridge * enemy.at_crossing_only;
  return Clamp01(pressure / situation.side.k + params.db_force * enemy_attack_score);
}

double CrossingScore(const Situation& situation, size_t crossing) {
  const Params& params = situation.params;
  const int32_t id = situation.side.chart->outline.crossing_ids[crossing];
  const Census::AtCrossing& enemies = situation.enemy.crossings[id];
  const double count = enemies.force.size();
  if (count == 0) return 0;
  const double weighted = enemies.in_core + params.dh_far * (count - enemies.in_core);
  const double passing = std::min(count, params.dh_capacity * situation.model.scale);
  const double effective_share = (passing + params.dh_overflow * (count - passing)) / count;
  const double advantage =
      Advantage(situation.model.units, situation.own.crossings[id].force, enemies.force);
  return (crossing == 0 ? 1 : params.dh_side) *
         (params.dh_count * weighted / situation.side.k +
          params.dh_force * Clamp01(advantage / effective_share - 1));
}

Assessment Assess(const Situation& situation, bool enemy_owns_territory) {
  const Params& params = situation.params;
  Assessment result{};
  double best_crossing = 0;
  for (size_t crossing = 0; crossing < situation.side.crossings.size(); ++crossing) {
    const double score = CrossingScore(situation, crossing);
    if (score <= best_crossing) continue;
    best_crossing = score;
    result.chosen_crossing = static_cast<int32_t>(crossing);
  }
  PerStrategy<double>& scores = result.scores;
  scores[kAtkBase] = AttackBaseScore(situation, situation.own, situation.enemy);
  scores[kDefBase] =
      DefendBaseScore(situation, AttackBaseScore(situation, situation.enemy, situation.own));
  scores[kDefHalf] = Clamp01(
      best_crossing + params.dh_intruder * situation.enemy.invading.size() / situation.side.k +
      (enemy_owns_territory ? params.home_bonus : 0));
  scores[kAtkHalf] = Clamp01(AttackHalfScore(situation, std::ranges::max(scores)) +
                             (enemy_owns_territory ? 0 : params.home_bonus));
  return result;
}

PerStrategy<double> Shares(const Situation& situation, const PerStrategy<double>& scores) {
  constexpr PerStrategy<double> kOffensiveness{-0.5, 0.7, -0.7, 0.5};
  constexpr PerStrategy<double> kAllAtHome{1, 0, 0, 0};
  const Params& params = situation.params;
  PerStrategy<double> shares{};
  for (int i = 0; i < kStrategies; ++i) {
    shares[i] =
        std::max(0.0, scores[i] * params.weight[i] + params.offensive_factor * kOffensiveness[i]);
  }
  if (UnderBigAttack(situation) || !Normalize(shares)) return kAllAtHome;
  for (double& share : shares) {
    if (share < params.prune_share - 1e-6) share = 0;
  }
  return Normalize(shares) ? shares : kAllAtHome;
}

PerStrategy<int32_t> Quotas(const Situation& situation, const PerStrategy<double>& shares) {
  const Params& params = situation.params;
  const int32_t alive = situation.own.all.size();
  if (shares[kAtkBase] + shares[kDefHalf] + shares[kAtkHalf] == 0) return {alive, 0, 0, 0};
  const int32_t wanted = std::min(RoundHalfUp(shares[kDefBase] * alive),
                                  RoundUp(params.db_margin * situation.enemy.invading.size()));
  PerStrategy<int32_t> quotas{};
  quotas[kDefBase] = std::max(wanted, std::min(alive, RoundUp(situation.side.k * params.garrison)));
  Apportion(alive - quotas[kDefBase], std::span(shares).subspan(1), std::span(quotas).subspan(1));
  return quotas;
}

}  // namespace agmen::battle
