#include "agmen/space/cell_index.h"

#include <numeric>
#include <tuple>

#include "agmen/space/stretches.h"
#include "support.h"

namespace agmen {
namespace {

constexpr CellShape kShape{3, 0.375, {1, -2}};

void ExpectSorted(const std::vector<Vec2>& points, const std::vector<int32_t>& layers = {}) {
  using Key = std::tuple<bool, int32_t, int64_t, int64_t>;
  std::vector<Key> keys;
  for (size_t i = 0; i < points.size(); ++i) {
    const int32_t layer = layers.empty() ? 0 : layers[i];
    keys.push_back(
        layer < 0 ? Key{true, 0, 0, 0}
                  : Key{false, layer, kShape.RowOf(points[i].y), kShape.ColumnOf(points[i].x)});
  }
  std::vector<uint32_t> expected(points.size());
  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::stable_sort(expected, {}, [&](uint32_t i) -> const Key& { return keys[i]; });

  CellIndex index;
  test::ForEachTarget([&] {
    index.Build(points, kShape, layers);
    ASSERT_TRUE(std::ranges::equal(index.order(), expected));
    uint32_t place = 0;
    std::pair<int32_t, int64_t> previous{-1, 0};
    for (const CellIndex::Strip& strip : index.strips()) {
      ASSERT_EQ(strip.begin, place);
      ASSERT_LT(std::exchange(previous, {strip.layer, strip.row}),
                std::pair(strip.layer, strip.row));
      for (; place < strip.end; ++place) {
        ASSERT_EQ(keys[expected[place]],
                  Key(false, strip.layer, strip.row, index.columns()[place]));
      }
    }
    EXPECT_EQ(place, points.size() -
                         std::ranges::count_if(layers, [](int32_t layer) { return layer < 0; }));
  });
}

std::vector<int32_t> RandomLayers(size_t count, uint32_t kinds) {
  std::vector<int32_t> layers(count);
  for (size_t i = 0; i < count; ++i)
    layers[i] = static_cast<int32_t>(ToIndex(MixBits(i), kinds)) - 2;
  return layers;
}

TEST(CellIndex, SortsLikeAStableSort) {
  for (const size_t count : {0, 1, 2, 13, 40, 64, 65, 1025, 40'003}) {
    for (const double side : {0.0, 30.0, 1e4, 1e300}) {
      SCOPED_TRACE(testing::Message() << count << " points over " << side);
      const auto points = test::RandomPoints(count, side, count, {-side / 2, -side / 3});
      ExpectSorted(points);
      ExpectSorted(points, RandomLayers(count, 5));
    }
  }
}

TEST(CellIndex, SortsOutliersManyLayersAndOrderedInput) {
  auto points = test::RandomPoints(30'000, 200, 1);
  points[7] = {1e9, 5};
  points[9] = {5, -1e12};
  ExpectSorted(points, RandomLayers(points.size(), 2'000'000'000));
  ExpectSorted(points);
  std::ranges::sort(points, {}, &Vec2::y);
  ExpectSorted(points);
}

TEST(CellIndex, SortsPointsThatMovedSinceTheyWereInOrder) {
  const std::vector<Vec2> start = test::RandomPoints(20'000, 100, 1);
  CellIndex index;
  index.Build(start, kShape);
  for (const Vec2 reach : {Vec2{0, 0}, {0.05, 0.05}, {0.5, 0.2}, {30, 0.01}}) {
    RandomStream random{2};
    std::vector<Vec2> moved;
    for (const uint32_t i : index.order()) {
      moved.push_back(start[i] +
                      Vec2{random.Uniform(-1, 1) * reach.x, random.Uniform(-1, 1) * reach.y});
    }
    ExpectSorted(moved);
  }
}

TEST(StretchWalk, CandidatesAreExactlyTheCellsInReach) {
  const auto points = test::RandomPoints(1500, 40, 2);
  const auto layers = RandomLayers(points.size(), 4);
  CellIndex index;
  index.Build(points, kShape, layers);
  const auto columns = index.columns();
  uint32_t next = 100;
  for (StretchWalk walk(index, next, index.placed(), {8, 3, 20}); walk.Next();) {
    const Places own = walk.own();
    ASSERT_EQ(std::exchange(next, own.end), own.begin);
    ASSERT_LE(own.size(), 8U);
    ASSERT_LE(columns[own.end - 1] - columns[own.begin], 20);
    for (uint32_t place = 0; place < index.placed(); ++place) {
      const CellIndex::Strip& strip = index.strips()[index.StripAt(place)];
      const bool near =
          strip.layer == walk.strip().layer && std::abs(strip.row - walk.strip().row) <= 1 &&
          columns[place] >= columns[own.begin] - 3 && columns[place] <= columns[own.end - 1] + 3;
      const auto holds = [&](Places run) { return place >= run.begin && place < run.end; };
      ASSERT_EQ(std::ranges::any_of(walk.runs(), holds), near);
    }
  }
  EXPECT_EQ(next, index.placed());
}

}  // namespace
}  // namespace agmen
