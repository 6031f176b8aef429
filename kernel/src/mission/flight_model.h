// How aircraft move, one per lane, on the shared steering formulas.
#pragma once

#include "agmen/core/buffer.h"
#include "agmen/mission/rules.h"

namespace agmen::mission {

/// Horizontal vectors in columns.
struct Gaps {
  Buffer<float> x, y;

  void Resize(size_t count) {
    x.resize(count);
    y.resize(count);
  }
  void Set(size_t i, Vec2f value) {
    x[i] = value.x;
    y[i] = value.y;
  }
  Vec2f operator[](size_t i) const { return {x[i], y[i]}; }
};

struct Leaders {
  Gaps to_goal;
  Gaps goal_velocity;
  Buffer<float> goal_speed;
  Buffer<float> heading, speed;  ///< Read, then updated.
  Gaps facing;                   ///< Written.

  void Resize(size_t count) {
    for (Gaps* column : {&to_goal, &goal_velocity, &facing}) column->Resize(count);
    for (Buffer<float>* column : {&goal_speed, &heading, &speed}) column->resize(count);
  }
};

/// One tick of turning towards the goal and of changing speed.
void SteerLeaders(Leaders& leaders, const Rules& rules, double dt);
/// Shortens each wingman's gap to its slot to the part that it closes in a tick.
void CloseGaps(Gaps& gaps, double longest_step);

}  // namespace agmen::mission
