#include "steering/job.h"

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "steering/job.cc"
#include "core/simd.h"
#include "steering/group-inl.h"
#include "steering/individual-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

using steering::Behaviour;
using steering::Job;
using enum Behaviour::Kind;

Acceleration Towards(const Pack& pack, const Behaviour& behaviour, const Targets& target) {
  const steering::Parameters& parameters = behaviour.parameters;
  const Floats half_turn = Splat(std::numbers::pi_v<float>);
  switch (behaviour.kind) {
    case kSeek:
      return {pack.Seek(target.offset)};
    case kFlee:
      return {pack.Flee(target.offset)};
    case kArrive:
      return {pack.Arrive(target.offset, parameters.slow_radius)};
    case kLeave:
      return {Leave(pack, target.offset, parameters.safe_radius)};
    case kVelocityMatch:
      return {pack.Match(target.velocity)};
    case kPursue:
      return {pack.Seek(pack.Predicted(target, parameters.max_prediction))};
    case kEvade:
      return {pack.Flee(pack.Predicted(target, parameters.max_prediction))};
    case kHide:
      return {Hide(pack, behaviour, target)};
    case kFollowBehind:
      return {FollowBehind(pack, target, parameters)};
    case kClearLane:
      return {ClearLane(pack, target, parameters)};
    case kAlign:
      return {.angular = pack.Align(target.heading, parameters.turning)};
    case kAntiAlign:
      return {.angular = pack.Align(target.heading + half_turn, parameters.turning)};
    case kFace:
      return {.angular = pack.Face(target.offset, parameters.turning)};
    default:
      return KeepFormation(pack, target, parameters);
  }
}

Acceleration Evaluate(const Pack& pack, const Behaviour& behaviour) {
  const steering::Parameters& parameters = behaviour.parameters;
  switch (behaviour.kind) {
    case kPathFollowing:
      return {FollowPath(pack, behaviour)};
    case kWallAvoidance:
      return {AvoidWalls(pack, parameters)};
    case kLookWhereGoing:
      return {.angular = pack.Face(pack.velocity, parameters.turning)};
    case kWander:
      return Wander(pack, parameters);
    case kAlignment:
      return {.angular = AlignWithNeighbours(pack, parameters)};
    case kSeparation:
      return {Separate(pack, behaviour)};
    case kCohesion:
      return {Cohere(pack, parameters.radius)};
    case kCollisionAvoidance:
      return {AvoidCollision(pack, parameters)};
    case kUnitAvoidance:
      return {AvoidUnits(pack, parameters.radius)};
    default:
      const Targets targets = pack.Look(behaviour.target);
      return Towards(pack, behaviour, targets).Where(targets.present);
  }
}

void Integrate(const Pack& pack, const Acceleration& sum) {
  const steering::Limits& limits = pack.job.blend.limits();
  const Floats dt = Splat(static_cast<float>(pack.job.step.dt));
  const Vec2s linear = Limited(sum.linear, pack.max_accel);
  const Floats angular = Clamped(sum.angular, Splat(limits.max_angular));
  const Floats turn_rate = Clamped(pack.turn_rate + angular * dt, Splat(limits.max_rotation));
  LaneVectors velocities(Limited(pack.velocity + linear * dt, pack.max_speed));
  LaneValues headings(WrapAngle(kFloats, pack.heading + turn_rate * dt));
  LaneVectors linears(linear);
  LaneValues angulars(angular);
  LaneValues turn_rates(turn_rate);
  for (size_t lane = 0; lane < pack.size(); ++lane) {
    pack.job.motions[pack.members[lane]] = {velocities.Get(lane), headings[lane], linears.Get(lane),
                                            angulars[lane]};
    pack.state(lane).turn_rate = turn_rates[lane];
  }
}

/// Collects members and steers them a vector at a time.
class Packer {
 public:
  Packer(const Job& job, std::span<const Places> runs) : job_(job), runs_(runs) {}

  void Add(uint32_t member) {
    members_[count_++] = member;
    if (count_ == kLanes) Flush();
  }

  void Flush() {
    if (count_ == 0) return;
    const Pack pack(job_, std::span(members_.data(), count_), runs_);
    Acceleration sum{};
    for (const Behaviour& behaviour : job_.blend.behaviours()) {
      const Acceleration part = Evaluate(pack, behaviour);
      sum.linear = sum.linear + part.linear * Splat(behaviour.weight);
      sum.angular = sum.angular + part.angular * Splat(behaviour.weight);
    }
    Integrate(pack, sum);
    count_ = 0;
  }

 private:
  const Job& job_;
  std::span<const Places> runs_;
  std::array<uint32_t, kLanes> members_{};
  size_t count_ = 0;
};

void DescribeBodies(const Job& job, size_t begin, size_t end) {
  const std::span<const uint32_t> order = job.scratch.agent_index.order();
  const bool needs_facing = job.blend.Find(kAlignment) != nullptr;
  for (size_t first = begin; first < end; first += kLanes) {
    const std::span<const uint32_t> agents = order.subspan(first, std::min(kLanes, end - first));
    LaneVectors facings;
    if (needs_facing) {
      LaneValues headings;
      for (size_t lane = 0; lane < agents.size(); ++lane) {
        headings[lane] = steering::ValueOr(job.agents.headings, agents[lane]);
      }
      facings = LaneVectors(Facing(headings.Load()));
    }
    for (size_t lane = 0; lane < agents.size(); ++lane) {
      const uint32_t agent = agents[lane];
      job.scratch.bodies[first + lane] = {steering::SplitPoint::Of(job.agents.positions[agent]),
                                          steering::ValueOr(job.agents.velocities, agent),
                                          facings.Get(lane),
                                          static_cast<int32_t>(agent),
                                          static_cast<int32_t>(job.Id(agent)),
                                          1};
    }
  }
}

void SteerPlaces(const Job& job, size_t begin, size_t end) {
  const CellIndex& index = job.scratch.agent_index;
  // Where few agents are members, longer stretches still fill the lanes.
  const size_t agents_per_member = std::min<size_t>(index.order().size() / job.members.size(), 4);
  const StretchLimits limits{kLanes * agents_per_member, steering::kColumnsPerRange};
  for (StretchWalk walk(index, begin, end, limits); walk.Next();) {
    std::array<Places, 3> runs = walk.runs();
    if (const auto& before = job.scratch.bodies_before; !before.empty()) {
      for (Places& run : runs) run = {before[run.begin], before[run.end]};
    }
    Packer packer(job, runs);
    for (const uint32_t agent : index.order().subspan(walk.own().begin, walk.own().size())) {
      if (job.scratch.member_of[agent] != steering::kNobody)
        packer.Add(job.scratch.member_of[agent]);
    }
    packer.Flush();
  }
}

void SteerMembers(const Job& job, size_t begin, size_t end) {
  Packer packer(job, {});
  for (size_t member = begin; member < end; ++member) {
    if (job.Location(job.members[member]) >= 0) packer.Add(static_cast<uint32_t>(member));
  }
  packer.Flush();
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen {

HWY_EXPORT(DescribeBodies);
HWY_EXPORT(SteerPlaces);
HWY_EXPORT(SteerMembers);

void steering::DescribeBodies(const Job& job, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(DescribeBodies)(job, begin, end);
}

void steering::SteerPlaces(const Job& job, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(SteerPlaces)(job, begin, end);
}

void steering::SteerMembers(const Job& job, size_t begin, size_t end) {
  HWY_DYNAMIC_DISPATCH(SteerMembers)(job, begin, end);
}

}  // namespace agmen
#endif
