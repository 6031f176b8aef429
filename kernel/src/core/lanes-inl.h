// Names and small helpers that all vector code shares. Highway's targets here have fixed widths,
// so vectors may be members and array elements, and + - * / < > work on them.
#if defined(AGMEN_CORE_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CORE_LANES_INL_H_
#undef AGMEN_CORE_LANES_INL_H_
#else
#define AGMEN_CORE_LANES_INL_H_
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr hn::ScalableTag<float> kFloats;
inline constexpr hn::ScalableTag<int32_t> kInts;
inline constexpr hn::ScalableTag<double> kDoubles;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using Ints = hn::Vec<hn::ScalableTag<int32_t>>;
using Doubles = hn::Vec<hn::ScalableTag<double>>;
using FloatMask = hn::Mask<hn::ScalableTag<float>>;
inline constexpr size_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Floats Splat(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Ints SplatInt(int32_t value) { return hn::Set(kInts, value); }
HWY_INLINE bool Any(FloatMask mask) { return !hn::AllFalse(kFloats, mask); }

/// One 2D vector per lane.
struct Vec2s {
  Floats x;
  Floats y;
};

HWY_INLINE Vec2s operator+(Vec2s a, Vec2s b) { return {a.x + b.x, a.y + b.y}; }
HWY_INLINE Vec2s operator-(Vec2s a, Vec2s b) { return {a.x - b.x, a.y - b.y}; }
HWY_INLINE Vec2s operator*(Vec2s a, Floats scale) { return {a.x * scale, a.y * scale}; }
HWY_INLINE Floats Dot(Vec2s a, Vec2s b) { return a.x * b.x + a.y * b.y; }
HWY_INLINE Floats Cross(Vec2s a, Vec2s b) { return a.x * b.y - a.y * b.x; }
HWY_INLINE Floats SquaredLength(Vec2s a) { return Dot(a, a); }
HWY_INLINE Floats Length(Vec2s a) { return hn::Sqrt(Dot(a, a)); }
HWY_INLINE Vec2s LeftOf(Vec2s a) { return {hn::Neg(a.y), a.x}; }
HWY_INLINE Vec2s Select(FloatMask mask, Vec2s yes, Vec2s no) {
  return {hn::IfThenElse(mask, yes.x, no.x), hn::IfThenElse(mask, yes.y, no.y)};
}

/// 1 / value, or 0 where the value is too small to invert.
HWY_INLINE Floats InverseOrZero(Floats value) {
  return hn::IfThenElseZero(value > Splat(1e-18F), Splat(1) / value);
}
/// The unit vector, or zero for zero.
HWY_INLINE Vec2s Normalized(Vec2s a) { return a * InverseOrZero(Length(a)); }
/// Shortened to `limit` where it is longer.
HWY_INLINE Vec2s Limited(Vec2s a, Floats limit) {
  const Floats length = Length(a);
  return Select(length > limit, a * (limit / length), a);
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
