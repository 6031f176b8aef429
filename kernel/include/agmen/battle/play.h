#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "agmen/battle/battle.h"

namespace agmen::battle {

struct Pairing {
  Params player;
  Params opponent;
};

/// Matches are numbered, and a number and the seed fix the luck and the sides. So every pairing
/// meets the same luck, and a series can be played in pieces.
struct Series {
  int64_t matches = 1;
  int64_t first_match = 0;
  uint64_t seed = 0;
  /// The player is team 1 in odd matches, which repeat the luck of the match before.
  bool swap_sides = true;

  int PlayerTeam(int64_t match) const { return swap_sides ? static_cast<int>(match % 2) : 0; }
  /// The seed with which Battle replays a match.
  uint64_t BattleSeed(int64_t match) const;
};

/// Pairs are (player, opponent).
struct MatchResult {
  int8_t outcome;  ///< For the player: 1 won, 0 drawn, -1 lost.
  int8_t team;     ///< The player's.
  double seconds;
  int64_t unit_ticks;
  std::array<double, 2> base_health;  ///< From 0 to 1.
  std::array<int32_t, 2> units_lost;
  PerType<int32_t> recruited;     ///< By the player, the opening army included.
  PerStrategy<int64_t> assigned;  ///< The player's quotas, summed over allocations.
};

inline constexpr int64_t kMaxMatches = 20'000'000;

/// Plays the series for each pairing, all in one parallel batch. Results are pairing by pairing.
/// With unequal caps, the caps stay with the teams. It can be interrupted.
std::vector<MatchResult> Play(const Model& model, std::span<const Pairing> pairings,
                              const Series& series);

}  // namespace agmen::battle
