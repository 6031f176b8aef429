#include <algorithm>
#include <bit>

#include "battle/team.h"

namespace agmen::battle {
namespace {

constexpr int kSlotBits = 24;

int32_t SlotOf(uint64_t rank) { return static_cast<int32_t>(rank % (1 << kSlotBits)); }

// Lower is better: first by tier, then by distance, then by slot.
uint64_t Rank(const Team& team, Strategy strategy, int32_t slot) {
  const Unit& unit = team.own.units[slot];
  const auto pack = [&](bool second_tier, Vec2 point) {
    const auto distance = static_cast<float>(SquaredLength(unit.position - point));
    return (uint64_t{second_tier} << 32 | std::bit_cast<uint32_t>(distance)) << kSlotBits | slot;
  };
  const Vec2 enemy_base = team.side.places[kEnemyBase];
  switch (strategy) {
    case kDefBase:
      return pack(false, team.side.places[kOwnBase]);
    case kAtkBase:
      return pack(false, enemy_base);
    case kDefHalf:
      return pack(team.own.quotas[kAtkHalf] > 0 &&
                      team.chart.outline.halves[unit.cell] != Chart::Half::kOwn,
                  team.side.crossings[team.own.chosen_crossing]);
    default:
      return pack(!Within(unit.position, enemy_base, team.rules.territory), unit.position);
  }
}

// Ranks the units now in `pool` for `strategy`, with the best `count` first.
std::span<const uint64_t> Select(const Team& team, Strategy pool, Strategy strategy,
                                 int32_t count) {
  std::vector<uint64_t>& ranks = team.scratch.ranks;
  ranks.clear();
  for (const int32_t slot : team.own.living) {
    if (team.own.units[slot].strategy == pool) ranks.push_back(Rank(team, strategy, slot));
  }
  std::ranges::nth_element(ranks, ranks.begin() + count);
  return ranks;
}

void FillQuotas(const Team& team) {
  Army& army = team.own;
  std::array<int32_t, kStrategies + 1> members{};
  for (const int32_t slot : army.living) ++members[army.units[slot].strategy];
  constexpr PerStrategy<Strategy> kInOrder{kDefBase, kAtkBase, kDefHalf, kAtkHalf};
  for (const Strategy strategy : kInOrder) {
    const int32_t quota = army.quotas[strategy];
    if (members[strategy] <= quota) continue;
    for (const uint64_t rank : Select(team, strategy, strategy, quota).subspan(quota)) {
      army.units[SlotOf(rank)].strategy = kNoStrategy;
    }
  }
  for (const Strategy strategy : kInOrder) {
    const int32_t vacancies = army.quotas[strategy] - members[strategy];
    if (vacancies <= 0) continue;
    for (const uint64_t rank : Select(team, kNoStrategy, strategy, vacancies).first(vacancies)) {
      Unit& unit = army.units[SlotOf(rank)];
      unit.strategy = strategy;
      if (army.control == Control::kSchedulers) Assign(unit, {Task::kNone});
    }
  }
}

}  // namespace

void Allocate(const Team& team) {
  Army& army = team.own;
  const Situation situation = team.situation();
  const Assessment assessment =
      Assess(situation, team.scratch.awareness.EnemyOwnsTerritory(army, team.enemy));
  double change = 0;
  for (int i = 0; i < kStrategies; ++i) {
    change = std::max(change, std::abs(assessment.scores[i] - army.scores[i]));
  }
  if (team.tick == 0 || change >= army.params.hysteresis - kRoundingSlack) {
    army.scores = assessment.scores;
  }
  army.chosen_crossing = assessment.chosen_crossing;
  army.shares = Shares(situation, army.scores);
  army.quotas = Quotas(situation, army.shares);
  for (int i = 0; i < kStrategies; ++i) army.assigned[i] += army.quotas[i];
  FillQuotas(team);
}

}  // namespace agmen::battle
