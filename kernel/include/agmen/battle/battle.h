#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "agmen/battle/army.h"
#include "agmen/battle/model.h"
#include "agmen/core/simulation.h"
#include "agmen/space/terrain.h"

namespace agmen::battle {

enum class Outcome : uint8_t { kTeam0Won, kTeam1Won, kDraw, kUndecided };
enum class Layer : uint8_t { kPresence, kThreat, kRangedThreat };

struct Placement {
  UnitType type;
  Vec2 position;   ///< In the team's frame.
  int32_t hp = 0;  ///< 0 for full health.
};

struct Team;
struct Workspace;

/// A match between two armies. A copy shares the battlefield and goes its own way.
class Battle final : public Simulation {
 public:
  Battle(Model model, const PerTeam<Params>& params, uint64_t seed);
  static Battle FromSnapshot(std::string_view snapshot);
  Battle(const Battle& other);
  Battle& operator=(const Battle& other);
  ~Battle() override;

  /// Starts a new match in the same memory. Control returns to the schedulers.
  void Reset(const PerTeam<Params>& params, uint64_t seed);
  /// Changes the luck from here on, so that copies can explore different futures.
  void Reseed(uint64_t seed) { seed_ = seed; }
  /// Takes effect from the next tick; weights count at the next allocation.
  void SetParams(int team, const Params& params);
  /// A change drops the team's standing orders.
  void SetControl(int team, Control control);
  /// For a team under outside control. An empty slot ignores it, and an attack on one is a hold.
  void Command(int team, int32_t slot, const Order& order);
  /// Puts a unit of full health, or of `hp`, in a slot, at a point in the team's frame.
  void PlaceUnit(int team, int32_t slot, UnitType type, Vec2 position, int32_t hp = 0);
  void RemoveUnit(int team, int32_t slot);
  /// Replaces all of a team's units, filling the slots in order.
  void SetUnits(int team, std::span<const Placement> units);

  const Model& model() const { return model_; }
  const Army& army(int team) const { return armies_[team]; }
  uint64_t seed() const { return seed_; }
  Outcome outcome() const { return outcome_; }
  bool finished() const override { return outcome_ != Outcome::kUndecided; }
  /// Living units, summed over ticks.
  int64_t unit_ticks() const { return unit_ticks_; }

  /// The grid of unit cells that covers the map.
  GridFrame influence_frame() const;
  /// One team's influence as its units stand now, capped at 1, on any grid in `viewer`'s frame.
  void Influence(int team, Layer layer, int viewer, const GridFrame& frame,
                 std::span<float> out) const;

 private:
  Battle();
  Team View(int team);
  void Tick() override;
  void TransferState(Archive& archive) override;
  std::string_view kind() const override { return "battle"; }

  Model model_;
  PerTeam<Army> armies_;
  uint64_t seed_ = 0;
  int64_t unit_ticks_ = 0;
  Outcome outcome_ = Outcome::kUndecided;
  std::unique_ptr<Workspace> workspace_;  // Holds nothing that the fields above do not determine.
};

}  // namespace agmen::battle
