#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "agmen/battle/scenario.h"

namespace agmen::battle {

struct Chart;

/// A scenario with its walls and flow fields worked out, which takes milliseconds. It is immutable,
/// and shared by every battle on it, of any size and on any thread.
class Battlefield {
 public:
  explicit Battlefield(Scenario scenario);
  /// Scenario::Default(), prepared once.
  static std::shared_ptr<const Battlefield> Default();

  const Scenario& scenario() const { return scenario_; }
  /// The map in a team's own frame.
  const Chart& chart(int team) const { return *charts_[team]; }

 private:
  Scenario scenario_;
  PerTeam<std::shared_ptr<const Chart>> charts_;
};

struct BattleSettings {
  PerTeam<int32_t> caps{};  ///< 0 takes the scenario's.
  double dt = 0.1;          ///< Seconds, from 0.001 to 0.1.
};

/// Indices into Side::places. Own banks follow, one per crossing, and then the healing points.
enum Place : uint16_t { kOwnBase, kEnemyBase, kOwnFront, kEnemyFront, kEnemyBank, kFirstBank };

/// What one team sees, in its own frame. Team 0's frame is the world's and team 1's is turned half
/// way round, so both teams run the same code and break ties alike.
struct Side {
  const Chart* chart;
  int32_t cap;
  double k;  ///< cap / 20.
  Vec2 recruit;
  Vec2 enemy_recruit;
  std::vector<Vec2> places;
  std::vector<Vec2> crossings;  ///< The main one, then the others from left to right.

  size_t first_healing_place() const { return kFirstBank + crossings.size(); }
};

/// The constants of a battle: a battlefield scaled to the armies. Making one takes a microsecond.
struct Model {
  Model(std::shared_ptr<const Battlefield> field, const BattleSettings& settings);

  /// The same point in the other team's frame.
  Vec2 Across(Vec2 point) const { return extent - point; }
  /// From the world's frame to a team's, or back.
  Vec2 InFrame(int team, Vec2 point) const { return team == 0 ? point : Across(point); }
  /// For a point in the team's frame. Outside the map is kMountain.
  Ground GroundAt(int team, Vec2 point) const;
  /// Whole ticks that last at least this long.
  int32_t Ticks(double seconds) const;

  std::shared_ptr<const Battlefield> battlefield;
  double dt;
  double cell_size;  ///< The width of a map cell.
  double scale;      ///< Multiplies lengths round waypoints, and the time limit.
  Vec2 extent;
  Rules rules;  ///< Already scaled, but for income and gold_limit, which differ by team.
  PerType<UnitStats> units;
  PerTeam<Side> sides;
};

}  // namespace agmen::battle
