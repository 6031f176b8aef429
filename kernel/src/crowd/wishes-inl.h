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

#include "agmen/core/random.h"
#include "core/math-inl.h"
#include "crowd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

// Impatience, in seconds.
inline constexpr float kNoticesAt = 0.2F;   // It minds others' claims, and bystanders mind its own.
inline constexpr float kInsistsAt = 1.0F;   // Other walkers mind its claim.
inline constexpr float kDemandsRoomAt = 2;  // So do all who touch it, unless they queue behind it.
inline constexpr float kJostlesAt = 8;      // Half of the time, it and they try a random direction.
inline constexpr float kGivesUpAt = 40;  // It starts again from 0, so that others get their turn.

HWY_INLINE FloatMask Doing(const Block& block, size_t i, Motion motion) {
  return hn::RebindMask(
      kFloats, hn::Load(kInts, &block.motion[i]) == SplatInt(static_cast<int32_t>(motion)));
}

HWY_INLINE FloatMask Driven(const Block& block, size_t i) {
  return hn::Or(Doing(block, i, Motion::kVelocity), Doing(block, i, Motion::kSteered));
}

struct Claim {
  Vec2s wish;
  Floats pressure;
  FloatMask yields;
  FloatMask queues;  ///< Someone just ahead is going the same way.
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
    if (!Any(hn::Or(stronger, hn::And(attentive, own.pressure > Splat(0))))) continue;
    const Lanes::Neighbor other = lanes.Nearest(n);
    const Floats contact = lanes.presence.radius + presence.radius;
    const Vec2s path = Normalized(presence.wish);
    const Vec2s away = Normalized(other.offset) * Splat(-1);
    const Floats ahead = Dot(away, path);
    const Floats aside = Cross(other.offset, path);  // How far to the left of that path it stands.
    const auto within = [&](float contacts) HWY_ATTR {
      return other.squared_distance < contact * contact * Splat(contacts * contacts);
    };
    const FloatMask in_path =
        hn::And(hn::And(ahead > Splat(0), hn::Abs(aside) < contact * Splat(1.1F)), within(2));
    const FloatMask queues_behind =
        hn::And(ahead<Splat(-0.5F), Dot(course, path)> Splat(kSameWayCosine));
    const FloatMask hems_in =
        hn::AndNot(queues_behind, hn::And(presence.pressure > Splat(kDemandsRoomAt), within(1.3F)));
    const FloatMask pressed = hn::And(hn::And(stronger, other.exists), hn::Or(in_path, hems_in));
    const FloatMask yields = hn::Or(Dot(course, path) < Splat(kSameWayCosine),
                                    hn::And(hems_in, Dot(course, away) < Splat(0.2F)));
    const Vec2s out_of_path = LeftOf(path) * hn::IfThenElse(aside < Splat(0), Splat(-1), Splat(1));
    const Vec2s retreat = Normalized(out_of_path + away) * (max_speed * Splat(kYieldingSpeed));

    resistance = hn::IfThenElse(pressed, presence.pressure, resistance);
    const FloatMask leads =
        hn::And(Dot(course, away) < Splat(-0.5F), Dot(course, path) > Splat(0.7F));
    answer.queues = hn::Or(answer.queues, hn::And(hn::And(other.exists, within(2)),
                                                  hn::And(leads, own.pressure > Splat(0))));
    answer.wish = Select(pressed, Select(yields, retreat, own.wish), answer.wish);
    answer.pressure = hn::IfThenElse(
        pressed, hn::Max(presence.pressure - Splat(kLossPerHop), own.pressure), answer.pressure);
    answer.yields = hn::Or(hn::And(pressed, yields), hn::AndNot(pressed, answer.yields));
  }
  return answer;
}

/// No rule foresees every dead end, so chance has the last word.
HWY_INLINE Vec2s Jostle(const Tick& tick, const Block& block, size_t i, Vec2s wish,
                        FloatMask desperate) {
  constexpr double kSecondsPerTry = 1.5;
  if (!Any(desperate)) return wish;
  const auto attempt =
      static_cast<uint64_t>(static_cast<double>(tick.number) * tick.settings.dt / kSecondsPerTry);
  const auto multiplier = static_cast<uint32_t>(RandomBits(tick.settings.seed, attempt) | 1);
  const Floats chance = Scrambled(hn::Load(kInts, &block.rank[i]) + SplatInt(1), multiplier);
  Vec2s direction;
  SinCos(kFloats, chance * Splat(4 * std::numbers::pi_v<float>), direction.y, direction.x);
  return Select(hn::And(desperate, chance > Splat(0)), direction * Length(wish), wish);
}

/// Sets wish, remaining and pressure. Those who give way lose their impatience; it goes below zero,
/// and they wait until it is back, to let the other by.
HWY_NOINLINE HWY_MAYBE_UNUSED static void FormWishes(const Tick& tick, Block& block) {
  const Floats per_tick = Splat(static_cast<float>(1 / tick.settings.dt));
  constexpr float kQueuingRate = 0.05F;  // Waiting in line is hardly a reason for impatience.
  // ORCA is slow to follow someone who retreats, so that one must hold back for longer.
  const float wait_after_yielding = tick.settings.model.kind == Avoidance::kOrca ? 0.5F : 0.05F;
  const Floats dt = Splat(static_cast<float>(tick.settings.dt));
  const Floats slow_radius = Splat(tick.settings.slow_radius);
  for (size_t i = 0; i < block.count; i += kLanes) {
    const FloatMask stands = Doing(block, i, Motion::kStand);
    const FloatMask driven = Driven(block, i);
    const FloatMask to_corner = Doing(block, i, Motion::kToCorner);
    const Floats max_speed = Load(block.max_speed, i);
    const Vec2s aim = Select(stands, {Splat(0), Splat(0)}, Load(block.aim, i));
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
    const Floats tie_break =
        (Scrambled(hn::Load(kInts, &block.rank[i]), 0x9e3779b9) + Splat(1)) * Splat(0.125F);
    Claim claim{Select(gave_way, {Splat(0), Splat(0)}, wish),
                hn::IfThenElseZero(held_up, impatience + tie_break), FirstLanes(0), FirstLanes(0)};
    const FloatMask attentive = hn::Or(stands, hn::Or(held_up, gave_way));
    if (Any(attentive)) {
      const Floats resistance =
          hn::IfThenZeroElse(stands, hn::Max(claim.pressure, Splat(kInsistsAt)));
      claim = GiveWay(Lanes(tick, block, i), tick.settings.model.max_neighbors, attentive,
                      resistance, max_speed, claim);
      claim.wish = Jostle(tick, block, i, claim.wish, claim.pressure > Splat(kJostlesAt));
    }
    Store(block.impatience_rate, i, hn::IfThenElse(claim.queues, Splat(kQueuingRate), Splat(1)));
    block.wish.Store(i, claim.wish);
    Store(block.pressure, i, claim.pressure);
    Store(block.remaining, i, hn::IfThenElse(claim.yields, Splat(kFar), Load(block.remaining, i)));
    Store(block.impatience, i,
          hn::IfThenElse(claim.yields, Splat(-wait_after_yielding),
                         hn::IfThenElse(gave_way, hn::Min(impatience + dt, Splat(0)), impatience)));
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
    const FloatMask tries =
        hn::AndNot(hn::Or(stands, Driven(block, i)), squared_wish > Splat(1e-12F));
    // Impatience fades more slowly than it grows, or going round in circles would pass for
    // progress.
    const Floats shortfall =
        hn::Min(hn::Max(Splat(1) - Dot(velocity, wish) / (squared_wish * Splat(kTolerableProgress)),
                        Splat(-0.5F)),
                Load(block.impatience_rate, i));
    const Floats impatience = Load(block.impatience, i);
    const Floats grown = hn::IfThenElseZero(impatience < Splat(kGivesUpAt),
                                            hn::ZeroIfNegative(impatience + shortfall * dt));
    Store(block.impatience, i,
          hn::IfThenElse(impatience < Splat(0), impatience, hn::IfThenElseZero(tries, grown)));
  }
  for (size_t i = 0; i < block.count; i += kLanes) {
    const Vec2s velocity = block.velocity.Load(i);
    const FloatMask turns =
        hn::AndNot(Doing(block, i, Motion::kStand),
                   SquaredLength(velocity) > SquaredLength(block.wish.Load(i)) * Splat(0.04F));
    Store(block.heading, i,
          hn::IfThenElse(turns, Atan2(kFloats, velocity.y, velocity.x), Load(block.heading, i)));
  }
}

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
