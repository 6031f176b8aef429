#include "agmen/steering/separation.h"

#include "support.h"

namespace agmen {
namespace {

constexpr double kRadius = 0.4;

Buffer<Overlap> Measure(const std::vector<Vec2>& centers) {
  Buffer<Overlap> overlaps;
  DiscSeparation().Measure({centers.begin(), centers.end()}, kRadius, overlaps);
  return overlaps;
}

void ExpectPlainSums(const std::vector<Vec2>& centers) {
  const Buffer<Overlap> overlaps = Measure(centers);
  for (size_t i = 0; i < centers.size(); ++i) {
    Vec2 push{};
    double depth = 0;
    double tolerance = 1e-6;
    for (size_t j = 0; j < centers.size(); ++j) {
      const double distance = Distance(centers[i], centers[j]);
      if (j == i || distance > 2 * kRadius + 1e-3) continue;
      push += Normalized(centers[i] - centers[j]) * std::max(2 * kRadius - distance, 0.0);
      depth += std::max(2 * kRadius - distance, 0.0);
      tolerance += 4e-4 / distance;
    }
    ASSERT_LE(Distance(ToDouble(overlaps[i].push), push), tolerance) << i;
    ASSERT_NEAR(overlaps[i].depth, depth, tolerance) << i;
  }
}

TEST(DiscSeparation, MatchesPlainSumsAnywhere) {
  test::ForEachTarget([] {
    for (const size_t count : {0, 1, 7, 41, 64, 65, 999}) {
      for (const Vec2 origin : {Vec2{-3, -3}, Vec2{500000, 5000000}}) {
        ExpectPlainSums(test::RandomPoints(count, std::sqrt(count / 2.0), count, origin));
      }
    }
  });
}

TEST(DiscSeparation, FarDiscsDoNotMeetWhereCoordinatesWrap) {
  ExpectPlainSums({{0, 0}, {4096 * 2 * kRadius + 0.1, 0}, {0.3, 0}, {1e9, 1e9}});
}

TEST(DiscSeparation, PileOnOnePointIsPushedApart) {
  const Buffer<Overlap> pair = Measure({{5, 5}, {5, 5}});
  EXPECT_EQ(pair[0].push, -pair[1].push);
  EXPECT_NEAR(Length(pair[0].push), 2 * kRadius, 1e-3);
  for (const Overlap& overlap : Measure(std::vector<Vec2>(50000, {5, 5}))) {
    ASSERT_GT(Length(overlap.push), 0);
  }
}

TEST(DiscSeparation, DiscsYieldAndDoNotWalkIntoACrush) {
  test::ForEachTarget([] {
    const Buffer<Overlap> overlaps{
        {}, {{0.125F, 0}, 0.25F}, {{-0.125F, 0}, 0.25F}, {{0, 3}, 3}, {{-3, 0}, 3}};
    Buffer<Vec2f> velocities(overlaps.size(), {1, 0});
    YieldToOverlaps(overlaps.data(), {0.5F, 4, 3}, velocities);
    EXPECT_EQ(velocities, (Buffer<Vec2f>{{1, 0}, {1.5F, 0}, {0.25F, 0}, {1, 3}, {-3, 0}}));
  });
}

TEST(DiscSeparation, SameOnAnyThreadCountAndTarget) {
  std::vector<Vec2> centers = test::RandomPoints(9001, 60, 1);
  for (const Vec2 point : test::RandomPoints(700, 2, 2)) centers.push_back(point);
  test::ExpectSameEverywhere([&] { return Measure(centers); });
}

}  // namespace
}  // namespace agmen
