#include "agmen/navigation/detour.h"

#include "agmen/navigation/grid_search.h"
#include "support.h"

namespace agmen {
namespace {

TEST(Detour, CostsWhatAWholeSearchFindsWhenTheGoalIsInView) {
  constexpr int32_t kSide = 18;
  int detours = 0;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    RandomStream random{seed};
    std::vector<float> cost(size_t{kSide} * kSide);
    std::vector<float> tolls(cost.size());
    for (float& each : cost)
      each = random.Unit() < 0.08 ? kBlocked : static_cast<float>(1 + random.Index(2));
    for (float& each : tolls) each = random.Unit() < 0.3 ? 4 : 0;
    const int32_t start = 2 * kSide + 3;
    const int32_t goal = 14 * kSide + 12;
    cost[start] = cost[goal] = 1;
    tolls[goal] = 0;
    const GridGraph graph({kSide, kSide}, cost);
    std::vector<int32_t> cells;
    const SearchResult whole = FindRoute(graph, start, goal, cells, {.toll = tolls});
    if (!whole.found()) continue;
    const StepField field(graph, {&goal, 1});
    const Detour detour = PlanDetour(graph, field, start, kMaxLookAhead,
                                     [&](int32_t x, int32_t y) { return tolls[y * kSide + x]; });
    double walked = 0;
    size_t taken = 0;
    for (int32_t cell = start; cell != goal; ++taken) {
      const int step = taken < detour.steps.size() ? detour.steps[taken] : field.step[cell];
      walked += graph.StepCost(cell, step) + tolls[cell + graph.offset(step)];
      cell += graph.offset(step);
    }
    EXPECT_NEAR(walked, whole.cost, 1e-2) << seed;
    EXPECT_NEAR(field.distance[start] + detour.extra_cost, whole.cost, 1e-2) << seed;
    detours += !detour.steps.empty();
  }
  EXPECT_GT(detours, 100);
}

}  // namespace
}  // namespace agmen
