// Optimal reciprocal collision avoidance: each neighbour and wall rules out a half-plane of
// velocities.
#if defined(AGMEN_CROWD_ORCA_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_ORCA_INL_H_
#undef AGMEN_CROWD_ORCA_INL_H_
#else
#define AGMEN_CROWD_ORCA_INL_H_
#endif

#include "agmen/core/parallel.h"
#include "crowd/linear_program-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

class Orca {
 public:
  HWY_INLINE Orca(const Tick& tick, Block& block)
      : tick_(tick),
        block_(block),
        neighbor_count_(tick.settings.model.max_neighbors),
        plane_count_(block.wall_count + neighbor_count_),
        all_alike_(tick.census.smallest_radius == tick.census.largest_radius &&
                   !tick.census.any_fixed),
        per_tick_(static_cast<float>(1 / tick.settings.dt)),
        per_horizon_(std::min(1 / tick.settings.model.time_horizon, per_tick_)) {
    for (Cone& cone : std::span(cones_).first(neighbor_count_)) {
      cone.contact = Splat(2 * tick.census.largest_radius);
      cone.share = Splat(0.5F);
    }
  }

  HWY_NOINLINE void ChooseVelocities() {
    for (size_t first = 0; first < block_.count; first += kGroupSize * kLanes) {
      programs_.vectors = std::min(kGroupSize, ChunkCount(block_.count - first, kLanes));
      Group<Vec2s> wishes;
      for (size_t v = 0; v < programs_.vectors; ++v) {
        const size_t i = first + v * kLanes;
        for (size_t n = 0; n < block_.wall_count; ++n) programs_.planes[n][v] = AvoidWall(n, i);
        AvoidNeighbors(Lanes(tick_, block_, i), v);
        programs_.max_speed[v] = Load(block_.max_speed, i);
        wishes[v] = block_.wish.Load(i);
      }
      SolveNearest(programs_, plane_count_, wishes);
      for (size_t v = 0; v < programs_.vectors; ++v)
        block_.velocity.Store(first + v * kLanes, programs_.velocity[v]);
      SetAsideFailures(first);
    }
    if (aside_count_ > 0) SolveSetAside();
  }

 private:
  // The relative velocities that collide in time form a cone with a round tip.
  struct Cone {
    Vec2s offset;  // Zero for no neighbour.
    Floats squared_distance;
    Floats contact;  // The sum of the two radii.
    Floats share;    // Of the avoiding that falls to this agent.

    Vec2s from_tip;  // The present relative velocity, from the centre of the tip.
    Floats tip_radius;
    FloatMask on_tip;  // Whether the nearest way out is through the tip, not a side.
    Floats root;  // The length of from_tip there, or else of a side; squared until it is needed.
    Floats per_length;  // Makes the way out a unit vector.
  };

  HWY_INLINE HalfPlane AvoidWall(size_t n, size_t i) const {
    constexpr float kWallHorizon = 0.25F;  // Seconds; short, since walls do not dodge or approach.
    const Floats gap = hn::ZeroIfNegative(Load(block_.wall_gap[n], i));
    return {block_.wall_away[n].Load(i), gap * Splat(-std::min(1 / kWallHorizon, per_tick_))};
  }

  // In short loops, not one long one, so that the processor overlaps their iterations.
  HWY_INLINE void AvoidNeighbors(const Lanes& lanes, size_t v) {
    for (size_t n = 0; n < neighbor_count_; ++n) Observe(lanes, n, cones_[n]);
    for (size_t n = 0; n < neighbor_count_; ++n) Measure(cones_[n]);
    for (Cone& cone : std::span(cones_).first(neighbor_count_)) {
      cone.root = hn::Sqrt(cone.root);
      cone.per_length = Splat(1) / (hn::IfThenElse(cone.on_tip, cone.root, cone.squared_distance) +
                                    Splat(1e-20F));
    }
    for (size_t n = 0; n < neighbor_count_; ++n) {
      programs_.planes[block_.wall_count + n][v] = WayOut(cones_[n], lanes.own.velocity);
    }
  }

  HWY_INLINE void Observe(const Lanes& lanes, size_t n, Cone& cone) const {
    const Lanes::Neighbor other = lanes.Nearest(n);
    cone.offset = other.offset;

    cone.from_tip = lanes.own.velocity - other.velocity;
    if (!all_alike_) {
      const Presences presence = lanes.PresenceOfNearest(n);
      cone.contact = lanes.presence.radius + presence.radius;
      cone.share = hn::IfThenElse(presence.Fixed(), Splat(1), Splat(0.5F));
    }
  }

  HWY_INLINE void Measure(Cone& cone) const {
    cone.squared_distance = SquaredLength(cone.offset);
    const Floats squared_side = cone.squared_distance - cone.contact * cone.contact;
    // Those who overlap already must part within the tick.
    const FloatMask overlap = squared_side <= Splat(0);
    const Floats per_time = hn::IfThenElse(overlap, Splat(per_tick_), Splat(per_horizon_));
    const Vec2s from_tip = cone.from_tip - cone.offset * per_time;
    const Floats squared_from_tip = SquaredLength(from_tip);
    const Floats outwards = Dot(from_tip, cone.offset);
    cone.on_tip = hn::Or(overlap, hn::And(outwards<Splat(0), outwards * outwards> cone.contact *
                                          cone.contact * squared_from_tip));
    cone.root = hn::IfThenElse(cone.on_tip, squared_from_tip, squared_side);
    cone.from_tip = from_tip;
    cone.tip_radius = cone.contact * per_time;
  }

  static HWY_INLINE HalfPlane WayOut(const Cone& cone, Vec2s velocity) {
    const Floats side =
        hn::IfThenElse(Cross(cone.offset, cone.from_tip) > Splat(0), cone.root, hn::Neg(cone.root));

    const Vec2s normal = Select(cone.on_tip, cone.from_tip,
                                LeftOf(cone.offset) * side - cone.offset * cone.contact) *
                         cone.per_length;
    const Floats depth = cone.tip_radius - Dot(cone.from_tip, normal);
    return {normal, hn::IfThenElse(cone.squared_distance > Splat(0),
                                   Dot(normal, velocity) + cone.share * depth, Splat(-kFar))};
  }

  // Few lanes need the dear second program, so they are collected into full vectors.
  HWY_INLINE void SetAsideFailures(size_t first) {
    uint64_t failures = 0;
    for (size_t v = 0; v < programs_.vectors; ++v) {
      failures |=
          BitsOf(hn::And(programs_.failed[v], FirstLanes(block_.count - first - v * kLanes)))
          << (v * kLanes);
    }
    for (; failures != 0; failures &= failures - 1) {
      const auto from = static_cast<size_t>(std::countr_zero(failures));
      const size_t to = aside_count_++;
      for (size_t n = 0; n < plane_count_; ++n)
        CopyLane(programs_.planes[n], from, aside_.planes[n], to);
      CopyLane(programs_.max_speed, from, aside_.max_speed, to);
      CopyLane(programs_.velocity, from, aside_.velocity, to);
      aside_agents_[to] = static_cast<uint32_t>(first + from);
      if (aside_count_ == aside_agents_.size()) SolveSetAside();
    }
  }

  // Lanes are numbered through the whole group. T is made of Floats alone.
  template <class T>
  static HWY_INLINE void CopyLane(const Group<T>& source, size_t from, Group<T>& target,
                                  size_t to) {
    const char* read =
        reinterpret_cast<const char*>(&source[from / kLanes]) + from % kLanes * sizeof(float);
    char* write = reinterpret_cast<char*>(&target[to / kLanes]) + to % kLanes * sizeof(float);
    for (size_t at = 0; at < sizeof(T); at += sizeof(Floats))
      hwy::CopyBytes<sizeof(float)>(read + at, write + at);
  }

  HWY_NOINLINE void SolveSetAside() {
    aside_.vectors = ChunkCount(aside_count_, kLanes);
    const size_t last = aside_.vectors - 1;
    const FloatMask filled = FirstLanes(aside_count_ - last * kLanes);
    const Vec2s zero{Splat(0), Splat(0)};
    for (size_t n = 0; n < plane_count_; ++n) {
      HalfPlane& plane = aside_.planes[n][last];
      plane = {Select(filled, plane.normal, zero), hn::IfThenElseZero(filled, plane.bound)};
    }
    aside_.velocity[last] = Select(filled, aside_.velocity[last], zero);
    SolveLeastViolating(aside_, plane_count_, block_.wall_count);
    std::array<Vec2f, kGroupSize * kLanes> solved;
    for (size_t v = 0; v < aside_.vectors; ++v) {
      hn::StoreInterleaved2(aside_.velocity[v].x, aside_.velocity[v].y, kFloats,
                            &solved[v * kLanes].x);
    }
    for (size_t lane = 0; lane < aside_count_; ++lane)
      block_.velocity.Set(aside_agents_[lane], solved[lane]);
    aside_count_ = 0;
  }

  std::array<Cone, kMaxNeighbors> cones_;
  Programs programs_;
  Programs aside_;
  std::array<uint32_t, kGroupSize * kLanes> aside_agents_;
  size_t aside_count_ = 0;
  const Tick& tick_;
  Block& block_;
  size_t neighbor_count_;
  size_t plane_count_;
  bool all_alike_;
  float per_tick_;
  float per_horizon_;
};

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
