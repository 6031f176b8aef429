#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "agmen/core/buffer.h"
#include "agmen/navigation/navigator.h"
#include "agmen/navigation/router.h"

namespace agmen {

struct RouteBatch {
  Buffer<Vec2> points;
  std::vector<int64_t> offsets;  ///< Route i is the points from offsets[i] to offsets[i + 1].
  std::vector<double> costs;     ///< kUnreachable for a route that does not exist.
};

/// Checked, parallel batches of questions in world coordinates about one version of a terrain.
/// Wherever there are starts and goals, either may be one point for all.
class TerrainSearch {
 public:
  explicit TerrainSearch(std::shared_ptr<const Terrain> terrain);

  const Terrain& terrain() const { return *navigator_.terrain(); }
  const Router& router() const { return router_; }

  /// Refuses a point that is not on walkable ground.
  std::vector<int32_t> CellsOf(std::span<const Vec2> points, std::string_view name) const;
  int32_t CellOf(Vec2 point, std::string_view name) const;

  /// Cheapest routes on the grid, as the centre of every cell. `indexed` pays the Router's set-up,
  /// which is not worth it for a few routes.
  RouteBatch ExactRoutes(std::span<const Vec2> starts, std::span<const Vec2> goals,
                         bool indexed = true) const;
  /// One such route, as its cells. Returns its cost.
  double ExactRoute(int32_t start, int32_t goal, bool indexed, std::vector<int32_t>& cells) const;
  /// Navigator's routes, from each start itself to its goal.
  RouteBatch SmoothRoutes(std::span<const Vec2> starts, std::span<const Vec2> goals,
                          double radius) const;

  /// The region of each point, or -1: Navigator's for a positive radius, else Router's.
  std::vector<int32_t> Regions(std::span<const Vec2> points, double radius) const;
  /// The same at the centre of every cell.
  std::vector<int32_t> RegionGrid(double radius) const;

 private:
  std::vector<int32_t> RegionsAt(size_t count, FunctionRef<Vec2(size_t)> point,
                                 double radius) const;

  Router router_;
  Navigator navigator_;
};

}  // namespace agmen
