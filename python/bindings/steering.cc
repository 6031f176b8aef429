#include <algorithm>
#include <numeric>
#include <optional>
#include <string>

#include "agmen/core/buffer.h"
#include "agmen/core/error.h"
#include "agmen/core/snapshot.h"
#include "agmen/steering/steerer.h"
#include "arrays.h"

namespace agmen::python {

template <>
inline constexpr bool kGuarded<steering::Target> = true;
template <>
inline constexpr bool kGuarded<steering::Pattern> = true;

namespace {

using steering::Blend;
using steering::kDefaults;
using steering::MemberState;
using steering::Motion;
using steering::Pattern;
using steering::Target;
using steering::Turning;

std::vector<Vec2> ToPoints(const py::object& value, const char* name) {
  if (value.is_none()) return {};
  const Points points(value, name);
  return {points.span().begin(), points.span().end()};
}

std::vector<Vec2f> ToShortVectors(std::span<const Vec2> vectors) {
  std::vector<Vec2f> narrowed(vectors.size());
  std::ranges::transform(vectors, narrowed.begin(), ToFloat);
  return narrowed;
}

std::vector<float> ToFloats(const py::object& value, const char* name) {
  if (value.is_none()) return {};
  return OneOrEach<float>(value, ToNumbers<float>(value, name).size(), name);
}

template <class T>
std::vector<T> EachOrNone(const py::object& value, size_t count, const char* name) {
  return value.is_none() ? std::vector<T>() : OneOrEach<T>(value, count, name);
}

Target NewTarget(const ArrayLike& position, const ArrayLike& velocity, const ArrayLike& heading,
                 const ArrayLike& agent) {
  return {agent.is_none() ? std::vector<int64_t>() : ToIds(agent, "agent"),
          ToPoints(position, "position"), ToShortVectors(ToPoints(velocity, "velocity")),
          ToFloats(heading, "heading")};
}

/// A Target, or plain numbers that stand for its position.
Target ToTarget(const py::object& value) {
  return py::isinstance<Target>(value) ? value.cast<Target>()
                                       : Target{.points = ToPoints(value, "target")};
}

Target ToVelocityTarget(const py::object& value) {
  if (py::isinstance<Target>(value)) return value.cast<Target>();
  return {.velocities = ToShortVectors(ToPoints(value, "target"))};
}

Target ToHeadingTarget(const py::object& value) {
  return py::isinstance<Target>(value) ? value.cast<Target>()
                                       : Target{.headings = ToFloats(value, "target")};
}

template <auto kToTarget = ToTarget, class... Args>
auto Targeted(Blend (*behaviour)(Target, Args...)) {
  return [behaviour](const py::object& target, Args... args) {
    return behaviour(kToTarget(target), args...);
  };
}

template <auto kToTarget>
auto TurningTo(Blend (*behaviour)(Target, Turning)) {
  return [behaviour](const py::object& target, float tolerance, float slow_angle) {
    return behaviour(kToTarget(target), {tolerance, slow_angle});
  };
}

Blend NewPath(const ArrayLike& waypoints, std::string_view mode, float arrival_radius, float growth,
              float growth_radius) {
  constexpr std::array<std::string_view, 3> kModes{"stay", "loop", "reverse"};
  const auto number = std::ranges::find(kModes, mode) - kModes.begin();
  Require(number < 3, "mode must be 'stay', 'loop' or 'reverse', got '", mode, "'");
  return TolerantPathFollowing(ToPoints(waypoints, "waypoints"),
                               static_cast<steering::PathMode>(number), arrival_radius, growth,
                               growth_radius);
}

Blend WithLimits(const Blend& self, std::optional<float> max_speed, std::optional<float> max_accel,
                 std::optional<float> max_rotation, std::optional<float> max_angular,
                 std::optional<float> time_to_target) {
  const steering::Limits& old = self.limits();
  return self.WithLimits({max_speed.value_or(old.max_speed), max_accel.value_or(old.max_accel),
                          max_rotation.value_or(old.max_rotation),
                          max_angular.value_or(old.max_angular),
                          time_to_target.value_or(old.time_to_target)});
}

std::string Describe(const Blend& self) {
  std::string terms;
  for (const steering::Behaviour& behaviour : self.behaviours()) {
    if (!terms.empty()) terms += " + ";
    if (behaviour.weight != 1) terms += ToText(behaviour.weight) + " * ";
    terms += behaviour.name();
  }
  return "<Blend " + terms + ">";
}

/// A terrain's walls, indexed once for all the calls that use one version of it.
const Walls& WallsOf(const std::shared_ptr<const Terrain>& terrain) {
  thread_local std::weak_ptr<const Terrain> known;
  thread_local std::optional<Walls> walls;
  if (!walls || known.lock() != terrain) {
    walls.emplace(*terrain, kDefaults.look_ahead + 1);
    known = terrain;
  }
  return *walls;
}

std::vector<MemberState> ToStates(const py::object& value, size_t count) {
  if (value.is_none()) return steering::NewStates(count);
  Require(py::isinstance<py::array_t<MemberState>>(value),
          "state must come from an earlier result");
  const Array<MemberState> array(value);
  std::vector<MemberState> states(array.data(), array.data() + array.size());
  for (const MemberState& state : states) state.Validate();
  return states;
}

template <class T>
py::array Column(const Buffer<Motion>& motions, T Motion::* field) {
  Buffer<T> column(motions.size());
  std::ranges::transform(motions, column.begin(),
                         [&](const Motion& motion) { return motion.*field; });
  return ToArray(std::move(column));
}

py::tuple Steer(const Blend& blend, const ArrayLike& positions, const ArrayLike& velocities,
                const ArrayLike& headings, const ArrayLike& max_speeds, const ArrayLike& members,
                const py::object& state, const SharedTerrain* terrain, double radius, double dt,
                uint64_t seed, int64_t tick) {
  const Points points(positions, "positions");
  const auto own_velocities =
      ToShortVectors(EachOrNone<Vec2>(velocities, points.size(), "velocities"));
  const auto own_headings = EachOrNone<float>(headings, points.size(), "headings");
  const auto own_speeds = EachOrNone<float>(max_speeds, points.size(), "max_speeds");
  const steering::Agents agents{points, own_velocities, own_headings, own_speeds};
  std::vector<int64_t> ids =
      members.is_none() ? std::vector<int64_t>(points.size()) : ToIds(members, "members");
  if (members.is_none()) std::iota(ids.begin(), ids.end(), 0);
  for (const int64_t id : ids) {
    Require(id >= 0 && id < std::ssize(agents.positions), "members must be indices below ",
            points.size(), ", got ", id);
  }
  RequireNonNegative(radius, "radius");
  if (state.is_none()) blend.RequireFit(ids);
  std::vector<MemberState> states = ToStates(state, ids.size());
  Buffer<Motion> motions(ids.size());
  Buffer<Vec2> moved(ids.size());

  WithoutGil([&] {
    thread_local steering::Steerer steerer;
    agents.Validate();
    const Walls* walls = terrain == nullptr ? nullptr : &WallsOf(terrain->current());
    const std::vector<uint32_t> indices(ids.begin(), ids.end());
    steerer.Steer(blend, agents, indices, {dt, seed, tick, std::span(&walls, 1)}, states, motions);
    MoveMembers(agents.positions, indices, motions, dt, walls, radius, moved);
  });
  return py::make_tuple(ToArray(std::move(moved)), Column(motions, &Motion::velocity),
                        Column(motions, &Motion::heading), Column(motions, &Motion::linear),
                        Column(motions, &Motion::angular), ToArray(std::move(states)));
}

template <class T>
auto Pickling(const char* kind) {
  return py::pickle(
      [kind](T self) {
        return py::bytes(WriteSnapshot(kind, [&](Archive& archive) { archive(self); }));
      },
      [kind](const py::bytes& bytes) {
        T value;
        ReadSnapshot(std::string_view(bytes), kind, [&](Archive& archive) { archive(value); });
        if constexpr (std::is_same_v<T, Pattern>) value.Validate();
        return value;
      });
}

void BindValues(py::module_& module) {
  py::classh<Target>(module, "SteeringTarget",
                     "What a behaviour refers to: agents, or given values.")
      .def(py::init(&NewTarget), "position"_a = py::none(), "velocity"_a = py::none(),
           "heading"_a = py::none(), py::kw_only(), "agent"_a = py::none(),
           "Each is one value or one per member, in metres, m/s and radians; or agents by id.")
      .def(Pickling<Target>("steering target"));

  py::classh<Pattern>(module, "FormationPattern",
                      "The slots of a formation, in the leader's frame.")
      .def(py::init([](const ArrayLike& offsets) {
             return Pattern::Listed(ToPoints(offsets, "offsets"));
           }),
           "offsets"_a, "Slots of your own, as (right, forward) in metres.")
      .def_static("circle", Pattern::Circle, "character_radius"_a = Pattern::kCharacterRadius,
                  "A ring round the leader, with slots 6 radii (metres) apart.")
      .def_static("cross", Pattern::Cross, "character_radius"_a = Pattern::kCharacterRadius,
                  "Four slots on the diagonals, 2 radii (metres) out along each axis.")
      .def_static("square", Pattern::Square, "columns"_a = Pattern::kColumns,
                  "character_radius"_a = Pattern::kCharacterRadius,
                  "Ranks 2 radii (metres) apart, with the leader at the front left.")
      .def(
          "positions",
          [](const Pattern& self, size_t members, const ArrayLike& leader, double heading) {
            return ToArray(SlotPositions(self, members, ToPoint(leader, "leader"), heading));
          },
          "members"_a, "leader"_a = py::make_tuple(0, 0), "heading"_a = 0.0,
          "The (members, 2) slots in metres, for a leader whose heading is in radians.")
      .def(Pickling<Pattern>("formation pattern"));

  py::classh<Blend>(module, "Blend", "A weighted sum of behaviours, made with + and *.")
      .def(py::init<>(), "The empty blend, which keeps the velocity.")
      .def(
          "__add__", [](const Blend& self, const Blend& other) { return self + other; },
          py::is_operator())
      .def(
          "__mul__", [](const Blend& self, float weight) { return weight * self; },
          py::is_operator())
      .def(
          "__rmul__", [](const Blend& self, float weight) { return weight * self; },
          py::is_operator())
      .def("__repr__", Describe)
      .def("with_limits", WithLimits, py::kw_only(), "max_speed"_a = py::none(),
           "max_accel"_a = py::none(), "max_rotation"_a = py::none(), "max_angular"_a = py::none(),
           "time_to_target"_a = py::none(),
           "A copy with other limits, in m/s, m/s², rad/s, rad/s² and seconds.")
      .def(Pickling<Blend>("blend"));
}

void BindMoving(py::module_& module) {
  const auto slow_radius = "slow_radius"_a = kDefaults.slow_radius;
  const auto max_prediction = "max_prediction"_a = kDefaults.max_prediction;
  const auto arrival_radius = "arrival_radius"_a = kDefaults.arrival_radius;
  module.def("Seek", Targeted(steering::Seek), "target"_a, "Head for the target at full speed.");
  module.def("Flee", Targeted(steering::Flee), "target"_a,
             "Head away from the target at full speed.");
  module.def("Arrive", Targeted(steering::Arrive), "target"_a, slow_radius,
             "Seek, slowing to a stop within `slow_radius` metres.");
  module.def("Leave", Targeted(steering::Leave), "target"_a,
             "safe_radius"_a = kDefaults.safe_radius,
             "Flee, then stop once `safe_radius` metres away.");
  module.def("VelocityMatch", Targeted<ToVelocityTarget>(steering::VelocityMatch), "target"_a,
             "Take on the target's velocity; plain numbers are a velocity in m/s.");
  module.def("Pursue", Targeted(steering::Pursue), "target"_a, max_prediction,
             "Seek where the target will be, at most `max_prediction` seconds ahead.");
  module.def("Evade", Targeted(steering::Evade), "target"_a, max_prediction,
             "Flee from where the target will be, at most `max_prediction` seconds ahead.");
  module.def(
      "PathFollowing",
      [](const ArrayLike& waypoints, std::string_view mode, float radius) {
        return NewPath(waypoints, mode, radius, 0, 0);
      },
      "waypoints"_a, "mode"_a = "stay", arrival_radius,
      "Seek each waypoint until within `arrival_radius` metres; then 'stay', 'loop' or 'reverse'.");
  module.def("TolerantPathFollowing", NewPath, "waypoints"_a, "mode"_a = "stay", arrival_radius,
             "growth"_a = kDefaults.growth, "growth_radius"_a = kDefaults.growth_radius,
             "PathFollowing whose radius grows by `growth` m/s within `growth_radius` metres.");
  module.def("WallAvoidance", steering::WallAvoidance, "look_ahead"_a = kDefaults.look_ahead,
             "avoid_distance"_a = kDefaults.avoid_distance, "whisker_gap"_a = kDefaults.whisker_gap,
             "Turn from the closest wall that a ray or two whiskers hit. Lengths are in metres.");
  module.def(
      "Hide",
      [](const py::object& threat, const ArrayLike& obstacles, const ArrayLike& radii, float margin,
         float search) {
        const std::vector<Vec2> centres = ToPoints(obstacles, "obstacles");
        return Hide(ToTarget(threat), centres, OneOrEach<float>(radii, centres.size(), "radii"),
                    margin, search);
      },
      "threat"_a, "obstacles"_a, "radii"_a, "margin"_a = kDefaults.margin,
      "search"_a = steering::kHideSearch,
      "Arrive `margin` metres behind a round obstacle within `search` metres, or else Evade.");
}

void BindTurning(py::module_& module) {
  const auto tolerance = "tolerance"_a = Turning().tolerance;
  const auto slow_angle = "slow_angle"_a = Turning().slow_angle;
  module.def("Align", TurningTo<ToHeadingTarget>(steering::Align), "target"_a, tolerance,
             slow_angle,
             "Turn to the target's heading; plain numbers are a heading. Angles are in radians.");
  module.def("AntiAlign", TurningTo<ToHeadingTarget>(steering::AntiAlign), "target"_a, tolerance,
             slow_angle, "Turn opposite to the target's heading. Angles are in radians.");
  module.def("Face", TurningTo<ToTarget>(steering::Face), "target"_a, tolerance, slow_angle,
             "Turn towards the target. Angles are in radians.");
  module.def(
      "LookWhereGoing",
      [](float within, float slow) { return steering::LookWhereGoing({within, slow}); }, tolerance,
      slow_angle, "Turn towards the velocity. Angles are in radians.");
  module.def(
      "Wander",
      [](float offset, float radius, float rate) { return steering::Wander(offset, radius, rate); },
      "offset"_a = kDefaults.wander_offset, "radius"_a = kDefaults.wander_radius,
      "rate"_a = kDefaults.wander_rate,
      "Go forward, facing a point that drifts by up to `rate` radians a tick round a circle "
      "`offset` metres ahead.");
  module.def(
      "Alignment",
      [](float radius, float within, float slow) {
        return steering::Alignment(radius, {within, slow});
      },
      "radius"_a = kDefaults.radius, tolerance, slow_angle,
      "Turn to the mean heading of those within `radius` metres. Angles are in radians.");
}

void BindGroups(py::module_& module) {
  const auto radius = "radius"_a = kDefaults.radius;
  const steering::FlockingWeights flock;
  const steering::FollowerWeights follower;
  module.def("Separation", steering::Separation, radius, "decay"_a = kDefaults.decay,
             "Be pushed from each agent within `radius` metres, by decay / distance² m/s².");
  module.def("Cohesion", steering::Cohesion, radius,
             "Seek the mean position of those within `radius` metres.");
  module.def("UnitAvoidance", steering::UnitAvoidance, "radius"_a = steering::kUnitAvoidanceRadius,
             "Be pushed away from and round each agent within `radius` metres.");
  module.def("CollisionAvoidance", steering::CollisionAvoidance, "radius"_a = kDefaults.body_radius,
             "search"_a = kDefaults.radius,
             "Dodge the soonest collision of bodies of `radius` metres, among those within "
             "`search` metres.");
  module.def(
      "Flocking",
      [](float separation, float cohesion, float alignment, float wander, float within) {
        return steering::Flocking({separation, cohesion, alignment, wander}, within);
      },
      "separation"_a = flock.separation, "cohesion"_a = flock.cohesion,
      "alignment"_a = flock.alignment, "wander"_a = flock.wander, radius,
      "Four behaviours with these weights, among those within `radius` metres.");
  module.def(
      "LeaderFollowing",
      [](const py::object& leader, float distance, float slow_radius, float arrive,
         float separation, float evade) {
        return LeaderFollowing(ToTarget(leader), distance, slow_radius,
                               {arrive, separation, evade});
      },
      "leader"_a, "distance"_a = kDefaults.distance,
      "slow_radius"_a = steering::kFollowerSlowRadius, "arrive"_a = follower.arrive,
      "separation"_a = follower.separation, "evade"_a = follower.evade,
      "Keep `distance` metres behind the leader, apart and out of its way, with these weights.");
  module.def(
      "Formation",
      [](const py::object& leader, const Pattern& pattern, float slow_radius) {
        return Formation(ToTarget(leader), pattern, slow_radius);
      },
      "leader"_a, "pattern"_a, "slow_radius"_a = kDefaults.slow_radius,
      "Arrive at a slot, slowing within `slow_radius` metres, and Align with the leader.");
}

void BindSteering(py::module_& module) {
  PYBIND11_NUMPY_DTYPE(MemberState, row, turn_rate, wander_angle, waypoint, backwards, lingered);
  BindValues(module);
  BindMoving(module);
  BindTurning(module);
  BindGroups(module);
  module.def("steer", Steer);
}

const Binder kBinder(Row::kKernels, BindSteering);

}  // namespace
}  // namespace agmen::python
