// Behaviours that need no neighbours.
#if defined(AGMEN_STEERING_INDIVIDUAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_STEERING_INDIVIDUAL_INL_H_
#undef AGMEN_STEERING_INDIVIDUAL_INL_H_
#else
#define AGMEN_STEERING_INDIVIDUAL_INL_H_
#endif

#include <limits>
#include <numbers>

#include "agmen/core/random.h"
#include "steering/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

inline Vec2s Leave(const Pack& pack, Vec2s offset, float safe_radius) {
  return Select(Length(offset) < Splat(safe_radius), pack.Flee(offset), pack.Match(Splat2({})));
}

inline Acceleration Wander(const Pack& pack, const steering::Parameters& parameters) {
  constexpr uint64_t kPurpose = 0x77616e646572;
  const steering::Step& step = pack.job.step;
  const uint64_t key = RandomBits(step.seed, step.tick, kPurpose);
  LaneValues drifted;
  for (size_t lane = 0; lane < pack.size(); ++lane) {
    const uint64_t bits = MixBits(key ^ static_cast<uint64_t>(pack.job.Id(pack.agent(lane))));
    drifted[lane] = pack.state(lane).wander_angle +
                    static_cast<float>(2 * ToUnit(bits) - 1) * parameters.wander_rate;
  }
  const Floats angle = WrapAngle(kFloats, drifted.Load());
  LaneValues angles(angle);
  for (size_t lane = 0; lane < pack.size(); ++lane) pack.state(lane).wander_angle = angles[lane];

  const Vec2s forward = Facing(pack.heading);
  const Vec2s point = forward * Splat(parameters.wander_offset) +
                      Facing(pack.heading + angle) * Splat(parameters.wander_radius);
  return {forward * pack.max_accel, pack.Face(point, parameters.turning)};
}

inline void AdvanceWaypoint(steering::MemberState& state, uint32_t last, steering::PathMode mode) {
  state.lingered = 0;
  if (mode == steering::PathMode::kReverse && last > 0) {
    if (state.waypoint == 0 || state.waypoint == last) state.backwards = state.waypoint == last;
    state.waypoint = state.backwards != 0 ? state.waypoint - 1 : state.waypoint + 1;
  } else if (state.waypoint < last) {
    ++state.waypoint;
  } else if (mode == steering::PathMode::kLoop) {
    state.waypoint = 0;
  }
}

inline Vec2s FollowPath(const Pack& pack, const steering::Behaviour& path) {
  const steering::Parameters& parameters = path.parameters;
  const auto last = static_cast<uint32_t>(path.points.size() - 1);
  LaneVectors offsets;
  for (size_t lane = 0; lane < pack.size(); ++lane) {
    steering::MemberState& state = pack.state(lane);
    state.waypoint = std::min(state.waypoint, last);
    const double distance = Distance(path.points[state.waypoint], pack.position(lane));
    if (distance < parameters.growth_radius) state.lingered += static_cast<float>(pack.job.step.dt);
    if (distance < parameters.arrival_radius + parameters.growth * state.lingered) {
      AdvanceWaypoint(state, last, path.mode);
    }
    offsets.Set(lane, ToFloat(path.points[state.waypoint] - pack.position(lane)));
  }
  return pack.Seek(offsets.Load());
}

/// The normal of the closest wall that the ray or a whisker hits, or zero.
inline Vec2 FeelForWall(const Walls& walls, Vec2 position, Vec2 forward,
                        const steering::Parameters& parameters) {
  constexpr Vec2 kWhisker = Vec2{std::numbers::sqrt3 / 2, 0.5} / 2.2;
  Vec2 normal{};
  double closest = std::numeric_limits<double>::infinity();
  const auto feel = [&](Vec2 from, Vec2 to) {
    const std::optional<Walls::Hit> hit = walls.Raycast(from, to);
    if (hit && SquaredLength(hit->point - position) < closest) {
      closest = SquaredLength(hit->point - position);
      normal = hit->normal;
    }
    return hit.has_value();
  };
  feel(position, position + forward * parameters.look_ahead);
  for (const Vec2 side : {LeftOf(forward), -LeftOf(forward)}) {
    // A whisker's root may itself be in a wall.
    const Vec2 root = position + side * parameters.whisker_gap;
    if (feel(position, root)) continue;
    feel(root, root + (forward * kWhisker.x + side * kWhisker.y) * parameters.look_ahead);
  }
  return normal;
}

inline Vec2s AvoidWalls(const Pack& pack, const steering::Parameters& parameters) {
  const double range = parameters.look_ahead + parameters.whisker_gap;
  const std::span<const Walls* const> by_location = pack.job.step.walls;
  LaneVectors forwards(Normalized(pack.velocity));
  LaneVectors normals;
  for (size_t lane = 0; lane < pack.size(); ++lane) {
    const auto location = static_cast<size_t>(pack.job.Location(pack.agent(lane)));
    const Walls* walls = location < by_location.size() ? by_location[location] : nullptr;
    const Vec2 forward = ToDouble(forwards.Get(lane));
    if (walls == nullptr || forward == Vec2{}) continue;
    if (range <= walls->reach() && !walls->MayBeNear(pack.position(lane))) continue;
    normals.Set(lane, ToFloat(FeelForWall(*walls, pack.position(lane), forward, parameters)));
  }
  const Vec2s normal = normals.Load();
  return OrZero(IsNonZero(normal), pack.Seek(normal * Splat(parameters.avoid_distance)));
}

/// Calls `visit` with the number of each obstacle that may be within `search` of a member.
template <class Visit>
HWY_INLINE void ForEachObstacle(const Pack& pack, double search, const Visit& visit) {
  Vec2 low = pack.position(0);
  Vec2 high = low;
  for (size_t lane = 1; lane < pack.size(); ++lane) {
    const Vec2 position = pack.position(lane);
    low = {std::min(low.x, position.x), std::min(low.y, position.y)};
    high = {std::max(high.x, position.x), std::max(high.y, position.y)};
  }
  const CellIndex& index = pack.job.scratch.obstacle_index;
  const CellShape& shape = index.shape();
  const double range = search * 1.001;  // The test that counts is made in floats.
  for (const CellIndex::Strip& strip :
       index.strips().subspan(index.FirstStripFrom(0, shape.RowOf(low.y - range)))) {
    if (strip.row > shape.RowOf(high.y + range)) break;
    const uint32_t end = index.FirstPlaceFrom(strip, shape.ColumnOf(high.x + range) + 1);
    for (uint32_t place = index.FirstPlaceFrom(strip, shape.ColumnOf(low.x - range)); place < end;
         ++place) {
      visit(index.order()[place]);
    }
  }
}

inline Vec2s Hide(const Pack& pack, const steering::Behaviour& hide, const Targets& threat) {
  const steering::Parameters& parameters = hide.parameters;
  const Floats none = Splat(std::numeric_limits<float>::infinity());
  const Viewpoints viewpoints(pack);
  Floats closest = none;
  Vec2s best = Splat2({});
  ForEachObstacle(pack, parameters.radius, [&](uint32_t obstacle) HWY_ATTR {
    const Vec2s centre = viewpoints.OffsetTo(steering::SplitPoint::Of(hide.points[obstacle]));
    const Vec2s spot = centre + Normalized(centre - threat.offset) *
                                    Splat(hide.radii[obstacle] + parameters.margin);
    const FloatMask better =
        hn::And(SquaredLength(spot) < closest,
                SquaredLength(centre) < Splat(parameters.radius * parameters.radius));
    closest = hn::IfThenElse(better, SquaredLength(spot), closest);
    best = Select(better, spot, best);
  });
  return Select(closest < none, pack.Arrive(best, parameters.slow_radius),
                pack.Flee(pack.Predicted(threat, parameters.max_prediction)));
}

/// The way a leader is going, or facing when it stands.
HWY_INLINE Vec2s CourseOf(const Targets& leader) {
  return Select(IsNonZero(leader.velocity), Normalized(leader.velocity), Facing(leader.heading));
}

inline Vec2s FollowBehind(const Pack& pack, const Targets& leader,
                          const steering::Parameters& parameters) {
  return pack.Arrive(leader.offset - CourseOf(leader) * Splat(parameters.distance),
                     parameters.slow_radius);
}

inline Vec2s ClearLane(const Pack& pack, const Targets& leader,
                       const steering::Parameters& parameters) {
  const Vec2s course = CourseOf(leader);
  const Floats ahead = hn::Neg(Dot(leader.offset, course));
  const FloatMask in_lane =
      hn::And(hn::And(ahead > Splat(0), ahead < Splat(parameters.lane_length)),
              hn::Abs(Cross(course, leader.offset)) < Splat(parameters.lane_width / 2));
  return OrZero(in_lane, pack.Flee(pack.Predicted(leader, parameters.max_prediction)));
}

inline Acceleration KeepFormation(const Pack& pack, const Targets& leader,
                                  const steering::Parameters& parameters) {
  LaneVectors offsets;
  for (size_t lane = 0; lane < pack.size(); ++lane) {
    offsets.Set(lane, ToFloat(pack.job.scratch.slots[pack.members[lane]] - pack.position(lane)));
  }
  return {pack.Arrive(offsets.Load(), parameters.slow_radius),
          pack.Align(leader.heading, parameters.turning)};
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
