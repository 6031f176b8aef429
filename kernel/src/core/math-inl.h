// Exponentials and trigonometry from plain IEEE operations, so every target gives the same bits.
// Each reduces its argument to a short interval and sums a Taylor series there. `d` is a float or
// double tag of any width; math.cc makes the scalar forms from one lane.
#if defined(AGMEN_CORE_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef AGMEN_CORE_MATH_INL_H_
#undef AGMEN_CORE_MATH_INL_H_
#else
#define AGMEN_CORE_MATH_INL_H_
#endif

#include <array>
#include <limits>
#include <numbers>

#include "core/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {

template <class D>
inline constexpr bool kIsDouble = sizeof(hn::TFromD<D>) == sizeof(double);

template <class D>
HWY_INLINE hn::Vec<D> Constant(D d, double value) {
  return hn::Set(d, static_cast<hn::TFromD<D>>(value));
}

/// sign^i / (first + i * stride)!
template <size_t kTerms>
constexpr std::array<double, kTerms> InverseFactorials(int first, int stride, double sign) {
  std::array<double, kTerms> terms{};
  double term = 1;
  for (int n = 0, i = 0; i < static_cast<int>(kTerms); term /= ++n) {
    if (n != first + i * stride) continue;
    terms[i++] = term;
    term *= sign;
  }
  return terms;
}

template <class D, size_t kTerms>
HWY_INLINE hn::Vec<D> Polynomial(D d, hn::Vec<D> x, const std::array<double, kTerms>& terms) {
  auto sum = Constant(d, terms.back());
  for (size_t i = kTerms - 1; i-- > 0;) sum = sum * x + Constant(d, terms[i]);
  return sum;
}

/// Adding this leaves the nearest integer in the low bits of the mantissa.
template <class D>
HWY_INLINE hn::Vec<D> RoundingShift(D d) {
  return Constant(d, kIsDouble<D> ? 0x1.8p52 : 0x1.8p23);
}

template <class D>
HWY_INLINE hn::Vec<D> NearestWhole(D d, hn::Vec<D> x) {
  return (x + RoundingShift(d)) - RoundingShift(d);
}

/// Saturates where the result would leave the normal numbers.
template <class D>
HWY_INLINE hn::Vec<D> Exp(D d, hn::Vec<D> x) {
  static constexpr auto kTerms = InverseFactorials<kIsDouble<D> ? 14 : 8>(0, 1, 1);
  constexpr double kLimit = kIsDouble<D> ? 708 : 87;
  constexpr double kLn2High = 0x1.63p-1;  // Few bits, so that multiples of it are exact.
  constexpr double kLn2Low = -2.1219444005469058277e-4;
  constexpr int kMantissaBits = std::numeric_limits<hn::TFromD<D>>::digits - 1;
  const hn::RebindToSigned<D> bits;

  x = hn::Min(hn::Max(x, Constant(d, -kLimit)), Constant(d, kLimit));
  const auto shifted = x * Constant(d, std::numbers::log2e) + RoundingShift(d);
  const auto doublings = shifted - RoundingShift(d);
  const auto rest = (x - doublings * Constant(d, kLn2High)) - doublings * Constant(d, kLn2Low);
  const auto exponent = hn::ShiftLeft<kMantissaBits>(hn::BitCast(bits, shifted));
  return hn::BitCast(d, hn::BitCast(bits, Polynomial(d, rest, kTerms)) + exponent);
}

template <class D>
HWY_INLINE hn::Vec<D> MinusHalfTurns(D d, hn::Vec<D> angle, hn::Vec<D> half_turns) {
  constexpr double kPiHigh = 3.140625;
  constexpr double kPiLow = 9.6765358979323846264e-4;
  return (angle - half_turns * Constant(d, kPiHigh)) - half_turns * Constant(d, kPiLow);
}

/// The same angle in [-pi, pi].
template <class D>
HWY_INLINE hn::Vec<D> WrapAngle(D d, hn::Vec<D> angle) {
  const auto turns = NearestWhole(d, angle * Constant(d, std::numbers::inv_pi / 2));
  const auto wrapped = MinusHalfTurns(d, angle, turns + turns);
  return hn::Min(hn::Max(wrapped, Constant(d, -std::numbers::pi)), Constant(d, std::numbers::pi));
}

template <class D>
HWY_INLINE void SinCos(D d, hn::Vec<D> angle, hn::Vec<D>& sine, hn::Vec<D>& cosine) {
  static constexpr auto kSine = InverseFactorials<kIsDouble<D> ? 11 : 7>(1, 2, -1);
  static constexpr auto kCosine = InverseFactorials<kIsDouble<D> ? 12 : 7>(0, 2, -1);
  const hn::RebindToSigned<D> bits;

  const auto shifted = angle * Constant(d, std::numbers::inv_pi) + RoundingShift(d);
  const auto rest = MinusHalfTurns(d, angle, shifted - RoundingShift(d));
  const auto sign_if_odd =
      hn::BitCast(d, hn::ShiftLeft<8 * sizeof(hn::TFromD<D>) - 1>(hn::BitCast(bits, shifted)));
  sine = hn::Xor(rest * Polynomial(d, rest * rest, kSine), sign_if_odd);
  cosine = hn::Xor(Polynomial(d, rest * rest, kCosine), sign_if_odd);
}

/// Radians in [-pi, pi]; 0 at the origin.
template <class D>
HWY_INLINE hn::Vec<D> Atan2(D d, hn::Vec<D> y, hn::Vec<D> x) {
  static constexpr auto kTerms = [] {
    std::array<double, kIsDouble<D> ? 20 : 8> terms{};
    for (size_t i = 0; i < terms.size(); ++i) {
      terms[i] = (i % 2 == 0 ? 1 : -1) / static_cast<double>(2 * i + 1);
    }
    return terms;
  }();
  constexpr double kPi = std::numbers::pi;
  const auto zero = hn::Zero(d);

  const auto small = hn::Min(hn::Abs(x), hn::Abs(y));
  const auto large = hn::Max(hn::Abs(x), hn::Abs(y));
  // Past 22.5 degrees, measure from the diagonal instead of the axis.
  const auto diagonal = small > large * Constant(d, std::numbers::sqrt2 - 1);
  const auto tangent =
      hn::IfThenElseZero(large > zero, hn::IfThenElse(diagonal, small - large, small) /
                                           hn::IfThenElse(diagonal, small + large, large));
  auto angle = tangent * Polynomial(d, tangent * tangent, kTerms) +
               hn::IfThenElseZero(diagonal, Constant(d, kPi / 4));
  angle = hn::IfThenElse(hn::Abs(y) > hn::Abs(x), Constant(d, kPi / 2) - angle, angle);
  angle = hn::IfThenElse(x < zero, Constant(d, kPi) - angle, angle);
  return hn::IfThenElse(y < zero, hn::Neg(angle), angle);
}

}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
