#include "agmen/space/proximity.h"

#include <algorithm>
#include <numeric>

#include "support.h"

namespace agmen {
namespace {

TEST(Proximity, MatchesAPlainScanAsPointsAreRemoved) {
  test::ForEachTarget([] {
    for (const size_t count : {0, 1, 19, 256, 257, 3001}) {
      std::vector<Vec2> points = test::RandomPoints(count, 90, count);
      // Whole numbers make ties.
      for (Vec2& point : points) point = {std::floor(point.x), std::floor(point.y)};
      std::vector<int32_t> ids(count);
      std::iota(ids.begin(), ids.end(), 0);
      Proximity proximity;
      proximity.Build(points, ids);
      RandomStream random{count};
      const auto whole = [&](uint32_t limit) { return static_cast<float>(random.Index(limit)); };
      for (int round = 0; round < 200; ++round) {
        Proximity::Search search{.from = {whole(200) - 50, whole(90)}, .except = round % 7};
        if (round % 2 == 0) search.squared_range = whole(900);
        if (round % 3 == 0) {
          search.fence = {whole(90), whole(90)};
          search.squared_fence_radius = whole(2000);
        }
        std::vector<int32_t> expected;
        const auto distance = [&](int32_t id) {
          return SquaredLength(ToFloat(points[id]) - search.from);
        };
        std::ranges::copy_if(ids, std::back_inserter(expected), [&](int32_t id) {
          return id != search.except && distance(id) <= search.squared_range &&
                 SquaredLength(ToFloat(points[id]) - search.fence) <= search.squared_fence_radius;
        });
        std::vector<Proximity::Found> found;
        proximity.Collect(search, found);
        std::ranges::sort(found, {}, &Proximity::Found::id);
        ASSERT_TRUE(std::ranges::equal(found, expected, {}, &Proximity::Found::id));
        const Proximity::Found nearest = proximity.Nearest(search);
        ASSERT_EQ(nearest.id, expected.empty() ? -1 : std::ranges::min(expected, {}, distance));
        if (nearest.id < 0) continue;
        proximity.Remove(nearest);
        std::erase(ids, nearest.id);
      }
    }
  });
}

TEST(Proximity, StopsCollectingInAPileOnceItHasEnough) {
  std::vector<int32_t> ids(10'000);
  std::iota(ids.begin(), ids.end(), 0);
  Proximity proximity;
  proximity.Build(std::vector<Vec2>(ids.size(), {3, 4}), ids);
  std::vector<Proximity::Found> found;
  proximity.Collect({.from = {0, 0}, .enough = 100}, found);
  EXPECT_GE(found.size(), 100U);
  EXPECT_LT(found.size(), 200U);
  EXPECT_EQ(proximity.NearestSquaredDistance({{0, 0}}), 25);
}

}  // namespace
}  // namespace agmen
