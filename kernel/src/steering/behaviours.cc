// The functions that name behaviours. Their formulas are in the -inl.h files beside this one.
#include <utility>

#include "agmen/steering/blend.h"

namespace agmen::steering {

using enum Behaviour::Kind;

Blend Seek(Target target) { return Blend({kSeek, std::move(target)}); }

Blend Flee(Target target) { return Blend({kFlee, std::move(target)}); }

Blend Arrive(Target target, float slow_radius) {
  return Blend({kArrive, std::move(target), {.slow_radius = slow_radius}});
}

Blend Leave(Target target, float safe_radius) {
  return Blend({kLeave, std::move(target), {.safe_radius = safe_radius}});
}

Blend VelocityMatch(Target target) { return Blend({kVelocityMatch, std::move(target)}); }

Blend Align(Target target, Turning turning) {
  return Blend({kAlign, std::move(target), {turning}});
}

Blend AntiAlign(Target target, Turning turning) {
  return Blend({kAntiAlign, std::move(target), {turning}});
}

Blend Face(Target target, Turning turning) { return Blend({kFace, std::move(target), {turning}}); }

Blend LookWhereGoing(Turning turning) { return Blend({kLookWhereGoing, {}, {turning}}); }

Blend Pursue(Target target, float max_prediction) {
  return Blend({kPursue, std::move(target), {.max_prediction = max_prediction}});
}

Blend Evade(Target target, float max_prediction) {
  return Blend({kEvade, std::move(target), {.max_prediction = max_prediction}});
}

Blend Wander(float offset, float radius, float rate, Turning turning) {
  const Parameters parameters{
      .turning = turning, .wander_offset = offset, .wander_radius = radius, .wander_rate = rate};
  return Blend({kWander, {}, parameters});
}

Blend PathFollowing(std::vector<Vec2> waypoints, PathMode mode, float arrival_radius) {
  return TolerantPathFollowing(std::move(waypoints), mode, arrival_radius, 0);
}

Blend TolerantPathFollowing(std::vector<Vec2> waypoints, PathMode mode, float arrival_radius,
                            float growth, float growth_radius) {
  const Parameters parameters{
      .arrival_radius = arrival_radius, .growth = growth, .growth_radius = growth_radius};
  return Blend({kPathFollowing, {}, parameters, std::move(waypoints), {}, mode});
}

Blend WallAvoidance(float look_ahead, float avoid_distance, float whisker_gap) {
  const Parameters parameters{
      .look_ahead = look_ahead, .avoid_distance = avoid_distance, .whisker_gap = whisker_gap};
  return Blend({kWallAvoidance, {}, parameters});
}

Blend CollisionAvoidance(float radius, float search) {
  return Blend({kCollisionAvoidance, {}, {.body_radius = radius, .radius = search}});
}

Blend Hide(Target threat, std::vector<Vec2> obstacles, std::vector<float> radii, float margin,
           float search) {
  const Parameters parameters{.margin = margin, .radius = search};
  return Blend({kHide, std::move(threat), parameters, std::move(obstacles), std::move(radii)});
}

Blend Separation(float radius, float decay) {
  return Blend({kSeparation, {}, {.radius = radius, .decay = decay}});
}

Blend Cohesion(float radius) { return Blend({kCohesion, {}, {.radius = radius}}); }

Blend Alignment(float radius, Turning turning) {
  return Blend({kAlignment, {}, {.turning = turning, .radius = radius}});
}

Blend UnitAvoidance(float radius) { return Blend({kUnitAvoidance, {}, {.radius = radius}}); }

Blend Flocking(FlockingWeights weights, float radius) {
  return weights.separation * Separation(radius) + weights.cohesion * Cohesion(radius) +
         weights.alignment * Alignment(radius) + weights.wander * Wander();
}

Blend LeaderFollowing(const Target& leader, float distance, float slow_radius,
                      FollowerWeights weights) {
  const Parameters parameters{.slow_radius = slow_radius, .distance = distance};
  // A push from the leader would keep followers further back than `distance`.
  const Blend apart({kSeparation, {.agents = leader.agents}});
  return weights.arrive * Blend({kFollowBehind, leader, parameters}) + weights.separation * apart +
         weights.evade * Blend({kClearLane, leader});
}

Blend Formation(Target leader, Pattern pattern, float slow_radius, Turning turning) {
  return Blend({.kind = kFormation,
                .target = std::move(leader),
                .parameters = {.turning = turning, .slow_radius = slow_radius},
                .pattern = std::move(pattern)});
}

}  // namespace agmen::steering
