// The constant model of a sortie, worked out once from a mission. Units are metres and seconds.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "agmen/mission/sortie.h"

namespace agmen::mission {

inline constexpr double kMinute = 60;
constexpr double MetresPerSecond(double kmh) { return kmh / 3.6; }
constexpr double SkillLevel(std::optional<Skill> skill) {
  return static_cast<double>(skill.value_or(Skill::kAverage));
}

/// A line through one point or more, measured along its length.
class Path {
 public:
  struct Pose {
    Vec2 position;
    Vec2 direction;
  };

  Path() = default;
  /// `direction` is for a path without any length.
  Path(std::span<const Vec2> points, Vec2 direction);

  /// Before its start, the path goes on straight.
  Pose At(double distance) const;
  double DistanceTo(size_t point) const { return distances_[point]; }
  double length() const { return distances_.back(); }

 private:
  std::vector<Pose> poses_;
  std::vector<double> distances_;
};

struct Takeoff {
  uint32_t points = 0;  ///< How many route points it takes up; none for an air start.
  Path taxiway;
  Vec2 direction{};  ///< Of the roll, or of an air start.
  double spacing = 0;
  bool in_pairs = false;
  int32_t carrier = kNone;  ///< A unit.
  double taxi_time = 0;
  double roll_time = 0;
};

struct FlightPlan {
  double start_time = 0;
  Takeoff takeoff;
  std::vector<int32_t> targets;  ///< For each route point, a group or kNone.
};

struct Column {
  uint32_t group = 0;
  Path road;
  std::vector<double> arrivals;  ///< At each point of the road.
  std::vector<double> departures;

  /// How far the leader has come.
  double DistanceAt(double time) const;
};

struct Gun {
  uint32_t unit = 0;
  Belligerent side{};
  bool hits_air = false;
  bool hits_surface = false;
  bool uses_spotter = false;
  bool sleeps = false;
  double range = 0;
  double skill = 0;
  double reload = 0;
  double awakening = 0;
  double hibernation = 0;
};

struct Plan {
  Plan(std::shared_ptr<const Mission> mission, SortieSettings settings);

  /// The unit of a ship that `group` may be, or kNone.
  int32_t ShipOf(int32_t group) const {
    return group != kNone && groups[group].type == UnitType::kShip
               ? static_cast<int32_t>(groups[group].first)
               : kNone;
  }
  bool IsFlight(int32_t group) const { return group != kNone && group < std::ssize(flights); }

  std::shared_ptr<const Mission> mission;
  SortieSettings settings;
  std::vector<Group> groups;
  std::vector<Belligerent> sides;  ///< By unit.
  uint32_t first_column_unit = 0;
  uint32_t first_fixed_unit = 0;
  std::vector<FlightPlan> flights;
  std::vector<Column> columns;
  std::vector<Gun> guns;
  /// By formation, each wingman's (right, forward) offset.
  std::array<std::array<Vec2, kMaxFlightSize - 1>, 7> slots{};
  double top_flight_speed = 0;
  double top_column_speed = 0;
};

/// The speed that a route point asks for; `last` if it names none.
double SpeedAt(const RoutePoint& point, double last);
/// Adds the guns of the chiefs and stationary objects to a plan that has its groups.
void PlanGuns(Plan& plan);

}  // namespace agmen::mission
