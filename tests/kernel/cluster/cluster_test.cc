#include "agmen/cluster/cluster.h"

#include "support.h"

namespace agmen {
namespace {

std::vector<int32_t> Reference(const std::vector<Vec2>& points, const ClusterOptions& options) {
  std::vector<std::vector<size_t>> neighbors(points.size());
  for (size_t i = 0; i < points.size(); ++i) {
    for (size_t j = 0; j < points.size(); ++j) {
      if (SquaredLength(points[i] - points[j]) <= options.eps * options.eps)
        neighbors[i].push_back(j);
    }
  }
  std::vector<int32_t> labels(points.size(), kNoise);
  int32_t label = 0;
  for (size_t first = 0; first < points.size(); ++first) {
    if (labels[first] != kNoise || std::ssize(neighbors[first]) < options.min_samples) continue;
    for (std::vector<size_t> open{first}; !open.empty();) {
      const size_t point = open.back();
      open.pop_back();
      if (labels[point] != kNoise) continue;
      labels[point] = label;
      if (std::ssize(neighbors[point]) >= options.min_samples)
        open.insert(open.end(), neighbors[point].begin(), neighbors[point].end());
    }
    ++label;
  }
  return labels;
}

void Check(const std::vector<Vec2>& points, const ClusterOptions& options) {
  SCOPED_TRACE(testing::Message() << points.size() << " points, min_samples "
                                  << options.min_samples);
  ClusterFinder finder;
  const auto labels = [&] {
    finder.Find(points, options);
    return std::vector(finder.labels().begin(), finder.labels().end());
  };
  EXPECT_EQ(labels(), Reference(points, options));
  test::ExpectSameEverywhere(labels);
}

TEST(Clusters, MatchPlainDbscan) {
  for (const size_t count : {0, 1, 7, 63, 64, 65, 333, 9001}) {
    const auto points = test::RandomPoints(count, std::sqrt(count), count, {500'000, -5'000'000});
    Check(points, {1.15, 1});
    Check(points, {1.4, 6});
  }
}

TEST(Clusters, MatchPlainDbscanInCrowds) {
  std::vector<Vec2> points = test::RandomPoints(1500, 25, 1);
  for (const Vec2 corner : test::RandomPoints(12, 25, 2)) {
    for (const Vec2 point : test::RandomPoints(300, 0.9, points.size(), corner))
      points.push_back(point);
  }
  for (const Vec2 point : test::RandomPoints(3000, 0.2, 5, {7.3, 7.3})) points.push_back(point);
  for (const int64_t min_samples : {1, 9, 320}) Check(points, {1, min_samples});
}

TEST(Clusters, MatchPlainDbscanWhereRoundedCoordinatesCannotTell) {
  for (const double corner : {0.0, 4e9, -3e12}) {
    std::vector<Vec2> points = test::RandomPoints(2500, 60, 3);
    // Many pairs are within a few millionths of eps apart, and some a multiple of 2^16 eps.
    for (size_t i = 0; i < points.size(); ++i) {
      const Vec2 whole{std::floor(points[i].x), std::floor(points[i].y)};
      points[i] =
          Vec2{corner + (i % 9 == 0 ? 65536 : 0), corner} + whole + (points[i] - whole) * 2e-5;
    }
    for (const int64_t min_samples : {1, 4}) Check(points, {1, min_samples});
  }
}

TEST(Clusters, MatchPlainDbscanAtEveryDensity) {
  for (const double side : {2000, 25, 12}) {
    for (const int64_t min_samples : {1, 2, 20, 70})
      Check(test::RandomPoints(2200, side, 4), {1, min_samples});
  }
}

TEST(Clusters, LinksAtExactlyEpsAreDecidedInDoublePrecision) {
  std::vector<Vec2> points(200);
  for (int i = 0; i < 200; ++i) points[i] = {5e6 + 3 * i + (i >= 150 ? 1e-8 : 0), 4.0 * i};
  ClusterFinder finder;
  finder.Find(points, {5});
  EXPECT_TRUE(std::ranges::equal(finder.sizes(), std::array{150, 50}));
}

}  // namespace
}  // namespace agmen
