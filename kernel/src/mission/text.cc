#include "mission/text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <memory>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mission/text.cc"
#include "core/simd.h"

HWY_BEFORE_NAMESPACE();
namespace agmen::HWY_NAMESPACE {
namespace {

constexpr hn::CappedTag<uint8_t, 64> kBytes;

HWY_INLINE uint64_t BitsOf(hn::Mask<hn::CappedTag<uint8_t, 64>> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(kBytes, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

/// Classifies `words` times 64 bytes.
void MarkBytes(const char* text, size_t words, uint64_t* blanks, uint64_t* line_ends) {
  for (size_t word = 0; word < words; ++word) {
    uint64_t blank = 0;
    uint64_t line_end = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(kBytes)) {
      const auto bytes = hn::LoadU(kBytes, reinterpret_cast<const uint8_t*>(text) + 64 * word + i);
      blank |= BitsOf(hn::Min(bytes, hn::Set(kBytes, ' ')) == bytes) << i;
      line_end |= BitsOf(hn::Or(bytes == hn::Set(kBytes, '\n'), bytes == hn::Set(kBytes, '\r')))
                  << i;
    }
    blanks[word] = blank;
    line_ends[word] = line_end;
  }
}

}  // namespace
}  // namespace agmen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace agmen::mission {
namespace {

static_assert(std::endian::native == std::endian::little);
HWY_EXPORT(MarkBytes);

constexpr double kMaxNumber = 1e9;
constexpr size_t kWindow = 56;

/// The kWindow bits from bit `first` on.
uint64_t Window(const Buffer<uint64_t>& bits, size_t first) {
  uint64_t window = 0;
  std::memcpy(&window, reinterpret_cast<const char*>(bits.data()) + first / 8, sizeof window);
  return (window >> (first % 8)) & ((uint64_t{1} << kWindow) - 1);
}

bool IsComment(const char* column) {
  return *column == ';' || *column == '#' ||
         ((*column == '/' || *column == '-') && column[1] == *column);
}

}  // namespace

std::string Lowered(Text text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), Lower);
  return lowered;
}

std::string Quoted(Text text) {
  constexpr size_t kLongest = 40;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

std::optional<double> TryAnyNumber(Text column) {
  if (column.starts_with('+') && !column.starts_with("+-")) column.remove_prefix(1);
  double value = 0;
  const char* end = std::to_address(column.end());
  const std::from_chars_result result =
      std::from_chars(std::to_address(column.begin()), end, value);
  if (result.ec != std::errc() || result.ptr != end || !(std::abs(value) <= kMaxNumber)) return {};
  return value;
}

void RefuseNumber(Text column) {
  Refuse("bad number ", Quoted(column), ": expected one such as 12.5, of size 1e9 at most");
}

double Line::Angle(size_t i) const {
  const double degrees = Number(i);
  const int64_t hundredths =
      static_cast<int64_t>(degrees * 100 + std::copysign(0.5, degrees)) % 36000;
  return static_cast<double>(hundredths < 0 ? hundredths + 36000 : hundredths) / 100;
}

Scanner::Scanner(Text text)
    : text_(text), blanks_(text.size() / 64 + 2), line_ends_(blanks_.size()) {
  const size_t whole = text.size() / 64;
  HWY_DYNAMIC_DISPATCH(MarkBytes)(Start(text), whole, blanks_.data(), line_ends_.data());
  std::array<char, 128> tail{};
  tail.fill('\n');
  std::ranges::copy(text.substr(64 * whole), tail.begin());
  HWY_DYNAMIC_DISPATCH(MarkBytes)(tail.data(), 2, &blanks_[whole], &line_ends_[whole]);
}

std::optional<Line> Scanner::TakeLine(Text& rest, std::vector<Text>& columns) const {
  columns.clear();
  while (columns.empty() && !rest.empty()) {
    const auto begin = static_cast<size_t>(rest.data() - text_.data());
    const char* column = nullptr;  // The start of the one that is open.
    bool commented = false;
    size_t at = begin;
    for (uint64_t ends = 0; ends == 0;) {
      ends = Window(line_ends_, at);
      const size_t length = ends == 0 ? kWindow : std::countr_zero(ends) + 1;
      const uint64_t blanks = Window(blanks_, at);
      // A set bit is the first byte of a column, or the first blank after one.
      uint64_t edges =
          (blanks ^ (blanks << 1 | (column == nullptr ? 1 : 0))) & ((uint64_t{1} << length) - 1);
      for (; edges != 0 && !commented; edges &= edges - 1) {
        const char* edge = text_.data() + at + std::countr_zero(edges);
        if (column != nullptr) {
          columns.emplace_back(std::exchange(column, nullptr), edge);
        } else {
          column = edge;
          commented = IsComment(edge);
        }
      }
      at += length;
    }
    rest.remove_prefix(std::min(at - begin, rest.size()));
  }
  return columns.empty() ? std::nullopt : std::optional(Line(columns));
}

}  // namespace agmen::mission
#endif
