#include "agmen/core/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <stdexcept>

namespace agmen {
namespace {

template <class T>
std::string ShortestText(T value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

// No early exit, so that the compiler vectorises it.
template <class T>
bool AllFinite(const T* values, size_t count) {
  T bad = 0;
  for (size_t i = 0; i < count; ++i)
    bad = std::abs(values[i]) <= std::numeric_limits<T>::max() ? bad : 1;
  return bad == 0;
}

template <class T, class Item>
void RequireFiniteItems(std::span<const Item> items, std::string_view name) {
  constexpr size_t kPerItem = std::is_same_v<Item, Vec2> ? 2 : 1;
  const auto* values = reinterpret_cast<const T*>(items.data());
  if (AllFinite(values, items.size() * kPerItem)) return;
  for (size_t index = 0; index < items.size(); ++index) {
    Require(AllFinite(values + index * kPerItem, kPerItem), name, " must be finite, but ", name,
            "[", index, "] is ", items[index]);
  }
  Refuse(name, " changed during the call");
}

}  // namespace

std::string ToText(double value) { return ShortestText(value); }
std::string ToText(float value) { return ShortestText(value); }
std::string ToText(Vec2 point) { return '(' + ToText(point.x) + ", " + ToText(point.y) + ")"; }

void ThrowInvalidArgument(const std::string& message) { throw std::invalid_argument(message); }

void RequireFinite(std::span<const Vec2> points, std::string_view name) {
  RequireFiniteItems<double>(points, name);
}
void RequireFinite(std::span<const float> values, std::string_view name) {
  RequireFiniteItems<float>(values, name);
}
void RequireFinite(std::span<const double> values, std::string_view name) {
  RequireFiniteItems<double>(values, name);
}

void RequireFinite(Vec2 point, std::string_view name) {
  Require(std::isfinite(point.x) && std::isfinite(point.y), name, " must be finite, got ", point);
}

void RequirePositive(double value, std::string_view name) {
  Require(std::isfinite(value) && value > 0, name, " must be positive and finite, got ", value);
}

void RequireNonNegative(double value, std::string_view name) {
  Require(std::isfinite(value) && value >= 0, name, " must be finite and not negative, got ",
          value);
}

}  // namespace agmen
