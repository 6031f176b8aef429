// Each standard action may be stepped at any tick, but says when its next step is worth making.
#pragma once

#include "autopilot/actor.h"

namespace agmen::autopilot {

State StepStandard(Actor& actor, ActionId action, State state, const Arguments& arguments);

State StepToFriend(Actor& actor, State state);
State StepFollow(Actor& actor, State state, const Arguments& arguments);
/// Parts a pair, and ends the partner's side of it.
void EndPair(Actor& actor, Ending ending);

/// How near to a free point or a seat counts as there, in metres.
inline constexpr float kRoughly = 0.05F;

inline State Fail(Actor& actor) {
  actor.self.failed = true;
  return kEnd;
}

/// Stays in `state` until `tick` or the end of a leg. A custom action that is calling the standard
/// one keeps its own pace.
inline State Wait(Actor& actor, State state, Ticks tick = kNever) {
  if (!IsCustom(actor.self.action)) actor.WakeAt(tick);
  return state;
}

/// Seconds between plans towards a moving target: under 2.68, 5.36 and 10.72 m away, farther, and
/// in another location.
using ReplanIntervals = std::array<double, 5>;

inline double ReplanInterval(const ReplanIntervals& intervals, Spot from, Spot to) {
  if (from.location != to.location) return intervals[4];
  const double distance = Distance(from.point, to.point);
  return intervals[int{distance >= 2.68} + int{distance >= 5.36} + int{distance >= 10.72}];
}

}  // namespace agmen::autopilot
