#include "agmen/navigation/navigator.h"

#include "agmen/space/free_points.h"
#include "agmen/space/walls.h"
#include "maps.h"
#include "navigation/sight.h"
#include "support.h"

namespace agmen {
namespace {

struct Scene {
  std::shared_ptr<const Terrain> terrain;
  double radius;
  std::vector<Vec2> points;
};

/// Bodies from a quarter of a cell to eight cells across, on grids and among polygons.
Scene RandomScene(uint64_t seed) {
  const double radius = std::array{0.15, 0.2, 0.25}[seed % 3];
  const double cell_size = std::array{2.0, 0.5, 0.25, 0.25, 0.15, 0.1, 0.0}[seed % 7];
  const Vec2 origin = seed % 4 == 0 ? Vec2{500000, 5000000} : Vec2{};
  auto terrain = std::make_shared<const Terrain>(
      cell_size > 0 ? test::RandomGrid(seed, cell_size, seed % 5 == 0, origin)
                    : test::RandomOutline(seed));
  std::vector<Vec2> points;
  const Walls walls(*terrain, radius);
  for (const Vec2 point : FreePoints(*terrain, 40, 0, seed)) {
    if (walls.IsClear(point, radius)) points.push_back(point);
  }
  return {terrain, radius, points};
}

TEST(Navigator, RoutesKeepClearOfWallsAndExistExactlyWhenReachable) {
  int found = 0;
  for (uint64_t seed = 0; seed < 140; ++seed) {
    const auto [terrain, radius, points] = RandomScene(seed);
    const Navigator navigator(terrain);
    const Walls walls(*terrain, radius);
    std::vector<Vec2> corners;
    for (size_t i = 1; i < points.size(); ++i) {
      Vec2 at = points[i - 1];
      const bool reachable = navigator.Reachable(at, points[i], radius);
      ASSERT_EQ(navigator.PlanRoute(at, points[i], radius, corners).found, reachable);
      ASSERT_EQ(navigator.RouteCost(at, points[i], radius) != kUnreachable, reachable);
      if (!reachable) continue;
      ++found;
      ASSERT_TRUE(corners.back() == points[i]);
      for (size_t leg = 0; leg < corners.size(); ++leg) {
        EXPECT_TRUE(walls.IsLineClear(at, corners[leg], radius * 0.98))
            << "seed " << seed << ", leg " << leg << " of " << corners.size();
        at = corners[leg];
      }
    }
  }
  EXPECT_GT(found, 2000);
}

TEST(Sight, AgreesWithTheWallSegments) {
  int clear = 0;
  for (uint64_t seed = 0; seed < 42; ++seed) {
    const auto [terrain, radius, points] = RandomScene(seed);
    const Sight sight(*terrain, radius);
    for (const Vec2 from : points) {
      for (const Vec2 other : points) {
        for (const Vec2 to : {other, Vec2{from.x, other.y}, Vec2{other.x, from.y}}) {
          const bool expected = sight.walls().IsLineClear(from, to, radius);
          ASSERT_EQ(sight.IsLineClear(from, to, radius), expected) << seed;
          clear += expected;
        }
      }
    }
  }
  EXPECT_GT(clear, 10000);
}

/// How far a disc walks to come within `near` of the goal, or kUnreachable if it never does.
double Follow(const GoalField& field, const Walls& walls, Vec2 at, Vec2 goal, double radius,
              double near, double limit) {
  const double stride = radius / 4;
  for (int step = 0; step * stride < limit; ++step) {
    if (Distance(at, goal) < near) return step * stride;
    const Vec2 direction = ToDouble(field.Direction(at));
    at = walls.Move(at, (direction == Vec2{} ? Normalized(goal - at) : direction) * stride, radius);
  }
  return kUnreachable;
}

TEST(GoalField, LeadsASlidingDiscToTheGoalFromAnywhereReachable) {
  double walked = 0;
  double planned = 0;
  for (uint64_t seed = 0; seed < 140; ++seed) {
    const auto [terrain, radius, points] = RandomScene(seed);
    const Navigator navigator(terrain);
    const Walls walls(*terrain, 2 * radius);
    const Vec2 goal = FreePoints(*terrain, 1, 0, ~seed)[0];
    const double near = walls.IsClear(goal, radius) ? radius / 2 : 2.5 * radius;
    const GoalField field = navigator.FieldTo(goal, radius);
    for (const Vec2 start : points) {
      const double cost = navigator.RouteCost(start, goal, radius);
      if (cost == kUnreachable) continue;
      const double length = Follow(field, walls, start, goal, radius, near, 3 * cost + 10);
      ASSERT_NE(length, kUnreachable) << "seed " << seed << " from " << start.x << ", " << start.y;
      walked += length;
      planned += cost;
    }
  }
  EXPECT_LT(walked, planned);
}

TEST(GoalField, PointsAtAnyAngle) {
  const GridFrame frame{200, 200, 1, {}};
  const Navigator navigator(std::make_shared<const Terrain>(frame, std::vector<float>(40000, 1)));
  const Vec2 goal{90.2, 101.7};
  const GoalField field = navigator.FieldTo(goal, 0.25);
  for (const Vec2 point : test::RandomPoints(2000, 200, 1)) {
    const Vec2 direction = ToDouble(field.Direction(point));
    if (Distance(point, goal) < 40) continue;
    EXPECT_GT(Dot(direction, Normalized(goal - point)), std::cos(Radians(4)));
  }
}

TEST(Navigator, PassesADoorExactlyAsWideAsTheBody) {
  for (int32_t door = 1; door <= 7; ++door) {
    std::vector<float> cost(900, 1);
    std::fill_n(&cost[450], 30, kBlocked);
    std::fill_n(&cost[460], door, 1.F);
    const Navigator navigator(std::make_shared<const Terrain>(GridFrame{30, 30, 0.1, {}}, cost));
    EXPECT_TRUE(navigator.Reachable({2, 0.7}, {2, 2.3}, door * 0.05));
    EXPECT_FALSE(navigator.Reachable({2, 0.7}, {2, 2.3}, door * 0.05 + 0.001));
  }
}

TEST(Navigator, GivesTheSameBitsEverywhere) {
  RandomStream random{5};
  std::vector<float> cost(size_t{400} * 400);
  for (float& cell : cost) cell = random.Index(100) == 0 ? kBlocked : 1;
  const auto terrain = std::make_shared<const Terrain>(GridFrame{400, 400, 0.25, {}}, cost);
  const std::vector<Vec2> points = FreePoints(*terrain, 10, 0.3, 1);
  test::ExpectSameEverywhere([&] {
    const Navigator navigator(terrain);
    const GoalField field = navigator.FieldTo(points[0], 0.2);
    std::vector<Vec2> results = FreePoints(*terrain, 1500, 0.2, 2);
    std::vector<Vec2> corners;
    for (const Vec2 point : points) {
      const Navigator::Plan plan = navigator.PlanRoute(point, points[0], 0.2, corners);
      results.insert(results.end(), corners.begin(), corners.end());
      results.push_back(ToDouble(field.Direction(point)) * plan.work);
    }
    return results;
  });
}

}  // namespace
}  // namespace agmen
