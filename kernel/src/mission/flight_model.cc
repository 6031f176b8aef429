#include "mission/flight_model.h"

#include "agmen/core/math.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mission/flight_model.cc"
#include "core/simd.h"
#include "steering/formulas-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

constexpr float kLongestLead = 5;  // Seconds that a pursuer aims ahead.

Floats LoadAt(const Buffer<float>& column, size_t i) {
  return hn::Load(kFloats, column.data() + i);
}
Vec2s LoadAt(const mission::Gaps& gaps, size_t i) { return {LoadAt(gaps.x, i), LoadAt(gaps.y, i)}; }
void StoreAt(Floats values, Buffer<float>& column, size_t i) {
  hn::Store(values, kFloats, column.data() + i);
}
void StoreAt(Vec2s values, mission::Gaps& gaps, size_t i) {
  StoreAt(values.x, gaps.x, i);
  StoreAt(values.y, gaps.y, i);
}

void TurnAndAccelerate(mission::Leaders& leaders, float most_turn, float most_speed_change) {
  for (size_t i = 0; i < leaders.speed.size(); i += kLanes) {
    const Floats speed = LoadAt(leaders.speed, i);
    const Floats heading = LoadAt(leaders.heading, i);
    const Vec2s aim = PredictedOffset(LoadAt(leaders.to_goal, i), LoadAt(leaders.goal_velocity, i),
                                      speed, Splat(kLongestLead));
    // Slowing only within one tick's turn ends the turn exactly on the bearing.
    const Floats turn =
        AlignRotation(heading, BearingOf(aim), Splat(most_turn), Splat(0), Splat(most_turn));
    const Floats turned =
        WrapAngle(kFloats, heading + hn::IfThenElseZero(SquaredLength(aim) > Splat(0), turn));
    StoreAt(turned, leaders.heading, i);
    StoreAt(Facing(turned), leaders.facing, i);
    StoreAt(speed + Clamped(LoadAt(leaders.goal_speed, i) - speed, Splat(most_speed_change)),
            leaders.speed, i);
  }
}

void ArriveAtSlots(mission::Gaps& gaps, float longest_step) {
  for (size_t i = 0; i < gaps.x.size(); i += kLanes) {
    StoreAt(ArriveVelocity(LoadAt(gaps, i), Splat(longest_step), Splat(longest_step)), gaps, i);
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen::mission {

HWY_EXPORT(TurnAndAccelerate);
HWY_EXPORT(ArriveAtSlots);

void SteerLeaders(Leaders& leaders, const Rules& rules, double dt) {
  HWY_DYNAMIC_DISPATCH(TurnAndAccelerate)
  (leaders, static_cast<float>(Radians(rules.turn_rate) * dt),
   static_cast<float>(rules.acceleration * dt));
}

void CloseGaps(Gaps& gaps, double longest_step) {
  HWY_DYNAMIC_DISPATCH(ArriveAtSlots)(gaps, static_cast<float>(longest_step));
}

}  // namespace agmen::mission
#endif
