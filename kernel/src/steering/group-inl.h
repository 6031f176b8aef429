// Behaviours that look at neighbours: each candidate is broadcast against a vector of members.
#if defined(AGMEN_STEERING_GROUP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_STEERING_GROUP_INL_H_
#undef AGMEN_STEERING_GROUP_INL_H_
#else
#define AGMEN_STEERING_GROUP_INL_H_
#endif

#include <limits>
#include <numbers>

#include "steering/pack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

HWY_INLINE FloatMask AsFloatMask(hn::Mask<hn::ScalableTag<int32_t>> mask) {
  return hn::RebindMask(kFloats, mask);
}

template <class ValueOf>
HWY_INLINE Ints IntsOf(const Pack& pack, const ValueOf& value_of) {
  HWY_ALIGN int32_t values[kLanes];
  for (size_t lane = 0; lane < kLanes; ++lane) {
    values[lane] = static_cast<int32_t>(value_of(std::min(lane, pack.size() - 1)));
  }
  return hn::Load(kInts, values);
}

/// Calls `visit(body, offset, near)` for each candidate, where `near` marks the lanes whose
/// neighbour it is. A visit must leave the other lanes' results as they are.
template <class Visit>
HWY_INLINE void ForEachNeighbour(const Pack& pack, float radius, const Visit& visit) {
  const Viewpoints viewpoints(pack);
  const Ints own = IntsOf(pack, [&](size_t lane) { return pack.agent(lane); });
  const Floats squared_radius = Splat(radius * radius);
  const steering::Body* bodies = pack.job.scratch.bodies.data();
  for (const Places run : pack.runs) {
    for (const steering::Body& body : std::span(bodies + run.begin, run.size())) {
      const Vec2s offset = viewpoints.OffsetTo(body.position);
      const FloatMask itself = AsFloatMask(own == SplatInt(body.index));
      visit(body, offset, hn::AndNot(itself, SquaredLength(offset) < squared_radius));
    }
  }
}

/// Unit vectors away from a neighbour. A pair on one point gets opposite ones that follow from the
/// ids, and that differ from pair to pair so that a pile spreads over the plane.
class Parting {
 public:
  explicit Parting(const Pack& pack)
      : ids_(IntsOf(pack, [&](size_t lane) { return pack.job.Id(pack.agent(lane)); })) {}

  Vec2s From(const steering::Body& body, Vec2s offset, Floats inverse_length,
             FloatMask near) const {
    const Vec2s away = offset * hn::Neg(inverse_length);
    const FloatMask coincident = hn::And(near, inverse_length == Splat(0));
    return HWY_UNLIKELY(Any(coincident)) ? Select(coincident, ByIds(body.id), away) : away;
  }

 private:
  HWY_NOINLINE Vec2s ByIds(int32_t other) const {
    constexpr float kGoldenAngle = 2.3999632F;
    const Ints pair = hn::And(hn::Xor(ids_, SplatInt(other)), SplatInt(1023));
    const Vec2s axis = Facing(hn::ConvertTo(kFloats, pair) * Splat(kGoldenAngle));
    return Select(AsFloatMask(ids_ < SplatInt(other)), axis, Opposite(axis));
  }

  Ints ids_;
};

inline Vec2s Separate(const Pack& pack, const steering::Behaviour& behaviour) {
  const auto ignored_agents = pack.TargetAgents(behaviour.target);
  const Ints ignored = hn::LoadU(kInts, ignored_agents.data());
  const Floats decay = Splat(behaviour.parameters.decay);
  const Parting parting(pack);
  Vec2s sum = Splat2({});
  ForEachNeighbour(pack, behaviour.parameters.radius,
                   [&](const steering::Body& body, Vec2s offset, FloatMask near) HWY_ATTR {
                     near = hn::AndNot(AsFloatMask(ignored == SplatInt(body.index)), near);
                     const Floats inverse = InverseOrZero(Length(offset));
                     const Floats push =
                         hn::IfThenElse(inverse == Splat(0), pack.max_accel,
                                        hn::Min(decay * inverse * inverse, pack.max_accel));
                     sum = sum + parting.From(body, offset, inverse, near) *
                                     hn::IfThenElseZero(near, push * Splat(body.weight));
                   });
  return sum;
}

inline Vec2s Cohere(const Pack& pack, float radius) {
  Vec2s sum = Splat2({});
  FloatMask any = hn::FirstN(kFloats, 0);
  ForEachNeighbour(pack, radius,
                   [&](const steering::Body& body, Vec2s offset, FloatMask near) HWY_ATTR {
                     sum = sum + OrZero(near, offset * Splat(body.weight));
                     any = hn::Or(any, near);
                   });
  return OrZero(any, pack.Seek(sum));  // Seek needs only the direction of the mean.
}

inline Floats AlignWithNeighbours(const Pack& pack, const steering::Parameters& parameters) {
  Vec2s sum = Splat2({});
  ForEachNeighbour(pack, parameters.radius,
                   [&](const steering::Body& body, Vec2s, FloatMask near)
                       HWY_ATTR { sum = sum + OrZero(near, Splat2(body.facing * body.weight)); });
  return pack.Face(sum, parameters.turning);
}

inline Vec2s AvoidUnits(const Pack& pack, float radius) {
  const Parting parting(pack);
  Vec2s sum = Splat2({});
  ForEachNeighbour(
      pack, radius, [&](const steering::Body& body, Vec2s offset, FloatMask near) HWY_ATTR {
        if (!Any(near)) return;
        const Vec2s away = parting.From(body, offset, InverseOrZero(Length(offset)), near);
        const FloatMask passes_on_left =
            Cross(offset, pack.velocity - Splat2(body.velocity)) > Splat(0);
        const Vec2s aside = Select(passes_on_left, Opposite(LeftOf(away)), LeftOf(away));
        sum = sum + OrZero(near, (away + aside) * Splat(body.weight));
      });
  return sum * (pack.max_accel * Splat(std::numbers::sqrt2_v<float> / 2));
}

inline Vec2s AvoidCollision(const Pack& pack, const steering::Parameters& parameters) {
  const float contact = 2 * parameters.body_radius;
  const Floats squared_contact = Splat(contact * contact);
  Floats soonest = Splat(std::numeric_limits<float>::infinity());
  Vec2s threat = Splat2({});
  Vec2s threat_then = Splat2({});
  Ints threat_id = SplatInt(0);
  ForEachNeighbour(
      pack, parameters.radius,
      [&](const steering::Body& body, Vec2s offset, FloatMask near) HWY_ATTR {
        const Vec2s closing = pack.velocity - Splat2(body.velocity);
        const Floats time = Dot(offset, closing) * InverseOrZero(SquaredLength(closing));
        const Vec2s then = offset - closing * time;
        const FloatMask collides = hn::And(time > Splat(0), SquaredLength(then) < squared_contact);
        const FloatMask wins_tie =
            hn::And(time == soonest, AsFloatMask(SplatInt(body.id) < threat_id));
        const FloatMask better = hn::And(hn::And(near, collides), hn::Or(time < soonest, wins_tie));
        soonest = hn::IfThenElse(better, time, soonest);
        threat = Select(better, offset, threat);
        threat_then = Select(better, then, threat_then);
        threat_id = hn::IfThenElse(hn::RebindMask(kInts, better), SplatInt(body.id), threat_id);
      });
  const FloatMask overlapping = SquaredLength(threat) < squared_contact;
  const FloatMask dead_ahead = SquaredLength(threat_then) < SquaredLength(threat) * Splat(1e-10F);
  return Normalized(Opposite(Select(hn::Or(overlapping, dead_ahead), threat, threat_then))) *
         pack.max_accel;
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
