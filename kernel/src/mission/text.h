// Cutting a mission's text into lines, columns and numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "agmen/core/buffer.h"
#include "agmen/core/error.h"
#include "agmen/mission/mission.h"

namespace agmen::mission {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
std::string Lowered(Text text);

/// Where a part of the text starts.
inline const char* Start(Text part) { return std::to_address(part.begin()); }

/// Equality that ignores case.
constexpr bool Same(Text a, Text b) {
  return a.size() == b.size() && std::ranges::equal(a, b, {}, Lower, Lower);
}

/// The place of `name` among `names`, as an enumerator.
template <class Enum>
std::optional<Enum> Named(std::span<const Text> names, Text name) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (Same(names[i], name)) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

/// Short, printable and in quotes, for a message.
std::string Quoted(Text text);

std::optional<double> TryAnyNumber(Text column);
[[noreturn]] void RefuseNumber(Text column);

/// A whole column as a number of size 1e9 at most.
inline std::optional<double> TryNumber(Text column) {
  // Nearly every number is a few plain digits, whose quotient by a power of ten rounds correctly.
  static constexpr std::array kPowersOfTen{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8};
  if (column.size() > kPowersOfTen.size()) return TryAnyNumber(column);
  int32_t digits = 0;
  size_t i = 0;
  const auto take_digits = [&] {
    const size_t first = i;
    for (; i < column.size() && IsDigit(column[i]); ++i) digits = 10 * digits + (column[i] - '0');
    return i - first;
  };
  if (take_digits() == 0) return TryAnyNumber(column);
  if (i == column.size()) return digits;
  if (column[i++] != '.') return TryAnyNumber(column);
  const size_t decimals = take_digits();
  return i == column.size() ? digits / kPowersOfTen[decimals] : TryAnyNumber(column);
}

inline double ToNumber(Text column) {
  const std::optional<double> number = TryNumber(column);
  if (!number) RefuseNumber(column);
  return *number;
}

/// It may be written as a decimal.
inline int32_t ToInteger(Text column) { return static_cast<int32_t>(ToNumber(column)); }

/// A line that has at least one column. Reading a missing column or a bad number refuses it.
class Line {
 public:
  explicit Line(std::span<const Text> columns) : columns_(columns) {}

  size_t size() const { return columns_.size(); }
  std::span<const Text> columns() const { return columns_; }
  void Need(size_t count) const {
    if (size() < count) Refuse("too few columns: expected ", count, ", got ", size());
  }
  Text operator[](size_t i) const {
    Need(i + 1);
    return columns_[i];
  }
  /// From the start of column `first` to the end of column `last`, with the spaces between.
  Text Span(size_t first, size_t last) const {
    return {(*this)[first].begin(), (*this)[last].end()};
  }
  Text Rest(size_t first) const { return first < size() ? Span(first, size() - 1) : Text(); }

  double Number(size_t i) const { return ToNumber((*this)[i]); }
  int32_t Integer(size_t i) const { return ToInteger((*this)[i]); }
  double NumberOrZero(size_t i) const { return i < size() ? Number(i) : 0; }
  int32_t IntegerOrZero(size_t i) const { return static_cast<int32_t>(NumberOrZero(i)); }
  bool IsNumber(size_t i) const { return i < size() && TryNumber(columns_[i]); }
  bool Flag(size_t i) const { return i < size() && TryNumber(columns_[i]) == 1.0; }
  Position Ground(size_t i) const { return {Number(i), Number(i + 1)}; }
  /// Degrees from 0 to below 360, in hundredths.
  double Angle(size_t i) const;

 private:
  std::span<const Text> columns_;
};

/// A text, with one bit per byte for blanks and one for line ends, which vector code finds first.
class Scanner {
 public:
  explicit Scanner(Text text);

  /// Takes the first line that has columns off `rest`, a part of the text. Comments are left out.
  /// The result points into `columns`.
  std::optional<Line> TakeLine(Text& rest, std::vector<Text>& columns) const;

 private:
  Text text_;
  Buffer<uint64_t> blanks_;
  Buffer<uint64_t> line_ends_;
};

}  // namespace agmen::mission
