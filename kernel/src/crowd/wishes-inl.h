// What each agent wants before avoidance: to head for its target, unless it must give way.
//
// Local avoidance alone can deadlock. So an agent that makes no progress grows impatient, and
// claims right of way with that much pressure. Whoever stands in its path with less steps aside and
// passes the claim on, a little weaker, to those in their own way. The most impatient always gets
// through.
#if defined(AGMEN_CROWD_WISHES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_WISHES_INL_H_
#undef AGMEN_CROWD_WISHES_INL_H_
#else
#define AGMEN_CROWD_WISHES_INL_H_
#endif

#include "core/math-inl.h"
#include "crowd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

// Impatience, in seconds.
inline constexpr float kNoticesAt = 0.2F;  // It minds others' claims, and bystanders mind its own.
inline constexpr float kInsistsAt = 1.0F;  // Other walkers mind its claim.
inline constexpr float kMostImpatience = 60;

HWY_INLINE FloatMask Doing(const Block& block, size_t i, Motion motion) {
  return hn::RebindMask(
      kFloats, hn::Load(kInts, &block.motion[i]) == SplatInt(static_cast<int32_t>(motion)));
}

struct Claim {
  Vec2s wish;
  Floats pressure;
  FloatMask yields;
};

/// Answers the strongest claim on each of the `attentive`, if that beats `resistance`.
HWY_INLINE Claim GiveWay(const Lanes& lanes, size_t neighbor_count, FloatMask attentive,
                         Floats resistance, Floats max_speed, Claim own) {
  constexpr size_t kTouching = 6;         // No more discs can touch one of their size.
  constexpr float kLossPerHop = 0.05F;    // Also how fast a claim dies that goes round in a loop.
  constexpr float kYieldingSpeed = 0.7F;  // Of its top speed.
  constexpr float kSameWayCosine = 0.3F;
  const Vec2s course = Normalized(own.wish);
  Claim answer = own;
  for (size_t n = 0; n < std::min(kTouching, neighbor_count); ++n) {
    const Presences presence = lanes.PresenceOfNearest(n);
    const FloatMask stronger = hn::And(attentive, presence.pressure > resistance);
    if (!Any(stronger)) continue;
    const Lanes::Neighbor other = lanes.Nearest(n);
    const Floats contact = lanes.presence.radius + presence.radius;
    const Vec2s path = Normalized(presence.wish);
    const Floats aside = Cross(other.offset, path);  // How far to the left of that path it stands.
    const FloatMask in_path =
        hn::And(hn::And(Dot(other.offset, path) < Splat(0), hn::Abs(aside) < contact * Splat(1.1F)),
                other.squared_distance < contact * contact * Splat(4));
    const FloatMask pressed = hn::And(hn::And(stronger, other.exists), in_path);
    const FloatMask yields = Dot(course, path) < Splat(kSameWayCosine);
    const Vec2s out_of_path = LeftOf(path) * hn::IfThenElse(aside < Splat(0), Splat(-1), Splat(1));
    const Vec2s retreat =
        Normalized(out_of_path - Normalized(other.offset)) * (max_speed * Splat(kYieldingSpeed));

    resistance = hn::IfThenElse(pressed, presence.pressure, resistance);
    answer.wish = Select(pressed, Select(yields, retreat, own.wish), answer.wish);
    answer.pressure = hn::IfThenElse(
        pressed, hn::Max(presence.pressure - Splat(kLossPerHop), own.pressure), answer.pressure);
    answer.yields = hn::Or(hn::And(pressed, yields), hn::AndNot(pressed, answer.yields));
  }
  return answer;
}

/// Sets wish, remaining and pressure. Those who give way lose their impatience; it goes below zero
/// to mark them.
HWY_NOINLINE HWY_MAYBE_UNUSED static void FormWishes(const Tick& tick, Block& block) {
  const Floats per_tick = Splat(static_cast<float>(1 / tick.settings.dt));
  const Floats slow_radius = Splat(tick.settings.slow_radius);
  for (size_t i = 0; i < block.count; i += kLanes) {
    const FloatMask stands = Doing(block, i, Motion::kStand);
    const FloatMask driven = Doing(block, i, Motion::kVelocity);
    const FloatMask to_corner = Doing(block, i, Motion::kToCorner);
    const Floats max_speed = Load(block.max_speed, i);
    const Vec2s aim = block.aim.Load(i);
    const Vec2s flow = block.flow.Load(i);
    const Floats distance = Length(aim);
    const FloatMask by_field = SquaredLength(flow) > Splat(0);
    const FloatMask goal_ahead = hn::Not(hn::Or(hn::Or(driven, to_corner), by_field));
    const Floats easing =
        hn::IfThenElse(distance < slow_radius, max_speed * distance / slow_radius, max_speed);
    const Floats speed =
        hn::IfThenElse(goal_ahead, hn::Min(easing, distance * per_tick), max_speed);
    const Vec2s wish =
        Select(driven, aim, Select(by_field, flow, aim * InverseOrZero(distance)) * speed);
    Store(
        block.remaining, i,
        hn::IfThenElse(hn::AndNot(stands, goal_ahead),
                       hn::ZeroIfNegative(distance - Load(block.arrival_radius, i)), Splat(kFar)));

    const Floats impatience = Load(block.impatience, i);
    const FloatMask held_up = impatience > Splat(kNoticesAt);
    const FloatMask gave_way = impatience < Splat(0);
    Claim claim{wish, hn::IfThenElseZero(held_up, impatience + Load(block.precedence, i)),
                FirstLanes(0)};
    const FloatMask attentive = hn::Or(stands, hn::Or(held_up, gave_way));
    if (Any(attentive)) {
      const Floats resistance =
          hn::IfThenZeroElse(stands, hn::Max(claim.pressure, Splat(kInsistsAt)));
      claim = GiveWay(Lanes(tick, block, i), tick.settings.model.max_neighbors, attentive,
                      resistance, max_speed, claim);
    }
    block.wish.Store(i, claim.wish);
    Store(block.pressure, i, claim.pressure);
    Store(block.remaining, i, hn::IfThenElse(claim.yields, Splat(kFar), Load(block.remaining, i)));
    Store(block.impatience, i,
          hn::IfThenElse(claim.yields, Splat(-1), hn::ZeroIfNegative(impatience)));
  }
}

/// Once velocities are chosen: holds the fixed still, and updates impatience and headings.
HWY_NOINLINE HWY_MAYBE_UNUSED static void TakeStock(const Tick& tick, Block& block) {
  constexpr float kTolerableProgress = 0.1F;  // Of the wished speed.
  const Floats dt = Splat(static_cast<float>(tick.settings.dt));
  for (size_t i = 0; i < block.count; i += kLanes) {
    const FloatMask fixed = Presences(LoadRecords(tick.presences + block.first + i)).Fixed();
    const Vec2s still{Splat(0), Splat(0)};
    // Adding zero turns -0 into 0, which otherwise depends on who shared the vector.
    const Vec2s velocity = Select(fixed, still, block.velocity.Load(i) + still);
    const Vec2s wish = Select(fixed, still, block.wish.Load(i));
    block.velocity.Store(i, velocity);
    block.wish.Store(i, wish);
    Store(block.pressure, i,
          hn::IfThenElse(fixed, Splat(Presence::kFixed), Load(block.pressure, i)));

    const FloatMask stands = Doing(block, i, Motion::kStand);
    const Floats squared_wish = SquaredLength(wish);
    const FloatMask tries = hn::AndNot(hn::Or(stands, Doing(block, i, Motion::kVelocity)),
                                       squared_wish > Splat(1e-12F));
    const Floats shortfall =
        Splat(1) - Dot(velocity, wish) / (squared_wish * Splat(kTolerableProgress));
    const Floats impatience = Load(block.impatience, i);
    const Floats grown =
        hn::Min(hn::ZeroIfNegative(impatience + shortfall * dt), Splat(kMostImpatience));
    Store(block.impatience, i,
          hn::IfThenElse(impatience < Splat(0), impatience, hn::IfThenElseZero(tries, grown)));

    const FloatMask turns =
        hn::AndNot(stands, SquaredLength(velocity) > squared_wish * Splat(0.04F));
    Store(block.heading, i,
          hn::IfThenElse(turns, Atan2(kFloats, velocity.y, velocity.x), Load(block.heading, i)));
  }
}

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
