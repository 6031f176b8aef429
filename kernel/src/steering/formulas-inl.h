// The basic steering formulas, one agent per lane, for every simulation to share. An `offset` runs
// from the agent to its target.
#if defined(AGMEN_STEERING_FORMULAS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_STEERING_FORMULAS_INL_H_
#undef AGMEN_STEERING_FORMULAS_INL_H_
#else
#define AGMEN_STEERING_FORMULAS_INL_H_
#endif

#include "core/lanes-inl.h"
#include "core/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

HWY_INLINE Floats Clamped(Floats value, Floats limit) {
  return hn::Min(hn::Max(value, hn::Neg(limit)), limit);
}

HWY_INLINE Vec2s Facing(Floats heading) {
  Vec2s facing{Splat(0), Splat(0)};
  SinCos(kFloats, heading, facing.y, facing.x);
  return facing;
}

HWY_INLINE Floats BearingOf(Vec2s direction) { return Atan2(kFloats, direction.y, direction.x); }

HWY_INLINE Vec2s SeekVelocity(Vec2s offset, Floats speed) { return Normalized(offset) * speed; }

/// Seek, slowing linearly within `slow_radius`, which may be 0.
HWY_INLINE Vec2s ArriveVelocity(Vec2s offset, Floats speed, Floats slow_radius) {
  return offset * InverseOrZero(hn::Max(Length(offset), slow_radius)) * speed;
}

/// The acceleration that reaches the `wanted` velocity in 1 / `rate` seconds.
HWY_INLINE Vec2s MatchAcceleration(Vec2s wanted, Vec2s velocity, Floats rate, Floats max_accel) {
  return Limited((wanted - velocity) * rate, max_accel);
}

/// Where the target will be when a pursuer at `speed` has covered the present distance.
HWY_INLINE Vec2s PredictedOffset(Vec2s offset, Vec2s target_velocity, Floats speed,
                                 Floats max_prediction) {
  const Floats distance = Length(offset);
  const FloatMask in_reach = distance < speed * max_prediction;
  return offset + target_velocity * hn::IfThenElse(in_reach, distance / speed, max_prediction);
}

/// The turn rate that closes the gap between two headings the shorter way round.
HWY_INLINE Floats AlignRotation(Floats heading, Floats wanted, Floats max_rotation,
                                Floats tolerance, Floats slow_angle) {
  const Floats gap = WrapAngle(kFloats, wanted - heading);
  const Floats share = gap * InverseOrZero(hn::Max(hn::Abs(gap), slow_angle));
  return hn::IfThenElseZero(hn::Abs(gap) > tolerance, share * max_rotation);
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
