// One team's view of a tick, and the phases that work through it.
#pragma once

#include <cstdint>
#include <vector>

#include "agmen/battle/battle.h"
#include "agmen/space/proximity.h"
#include "agmen/steering/separation.h"
#include "battle/awareness.h"
#include "battle/chart.h"
#include "battle/numbers.h"
#include "battle/response.h"
#include "battle/strategy.h"

namespace agmen::battle {

/// Units per parallel task. A team no larger runs on the calling thread.
inline constexpr size_t kUnitsPerTask = 512;
static_assert(kUnitsPerTask % kMaxLanes == 0,
              "a task's last vector must not reach into the next's");
/// Cells per second: the most that its neighbours can add to a unit's speed.
inline constexpr float kMaxPushSpeed = 2;

/// Seconds of cooldown at which a hit is due; it covers the rounding of repeated subtraction.
inline constexpr float kHitIsDue = 1e-4F;

/// Something that happens every so many seconds, which need not be a whole number of ticks.
class Beat {
 public:
  Beat(double period, double dt)
      : per_tick_(static_cast<uint64_t>(std::min(dt / period, 1.0) * kWhole)) {}

  /// Whether a multiple of the period has come since the tick before.
  bool IsDue(int64_t tick) const {
    constexpr uint64_t kSlack = kWhole >> 20;
    return (static_cast<uint64_t>(tick) * per_tick_ + kSlack) % kWhole < per_tick_;
  }

 private:
  static constexpr uint64_t kWhole = uint64_t{1} << 63;

  uint64_t per_tick_;
};

/// Numbers that ticks need often, worked out from the model once.
struct Constants {
  explicit Constants(const Model& model);

  double map_cells_per_cell;
  PerType<PerGround<float>> speeds{};
  PerType<PerType<std::array<uint8_t, 2>>> preference{};  ///< [own][target][aggressive]; 0 is best.
  float ticks_per_cell_closed;  ///< The least time in which two units can near each other by 1.
  bool acceleration_matters = false;
  int32_t clearance_needed;  ///< Map cells from a wall, for no step to touch it.
  int32_t plan_stagger;      ///< A unit may search for a path on one tick in this many.
  // Ticks.
  int32_t time_limit;
  int32_t heal_delay;
  int32_t provoked_time;
  int32_t chase_period;
  int32_t safe_path_period;
  int32_t refuge_period;
  int32_t veer_period;
  Beat influence, strategy, schedulers, healing, base_damage, economy;
};

struct TeamScratch {
  TeamScratch(const Model& model, int team) : awareness(model, team) {}

  Proximity proximity;  ///< Of this team's units, in its frame, as the tick began.
  /// By place: the squared distance to the nearest enemy, or below 0 until somebody asks.
  std::vector<float> enemy_from_place;
  Awareness awareness;
  Census census;
  ClusterResponse response;
  std::vector<Fighter> intruders;
  std::vector<Fighter> responders;
  std::vector<uint64_t> ranks;
  PerStrategy<std::vector<int32_t>> members;
  Buffer<Vec2f> velocities;  ///< Of the living.
  /// The slots of those whose hit is due. Each task of Move lists its own from its first index on.
  Buffer<int32_t> strikers;
  std::vector<uint32_t> strikers_by_task;
  std::vector<uint8_t> has_fallen;
};

struct Workspace {
  explicit Workspace(const Model& model) : constants(model), teams{{{model, 0}, {model, 1}}} {}

  Constants constants;
  PerTeam<TeamScratch> teams;
  Buffer<Vec2> positions;  ///< Team 0's living units, then team 1's.
  Buffer<Overlap> overlaps;
  DiscSeparation separation;
};

struct Team {
  Team(const Model& shared, PerTeam<Army>& armies, Workspace& workspace, int team, int64_t now)
      : model(shared),
        rules(shared.rules),
        constants(workspace.constants),
        side(shared.sides[team]),
        chart(*side.chart),
        own(armies[team]),
        enemy(armies[1 - team]),
        scratch(workspace.teams[team]),
        enemy_scratch(workspace.teams[1 - team]),
        index(team),
        tick(static_cast<int32_t>(now)) {}

  /// In this team's frame.
  Vec2 EnemyPosition(int32_t slot) const { return model.Across(enemy.units[slot].position); }
  /// Squared. In a large battle threads share the answers, so ask for every place beforehand.
  float NearestEnemyTo(uint16_t place) const {
    float& squared = scratch.enemy_from_place[place];
    if (squared < 0)
      squared = enemy_scratch.proximity.NearestSquaredDistance(
          {ToFloat(model.Across(side.places[place]))});
    return squared;
  }
  bool Berserk(UnitType type) const {
    return model.battlefield->scenario().camps[index].berserk[type];
  }
  Situation situation() const {
    return {model, side, own.params, scratch.census, enemy_scratch.census};
  }

  const Model& model;
  const Rules& rules;
  const Constants& constants;
  const Side& side;
  const Chart& chart;
  Army& own;
  Army& enemy;
  TeamScratch& scratch;
  const TeamScratch& enemy_scratch;
  int index;
  int32_t tick;
};

/// Sets the team's parameters and what follows from them.
void Adopt(const Team& team, const Params& params);
/// Scores the strategies and divides the units among them.
void Allocate(const Team& team);
/// Gives each strategy's members their orders.
void Schedule(const Team& team);
/// An unchanged order is not restarted.
void Assign(Unit& unit, const Order& order, uint16_t place = 0);
/// Runs triggers and tasks for a range of the living, filling in the velocities that they want.
void Decide(const Team& team, size_t begin, size_t end);
/// `overlaps` has the team's living units, in the world's frame. It also runs their cooldowns down.
void Move(const Team& team, const Overlap* overlaps, size_t begin, size_t end);

/// Sets what follows from a unit's position.
inline void Locate(const Team& team, Unit& unit) {
  unit.cell = team.chart.CellAt(unit.position * team.constants.map_cells_per_cell);
  const Ground ground = team.chart.outline.ground[unit.cell];
  // A centre exactly on a wall's line rounds into either cell.
  if (ground < kOpenGrounds) unit.ground = ground;
}

}  // namespace agmen::battle
