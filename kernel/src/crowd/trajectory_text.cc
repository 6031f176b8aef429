#include "agmen/crowd/trajectory_text.h"

#include <array>
#include <charconv>

#include "crowd/limits.h"

namespace agmen {

std::string TrajectoryLines(std::span<const int64_t> ids, int64_t frame,
                            std::span<const Vec2> positions) {
  Require(ids.size() == positions.size(), "each id needs one position");
  crowd::RequireAllWithin(positions, crowd::kCoordinates, "positions");
  std::string text;
  const auto append = [&](auto... number_and_format) {
    std::array<char, 32> digits{};
    text.append(
        digits.data(),
        std::to_chars(digits.data(), digits.data() + digits.size(), number_and_format...).ptr);
    text += ' ';
  };
  for (size_t i = 0; i < ids.size(); ++i) {
    append(ids[i]);
    append(frame);
    append(positions[i].x, std::chars_format::fixed, 4);
    append(positions[i].y, std::chars_format::fixed, 4);
    text += "0\n";
  }
  return text;
}

}  // namespace agmen
