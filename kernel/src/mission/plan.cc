#include "mission/plan.h"

#include <algorithm>
#include <unordered_map>

#include "agmen/steering/formation.h"
#include "mission/text.h"

namespace agmen::mission {
namespace {

constexpr double kFastestKmh = 3600;
constexpr double kSlowestSpeed = 1e-3;
constexpr double kCatchUpFactor = 1.2;  // Lets an escort close on the fastest flight.

// (right, forward) in units of formation_spacing, in the order of Formation.
constexpr std::array<std::array<Vec2, 3>, 7> kFormations = {{
    {{{1, -1}, {2, -2}, {3, -3}}},
    {{{-1, -1}, {-2, -2}, {-3, -3}}},
    {{{1, 0}, {2, 0}, {3, 0}}},
    {{{0, -1}, {0, -2}, {0, -3}}},
    {{{1, -1}, {-1, -1}, {2, -2}}},
    {{{-1, -1}, {1, -1}, {2, -2}}},
    {{{1, -1}, {-1, -1}, {0, -2}}},
}};

void RequireSides(const Mission& mission) {
  std::string unresolved;
  for (const Flight& flight : mission.flights) {
    if (flight.belligerent != Belligerent::kNone) continue;
    const auto given = [&](const auto& entry) {
      return entry.first == flight.id || entry.first == flight.regiment;
    };
    if (std::ranges::any_of(mission.source->sides, given)) continue;
    unresolved += (unresolved.empty() ? "" : ", ") + Quoted(flight.id);
  }
  Require(unresolved.empty(),
          "the side of these flights does not follow from their names: ", unresolved,
          ". Give it by flight or regiment: read(path, sides={name: 'red'}), or --side name=red");
}

void AddGroup(Plan& plan, Text id, Belligerent side, UnitType type, size_t count) {
  Require(plan.sides.size() + count <= kMaxUnits, "a sortie may have at most ", kMaxUnits,
          " units");
  plan.groups.push_back(
      {id, side, type, static_cast<uint32_t>(plan.sides.size()), static_cast<uint32_t>(count)});
  plan.sides.insert(plan.sides.end(), count, side);
}

/// From the route's point `from` to the next one that lies elsewhere.
Vec2 DirectionFrom(std::span<const RoutePoint> route, size_t from) {
  for (const RoutePoint& next : route.subspan(from)) {
    const Vec2 direction = Normalized(next.pos.ground() - route[from].pos.ground());
    if (direction != Vec2{}) return direction;
  }
  return {1, 0};
}

/// The nearest runway within capture, starting from its end that is nearer to the point.
std::optional<Runway> RunwayNear(Vec2 point, const SortieSettings& settings) {
  std::optional<Runway> nearest;
  double least = settings.rules.runway_capture;
  for (const Runway& runway : settings.runways) {
    const Vec2 along = runway.to - runway.from;
    const double share =
        std::clamp(Dot(point - runway.from, along) / SquaredLength(along), 0.0, 1.0);
    if (const double distance = Distance(point, runway.from + along * share); distance < least) {
      least = distance;
      nearest = share <= 0.5 ? runway : Runway{runway.to, runway.from};
    }
  }
  return nearest;
}

Takeoff PlanTakeoff(const Plan& plan, std::span<const RoutePoint> route, const FlightPlan& flight) {
  const Rules& rules = plan.settings.rules;
  Takeoff takeoff;
  std::vector<Vec2> taxiway;
  for (; takeoff.points < route.size() && IsTakeoff(route[takeoff.points].type); ++takeoff.points) {
    taxiway.push_back(route[takeoff.points].pos.ground());
    takeoff.in_pairs |= route[takeoff.points].type == PointType::kTakeoffPair;
  }
  const size_t last = std::max(takeoff.points, 1U) - 1;
  takeoff.direction = DirectionFrom(route, last);
  if (takeoff.points == 0) return takeoff;

  takeoff.carrier = plan.ShipOf(flight.targets[0]);
  takeoff.spacing = route[0].spacing > 0 ? route[0].spacing : rules.takeoff_spacing;
  if (takeoff.carrier != kNone) {
    taxiway = {Vec2{}};
    takeoff.spacing = rules.takeoff_spacing;
    takeoff.in_pairs = false;
  } else if (route[last].type == PointType::kTakeoffNormal) {
    if (const std::optional<Runway> runway = RunwayNear(taxiway.back(), plan.settings)) {
      taxiway.back() = runway->from;
      takeoff.direction = Normalized(runway->to - runway->from);
    }
  }
  takeoff.taxiway = Path(taxiway, takeoff.direction);
  takeoff.taxi_time = flight.start_time + kMinute * std::max(route[0].delay, 0);
  takeoff.roll_time =
      takeoff.taxi_time + takeoff.taxiway.length() / MetresPerSecond(rules.taxi_speed);
  return takeoff;
}

void PlanFlights(Plan& plan) {
  const Rules& rules = plan.settings.rules;
  std::unordered_map<Text, int32_t> group_of;
  for (const Group& group : plan.groups) group_of.emplace(group.id, &group - plan.groups.data());
  double top_speed =
      MetresPerSecond(std::max({rules.default_speed, rules.pattern_speed, rules.liftoff_speed}));
  for (const Flight& flight : plan.mission->flights) {
    FlightPlan& planned = plan.flights.emplace_back();
    planned.start_time = kMinute * std::max(flight.start_time, 0.0);
    for (const RoutePoint& point : flight.route) {
      const auto found = point.target_id ? group_of.find(*point.target_id) : group_of.end();
      planned.targets.push_back(found == group_of.end() ? kNone : found->second);
      top_speed = std::max(top_speed, SpeedAt(point, 0));
    }
    if (!flight.route.empty()) planned.takeoff = PlanTakeoff(plan, flight.route, planned);
  }
  plan.top_flight_speed = kCatchUpFactor * top_speed;
  for (size_t formation = 0; formation < kFormations.size(); ++formation) {
    std::vector<Vec2> offsets;
    for (const Vec2 offset : kFormations[formation])
      offsets.push_back(offset * rules.formation_spacing);
    steering::Pattern::Listed(std::move(offsets)).Offsets(plan.slots[formation]);
  }
}

void PlanColumn(Plan& plan, const Chief& chief, uint32_t group) {
  std::vector<Vec2> points(chief.road.size());
  std::ranges::transform(chief.road, points.begin(),
                         [](const RoadPoint& point) { return point.pos.ground(); });
  Column column{group, Path(points, {1, 0}), {}, {}};
  double time = kMinute * std::max(chief.hibernation, 0.0);
  double speed = MetresPerSecond(plan.settings.rules.column_speed);
  for (size_t i = 0; i < points.size(); ++i) {
    if (i > 0) {
      time += (column.road.DistanceTo(i) - column.road.DistanceTo(i - 1)) / speed;
      plan.top_column_speed = std::max(plan.top_column_speed, speed);
    }
    column.arrivals.push_back(time);
    time += kMinute * std::max(chief.road[i].delay, 0.0);
    column.departures.push_back(time);
    if (chief.road[i].metres_per_second > kSlowestSpeed) speed = chief.road[i].metres_per_second;
  }
  plan.columns.push_back(std::move(column));
}

}  // namespace

Path::Path(std::span<const Vec2> points, Vec2 direction)
    : poses_(points.size()), distances_(points.size()) {
  for (size_t i = 1; i < points.size(); ++i)
    distances_[i] = distances_[i - 1] + Distance(points[i - 1], points[i]);
  for (size_t i = points.size(); i-- > 0;) {
    if (i + 1 < points.size() && distances_[i + 1] > distances_[i])
      direction = Normalized(points[i + 1] - points[i]);
    poses_[i] = {points[i], direction};
  }
}

Path::Pose Path::At(double distance) const {
  const auto passed = std::ranges::lower_bound(distances_, distance) - distances_.begin();
  const size_t leg = std::max<ptrdiff_t>(passed, 1) - 1;
  const Pose& start = poses_[leg];
  return {start.position + start.direction * (distance - distances_[leg]), start.direction};
}

double Column::DistanceAt(double time) const {
  const size_t next = std::ranges::upper_bound(arrivals, time) - arrivals.begin();
  if (next == 0) return 0;
  const double behind = road.DistanceTo(next - 1);
  if (next == arrivals.size() || time <= departures[next - 1]) return behind;
  const double share = (time - departures[next - 1]) / (arrivals[next] - departures[next - 1]);
  return behind + share * (road.DistanceTo(next) - behind);
}

double SpeedAt(const RoutePoint& point, double last) {
  return point.speed > 0 ? MetresPerSecond(std::min(point.speed, kFastestKmh)) : last;
}

Plan::Plan(std::shared_ptr<const Mission> read, SortieSettings chosen)
    : mission(std::move(read)), settings(std::move(chosen)) {
  Require(mission != nullptr && mission->source != nullptr,
          "a sortie needs a mission from ReadMission");
  settings.Validate();
  RequireSides(*mission);
  for (const Flight& flight : mission->flights) {
    AddGroup(*this, flight.id, flight.belligerent, UnitType::kAircraft, flight.aircraft.size());
  }
  first_column_unit = static_cast<uint32_t>(sides.size());
  for (const Chief& chief : mission->chiefs) {
    if (!chief.road.empty()) PlanColumn(*this, chief, static_cast<uint32_t>(groups.size()));
    AddGroup(*this, chief.id, chief.belligerent, chief.type, chief.count);
  }
  first_fixed_unit = static_cast<uint32_t>(sides.size());
  for (const Stationary& object : mission->stationary)
    AddGroup(*this, object.id, object.belligerent, object.type, 1);
  PlanFlights(*this);
  PlanGuns(*this);
}

}  // namespace agmen::mission
