#include "agmen/influence/contour.h"

#include <algorithm>

#include "support.h"

namespace agmen {
namespace {

TEST(Contour, IsTheUnionOfItsDiscs) {
  constexpr int32_t kWidth = 67;
  constexpr int32_t kHeight = 45;
  for (const int32_t limit : {-1, 0, 8, 48, Contour::kMaxRadius * Contour::kMaxRadius}) {
    const std::array<std::array<int32_t, 2>, 3> sources{{{0, 0}, {66, 44}, {35, 3}}};
    Contour contour;
    contour.Reset(kWidth, kHeight);
    for (const auto& source : sources) {
      contour.Add(Contour::Disc(limit), source[0], source[1]);
    }
    for (int32_t y = 0; y < kHeight; ++y) {
      for (int32_t x = 0; x < kWidth; ++x) {
        const auto covers = [&](const auto& at) {
          return (x - at[0]) * (x - at[0]) + (y - at[1]) * (y - at[1]) <= limit;
        };
        ASSERT_EQ(contour.Contains(x, y), std::ranges::any_of(sources, covers));
      }
    }
  }
}

}  // namespace
}  // namespace agmen
