#include "battle/economy.h"

#include <algorithm>
#include <limits>

#include "agmen/core/random.h"

namespace agmen::battle {
namespace {

void Shift(PerType<double>& mix, UnitType from, UnitType to, double amount) {
  const double moved = std::min(amount, mix[from]);
  mix[from] -= moved;
  mix[to] += moved;
}

// In a box that reaches further towards the front than away from it.
Vec2 StartingPoint(const Team& team, RandomStream random) {
  constexpr int kAttempts = 32;
  const Vec2 base = team.side.places[kOwnBase];
  const Vec2 forward = Normalized(team.side.places[kOwnFront] - base);
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const double aside = random.Uniform(-6, 6);
    const double ahead = random.Uniform(-3, 7);
    const Vec2 point = base + (LeftOf(forward) * aside + forward * ahead) * team.model.scale;
    if (team.chart.Reachable(point * team.constants.map_cells_per_cell)) return point;
  }
  return team.side.recruit;
}

int32_t LowestFreeSlot(const std::vector<int32_t>& living) {
  const auto packed = [&](const int32_t& slot) { return slot == &slot - living.data(); };
  return static_cast<int32_t>(std::ranges::partition_point(living, packed) - living.begin());
}

}  // namespace

PerType<double> BaseMix(const Params& params) {
  PerType<double> mix = params.ideal;
  const double sum = mix[0] + mix[1] + mix[2] + mix[3];
  if (sum == 0) return Params{}.ideal;
  for (double& count : mix) count = count * kStandardArmy / sum;
  return mix;
}

PerType<double> AdaptedMix(const Params& params, const PerStrategy<double>& shares,
                           const PerType<double>& enemy_counts) {
  PerType<double> mix = BaseMix(params);
  const auto top = std::ranges::max_element(shares) - shares.begin();
  if (top != kDefBase && top != kAtkBase) Shift(mix, kArtillery, kRanged, params.mix_field);
  const double shortfall = params.mix_pivot - enemy_counts[kRanged];
  Shift(mix, shortfall > 0 ? kScout : kMelee, shortfall > 0 ? kMelee : kScout,
        params.mix_slope * std::abs(shortfall));
  if (enemy_counts[kScout] >= params.mix_scouts - kRoundingSlack) {
    Shift(mix, kRanged, kArtillery, params.mix_swap);
  }
  return mix;
}

UnitType MostNeeded(const PerType<int32_t>& counts, const PerType<double>& mix) {
  PerType<double> filled{};
  for (int type = 0; type < kUnitTypes; ++type) {
    filled[type] = mix[type] > kRoundingSlack ? counts[type] / mix[type]
                                              : std::numeric_limits<double>::infinity();
  }
  return static_cast<UnitType>(std::ranges::min_element(filled) - filled.begin());
}

void Enlist(const Team& team, int32_t slot, UnitType type, Vec2 position) {
  Army& army = team.own;
  Unit& unit = army.units[slot] = {};
  unit.position = position;
  unit.type = type;
  unit.hp = team.model.units[type].hp;
  unit.born = team.tick;
  Locate(team, unit);
  army.living.insert(std::ranges::upper_bound(army.living, slot), slot);
  ++army.type_counts[type];
  ++army.recruited[type];
}

void Muster(const Team& team, uint64_t seed) {
  PerType<int32_t> counts{};
  Apportion(team.side.cap, BaseMix(team.own.params), counts);
  int32_t slot = 0;
  for (int type = 0; type < kUnitTypes; ++type) {
    for (int32_t i = 0; i < counts[type]; ++i, ++slot) {
      Enlist(team, slot, static_cast<UnitType>(type),
             StartingPoint(team, {RandomBits(seed, -1, team.index, slot)}));
    }
  }
}

void EarnAndRecruit(const Team& team, const PerType<int32_t>& enemy_counts) {
  Army& army = team.own;
  // Reinforcements per march stay in proportion to the army, however long marches are.
  const double income = team.rules.income * team.side.k / team.model.scale;
  // A small army must still be able to save up for its dearest unit.
  const double dearest = std::ranges::max(team.model.units, {}, &UnitStats::price).price;
  army.gold = std::min(army.gold + income, std::max(team.rules.gold_limit * team.side.k, dearest));
  if (std::ssize(army.living) == team.side.cap) return;
  PerType<double> enemies{};
  for (int type = 0; type < kUnitTypes; ++type) {
    enemies[type] = enemy_counts[type] / team.model.sides[1 - team.index].k;
  }
  const PerType<double> mix = AdaptedMix(army.params, army.shares, enemies);
  while (std::ssize(army.living) < team.side.cap) {
    const UnitType type = MostNeeded(army.type_counts, mix);
    const double price = team.model.units[type].price;
    if (army.gold < price - kRoundingSlack) break;
    army.gold = std::max(army.gold - price, 0.0);
    Enlist(team, LowestFreeSlot(army.living), type, team.side.recruit);
  }
}

}  // namespace agmen::battle
