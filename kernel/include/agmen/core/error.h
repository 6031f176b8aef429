#pragma once

#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "agmen/core/vec2.h"

namespace agmen {

/// The shortest text that reads back as `value`.
std::string ToText(double value);
std::string ToText(float value);
std::string ToText(Vec2 point);
inline std::string ToText(std::string_view text) { return std::string(text); }
template <class Integer>
  requires std::is_integral_v<Integer>
std::string ToText(Integer value) {
  return std::to_string(value);
}

[[noreturn]] void ThrowInvalidArgument(const std::string& message);

/// Throws std::invalid_argument (ValueError in Python) with the parts joined as its message.
template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void Refuse(const Parts&... parts) {
  ThrowInvalidArgument((ToText(parts) + ...));
}

template <class... Parts>
void Require(bool holds, const Parts&... parts) {
  if (!holds) Refuse(parts...);
}

/// Each names the argument, and for arrays the first bad index.
void RequireFinite(std::span<const Vec2> points, std::string_view name);
void RequireFinite(std::span<const float> values, std::string_view name);
void RequireFinite(std::span<const double> values, std::string_view name);
void RequireFinite(Vec2 point, std::string_view name);
void RequirePositive(double value, std::string_view name);
void RequireNonNegative(double value, std::string_view name);

}  // namespace agmen
