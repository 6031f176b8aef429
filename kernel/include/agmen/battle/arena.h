#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agmen/battle/commander.h"
#include "agmen/battle/unit_control.h"
#include "agmen/core/buffer.h"
#include "agmen/core/function_ref.h"
#include "agmen/core/random.h"

namespace agmen::battle {

inline constexpr int kEitherTeam = -1;
/// Matches times the slots of a match.
inline constexpr int64_t kMaxArenaUnits = 20'000'000;

/// How the matches of an arena are drawn and scored. Seat 0 is the player and seat 1 its opponent.
struct ArenaSettings {
  double dt = 0.1;
  double interval = 1.5;                                ///< Seconds per step.
  int seats = 1;                                        ///< How many of the two act and observe.
  Control control = Control::kSchedulers;               ///< Of those seats.
  int team = 0;                                         ///< The player's, or kEitherTeam.
  PerTeam<int32_t> caps{kStandardArmy, kStandardArmy};  ///< By seat.
  std::array<int32_t, 2> cap_range{};  ///< Unless zero, both caps are one draw from this instead.
  double imbalance = 0;                ///< The opponent's cap is off by up to this share.
  double scatter = 0;                  ///< Opening units are moved by up to this many cells.
  double shaping = 0;                  ///< The weight of the potential in rewards.
  double discount = 1;                 ///< The learner's, for shaping.
  std::vector<Params> opponents{Params{}};  ///< One is drawn for each match.
  bool choose_opening = false;  ///< A commander's first action also picks its opening army.

  void Validate() const;
  /// The largest cap that a match can draw.
  int32_t MostUnits() const;
  void Transfer(Archive& archive);
};

/// Many matches that step together, one task each: the core of the environments. Picks are
/// rising match numbers, and a call's results follow them.
class Arena {
 public:
  using Picks = std::span<const int64_t>;
  using Marks = std::span<const bool>;

  /// By match.
  struct Statuses {
    std::vector<uint8_t> done;
    std::vector<int64_t> outcome;   ///< For the player: 1 won, -1 lost, otherwise 0.
    std::vector<int64_t> team;      ///< The player's.
    std::vector<int64_t> opponent;  ///< Its place in the settings.
    std::vector<int64_t> unit_ticks;
  };

  struct UnitViews {
    Buffer<UnitObservation> observations;  ///< By match, seat and slot.
    Buffer<ActionMask> masks;
  };

  Arena(std::shared_ptr<const Battlefield> battlefield, ArenaSettings settings, int64_t count);
  static Arena FromSnapshot(std::string_view snapshot);
  std::string Snapshot() const;

  /// Restarts the sequence from which a match's successors are drawn.
  void Seed(int64_t match, uint64_t seed);
  /// The parameters with which the player opens, from the next Reset.
  void SetOpening(Picks picks, const Params& params);
  void Reset(Picks picks);
  /// `count` copies of one match. Given a seed, each has its own luck from here on.
  Arena Branch(int64_t match, int64_t count, std::optional<uint64_t> seed) const;

  // Each plays one interval of every match and gives the player's rewards; the opponent's are their
  // negatives. A match marked in `restart`, which may be empty, is Reset instead and gets 0.
  /// `commands` has a CommandVector by match and seat.
  std::vector<double> StepCommanders(std::span<const double> commands, Marks restart = {});
  /// `actions` has a UnitAction by match, seat and slot. It answers the last ObserveUnits.
  std::vector<double> StepUnits(std::span<const int64_t> actions, Marks restart = {});

  // By match and seat.
  Buffer<float> ObserveArmies(Picks picks);
  Buffer<float> ObservePlanes(Picks picks, int32_t side) const;
  /// It reuses the memory of `all`.
  UnitViews ObserveUnits(Picks picks, UnitViews all = {});

  Statuses Report() const;
  /// (kPlanes, rows, columns)
  std::array<size_t, 3> PlaneShape(int32_t side) const;
  const Battle& battle(int64_t match) const;
  /// One that can be stepped and profiled by itself.
  Battle CopyBattle(int64_t match) const;
  const ArenaSettings& settings() const { return settings_; }
  size_t size() const { return matches_.size(); }
  /// Per seat.
  size_t slots() const { return slots_; }

 private:
  using Features = PerTeam<std::array<float, kCommanderFeatures>>;

  struct Match {
    Battle battle;
    Params opening{};
    RandomStream draws{};
    uint64_t layout = 0;  // The key of its opening units' scatter.
    int32_t team = 0;
    int32_t opponent = 0;
    std::vector<Targets> targets{};  // By seat and slot; empty unless units are controlled.
    // By seat. A commander's step fills it while the match is in cache; it is not state.
    std::optional<Features> features{};
  };

  void RequirePicks(Picks picks) const;
  void RequireCount(int64_t count) const;
  void Begin(Match& match) const;
  const Features& Describe(Match& match) const;
  void Muster(Match& match, const PerTeam<Params>& params, uint64_t seed) const;
  std::vector<double> Step(Marks restart, FunctionRef<void(Match&, size_t row, int team)> act);
  void TransferMatch(Archive& archive, Match& match) const;

  std::shared_ptr<const Battlefield> battlefield_;
  ArenaSettings settings_;
  size_t slots_;
  std::vector<Match> matches_;
};

}  // namespace agmen::battle
