#include "agmen/space/rings.h"

#include <algorithm>
#include <limits>

namespace agmen {

// A sweep down the grid and one back up.
std::vector<uint16_t> RingsToNearest(const GridFrame& frame, FunctionRef<bool(int32_t)> marked,
                                     bool edges_count) {
  constexpr uint16_t kNone = std::numeric_limits<uint16_t>::max();
  std::vector<uint16_t> rings(frame.cell_count());
  for (int32_t cell = 0; cell < std::ssize(rings); ++cell) rings[cell] = marked(cell) ? 0 : kNone;
  const int outside = edges_count ? 0 : kNone;
  const auto at = [&](int32_t x, int32_t y) -> int {
    return x >= 0 && x < frame.width && y >= 0 ? rings[y * frame.width + x] : outside;
  };
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (int32_t y = 0; y < frame.height; ++y) {
      for (int32_t x = 0; x < frame.width; ++x) {
        const int before =
            std::min({at(x - 1, y), at(x - 1, y - 1), at(x, y - 1), at(x + 1, y - 1)});
        rings[y * frame.width + x] = std::min(at(x, y), before + 1);
      }
    }
    std::ranges::reverse(rings);
  }
  return rings;
}

}  // namespace agmen
