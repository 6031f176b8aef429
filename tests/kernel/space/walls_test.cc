#include "agmen/space/walls.h"

#include <array>

#include "support.h"

namespace agmen {
namespace {

Terrain Rubble(uint64_t seed, Vec2 origin = {}) {
  const GridFrame frame{23, 17, 0.7, origin};
  std::vector<float> cost(frame.cell_count());
  RandomStream random{seed};
  for (float& cell : cost) cell = random.Unit() < 0.2 ? kBlocked : 1;
  return {frame, cost};
}

// The distance to the nearest blocked cell or edge of the map.
double Clearance(const Terrain& terrain, Vec2 point) {
  const GridFrame& frame = terrain.frame();
  const Vec2 local = point - frame.origin;
  double nearest = std::min({local.x, local.y, frame.width * frame.cell_size - local.x,
                             frame.height * frame.cell_size - local.y});
  for (int32_t cell = 0; cell < std::ssize(terrain.cost()); ++cell) {
    if (terrain.cost()[cell] != kBlocked) continue;
    const Vec2 offset = point - frame.Center(cell);
    nearest =
        std::min(nearest, Length(Vec2{std::max(std::abs(offset.x) - frame.cell_size / 2, 0.0),
                                      std::max(std::abs(offset.y) - frame.cell_size / 2, 0.0)}));
  }
  return nearest;
}

TEST(Walls, ClearanceAndNearestMatchEveryCell) {
  const Terrain terrain = Rubble(1);
  const Walls walls(terrain, 0.5);
  for (const Vec2 point : test::RandomPoints(2000, 16, 2)) {
    if (!terrain.Contains(point)) continue;
    const double clearance = Clearance(terrain, point);
    for (const double radius : {0.1, 0.5, 0.9})
      ASSERT_EQ(walls.IsClear(point, radius), clearance >= radius);
    std::array<Walls::Contact, 2> contacts{};
    ASSERT_EQ(walls.Nearest(point, contacts) > 0, clearance < 0.5);
    if (clearance < 0.5) {
      ASSERT_NEAR(contacts[0].distance, clearance, 1e-6);
    }
  }
}

TEST(Walls, LinesMatchDenseSampling) {
  const Terrain terrain = Rubble(3);
  const Walls walls(terrain, 0.3);
  const std::vector<Vec2> points = test::RandomPoints(300, 11, 4);
  for (size_t i = 0; i + 1 < points.size(); ++i) {
    const Vec2 from = points[i];
    const Vec2 to = from + (points[i + 1] - from) * 0.3;
    if (!terrain.Contains(from)) continue;
    double least = 1;
    for (int sample = 0; sample <= 400; ++sample) {
      least = std::min(least, Clearance(terrain, from + (to - from) * (sample / 400.0)));
    }
    EXPECT_FALSE(walls.IsLineClear(from, to, least + 1e-6));
    if (least > 0.01) {
      EXPECT_TRUE(walls.IsLineClear(from, to, least - 0.01));
      EXPECT_FALSE(walls.Raycast(from, to));
    } else if (least == 0) {
      EXPECT_NEAR(Clearance(terrain, walls.Raycast(from, to).value_or(Walls::Hit{from, {}}).point),
                  0, 1e-9);
    }
  }
}

TEST(Walls, NoMoveEndsInAWall) {
  const Vec2 survey{500000, 5000000};
  const Terrain terrain = Rubble(5, survey);
  const Walls walls(terrain, 0.5);
  RandomStream random{6};
  double travelled = 0;
  for (Vec2 point : test::RandomPoints(60, 11, 7, survey)) {
    const double radius = random.Uniform(0.05, 0.45);
    if (Clearance(terrain, point) < radius) continue;
    for (int move = 0; move < 200; ++move) {
      const Vec2 to = walls.Move(point, {random.Uniform(-1, 1), random.Uniform(-1, 1)}, radius);
      ASSERT_GT(Clearance(terrain, to), radius * 0.998);
      travelled += Distance(std::exchange(point, to), to);
    }
  }
  EXPECT_GT(travelled, 1000);
}

TEST(Walls, ADiscSlidesAndIsEasedOut) {
  const Walls walls(Terrain({10, 10, 1, {}}, std::vector<float>(100, 1)), 1);
  EXPECT_LT(Distance(walls.Move({5, 0.5}, {1, -1}, 0.4), {6, 0.4}), 1e-3);
  EXPECT_LT(Distance(walls.Move({0, 0}, {0, 0}, 0.4), {0.4, 0.4}), 1e-3);
}

}  // namespace
}  // namespace agmen
