#include "agmen/space/neighbors.h"

#include "support.h"

namespace agmen {
namespace {

// Every point but `skipped`, as (squared distance, index), nearest first.
std::vector<std::pair<double, int32_t>> Ranked(const std::vector<Vec2>& points, Vec2 from,
                                               int32_t skipped) {
  std::vector<std::pair<double, int32_t>> ranked;
  for (int32_t i = 0; i < std::ssize(points); ++i) {
    if (i != skipped) ranked.emplace_back(SquaredLength(points[i] - from), i);
  }
  std::ranges::sort(ranked);
  return ranked;
}

void Check(const std::vector<Vec2>& points, NeighborSearch::Queries queries, double radius,
           int64_t k) {
  const auto from = queries.value_or(points);
  const auto ask = [&] {
    NeighborSearch search(points);
    return std::pair(search.Within(queries, radius), search.Nearest(queries, k, INFINITY));
  };
  const auto [lists, nearest] = ask();
  for (int32_t query = 0; query < std::ssize(from);
       query += 1 + static_cast<int32_t>(from.size() / 100)) {
    const auto ranked = Ranked(points, from[query], queries ? -1 : query);
    std::vector<int32_t> within;
    for (const auto& [squared, index] : ranked) {
      if (squared <= radius * radius) within.push_back(index);
    }
    std::ranges::sort(within);
    ASSERT_EQ(std::vector(lists.indices.begin() + lists.offsets[query],
                          lists.indices.begin() + lists.offsets[query + 1]),
              within);
    for (int64_t i = 0; i < k; ++i)
      ASSERT_EQ(nearest.indices[query * k + i], i < std::ssize(ranked) ? ranked[i].second : -1);
  }
  test::ExpectSameEverywhere([&] {
    const auto answers = ask();
    return std::tuple(answers.first.indices, answers.second.indices, answers.second.distances);
  });
}

TEST(Neighbors, MatchAPlainSearch) {
  for (const size_t count : {1, 5, 33, 1503}) {
    const auto points = test::RandomPoints(count, 40, count, {5e5, -5e6});
    Check(points, std::nullopt, 2, 7);
    Check(points, test::RandomPoints(41, 400, 1, {5e5 - 100, -5e6 - 100}), 90, 150);
  }
}

TEST(Neighbors, BreakTiesByIndexInPiles) {
  std::vector<Vec2> points = test::RandomPoints(6000, 2.2, 3);
  for (Vec2& point : points) point = {std::floor(point.x), std::floor(point.y)};
  points.push_back({1e9, 0});
  Check(points, test::RandomPoints(9, 4, 4), 1.5, 5);
}

}  // namespace
}  // namespace agmen
