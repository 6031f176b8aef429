// The small linear programs of ORCA (van den Berg, Guy, Lin and Manocha, 2011), one per lane.
#if defined(AGMEN_CROWD_LINEAR_PROGRAM_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CROWD_LINEAR_PROGRAM_INL_H_
#undef AGMEN_CROWD_LINEAR_PROGRAM_INL_H_
#else
#define AGMEN_CROWD_LINEAR_PROGRAM_INL_H_
#endif

#include <span>

#include "crowd/block-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::crowd::HWY_NAMESPACE {

/// Permits the velocities v with Dot(normal, v) >= bound. A bound of -kFar permits all.
struct HalfPlane {
  Vec2s normal;
  Floats bound;

  HWY_INLINE Floats Violation(Vec2s velocity) const { return bound - Dot(normal, velocity); }
};

inline constexpr size_t kMaxHalfPlanes = kMaxWalls + kMaxNeighbors;
/// Each step of a program waits for the one before, so this many vectors go through them together.
inline constexpr size_t kGroupSize = 64 / std::max<size_t>(kLanes, 8);

template <class T>
using Group = std::array<T, kGroupSize>;

/// One program for each lane of `vectors` vectors.
struct Programs {
  size_t vectors;
  std::array<Group<HalfPlane>, kMaxHalfPlanes> planes;
  Group<Floats> max_speed;
  Group<Vec2s> velocity;  ///< The best so far.
  /// Where nothing is permitted. The velocity then meets only the half-planes before the fatal one.
  Group<FloatMask> failed;
};

/// The vectors of a group in which `test(vector)` holds for some lane, listed without branches.
class Shortlist {
 public:
  template <class Test>
  HWY_INLINE Shortlist(size_t vectors, const Test& test) {
    for (size_t vector = 0; vector < vectors; ++vector) {
      listed_[count_] = static_cast<uint32_t>(vector);
      count_ += static_cast<size_t>(Any(lanes[vector] = test(vector)));
    }
  }
  const uint32_t* begin() const { return listed_.data(); }
  const uint32_t* end() const { return listed_.data() + count_; }

  Group<FloatMask> lanes;

 private:
  Group<uint32_t> listed_;
  size_t count_ = 0;
};

/// Adds the first `count` half-planes one by one. Whenever the best velocity so far violates one,
/// the new best lies on its border: `choose(vector, along)` says where it would like to be there.
template <class Choose>
HWY_INLINE void Solve(Programs& programs, size_t count, const Choose& choose) {
  for (size_t i = 0; i < count; ++i) {
    const Group<HalfPlane>& planes = programs.planes[i];
    const Shortlist violated(programs.vectors, [&](size_t v) HWY_ATTR {
      return hn::AndNot(programs.failed[v], planes[v].Violation(programs.velocity[v]) > Splat(0));
    });
    for (const uint32_t v : violated) {
      const Vec2s foot = planes[v].normal * planes[v].bound;
      const Vec2s along = LeftOf(planes[v].normal);
      Floats low = Splat(-kFar);
      Floats high = Splat(kFar);
      for (size_t j = 0; j < i; ++j) {
        // The nudges make a parallel border harmless or fatal, as it should be, and never 0 / 0.
        const HalfPlane& earlier = programs.planes[j][v];
        const Floats slope = Dot(earlier.normal, along) + Splat(1e-20F);
        const Floats crossing = (earlier.bound - Splat(1e-6F) - Dot(earlier.normal, foot)) / slope;
        const FloatMask falls = slope < Splat(0);
        low = hn::Max(low, hn::IfThenElse(falls, Splat(-kFar), crossing));
        high = hn::Min(high, hn::IfThenElse(falls, crossing, Splat(kFar)));
      }
      const Floats squared_half_chord =
          programs.max_speed[v] * programs.max_speed[v] - planes[v].bound * planes[v].bound;
      const Floats half_chord = hn::Sqrt(hn::Abs(squared_half_chord));
      low = hn::Max(low, hn::Neg(half_chord));
      high = hn::Min(high, half_chord);
      const FloatMask empty = hn::Or(squared_half_chord<Splat(0), low> high);
      const Vec2s on_border = foot + along * hn::Min(hn::Max(choose(v, along), low), high);
      programs.velocity[v] =
          Select(hn::AndNot(empty, violated.lanes[v]), on_border, programs.velocity[v]);
      programs.failed[v] = hn::Or(programs.failed[v], hn::And(violated.lanes[v], empty));
    }
  }
}

/// The permitted velocities that are nearest to the wishes.
HWY_INLINE void SolveNearest(Programs& programs, size_t count, const Group<Vec2s>& wishes) {
  for (size_t v = 0; v < programs.vectors; ++v) {
    programs.velocity[v] = Limited(wishes[v], programs.max_speed[v]);
    programs.failed[v] = FirstLanes(0);
  }
  Solve(programs, count, [&](size_t v, Vec2s along) HWY_ATTR { return Dot(along, wishes[v]); });
}

/// Permits the velocities that violate `earlier` no more than they violate `plane`.
HWY_INLINE HalfPlane NoWorseThan(const HalfPlane& plane, const HalfPlane& earlier) {
  const Vec2s normal = earlier.normal - plane.normal;
  const Floats length = Length(normal);
  const FloatMask distinct = length > Splat(1e-5F);
  const Floats scale = hn::IfThenElseZero(distinct, Splat(1) / length);
  return {normal * scale,
          hn::IfThenElse(distinct, (earlier.bound - plane.bound) * scale, Splat(-kFar))};
}

/// In each lane, the half-plane that the velocity so far violates most.
HWY_INLINE HalfPlane MostViolated(const Programs& programs, size_t v, size_t begin, size_t end) {
  HalfPlane most = programs.planes[begin][v];
  Floats violation = most.Violation(programs.velocity[v]);
  for (size_t i = begin + 1; i < end; ++i) {
    const HalfPlane& plane = programs.planes[i][v];
    const Floats candidate = plane.Violation(programs.velocity[v]);
    const FloatMask more = candidate > violation;
    violation = hn::Max(violation, candidate);
    most = {Select(more, plane.normal, most.normal), hn::IfThenElse(more, plane.bound, most.bound)};
  }
  return most;
}

/// For programs that failed: the velocities whose worst violation is least, going on from those
/// that SolveNearest left. The first `hard` half-planes are never violated. The others are added
/// worst first, so that most never need to be.
HWY_INLINE void SolveLeastViolating(Programs& programs, size_t count, size_t hard) {
  constexpr float kSameViolation = 2e-5F;  // Above rounding, or a half-plane would be added again.
  Programs deepest;
  std::array<Group<HalfPlane>, kMaxHalfPlanes> added;
  Group<Floats> worst;
  worst.fill(Splat(0));
  for (size_t i = hard; i < count; ++i) {
    Group<HalfPlane>& planes = added[i];
    const Shortlist worse(programs.vectors, [&](size_t v) HWY_ATTR {
      planes[v] = MostViolated(programs, v, hard, count);
      return planes[v].Violation(programs.velocity[v]) >
             hn::ZeroIfNegative(worst[v]) + Splat(kSameViolation);
    });
    if (worse.begin() == worse.end()) return;
    // Go as far as possible into this half-plane, while no earlier one is violated more.
    deepest.vectors = 0;
    for (const uint32_t v : worse) {
      const size_t to = deepest.vectors++;
      for (size_t j = 0; j < hard; ++j) deepest.planes[j][to] = programs.planes[j][v];
      for (size_t j = hard; j < i; ++j) deepest.planes[j][to] = NoWorseThan(planes[v], added[j][v]);
      deepest.max_speed[to] = programs.max_speed[v];
      deepest.velocity[to] = planes[v].normal * programs.max_speed[v];
      deepest.failed[to] = hn::Not(worse.lanes[v]);
    }
    Solve(deepest, i, [&](size_t listed, Vec2s along) HWY_ATTR {
      return hn::IfThenElse(Dot(along, planes[worse.begin()[listed]].normal) < Splat(0),
                            Splat(-kFar), Splat(kFar));
    });
    for (size_t listed = 0; listed < deepest.vectors; ++listed) {
      const uint32_t v = worse.begin()[listed];
      programs.velocity[v] =
          Select(deepest.failed[listed], programs.velocity[v], deepest.velocity[listed]);
      worst[v] =
          hn::IfThenElse(worse.lanes[v], planes[v].Violation(programs.velocity[v]), worst[v]);
    }
  }
}

}  // namespace agmen::crowd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
