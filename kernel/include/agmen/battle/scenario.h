#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "agmen/battle/kinds.h"
#include "agmen/core/archive.h"
#include "agmen/core/function_ref.h"
#include "agmen/core/vec2.h"

namespace agmen::battle {

struct UnitStats {
  int32_t hp;
  double attack;
  int32_t defence;
  double range;  ///< Cells.
  double rate;   ///< Hits per second.
  double speed;  ///< Cells per second at cost 1.
  double price;
  PerGround<double> cost;     ///< Divides the speed.
  PerGround<double> footing;  ///< Multiplies the attack, by the attacker's own ground.
  PerType<double> matchup;    ///< Multiplies the attack, by the target's type.

  void Transfer(Archive& archive);
};

PerType<UnitStats> DefaultUnits();

inline constexpr size_t kRuleCount = 43;
using RuleVector = std::array<double, kRuleCount>;

/// The numbers that both teams share, for a 20-unit army, in cells and seconds. The fields are in
/// the order of RuleTable(); docs/battle.md explains each.
struct Rules {
  double base_zone = 15, near_base = 25, territory = 45, assault_radius = 35, middle_ring = 40;
  double lane_width = 10, crossing_radius = 15, crossing_core = 8;
  double post_radius = 6, patrol_offset = 4, arrival_margin = 4;
  double heal_radius = 2, heal_period = 0.1, heal_delay = 2, heal_skip = 7;
  double base_hp = 100, time_limit = 600, income = 2, gold_limit = 100;
  double influence_period = 2.5, strategy_period = 1.5, scheduler_period = 0.5;
  double base_period = 1, economy_period = 0.5, chase_period = 2, provoked_time = 2;
  double influence_radius = 13, ownership_margin = 0.05;
  double unit_radius = 0.4, stiffness = 4, acceleration = 500;
  double roll_spread = 0.2, critical_chance = 0.01, critical_factor = 5, berserk_bonus = 1.25;
  double min_damage = 1, halt_range = 0.9, chase_range = 1.1, reposition_radius = 3;
  double look_ahead = 30;
  PerGround<double> cover{1, 1, 0.8};

  RuleVector ToVector() const { return std::bit_cast<RuleVector>(*this); }
  static Rules FromVector(std::span<const double> values);
};

std::span<const Setting, kRuleCount> RuleTable();

/// A bridge, ford or pass between the halves.
struct Crossing {
  Vec2 center;
  PerTeam<Vec2> banks;  ///< Where each team stands to guard it.

  void Transfer(Archive& archive) { archive(center, banks); }
};

struct Camp {
  Vec2 base;
  Vec2 recruit;
  Vec2 front;  ///< Between the base and the main crossing.
  int32_t cap = kStandardArmy;
  PerType<bool> berserk{};

  void Transfer(Archive& archive) { archive(base, recruit, front, cap, berserk); }
};

inline constexpr uint8_t kNobodysHalf = 2;
inline constexpr size_t kMaxMapCells = size_t{1} << 22;
inline constexpr size_t kMaxWaypoints = 1000;
/// Map cells times waypoints. Each costs up to 40 bytes of flow fields.
inline constexpr size_t kMaxFieldCells = size_t{1} << 26;

/// A game as its designer describes it. Points are in map cells.
struct Scenario {
  int32_t width = 0;
  int32_t height = 0;
  std::vector<uint8_t> ground;  ///< A Ground per cell, row by row.
  std::vector<uint8_t> halves;  ///< The team whose half each cell is, or kNobodysHalf.
  PerTeam<Camp> camps{};
  std::vector<Crossing> crossings;  ///< The first is the main one.
  std::vector<Vec2> healing_points;
  /// Multiplies the radii round waypoints, for bases that are not about 90 cells apart.
  double scale = 1;
  /// The cap that the map is drawn for. Cells are sqrt(cap / drawn_for) wide in a battle.
  int32_t drawn_for = kStandardArmy;
  /// Whether influence spreads by path cost instead of straight distance.
  bool terrain_influence = false;
  PerType<UnitStats> units = DefaultUnits();
  Rules rules;

  /// The river with three bridges.
  static Scenario Default();
  /// Works out halves, crossings, fronts, recruit and healing points and the scale.
  static Scenario Derive(int32_t width, int32_t height, std::vector<uint8_t> ground,
                         const PerTeam<Vec2>& bases);

  /// Refuses anything malformed, by name. Battlefield also checks that waypoints can be reached.
  void Validate() const;
  void ValidateGround() const;
  void RequireOpen(Vec2 point, std::string_view name) const;
  void ForEachWaypoint(FunctionRef<void(Vec2, std::string_view)> visit) const;
  void Transfer(Archive& archive);
};

}  // namespace agmen::battle
