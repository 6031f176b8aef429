// A collision-free speed model with anticipation, after Tordeux, Chraibi and Seyfried (2016) and
// Xu, Chraibi and Seyfried (2021): choose a direction, then walk as fast as the room ahead allows.
#if defined(AGMEN_CROWD_PEDESTRIAN_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_PEDESTRIAN_INL_H_
#undef AGMEN_CROWD_PEDESTRIAN_INL_H_
#else
#define AGMEN_CROWD_PEDESTRIAN_INL_H_
#endif

#include "crowd/wishes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

class Pedestrians {
 public:
  HWY_INLINE Pedestrians(const Tick& tick, Block& block)
      : tick_(tick),
        model_(tick.settings.model),
        block_(block),
        dt_(static_cast<float>(tick.settings.dt)) {}

  HWY_NOINLINE void ChooseVelocities() {
    for (size_t i = 0; i < block_.count; i += kLanes) {
      const Lanes lanes(tick_, block_, i);
      const Vec2s wish = Limited(block_.wish.Load(i), Load(block_.max_speed, i));
      const Floats wished_speed = Length(wish);
      const Vec2s course = wish * InverseOrZero(wished_speed);

      NoteNeighbors(lanes, i, wish);
      const Vec2s pull = AlongWalls(course + LookAround(lanes, i, wish, course), i);
      const Floats strength = Length(pull);
      const Vec2s direction = pull * InverseOrZero(strength);
      const Floats speed = SoftMin(wished_speed * hn::Min(strength, Splat(1)),
                                   Headway(direction) * Splat(1 / std::max(model_.time_gap, dt_)));
      const Vec2s velocity = React(lanes.own.velocity, direction * speed, wished_speed);
      block_.velocity.Store(i, KeepClear(velocity, i) + parting_);
    }
  }

 private:
  struct Other {
    Vec2s offset;   // Zero if there is no such neighbour.
    Vec2s closing;  // If both keep to their wishes.
    Floats time;    // Until they are then closest.
    Floats regard;  // From 0 to 1.
    Vec2s towards;
    Floats distance;
    Floats contact;  // The sum of the two radii.
    Floats gap;      // kFar if there is no such neighbour.
    FloatMask heeded;
  };

  HWY_INLINE std::span<Other> others() { return {others_.data(), count_}; }

  static HWY_INLINE Floats FadeOut(Floats value, Floats per_range) {
    return hn::Min(hn::ZeroIfNegative(Splat(1) - value * per_range), Splat(1));
  }

  // The smaller of the two, with the corner between them rounded off.
  static HWY_INLINE Floats SoftMin(Floats free_speed, Floats safe_speed) {
    const Floats ratio = hn::Min(free_speed / (safe_speed + Splat(1e-9F)), Splat(1e6F));
    return free_speed / hn::Sqrt(hn::Sqrt(Splat(1) + ratio * ratio * ratio * ratio));
  }

  // In short loops, not one long one, so that the processor overlaps their iterations.
  HWY_INLINE void NoteNeighbors(const Lanes& lanes, size_t i, Vec2s wish) {
    const Floats remaining = Load(block_.remaining, i);
    // Giving bystanders a wide berth can cancel the pull of the goal for good, so it wears off.
    const Floats politeness = FadeOut(Load(block_.impatience, i), Splat(1 / kInsistsAt));
    const auto most = static_cast<size_t>(model_.max_neighbors);
    size_t count = 0;
    for (; count < most && lanes.AnyHasNearest(count); ++count) {
      const Lanes::Neighbor seen = lanes.Nearest(count);
      const Presences presence = lanes.PresenceOfNearest(count);
      Other& other = others_[count];
      other.offset = seen.offset;
      other.closing = wish - presence.wish;
      other.contact = lanes.presence.radius + presence.radius;
      other.regard = hn::IfThenElse(SquaredLength(presence.wish) > Splat(0), Splat(1), politeness);
    }
    count_ = count;
    for (Other& other : others()) {
      other.distance = Length(other.offset);
      other.towards = other.offset * InverseOrZero(other.distance);
      other.time = Dot(other.offset, other.closing) / (SquaredLength(other.closing) + Splat(0.01F));
    }
    Floats nearest_gap = Splat(kFar);
    for (Other& other : others()) {
      const FloatMask exists = other.distance > Splat(0);
      other.gap = hn::IfThenElse(exists, other.distance - other.contact, Splat(kFar));
      // It will have arrived before it could touch someone farther off.
      other.heeded = hn::And(exists, other.gap < remaining);
      other.regard = hn::IfThenElseZero(other.heeded, other.regard);
      nearest_gap = hn::Min(nearest_gap, hn::IfThenElse(other.heeded, other.gap, Splat(kFar)));
    }
    nearest_gap_ = nearest_gap;
  }

  // How the neighbours bend the course.
  HWY_INLINE Vec2s LookAround(const Lanes& lanes, size_t i, Vec2s wish, Vec2s course) {
    Vec2s bend{Splat(0), Splat(0)};
    Vec2s crowding = bend;
    Vec2s parting = bend;
    const Floats per_range = Splat(1 / tick_.range);
    for (const Other& other : others()) {
      bend = bend - other.towards * (other.regard * Repulsion(other, course));
      crowding = crowding + other.towards * (other.regard * FadeOut(other.distance, per_range));
      parting = parting - other.towards * hn::ZeroIfNegative(hn::Neg(other.gap));
    }
    Floats sidestep = Splat(0);
    for (const Other& other : others())
      sidestep = sidestep + other.regard * Sidestep(other, course);
    constexpr float kPartingTime = 0.05F;
    parting_ =
        Limited(parting * Splat(0.5F / std::max(kPartingTime, 2 * dt_)), Splat(model_.max_speed));
    // A wall crowds it too, or a file along one would never break up.
    for (size_t n = 0; n < block_.wall_count; ++n) {
      const Floats closeness = FadeOut(Load(block_.wall_gap[n], i), Splat(1 / (3 * model_.radius)));
      crowding = crowding - block_.wall_away[n].Load(i) * (closeness * Splat(1.4F));
    }
    // Slowed but still moving, it makes for the emptier side, so streams widen before they jam.
    const Floats slowed = FadeOut(Length(lanes.own.velocity), InverseOrZero(Length(wish)));
    const Floats spread = Cross(crowding, course) * slowed * (Splat(1) - slowed) *
                          (Splat(1) - Confinement(i)) * Splat(4 * model_.spreading);
    return bend + LeftOf(course) * (hn::Min(hn::Max(sidestep, Splat(-1)), Splat(1)) *
                                        Splat(model_.anticipation) +
                                    spread);
  }

  // 1 between two walls that leave no room to step aside, down to 0 in the open.
  HWY_INLINE Floats Confinement(size_t i) const {
    Floats confinement = Splat(0);
    for (size_t n = 1; n < block_.wall_count; ++n) {
      const FloatMask faces_nearest =
          Dot(block_.wall_away[0].Load(i), block_.wall_away[n].Load(i)) < Splat(-0.95F);
      const Floats closeness =
          FadeOut(Load(block_.wall_gap[n], i) - Splat(2 * model_.radius), Splat(1 / model_.radius));
      confinement = hn::Max(confinement, hn::IfThenElseZero(faces_nearest, closeness));
    }
    return confinement;
  }

  HWY_INLINE Floats Repulsion(const Other& other, Vec2s course) const {
    const Floats closeness = FadeOut(other.gap, Splat(1 / model_.repulsion_range));
    const Floats side_weight = Splat(model_.repulsion * (1 + model_.rear_weight) / 2);
    const Floats front_extra = Splat(model_.repulsion * (1 - model_.rear_weight) / 2);
    return closeness * closeness * (side_weight + front_extra * Dot(other.towards, course));
  }

  // Towards the left, from -1 to 1: how urgently to miss someone if both keep to their wishes.
  HWY_INLINE Floats Sidestep(const Other& other, Vec2s course) const {
    constexpr float kBerth = 1.75F;  // In sums of radii: the miss that needs no action.
    const Vec2s miss = other.offset - other.closing * other.time;
    const Floats berth = other.contact * Splat(kBerth);
    const Floats urgency = hn::ZeroIfNegative(Splat(1) - SquaredLength(miss) / (berth * berth)) *
                           FadeOut(other.time, Splat(1 / model_.time_horizon)) *
                           hn::ZeroIfNegative(Dot(other.towards, course));
    const Floats oncoming =
        Dot(other.closing, course) * Splat(0.5F / std::max(model_.max_speed, 0.01F));
    const FloatMask on_the_left =
        Cross(course, miss) > other.contact * Splat(-model_.keep_right) * oncoming;
    return hn::IfThenElseZero(other.time > Splat(0),
                              hn::IfThenElse(on_the_left, hn::Neg(urgency), urgency));
  }

  // A near wall takes away the part of the pull that points into it, and pushes off a little.
  HWY_INLINE Vec2s AlongWalls(Vec2s pull, size_t i) const {
    for (size_t n = 0; n < block_.wall_count; ++n) {
      const Vec2s away = block_.wall_away[n].Load(i);
      const Floats closeness = FadeOut(Load(block_.wall_gap[n], i), Splat(1 / model_.wall_range));
      const Floats into = hn::ZeroIfNegative(hn::Neg(Dot(pull, away)));
      pull = Select(closeness > Splat(0),
                    pull + away * (closeness * closeness * (into + Splat(model_.wall_repulsion))),
                    pull);
    }
    return pull;
  }

  // The gap to whoever is ahead, counted as longer the farther to the side they are.
  HWY_INLINE Floats Headway(Vec2s direction) const {
    Floats headway = Splat(kFar);
    for (size_t n = 0; n < count_; ++n) {
      const Other& other = others_[n];
      const Floats aside = Cross(direction, other.towards) * other.distance;
      const Floats width = hn::Min(other.contact * Splat(model_.lane_width), other.distance);
      const Floats in_lane = width * width - aside * aside;
      const FloatMask ahead = hn::And(
          other.heeded, hn::And(Dot(direction, other.towards) > Splat(0), in_lane > Splat(0)));
      const Floats room =
          (hn::ZeroIfNegative(other.gap) * width * width + aside * aside * Splat(model_.squeeze)) /
          in_lane;
      headway = hn::Min(headway, hn::IfThenElse(ahead, room, Splat(kFar)));
    }
    return headway;
  }

  // Alone, or wishing to stand, it follows its wish at once.
  HWY_INLINE Vec2s React(Vec2s current, Vec2s wanted, Floats wished_speed) const {
    const FloatMask among_others =
        hn::And(nearest_gap_<Splat(model_.repulsion_range * 2), wished_speed> Splat(0));
    return Select(among_others,
                  current + (wanted - current) * Splat(std::min(dt_ / model_.reaction_time, 1.0F)),
                  wanted);
  }

  // In one tick nobody closes more than half of the gap to a neighbour, so no two ever overlap.
  // The velocity slides along each limit in turn, then shrinks until it is within them all.
  HWY_INLINE Vec2s KeepClear(Vec2s velocity, size_t i) const {
    const auto for_each_limit = [&](const auto& apply) HWY_ATTR {
      for (size_t n = 0; n < count_; ++n) {
        apply(others_[n].towards, hn::ZeroIfNegative(others_[n].gap) * Splat(0.49F / dt_));
      }
      for (size_t n = 0; n < block_.wall_count; ++n) {
        apply(block_.wall_away[n].Load(i) * Splat(-1),
              hn::ZeroIfNegative(Load(block_.wall_gap[n], i)) * Splat(1 / dt_));
      }
    };
    FloatMask slid = FirstLanes(0);
    for_each_limit([&](Vec2s towards, Floats limit) HWY_ATTR {
      const Floats excess = Dot(velocity, towards) - limit;
      const FloatMask over = excess > Splat(0);
      if (!Any(over)) return;
      velocity = Select(over, velocity - towards * excess, velocity);
      slid = hn::Or(slid, over);
    });
    if (!Any(slid)) return velocity;
    Floats scale = Splat(1);
    for_each_limit([&](Vec2s towards, Floats limit) HWY_ATTR {
      const Floats approach = Dot(velocity, towards);
      scale =
          hn::Min(scale, hn::IfThenElse(approach > limit + Splat(1e-5F), limit / approach, scale));
    });
    return velocity * scale;
  }

  std::array<Other, kMaxNeighbors> others_;
  Vec2s parting_;  // The velocity that undoes overlaps.
  Floats nearest_gap_;
  size_t count_ = 0;
  const Tick& tick_;
  const AvoidanceModel model_;
  Block& block_;
  float dt_;
};

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
