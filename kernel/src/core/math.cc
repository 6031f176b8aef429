#include "agmen/core/math.h"

#include "core/math-inl.h"

namespace agmen {
namespace {

namespace lanes = HWY_NAMESPACE;
namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<double, 1> kOne;

}  // namespace

double Exp(double x) { return hn::GetLane(lanes::Exp(kOne, hn::Set(kOne, x))); }

Vec2 UnitVector(double angle) {
  auto sine = hn::Zero(kOne);
  auto cosine = hn::Zero(kOne);
  lanes::SinCos(kOne, hn::Set(kOne, angle), sine, cosine);
  return {hn::GetLane(cosine), hn::GetLane(sine)};
}

double AngleOf(Vec2 direction) {
  return hn::GetLane(lanes::Atan2(kOne, hn::Set(kOne, direction.y), hn::Set(kOne, direction.x)));
}

double WrapAngle(double angle) { return hn::GetLane(lanes::WrapAngle(kOne, hn::Set(kOne, angle))); }

}  // namespace agmen
