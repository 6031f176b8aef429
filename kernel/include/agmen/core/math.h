#pragma once

#include <numbers>

#include "agmen/core/vec2.h"

// Functions for simulation state. Unlike libm's, they give the same bits on every platform.
namespace agmen {

constexpr double Radians(double degrees) { return degrees * (std::numbers::pi / 180); }
constexpr double Degrees(double radians) { return radians * (180 / std::numbers::pi); }

double Exp(double x);
/// (cos, sin) of an angle in radians.
Vec2 UnitVector(double angle);
/// Radians in [-pi, pi], anticlockwise from +x; 0 for the zero vector.
double AngleOf(Vec2 direction);
/// The same angle in [-pi, pi].
double WrapAngle(double angle);

}  // namespace agmen
