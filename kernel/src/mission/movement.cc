// Where units are: columns on their roads, aircraft on the ground, leaders and their wingmen.
#include <algorithm>

#include "agmen/core/math.h"
#include "agmen/steering/formation.h"
#include "mission/theatre.h"

namespace agmen::mission {
namespace {

using Phase = FlightState::Phase;

void Climb(Unit& aircraft, double height, const Theatre& theatre) {
  const double most = theatre.rules().climb_rate * theatre.plan.settings.dt;
  aircraft.height += std::clamp(std::max(height, 0.0) - aircraft.height, -most, most);
}

/// Standing, taxiing and rolling follow from the clock alone.
void MoveOnGround(const Theatre& theatre, uint32_t flight, uint32_t number) {
  const Rules& rules = theatre.rules();
  const Takeoff& takeoff = theatre.plan.flights[flight].takeoff;
  const uint32_t unit = theatre.plan.groups[flight].first + number;
  const uint32_t row = takeoff.in_pairs ? number / 2 : number;
  const double taxied =
      std::clamp((theatre.now - takeoff.taxi_time) * MetresPerSecond(rules.taxi_speed), 0.0,
                 takeoff.taxiway.length());
  const Path::Pose pose = takeoff.taxiway.At(taxied - row * takeoff.spacing);
  const double roll_time = takeoff.roll_time + row * rules.roll_interval;
  const double rolled_for = std::max(theatre.now - roll_time, 0.0);
  const Vec2 aside{takeoff.in_pairs && number % 2 == 1 ? rules.pair_gap : 0, 0};

  Unit& aircraft = theatre.state.units[unit];
  aircraft.position = pose.position + steering::FromLeaderFrame(aside, pose.direction) +
                      takeoff.direction * (rules.acceleration * rolled_for * rolled_for / 2);
  if (takeoff.carrier != kNone) aircraft.position += theatre.state.units[takeoff.carrier].position;
  aircraft.facing = ToFloat(rolled_for > 0 ? takeoff.direction : pose.direction);
  if (aircraft.status == Status::kGround && theatre.IsPast(roll_time)) {
    aircraft.status = Status::kRolling;
    theatre.Log(Event::Kind::kRolled, unit);
  }
  if (rules.acceleration * rolled_for < MetresPerSecond(rules.liftoff_speed)) return;
  aircraft.status = Status::kAirborne;
  theatre.state.guns_must_look = true;
  theatre.Log(Event::Kind::kTookOff, unit);
  if (theatre.Leader(static_cast<int32_t>(flight)) == static_cast<int32_t>(unit)) {
    theatre.state.flights[flight].heading = static_cast<float>(AngleOf(takeoff.direction));
    theatre.state.flights[flight].speed = static_cast<float>(MetresPerSecond(rules.liftoff_speed));
  }
}

Vec2 SlotOf(const Theatre& theatre, const FlightState& flight, const Unit& leader, size_t wingman) {
  const Vec2 offset = theatre.plan.slots[static_cast<size_t>(flight.formation)][wingman];
  return leader.position + steering::FromLeaderFrame(offset, ToDouble(leader.facing));
}

void SteerFlights(const Theatre& theatre) {
  Scratch& scratch = theatre.scratch;
  Leaders& leaders = scratch.leaders;
  scratch.flying.clear();
  scratch.flying.reserve(theatre.state.flights.size());
  leaders.Resize(theatre.state.flights.size());
  for (const FlightState& flight : theatre.state.flights) {
    if (flight.phase <= Phase::kOnGround || flight.phase == Phase::kOver) continue;
    const auto number = static_cast<int32_t>(&flight - theatre.state.flights.data());
    const int32_t leader = theatre.Leader(number);
    if (leader == kNone || theatre.state.units[leader].status != Status::kAirborne) continue;
    const size_t i = scratch.flying.size();
    scratch.flying.push_back(number);
    leaders.to_goal.Set(i,
                        ToFloat(flight.goal.pos.ground() - theatre.state.units[leader].position));
    leaders.goal_velocity.Set(i, flight.goal.velocity);
    leaders.goal_speed[i] = static_cast<float>(flight.goal.speed);
    leaders.heading[i] = flight.heading;
    leaders.speed[i] = flight.speed;
  }
  leaders.Resize(scratch.flying.size());
  SteerLeaders(leaders, theatre.rules(), theatre.plan.settings.dt);
}

/// Moves a whole flight as its leader goes, and notes how far that leaves each wingman off its
/// slot.
void Advance(const Theatre& theatre, size_t lane) {
  Scratch& scratch = theatre.scratch;
  const uint32_t number = scratch.flying[lane];
  FlightState& flight = theatre.state.flights[number];
  flight.heading = scratch.leaders.heading[lane];
  flight.speed = scratch.leaders.speed[lane];
  const Vec2f facing = scratch.leaders.facing[lane];
  const Vec2 step = ToDouble(facing) * (flight.speed * theatre.plan.settings.dt);
  const Group& group = theatre.plan.groups[number];
  const Unit* leader = nullptr;
  size_t wingman = 0;
  for (uint32_t unit = group.first; unit < group.first + group.count; ++unit) {
    Unit& aircraft = theatre.state.units[unit];
    if (aircraft.status != Status::kAirborne) continue;
    aircraft.position += step;
    aircraft.facing = facing;
    Climb(aircraft, leader == nullptr ? flight.goal.pos.z : leader->height, theatre);
    if (leader == nullptr) {
      leader = &aircraft;
      continue;
    }
    scratch.gaps.Set(scratch.wingmen.size(),
                     ToFloat(SlotOf(theatre, flight, *leader, wingman++) - aircraft.position));
    scratch.wingmen.push_back(unit);
  }
}

}  // namespace

void MoveColumns(const Theatre& theatre) {
  for (size_t i = 0; i < theatre.plan.columns.size(); ++i) {
    const Column& column = theatre.plan.columns[i];
    ColumnPhase& phase = theatre.state.columns[i];
    if (phase == ColumnPhase::kHalted) continue;
    const Group& group = theatre.plan.groups[column.group];
    const double distance = column.DistanceAt(theatre.now);
    for (uint32_t number = 0; number < group.count; ++number) {
      Unit& unit = theatre.state.units[group.first + number];
      if (!unit.live()) continue;
      const Path::Pose pose = column.road.At(distance - number * theatre.rules().column_spacing);
      unit.position = pose.position;
      unit.facing = ToFloat(pose.direction);
    }
    const int32_t leader = theatre.Leader(static_cast<int32_t>(column.group));
    if (leader == kNone || distance >= column.road.length()) {
      if (leader != kNone && distance > 0) theatre.Log(Event::Kind::kHalted, leader);
      phase = ColumnPhase::kHalted;
    } else if (phase == ColumnPhase::kWaiting && theatre.IsPast(column.departures[0])) {
      theatre.Log(Event::Kind::kDeparted, leader);
      phase = ColumnPhase::kUnderWay;
    }
  }
}

void MoveAircraft(const Theatre& theatre) {
  Scratch& scratch = theatre.scratch;
  SteerFlights(theatre);
  scratch.wingmen.clear();
  scratch.wingmen.reserve(theatre.plan.first_column_unit);
  scratch.gaps.Resize(theatre.plan.first_column_unit);
  for (size_t lane = 0; lane < scratch.flying.size(); ++lane) Advance(theatre, lane);
  scratch.gaps.Resize(scratch.wingmen.size());
  CloseGaps(scratch.gaps,
            MetresPerSecond(theatre.rules().closing_speed) * theatre.plan.settings.dt);
  for (size_t i = 0; i < scratch.wingmen.size(); ++i) {
    theatre.state.units[scratch.wingmen[i]].position += ToDouble(scratch.gaps[i]);
  }
  for (uint32_t flight = 0; flight < theatre.plan.flights.size(); ++flight) {
    if (theatre.plan.flights[flight].takeoff.points == 0) continue;
    const Group& group = theatre.plan.groups[flight];
    for (uint32_t number = 0; number < group.count; ++number) {
      const Status status = theatre.state.units[group.first + number].status;
      if (status == Status::kGround || status == Status::kRolling)
        MoveOnGround(theatre, flight, number);
    }
  }
}

void PlaceFlight(const Theatre& theatre, uint32_t number) {
  const Takeoff& takeoff = theatre.plan.flights[number].takeoff;
  const Position start = theatre.plan.mission->flights[number].route[0].pos;
  const Group& group = theatre.plan.groups[number];
  FlightState& flight = theatre.state.flights[number];
  flight.heading = static_cast<float>(AngleOf(takeoff.direction));
  const std::span<Unit> aircraft = std::span(theatre.state.units).subspan(group.first, group.count);
  for (uint32_t i = 0; i < group.count; ++i) {
    aircraft[i] = {start.ground(), std::max(start.z, 0.0), ToFloat(takeoff.direction),
                   Status::kAirborne};
    if (takeoff.points > 0) {
      aircraft[i].height = 0;
      aircraft[i].status = Status::kGround;
    } else if (i > 0) {
      aircraft[i].position = SlotOf(theatre, flight, aircraft[0], i - 1);
    }
  }
  theatre.Log(Event::Kind::kAppeared, group.first);
  for (uint32_t i = 0; i < group.count && takeoff.points > 0; ++i) MoveOnGround(theatre, number, i);
  theatre.state.guns_must_look = true;
}

}  // namespace agmen::mission
