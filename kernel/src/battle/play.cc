#include "agmen/battle/play.h"

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/core/random.h"

namespace agmen::battle {
namespace {

// Polls between runs of ticks, since a small tick is too short to read the clock for.
void Finish(Battle& battle) {
  constexpr int32_t kUnitTicksPerPoll = 20'000;
  const PerTeam<Side>& sides = battle.model().sides;
  while (!battle.finished()) {
    PollInterrupt();
    const ScopedInterruptCheck uninterrupted(nullptr);
    battle.Step(1 + kUnitTicksPerPoll / (sides[0].cap + sides[1].cap));
  }
}

MatchResult ResultOf(const Battle& battle, int team) {
  const Army& player = battle.army(team);
  const Army& opponent = battle.army(1 - team);
  const Outcome win = team == 0 ? Outcome::kTeam0Won : Outcome::kTeam1Won;
  const int outcome = battle.outcome() == Outcome::kDraw ? 0 : battle.outcome() == win ? 1 : -1;
  const double full = battle.model().rules.base_hp;
  return {.outcome = static_cast<int8_t>(outcome),
          .team = static_cast<int8_t>(team),
          .seconds = battle.time(),
          .unit_ticks = battle.unit_ticks(),
          .base_health = {player.base_hp / full, opponent.base_hp / full},
          .units_lost = {player.lost, opponent.lost},
          .recruited = player.recruited,
          .assigned = player.assigned};
}

}  // namespace

uint64_t Series::BattleSeed(int64_t match) const {
  return RandomBits(seed, swap_sides ? match / 2 : match);
}

std::vector<MatchResult> Play(const Model& model, std::span<const Pairing> pairings,
                              const Series& series) {
  Require(series.matches >= 1, "matches must be at least 1, got ", series.matches);
  Require(series.matches <= kMaxMatches / std::max<int64_t>(std::ssize(pairings), 1),
          "one call is limited to ", kMaxMatches, " matches");
  Require(series.first_match >= 0 && series.first_match < int64_t{1} << 62,
          "first_match must be from 0 to 2^62, got ", series.first_match);
  for (const Pairing& pairing : pairings) {
    pairing.player.Validate();
    pairing.opponent.Validate();
  }
  const auto matches = static_cast<size_t>(series.matches);
  std::vector<MatchResult> results(pairings.size() * matches);
  ParallelTasks(results.size(), [&](size_t i) {
    const int64_t match = series.first_match + static_cast<int64_t>(i % matches);
    const int team = series.PlayerTeam(match);
    PerTeam<Params> params;
    params[team] = pairings[i / matches].player;
    params[1 - team] = pairings[i / matches].opponent;
    Battle battle(model, params, series.BattleSeed(match));
    battle.profile().set_enabled(false);
    Finish(battle);
    results[i] = ResultOf(battle, team);
  });
  return results;
}

}  // namespace agmen::battle
