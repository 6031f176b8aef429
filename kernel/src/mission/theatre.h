// A sortie's changing state, and what each phase of a tick works on.
#pragma once

#include <limits>
#include <vector>

#include "mission/flight_model.h"
#include "mission/plan.h"
#include "mission/target_index.h"

namespace agmen::mission {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// What a leader steers for.
struct Goal {
  Position pos;
  double speed = 0;
  Vec2f velocity{};  ///< Of a goal that is pursued.
};

struct FlightState {
  enum class Phase : uint8_t {
    kPending,
    kOnGround,
    kEnRoute,
    kPatrolling,
    kEngaging,
    kLanding,
    kCircling,
    kOver
  };

  Phase phase = Phase::kPending;
  Formation formation = Formation::kEchelonRight;
  bool silent = false;
  uint32_t point = 0;    ///< The route point that it is heading for, or busy with.
  uint32_t corners = 0;  ///< Passed so far in a patrol or a landing pattern.
  float heading = 0;
  float speed = 0;
  double cruise_speed = 0;
  double last_distance = kNever;
  double busy_until = kNever;
  double next_shot = 0;
  Goal goal;

  void Transfer(Archive& archive) {
    archive(phase, formation, silent, point, corners, heading, speed, cruise_speed, last_distance,
            busy_until, next_shot, goal.pos.x, goal.pos.y, goal.pos.z, goal.speed, goal.velocity);
  }
};

struct GunState {
  enum class Phase : uint8_t { kAsleep, kWaking, kAwake };

  Phase phase = Phase::kAsleep;
  double ready_at = 0;
  /// No present enemy can be in range before then, so the gun need not look.
  double quiet_until = 0;

  void Transfer(Archive& archive) { archive(phase, ready_at, quiet_until); }
};

enum class ColumnPhase : uint8_t { kWaiting, kUnderWay, kHalted };

struct State {
  uint64_t seed = 0;
  std::vector<Unit> units{};
  std::vector<FlightState> flights{};
  std::vector<ColumnPhase> columns{};
  std::vector<GunState> guns{};
  uint32_t spotting = 0;  ///< A bit for each side that has a flight heading for a spotter point.
  bool guns_must_look = false;    ///< Something that they have not allowed for has happened.
  std::pmr::deque<Event> events;  ///< Grows without the pause of a copy.
};

/// A gun's look round.
struct Sighting {
  uint32_t gun;
  int32_t target;
  double quiet_for;
};

/// Follows from the state, and is never saved.
struct Scratch {
  TargetIndex aircraft;
  TargetIndex columns;
  TargetIndex fixed;
  bool fixed_is_current = false;
  std::vector<Sighting> sightings;
  std::vector<uint32_t> flying;
  std::vector<uint32_t> wingmen;
  Leaders leaders;
  Gaps gaps;
};

struct Theatre {
  const Plan& plan;
  State& state;
  Scratch& scratch;
  int64_t tick;
  double now;
  bool logs = true;

  const Rules& rules() const { return plan.settings.rules; }
  /// Allows for the rounding in a clock that counts ticks.
  bool IsPast(double time) const { return now + 1e-6 >= time; }
  /// The first live unit of a group, or kNone.
  int32_t Leader(int32_t group) const {
    if (group == kNone) return kNone;
    const Group& members = plan.groups[group];
    for (uint32_t unit = members.first; unit < members.first + members.count; ++unit) {
      if (state.units[unit].live()) return static_cast<int32_t>(unit);
    }
    return kNone;
  }
  void Log(Event::Kind kind, int64_t unit, int32_t other = kNone, int64_t point = kNone) const {
    if (!logs) return;
    state.events.push_back({now, state.units[unit].place(), static_cast<int32_t>(unit), other,
                            static_cast<int32_t>(point), kind});
  }

  void IndexSurface() const;
  /// The nearest enemy on the surface, as of the last IndexSurface.
  Nearest NearestOnSurface(Position from, Belligerent side, double radius) const;
  /// A shot or a strike, which may destroy its target.
  void Attack(Event::Kind kind, uint32_t attacker, int32_t target, double skill) const;
};

inline double SurfaceRange(const Gun& gun, const State& state, const Rules& rules) {
  const bool spotted = gun.uses_spotter && (state.spotting >> static_cast<int>(gun.side) & 1) != 0;
  return spotted ? gun.range * rules.spotter_factor : gun.range;
}

// The phases of a tick. The first acts at its start, and the others take things to its end.
void FireGuns(const Theatre& theatre);
void MoveColumns(const Theatre& theatre);
void MoveAircraft(const Theatre& theatre);
void DirectFlights(const Theatre& theatre);

/// Puts a flight at its first point.
void PlaceFlight(const Theatre& theatre, uint32_t flight);

}  // namespace agmen::mission
