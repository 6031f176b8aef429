// A vector of members, and the behaviours that all others are made of.
#if defined(AGMEN_STEERING_PACK_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_STEERING_PACK_INL_H_
#undef AGMEN_STEERING_PACK_INL_H_
#else
#define AGMEN_STEERING_PACK_INL_H_
#endif

#include <algorithm>
#include <array>

#include "agmen/space/stretches.h"
#include "steering/formulas-inl.h"
#include "steering/job.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

/// Carries one value per lane between scalar and vector code.
struct LaneValues {
  HWY_ALIGN float values[kLanes] = {};

  LaneValues() = default;
  explicit LaneValues(Floats lanes) { hn::Store(lanes, kFloats, values); }
  float& operator[](size_t lane) { return values[lane]; }
  Floats Load() const { return hn::Load(kFloats, values); }
  FloatMask NonZero() const { return Load() != Splat(0); }
};

struct LaneVectors {
  LaneValues x;
  LaneValues y;

  LaneVectors() = default;
  explicit LaneVectors(Vec2s lanes) : x(lanes.x), y(lanes.y) {}
  Vec2f Get(size_t lane) { return {x[lane], y[lane]}; }
  void Set(size_t lane, Vec2f value) {
    x[lane] = value.x;
    y[lane] = value.y;
  }
  Vec2s Load() const { return {x.Load(), y.Load()}; }
};

HWY_INLINE Vec2s Splat2(Vec2f value) { return {Splat(value.x), Splat(value.y)}; }
HWY_INLINE Vec2s Opposite(Vec2s a) { return {hn::Neg(a.x), hn::Neg(a.y)}; }
HWY_INLINE Vec2s OrZero(FloatMask mask, Vec2s a) {
  return {hn::IfThenElseZero(mask, a.x), hn::IfThenElseZero(mask, a.y)};
}
HWY_INLINE FloatMask IsNonZero(Vec2s a) { return hn::Or(a.x != Splat(0), a.y != Splat(0)); }

struct Acceleration {
  // Empty braces leave a NEON vector uninitialised.
  Vec2s linear = Splat2({});
  Floats angular = Splat(0);

  Acceleration Where(FloatMask mask) const {
    return {OrZero(mask, linear), hn::IfThenElseZero(mask, angular)};
  }
};

/// Each lane's target, as that lane's member sees it.
struct Targets {
  Vec2s offset;
  Vec2s velocity;
  Floats heading;
  FloatMask present;
};

/// Up to kLanes members. Spare lanes hold zeros, and nothing is stored from them.
struct Pack {
  Pack(const steering::Job& job, std::span<const uint32_t> members, std::span<const Places> runs)
      : job(job), members(members), runs(runs) {
    const steering::Limits& limits = job.blend.limits();
    LaneVectors velocities;
    LaneValues headings;
    LaneValues turn_rates;
    LaneValues max_speeds;
    for (size_t lane = 0; lane < size(); ++lane) {
      velocities.Set(lane, steering::ValueOr(job.agents.velocities, agent(lane)));
      headings[lane] = steering::ValueOr(job.agents.headings, agent(lane));
      max_speeds[lane] = steering::ValueOr(job.agents.max_speeds, agent(lane), limits.max_speed);
      turn_rates[lane] = state(lane).turn_rate;
    }
    velocity = velocities.Load();
    heading = headings.Load();
    turn_rate = turn_rates.Load();
    max_speed = max_speeds.Load();
    max_accel = Splat(limits.max_accel);
    rate = Splat(1 / std::max(limits.time_to_target, static_cast<float>(job.step.dt)));
  }

  size_t size() const { return members.size(); }
  uint32_t agent(size_t lane) const { return job.members[members[lane]]; }
  Vec2 position(size_t lane) const { return job.agents.positions[agent(lane)]; }
  steering::MemberState& state(size_t lane) const { return job.states[members[lane]]; }

  /// The lane's entry of a list that has none, one for all or one each.
  template <class T>
  T Own(const std::vector<T>& values, size_t lane) const {
    if (values.empty()) return {};
    return values[std::min<size_t>(state(lane).row, values.size() - 1)];
  }

  /// Indices of the lanes' target agents; kNobody for one that is gone, elsewhere or the member.
  std::array<int32_t, kLanes> TargetAgents(const steering::Target& target) const {
    std::array<int32_t, kLanes> indices{};
    indices.fill(steering::kNobody);
    if (target.agents.empty()) return indices;
    int32_t index = steering::kNobody;
    for (size_t lane = 0; lane < size(); ++lane) {
      if (lane == 0 || target.agents.size() > 1) index = job.IndexOf(Own(target.agents, lane));
      if (index != steering::kNobody && static_cast<uint32_t>(index) != agent(lane) &&
          job.Location(index) == job.Location(agent(lane))) {
        indices[lane] = index;
      }
    }
    return indices;
  }

  Targets Look(const steering::Target& target) const {
    LaneVectors offsets;
    LaneVectors velocities;
    LaneValues headings;
    LaneValues present;
    const auto see = [&](size_t lane, Vec2 point, Vec2f target_velocity, float target_heading) {
      offsets.Set(lane, ToFloat(point - position(lane)));
      velocities.Set(lane, target_velocity);
      headings[lane] = target_heading;
      present[lane] = 1;
    };
    const auto others = TargetAgents(target);
    for (size_t lane = 0; lane < size(); ++lane) {
      if (target.agents.empty()) {
        see(lane, Own(target.points, lane), Own(target.velocities, lane),
            Own(target.headings, lane));
      } else if (const int32_t other = others[lane]; other != steering::kNobody) {
        see(lane, job.agents.positions[other], steering::ValueOr(job.agents.velocities, other),
            steering::ValueOr(job.agents.headings, other));
      }
    }
    return {offsets.Load(), velocities.Load(), headings.Load(), present.NonZero()};
  }

  Vec2s Match(Vec2s wanted) const { return MatchAcceleration(wanted, velocity, rate, max_accel); }
  Vec2s Seek(Vec2s offset) const { return Match(SeekVelocity(offset, max_speed)); }
  Vec2s Flee(Vec2s offset) const { return Seek(Opposite(offset)); }
  Vec2s Arrive(Vec2s offset, float slow_radius) const {
    return Match(ArriveVelocity(offset, max_speed, Splat(slow_radius)));
  }
  Vec2s Predicted(const Targets& target, float max_prediction) const {
    return PredictedOffset(target.offset, target.velocity, Length(velocity), Splat(max_prediction));
  }
  Floats Align(Floats wanted, steering::Turning turning) const {
    const Floats rotation = AlignRotation(heading, wanted, Splat(job.blend.limits().max_rotation),
                                          Splat(turning.tolerance), Splat(turning.slow_angle));
    return (rotation - turn_rate) * rate;
  }
  Floats Face(Vec2s direction, steering::Turning turning) const {
    return hn::IfThenElseZero(IsNonZero(direction), Align(BearingOf(direction), turning));
  }

  Vec2s velocity;
  Floats heading;
  Floats turn_rate;
  Floats max_speed;
  Floats max_accel;
  Floats rate;  ///< 1 / time_to_target.
  const steering::Job& job;
  std::span<const uint32_t> members;
  std::span<const Places> runs;  ///< The candidates for neighbours, in scratch.bodies.
};

/// The members' positions, for offsets to many points.
class Viewpoints {
 public:
  explicit Viewpoints(const Pack& pack) {
    LaneVectors highs;
    LaneVectors lows;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      const auto split = steering::SplitPoint::Of(pack.position(std::min(lane, pack.size() - 1)));
      highs.Set(lane, split.high);
      lows.Set(lane, split.low);
    }
    high_ = highs.Load();
    low_ = lows.Load();
  }

  Vec2s OffsetTo(const steering::SplitPoint& point) const {
    return (Splat2(point.high) - high_) + (Splat2(point.low) - low_);
  }

 private:
  Vec2s high_;
  Vec2s low_;
};

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
