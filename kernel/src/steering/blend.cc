#include "agmen/steering/blend.h"

#include <algorithm>
#include <array>
#include <numbers>

#include "steering/range.h"

namespace agmen::steering {
namespace {

using Kind = Behaviour::Kind;

constexpr size_t kMaxBehaviours = 256;

enum class Needs : uint8_t { kNothing, kPoint, kVelocity, kHeading };

struct KindFacts {
  std::string_view name;
  Needs needs;
};

constexpr auto kKinds = std::to_array<KindFacts>({
    {"Seek", Needs::kPoint},
    {"Flee", Needs::kPoint},
    {"Arrive", Needs::kPoint},
    {"Leave", Needs::kPoint},
    {"VelocityMatch", Needs::kVelocity},
    {"Pursue", Needs::kPoint},
    {"Evade", Needs::kPoint},
    {"PathFollowing", Needs::kNothing},
    {"WallAvoidance", Needs::kNothing},
    {"Hide", Needs::kPoint},
    {"FollowBehind", Needs::kPoint},
    {"ClearLane", Needs::kPoint},
    {"Align", Needs::kHeading},
    {"AntiAlign", Needs::kHeading},
    {"Face", Needs::kPoint},
    {"LookWhereGoing", Needs::kNothing},
    {"Wander", Needs::kNothing},
    {"Formation", Needs::kPoint},
    {"Alignment", Needs::kNothing},
    {"Separation", Needs::kNothing},
    {"Cohesion", Needs::kNothing},
    {"CollisionAvoidance", Needs::kNothing},
    {"UnitAvoidance", Needs::kNothing},
});
static_assert(kKinds.size() == static_cast<size_t>(Kind::kUnitAvoidance) + 1);

/// Calls `visit(value, name)` on each parameter.
template <class P, class Visit>
void ForEachParameter(P& parameters, const Visit& visit) {
  visit(parameters.turning.tolerance, "tolerance");
  visit(parameters.turning.slow_angle, "slow_angle");
  visit(parameters.slow_radius, "slow_radius");
  visit(parameters.safe_radius, "safe_radius");
  visit(parameters.max_prediction, "max_prediction");
  visit(parameters.wander_offset, "offset");
  visit(parameters.wander_radius, "radius");
  visit(parameters.wander_rate, "rate");
  visit(parameters.arrival_radius, "arrival_radius");
  visit(parameters.growth, "growth");
  visit(parameters.growth_radius, "growth_radius");
  visit(parameters.look_ahead, "look_ahead");
  visit(parameters.avoid_distance, "avoid_distance");
  visit(parameters.whisker_gap, "whisker_gap");
  visit(parameters.body_radius, "radius");
  visit(parameters.margin, "margin");
  visit(parameters.radius, "the search radius");
  visit(parameters.decay, "decay");
  visit(parameters.distance, "distance");
  visit(parameters.lane_length, "lane_length");
  visit(parameters.lane_width, "lane_width");
}

template <class L, class Visit>
void ForEachLimit(L& limits, const Visit& visit) {
  visit(limits.max_speed, "max_speed");
  visit(limits.max_accel, "max_accel");
  visit(limits.max_rotation, "max_rotation");
  visit(limits.max_angular, "max_angular");
  visit(limits.time_to_target, "time_to_target");
}

void RequireAngle(float angle, std::string_view name) {
  Require(angle <= std::numbers::pi_v<float>, name, " is in radians, at most pi; got ", angle);
}

void ValidateTarget(const Target& target, const KindFacts& user) {
  RequireInRange(target.points, "target position");
  RequireInRange(target.velocities, "target velocity");
  RequireInRange(target.headings, "target heading");
  if (!target.agents.empty()) {
    Require(target.points.empty() && target.velocities.empty() && target.headings.empty(),
            "a target is either agents or given values, not both");
    return;
  }
  const auto require = [&](Needs what, bool missing, std::string_view name) {
    Require(user.needs != what || !missing, user.name, " needs an agent or a target with a ", name);
  };
  require(Needs::kPoint, target.points.empty(), "position");
  require(Needs::kVelocity, target.velocities.empty(), "velocity");
  require(Needs::kHeading, target.headings.empty(), "heading");
}

}  // namespace

std::string_view Behaviour::name() const { return kKinds.at(static_cast<size_t>(kind)).name; }

void Behaviour::Validate() const {
  Require(kind <= Kind::kUnitAvoidance && mode <= PathMode::kReverse, "unknown behaviour");
  Require(InRange(weight), "a weight must be finite and at most 1e6 in size, got ", weight);
  ValidateTarget(target, kKinds[static_cast<size_t>(kind)]);
  ForEachParameter(parameters, RequireSize);
  RequireAngle(parameters.turning.tolerance, "tolerance");
  RequireAngle(parameters.turning.slow_angle, "slow_angle");
  RequireAngle(parameters.wander_rate, "rate");
  RequireInRange(points, kind == Kind::kHide ? "obstacles" : "waypoints");
  for (const float radius : radii) RequireSize(radius, "an obstacle's radius");
  Require(kind != Kind::kHide || radii.size() == points.size(), "each obstacle needs a radius");
  Require(kind != Kind::kPathFollowing || !points.empty(), "a path needs at least one waypoint");
  Require(kind != Kind::kFormation || std::max(target.agents.size(), target.points.size()) == 1,
          "a formation has one leader");
  pattern.Validate();
}

void Behaviour::Transfer(Archive& archive) {
  archive(kind, target, points, radii, mode, pattern, weight);
  ForEachParameter(parameters, [&](float& value, std::string_view) { archive(value); });
}

Blend::Blend(Behaviour behaviour) {
  behaviours_.push_back(std::move(behaviour));
  Validate();
}

Blend operator+(Blend left, const Blend& right) {
  if (left.limits_ == Limits{}) left.limits_ = right.limits_;
  Require(right.limits_ == Limits{} || right.limits_ == left.limits_,
          "the blends have different limits; set the limits on their sum");
  left.behaviours_.insert(left.behaviours_.end(), right.behaviours_.begin(),
                          right.behaviours_.end());
  left.Validate();
  return left;
}

Blend operator*(float weight, Blend blend) {
  for (Behaviour& behaviour : blend.behaviours_) behaviour.weight *= weight;
  blend.Validate();
  return blend;
}

Blend Blend::WithLimits(const Limits& limits) const {
  Blend blend = *this;
  blend.limits_ = limits;
  blend.Validate();
  return blend;
}

const Behaviour* Blend::Find(Kind kind) const {
  const auto found = std::ranges::find(behaviours_, kind, &Behaviour::kind);
  return found == behaviours_.end() ? nullptr : &*found;
}

bool Blend::turns() const { return std::ranges::any_of(behaviours_, &Behaviour::turns); }

void Blend::RequireFit(std::span<const int64_t> member_ids) const {
  for (const Behaviour& behaviour : behaviours_) {
    const Target& target = behaviour.target;
    for (const size_t count : {target.agents.size(), target.points.size(), target.velocities.size(),
                               target.headings.size()}) {
      Require(count <= 1 || count == member_ids.size(), behaviour.name(), " has ", count,
              " targets; give one, or one for each of the ", member_ids.size(), " members");
    }
    if (behaviour.kind != Kind::kFormation) continue;
    const auto leaders =
        target.agents.empty() ? 0 : std::ranges::count(member_ids, target.agents[0]);
    behaviour.pattern.RequireRoom(member_ids.size() - leaders);
  }
}

void Blend::Validate() const {
  Require(behaviours_.size() <= kMaxBehaviours, "a blend holds at most ", kMaxBehaviours,
          " behaviours");
  for (const Behaviour& behaviour : behaviours_) behaviour.Validate();
  for (const Kind kind : {Kind::kPathFollowing, Kind::kFormation, Kind::kHide}) {
    Require(std::ranges::count(behaviours_, kind, &Behaviour::kind) <= 1,
            "a blend holds at most one ", kKinds[static_cast<size_t>(kind)].name);
  }
  ForEachLimit(limits_, RequireSize);
}

void Blend::Transfer(Archive& archive) {
  archive(behaviours_);
  ForEachLimit(limits_, [&](float& value, std::string_view) { archive(value); });
  if (archive.reading()) Validate();
}

}  // namespace agmen::steering
