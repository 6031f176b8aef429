#include "crowd/lanes.h"

#include <algorithm>
#include <array>

#include "support.h"

namespace agmen::crowd {
namespace {

TEST(Lanes, OpposingWalkersRoundACornerApartAndALoneOneHugsIt) {
  std::vector<float> cost(size_t{40} * 40, 1);  // Two streets, 8 m wide, round one block.
  for (size_t y = 8; y < 40; ++y) std::fill_n(&cost[y * 40 + 8], 32, kBlocked);
  const Walls walls(Terrain({40, 40, 1, {}}, cost), 1);
  const Vec2 corner{7.8, 7.8};
  const Vec2 east{35, 4};
  const Vec2 south{4, 35};
  const auto berth = [&](int64_t id, size_t agents, Vec2 from, Vec2 to) {
    std::array route{corner, to};
    KeepToLane(walls, Lane(id, 0.2, agents, 576), from, route);
    EXPECT_TRUE(walls.IsLineClear(from, route[0], 0.1) && walls.IsLineClear(route[0], to, 0.1));
    EXPECT_EQ(route[1], to);
    return Distance(route[0], corner);
  };
  for (int64_t id = 0; id < 20; ++id) {
    EXPECT_LT(berth(id, 400, east, south), 4.5);
    EXPECT_GE(berth(id, 400, south, east), 4.5);
    EXPECT_EQ(berth(id, 1, south, east), 0);
  }
}

}  // namespace
}  // namespace agmen::crowd
