#include <queue>

#include "agmen/navigation/flow_field.h"
#include "agmen/navigation/router.h"
#include "maps.h"
#include "support.h"

namespace agmen {
namespace {

/// What the step between two cells costs by the documented rule; infinite if there is none.
double PlainStep(const Terrain& terrain, int32_t from, int32_t to) {
  const int32_t width = terrain.frame().width;
  if (to < 0 || to >= std::ssize(terrain.cost()) || to == from) return kUnreachable;
  const int32_t dx = to % width - from % width;
  const int32_t dy = to / width - from / width;
  if (std::abs(dx) > 1 || std::abs(dy) > 1) return kUnreachable;
  for (const int32_t cell : {from, from + dx, from + dy * width}) {
    if (terrain.cost()[cell] == kBlocked) return kUnreachable;
  }
  return std::hypot(dx, dy) * terrain.frame().cell_size * terrain.cost()[to];
}

std::vector<double> PlainField(const Terrain& terrain, const std::vector<int32_t>& goals,
                               const std::vector<float>& toll = {}) {
  std::vector<double> distance(terrain.cost().size(), kUnreachable);
  std::priority_queue<std::pair<double, int32_t>> open;
  for (const int32_t goal : goals) open.emplace(distance[goal] = 0, goal);
  for (; !open.empty();) {
    const int32_t cell = open.top().second;
    open.pop();
    for (int step = 0; step < 8; ++step) {
      const int32_t from = cell + kStepY[step] * terrain.frame().width + kStepX[step];
      if (from < 0 || from >= std::ssize(distance)) continue;
      const double cost =
          distance[cell] + PlainStep(terrain, from, cell) + (toll.empty() ? 0 : toll[cell]);
      if (cost < distance[from]) open.emplace(-(distance[from] = cost), from);
    }
  }
  return distance;
}

int32_t RandomOpenCell(const Terrain& terrain, RandomStream& random) {
  while (true) {
    const auto cell = static_cast<int32_t>(random.Index(terrain.cost().size()));
    if (terrain.cost()[cell] != kBlocked) return cell;
  }
}

double Walk(const Terrain& terrain, const std::vector<int32_t>& cells) {
  double cost = cells.empty() ? kUnreachable : 0;
  for (size_t i = 1; i < cells.size(); ++i) cost += PlainStep(terrain, cells[i - 1], cells[i]);
  return cost;
}

bool Close(double a, double b) { return a == b || std::abs(a - b) <= 1e-6 * std::min(a, b); }

/// Every cell has its own cost, anywhere in the allowed range.
Terrain Noise(int32_t width, int32_t height, uint64_t seed) {
  RandomStream random{seed};
  std::vector<float> cost(static_cast<size_t>(width) * height);
  for (float& cell : cost) {
    cell = random.Index(6) == 0 ? kBlocked : static_cast<float>(Exp(random.Uniform(-9, 13)));
  }
  cost[0] = 1;
  return {{width, height, 0.5, {}}, cost};
}

Terrain AnyTerrain(uint64_t seed) {
  if (seed % 5 == 4) return Noise(1 + static_cast<int32_t>(seed / 5 % 9), 40, seed);
  return test::RandomGrid(seed, 0.5, seed % 2 == 1);
}

TEST(DistanceField, MatchesPlainDijkstraAndLeadsDownhill) {
  test::ForEachTarget([] {
    for (uint64_t seed = 0; seed < 30; ++seed) {
      const Terrain terrain = AnyTerrain(seed);
      const GridGraph graph(terrain);
      RandomStream random{seed};
      std::vector<int32_t> goals(1 + seed % 3);
      for (int32_t& goal : goals) goal = RandomOpenCell(terrain, random);
      const std::vector<double> expected = PlainField(terrain, goals);
      std::vector<double> distance(expected.size());
      DistanceField(graph, goals, distance);
      for (int32_t cell = 0; cell < std::ssize(distance); ++cell) {
        ASSERT_TRUE(Close(distance[cell], expected[cell])) << seed << " " << cell;
        const int32_t next = Downhill(graph, distance, cell);
        ASSERT_EQ(next == cell, distance[cell] == 0 || distance[cell] == kUnreachable);
        ASSERT_TRUE(next == cell ||
                    Close(distance[cell], distance[next] + PlainStep(terrain, cell, next)));
      }
    }
  });
}

TEST(DistanceField, StepsOfAllCellsAreThoseOfEach) {
  test::ForEachTarget([] {
    for (uint64_t seed = 0; seed < 10; ++seed) {
      const Terrain terrain = AnyTerrain(seed);
      const GridGraph graph(terrain);
      RandomStream random{seed};
      const std::vector<double> distance = PlainField(terrain, {RandomOpenCell(terrain, random)});
      std::vector<uint8_t> steps(distance.size());
      DownhillSteps(graph, distance, 0, steps);
      for (int32_t cell = 0; cell < std::ssize(steps); ++cell) {
        ASSERT_EQ(steps[cell] == kNoStep ? cell : cell + graph.offset(steps[cell]),
                  Downhill(graph, distance, cell));
      }
    }
  });
}

TEST(Router, FindsTheCheapestRouteAsAStarDoes) {
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const Terrain terrain = AnyTerrain(seed);
    const Router router{GridGraph(terrain)};
    RandomStream random{seed};
    const int32_t goal = RandomOpenCell(terrain, random);
    const std::vector<double> expected = PlainField(terrain, {goal});
    std::vector<int32_t> cells;
    for (int trial = 0; trial < 40; ++trial) {
      const int32_t start = trial == 0 ? goal : RandomOpenCell(terrain, random);
      ASSERT_EQ(router.Region(start) == router.Region(goal), expected[start] != kUnreachable);
      ASSERT_PRED2(Close, router.Route(start, goal, cells).cost, expected[start]) << seed;
      ASSERT_PRED2(Close, Walk(terrain, cells), expected[start]) << seed;
      ASSERT_TRUE(cells.empty() || (cells.front() == start && cells.back() == goal));
      if (trial % 8 != 1) continue;
      ASSERT_PRED2(Close, FindRoute(router.graph(), start, goal, cells).cost, expected[start]);
      ASSERT_PRED2(Close, Walk(terrain, cells), expected[start]);
    }
  }
}

TEST(Router, SearchesTheGridWhereEveryCellDiffers) {
  const Terrain terrain = Noise(420, 400, 1);
  const Router router{GridGraph(terrain)};
  int32_t goal = 420 * 40 + 40;
  while (router.Region(goal) != 0) ++goal;
  std::vector<double> distance(terrain.cost().size());
  DistanceField(router.graph(), std::array{goal}, distance);
  std::vector<int32_t> cells;
  for (int32_t start = 0; start < 420 * 60; start += 420 * 5 + 7) {
    EXPECT_PRED2(Close, router.Route(start, goal, cells).cost, distance[start]);
    EXPECT_PRED2(Close, Walk(terrain, cells), distance[start]);
  }
}

TEST(FindRoute, PaysTolls) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    const Terrain terrain = test::RandomGrid(seed, 1, true);
    const GridGraph graph(terrain);
    RandomStream random{seed};
    std::vector<float> toll(terrain.cost().size());
    for (float& cell : toll) cell = std::array{0.F, 0.F, 0.F, 2.F, 5.F, kBlocked}[random.Index(6)];
    const int32_t goal = RandomOpenCell(terrain, random);
    const int32_t start = RandomOpenCell(terrain, random);
    const double expected = PlainField(terrain, {goal}, toll)[start];
    std::vector<int32_t> cells;
    EXPECT_PRED2(Close, FindRoute(graph, start, goal, cells, {.toll = toll}).cost, expected);
    EXPECT_PRED2(Close, FindRoute(graph, start, goal, cells, {toll, Heuristic::kEuclidean}).cost,
                 expected);
  }
}

TEST(CellsWithin, ListsExactlyTheCellsUnderTheLimit) {
  const Terrain terrain = test::RandomGrid(3, 1, false);
  RandomStream random{3};
  const int32_t start = RandomOpenCell(terrain, random);
  const std::vector<double> expected = PlainField(terrain, {start});
  const auto reached = CellsWithin(GridGraph(terrain), start, 12.5);
  EXPECT_EQ(std::ssize(reached),
            std::ranges::count_if(expected, [](double d) { return d <= 12.5; }));
  for (const ReachedCell& entry : reached) EXPECT_PRED2(Close, entry.cost, expected[entry.cell]);
}

TEST(GridGraph, RefusesBadCosts) {
  for (const float bad : {0.F, -1.F, -kBlocked, std::nanf(""), -std::nanf(""), 1e7F}) {
    test::ExpectRefusal("cost must be",
                        [&] { GridGraph({3, 1, 1, {}}, std::array{1.F, bad, 1.F}); });
  }
}

}  // namespace
}  // namespace agmen
