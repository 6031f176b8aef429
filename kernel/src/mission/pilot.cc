// What each flight does next: following its route, patrolling, attacking, escorting and landing.
#include <algorithm>
#include <numbers>

#include "agmen/core/math.h"
#include "agmen/core/random.h"
#include "agmen/steering/formation.h"
#include "mission/theatre.h"

namespace agmen::mission {
namespace {

using Phase = FlightState::Phase;
using enum Event::Kind;

constexpr double kKilometre = 1000;
constexpr uint32_t kLandingCorners = 3;
constexpr double kEscortLead = 1000;  // Metres ahead of its charge that an escort aims.
constexpr double kEscortCatchUpTime = 20;

uint32_t VertexCount(PointType type) {
  if (type == PointType::kPatrolRandom) return 4;
  return IsPatrol(type)
             ? 3 + static_cast<uint32_t>(type) - static_cast<uint32_t>(PointType::kPatrolTriangle)
             : 3;
}

/// One flight's decisions in one tick.
class Pilot {
 public:
  Pilot(const Theatre& theatre, uint32_t number, bool& surface_indexed)
      : theatre_(theatre),
        rules_(theatre.rules()),
        number_(number),
        flight_(theatre.plan.mission->flights[number]),
        plan_(theatre.plan.flights[number]),
        state_(theatre.state.flights[number]),
        surface_indexed_(surface_indexed) {}

  void AppearIfDue() {
    if (!theatre_.IsPast(plan_.start_time)) return;
    Adopt(point());
    state_.cruise_speed = SpeedAt(point(), MetresPerSecond(rules_.default_speed));
    state_.speed = static_cast<float>(state_.cruise_speed);
    state_.phase = Phase::kOnGround;
    if (plan_.takeoff.points == 0) HeadFor(0);
    PlaceFlight(theatre_, number_);
  }

  void Direct() {
    leader_ = theatre_.Leader(static_cast<int32_t>(number_));
    if (leader_ == kNone) state_.phase = Phase::kOver;
    if (leader_ == kNone || leader().status != Status::kAirborne) return;
    if (state_.phase == Phase::kOnGround) {
      for (uint32_t i = 0; i < plan_.takeoff.points; ++i) Adopt(flight_.route[state_.point = i]);
      Report();
      GoOn();
    }
    state_.goal = CurrentGoal();
    if (Decide()) state_.goal = CurrentGoal();
  }

  bool IsSpotting() const {
    return state_.phase == Phase::kEnRoute && point().type == PointType::kArtillerySpotter;
  }

 private:
  const RoutePoint& point() const { return flight_.route[state_.point]; }
  const Unit& leader() const { return theatre_.state.units[leader_]; }
  int32_t target() const { return plan_.targets[state_.point]; }
  double turn_radius() const { return state_.speed / Radians(rules_.turn_rate); }
  double SkillOf(uint32_t unit) const {
    return SkillLevel(flight_.aircraft[unit - theatre_.plan.groups[number_].first].skill);
  }
  bool IsEnemy(int32_t group) const {
    return AreEnemies(flight_.belligerent, theatre_.plan.groups[group].side);
  }

  void Adopt(const RoutePoint& reached) {
    state_.formation = reached.formation.value_or(state_.formation);
    state_.silent = reached.radio_silence;
  }

  void Report() {
    Adopt(point());
    theatre_.Log(kReached, leader_, kNone, state_.point);
    if (!state_.silent) theatre_.Log(kRadio, leader_, kNone, state_.point);
  }

  void HeadFor(uint32_t next) {
    state_.point = next;
    state_.phase = IsLanding(point().type) ? Phase::kLanding : Phase::kEnRoute;
    state_.corners = state_.phase == Phase::kLanding ? FirstCorner() : 0;
    state_.cruise_speed = SpeedAt(point(), state_.cruise_speed);
    state_.last_distance = kNever;
  }

  void GoOn() {
    state_.phase = Phase::kCircling;
    if (state_.point + 1 < flight_.route.size()) HeadFor(state_.point + 1);
  }

  /// Whether the flight has got to its goal, or is as near to it as it can turn.
  bool HasArrived() {
    const double distance = Distance(state_.goal.pos.ground(), leader().position);
    const bool arrived = distance <= rules_.reach_radius ||
                         (distance > state_.last_distance && distance <= 2 * turn_radius());
    state_.last_distance = arrived ? kNever : distance;
    return arrived;
  }

  /// Returns whether the goal may have changed.
  bool Decide() {
    if (state_.phase == Phase::kCircling) return false;
    if (state_.phase == Phase::kEngaging) return Engage();
    if (state_.phase == Phase::kPatrolling && theatre_.IsPast(state_.busy_until)) {
      EndPatrol();
    } else if (!HasArrived()) {
      return false;
    } else if (state_.phase == Phase::kPatrolling) {
      PassVertex();
    } else if (state_.phase == Phase::kLanding) {
      PassLandingCorner();
    } else {
      Reach();
    }
    return true;
  }

  void Reach() {
    Report();
    if (point().type == PointType::kGroundAttack) Strike();
    if (IsPatrol(point().type) && point().pattern_side_size > 0) {
      state_.phase = Phase::kPatrolling;
      state_.busy_until =
          point().patrol_timeout > 0 ? theatre_.now + kMinute * point().patrol_timeout : kNever;
    } else if (point().type == PointType::kAirAttack && Quarry() != kNone) {
      state_.phase = Phase::kEngaging;
      state_.busy_until = theatre_.now + rules_.engagement_time;
      theatre_.Log(IsEnemy(target()) ? kPursuitBegan : kEscortBegan, leader_, Quarry(),
                   state_.point);
    } else {
      GoOn();
    }
  }

  Goal CurrentGoal() const {
    switch (state_.phase) {
      case Phase::kPatrolling:
        return {PatrolVertex(), state_.cruise_speed};
      case Phase::kEngaging:
        return EngagementGoal();
      case Phase::kLanding:
        return {LandingCorner(), MetresPerSecond(rules_.pattern_speed)};
      case Phase::kCircling:
        return {PointOnOrbit(), state_.cruise_speed};
      default:
        const int32_t victim = point().type == PointType::kGroundAttack ? GroundTarget() : kNone;
        const Vec2 at =
            victim == kNone ? point().pos.ground() : theatre_.state.units[victim].position;
        return {{at.x, at.y, point().pos.z}, state_.cruise_speed};
    }
  }

  /// An eighth of a turn further round a circle that is wide enough to fly.
  Position PointOnOrbit() const {
    const Vec2 outwards = Normalized(leader().position - point().pos.ground());
    const Vec2 at = point().pos.ground() + (outwards + LeftOf(outwards)) * (2 * turn_radius());
    return {at.x, at.y, IsTakeoff(point().type) ? rules_.pattern_height : point().pos.z};
  }

  // Patrols.

  Position PatrolVertex() const {
    const RoutePoint& patrol = point();
    const uint32_t count = VertexCount(patrol.type);
    const uint32_t vertex = state_.corners % count;
    const double side = kKilometre * patrol.pattern_side_size;
    Vec2 offset{};
    if (patrol.type == PointType::kPatrolRandom) {
      RandomStream random{
          RandomBits(theatre_.state.seed, number_, state_.point, state_.corners, kPatrolVertex)};
      const double radius = side * std::sqrt(random.Unit());
      offset = UnitVector(random.Uniform(0, 2 * std::numbers::pi)) * radius;
    } else {
      offset = UnitVector(Radians(90 - patrol.pattern_angle % 360 + 360.0 * vertex / count)) *
               (side / (2 * UnitVector(std::numbers::pi / count).y));
    }
    const double rise =
        static_cast<double>(patrol.pattern_altitude_difference) * vertex / (count - 1);
    return {patrol.pos.x + offset.x, patrol.pos.y + offset.y, patrol.pos.z + rise};
  }

  void PassVertex() {
    const uint32_t count = VertexCount(point().type);
    theatre_.Log(kPatrolVertex, leader_, kNone, state_.corners % count);
    const uint32_t cycles = state_.corners++ / count;
    if (point().patrol_cycles > 0 && cycles >= static_cast<uint32_t>(point().patrol_cycles))
      EndPatrol();
  }

  void EndPatrol() {
    theatre_.Log(kPatrolEnded, leader_, kNone, state_.point);
    GoOn();
  }

  // Attacks and escorts.

  int32_t GroundTarget() const {
    if (target() == kNone || theatre_.plan.IsFlight(target())) return kNone;
    return theatre_.plan.groups[target()].side == flight_.belligerent ? kNone
                                                                      : theatre_.Leader(target());
  }

  void Strike() {
    int32_t victim = GroundTarget();
    if (victim == kNone) {
      if (!std::exchange(surface_indexed_, true)) theatre_.IndexSurface();
      const Position below{point().pos.x, point().pos.y, 0};
      victim = theatre_.NearestOnSurface(below, flight_.belligerent, rules_.strike_radius).unit;
    }
    theatre_.Attack(kStrike, leader_, victim, SkillOf(leader_));
  }

  /// The leader of the flight to pursue or escort, while there is cause to.
  int32_t Quarry() const {
    if (!theatre_.plan.IsFlight(target()) || target() == static_cast<int32_t>(number_))
      return kNone;
    const int32_t other = theatre_.Leader(target());
    if (other == kNone) return kNone;
    if (IsEnemy(target()))
      return theatre_.state.units[other].status == Status::kAirborne ? other : kNone;
    const FlightState& charge = theatre_.state.flights[target()];
    const int64_t points_passed =
        int64_t{charge.point} + (charge.phase == Phase::kCircling ? 1 : 0);
    return points_passed > point().target_route_point.value_or(0) ? kNone : other;
  }

  Goal EngagementGoal() const {
    if (Quarry() == kNone) return state_.goal;
    const Unit& other = theatre_.state.units[Quarry()];
    const float speed =
        other.status == Status::kAirborne ? theatre_.state.flights[target()].speed : 0;
    if (IsEnemy(target())) return {other.place(), state_.cruise_speed, other.facing * speed};
    const Vec2 ahead = other.position + ToDouble(other.facing) * kEscortLead;
    const double behind = Dot(other.position - leader().position, ToDouble(leader().facing));
    const double fastest =
        std::min(std::max(state_.cruise_speed, 1.2 * speed), theatre_.plan.top_flight_speed);
    const double wanted =
        std::max(speed + behind / kEscortCatchUpTime, MetresPerSecond(rules_.liftoff_speed));
    return {{ahead.x, ahead.y, other.height + rules_.escort_height}, std::min(wanted, fastest)};
  }

  bool Engage() {
    const int32_t quarry = Quarry();
    if (quarry == kNone || theatre_.IsPast(state_.busy_until)) {
      theatre_.Log(kBrokeOff, leader_, kNone, state_.point);
      GoOn();
      return true;
    }
    if (!IsEnemy(target()) || !theatre_.IsPast(state_.next_shot)) return false;
    const Group& group = theatre_.plan.groups[number_];
    const Unit& enemy = theatre_.state.units[quarry];
    for (uint32_t unit = group.first; unit < group.first + group.count; ++unit) {
      const Unit& own = theatre_.state.units[unit];
      const Vec2 apart{Distance(own.position, enemy.position), own.height - enemy.height};
      if (own.status != Status::kAirborne || Length(apart) > rules_.air_fire_range) continue;
      theatre_.Attack(kFired, unit, quarry, SkillOf(unit));
      state_.next_shot = theatre_.now + rules_.reload_time;
    }
    return false;
  }

  // Landings.

  PointType Pattern() const {
    return theatre_.plan.ShipOf(target()) != kNone ? PointType::kLandingOnLeft : point().type;
  }
  uint32_t FirstCorner() const {
    return Pattern() == PointType::kLandingStraight ? kLandingCorners - 1 : 0;
  }

  Position LandingCorner() const {
    const PointType pattern = Pattern();
    const bool is_short =
        pattern == PointType::kLandingShortOnLeft || pattern == PointType::kLandingShortOnRight;
    const bool on_right =
        pattern == PointType::kLandingOnRight || pattern == PointType::kLandingShortOnRight;
    const double scale = is_short ? 0.5 : 1;
    const double length = scale * rules_.pattern_length;
    const double right = (on_right ? scale : -scale) * rules_.pattern_width;
    double height = scale * rules_.pattern_height;

    const int32_t carrier = theatre_.plan.ShipOf(target());
    const bool afloat = carrier != kNone && theatre_.state.units[carrier].status != Status::kAbsent;
    const Vec2 spot = afloat ? theatre_.state.units[carrier].position : point().pos.ground();
    const Vec2 axis = Normalized(point().pos.ground() -
                                 flight_.route[std::max(state_.point, 1U) - 1].pos.ground());
    const std::array<Vec2, kLandingCorners + 1> corners{
        {{right, 0}, {right, -length}, {0, -length}, {0, 0}}};
    const Vec2 at =
        spot + steering::FromLeaderFrame(corners[std::min(state_.corners, kLandingCorners)],
                                         axis == Vec2{} ? Vec2{1, 0} : axis);
    if (state_.corners >= kLandingCorners) {
      // A glide that meets the ground where the point counts as reached.
      const double ahead = rules_.reach_radius + state_.speed * theatre_.plan.settings.dt;
      height *= std::clamp((Distance(spot, leader().position) - ahead) / length, 0.0, 1.0);
    }
    return {at.x, at.y, height};
  }

  void PassLandingCorner() {
    if (state_.corners < kLandingCorners)
      return theatre_.Log(kApproach, leader_, kNone, state_.corners++);
    if (leader().height > rules_.touchdown_height) {
      state_.corners = FirstCorner();
      return theatre_.Log(kWentAround, leader_, kNone, state_.point);
    }
    Report();
    const Group& group = theatre_.plan.groups[number_];
    for (uint32_t unit = group.first; unit < group.first + group.count; ++unit) {
      Unit& aircraft = theatre_.state.units[unit];
      if (!aircraft.live()) continue;
      aircraft.status = Status::kLanded;
      aircraft.height = 0;
      theatre_.Log(kLanded, unit, kNone, state_.point);
    }
    state_.phase = Phase::kOver;
  }

  const Theatre& theatre_;
  const Rules& rules_;
  uint32_t number_;
  const Flight& flight_;
  const FlightPlan& plan_;
  FlightState& state_;
  bool& surface_indexed_;
  int32_t leader_ = kNone;
};

}  // namespace

void DirectFlights(const Theatre& theatre) {
  uint32_t spotting = 0;
  bool surface_indexed = false;
  const std::vector<FlightState>& flights = theatre.state.flights;
  for (uint32_t number = 0; number < flights.size(); ++number) {
    if (flights[number].phase == Phase::kPending)
      Pilot(theatre, number, surface_indexed).AppearIfDue();
  }
  for (uint32_t number = 0; number < flights.size(); ++number) {
    if (flights[number].phase == Phase::kPending || flights[number].phase == Phase::kOver) continue;
    Pilot pilot(theatre, number, surface_indexed);
    pilot.Direct();
    if (pilot.IsSpotting()) spotting |= 1U << static_cast<int>(theatre.plan.groups[number].side);
  }
  if (std::exchange(theatre.state.spotting, spotting) != spotting)
    theatre.state.guns_must_look = true;
}

}  // namespace agmen::mission
