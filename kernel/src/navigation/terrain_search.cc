#include "agmen/navigation/terrain_search.h"

#include <numeric>
#include <string>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "navigation/smoother.h"

namespace agmen {
namespace {

// On a large map even one route may be worth a task.
size_t RoutesPerTask(size_t routes, const Terrain& terrain) {
  constexpr size_t kMost = 32;
  constexpr size_t kSmallMap = 16384;
  if (terrain.cost().size() < kSmallMap) return kMost;
  return std::clamp<size_t>(routes / 16 / ThreadCount(), 1, kMost);
}

size_t PairCount(size_t starts, size_t goals) {
  Require(starts == goals || starts == 1 || goals == 1, "there are ", starts, " starts but ", goals,
          " goals");
  return starts == 1 ? goals : starts;
}

template <class Items>
auto OneOrNth(const Items& items, size_t index) {
  return items[items.size() == 1 ? 0 : index];
}

/// `find(i, items)` returns the cost of route i and fills `items`, which `place` makes points of.
template <class Item, class Find, class Place>
RouteBatch Collect(size_t count, const Terrain& terrain, const Find& find, const Place& place) {
  const size_t per_task = RoutesPerTask(count, terrain);
  RouteBatch batch{{}, std::vector<int64_t>(count + 1), std::vector<double>(count)};
  std::vector<std::vector<Item>> chunks(ChunkCount(count, per_task));
  ParallelFor(count, per_task, [&](size_t begin, size_t end) {
    thread_local std::vector<Item> route;
    thread_local std::vector<Item> chunk;
    chunk.clear();
    for (size_t i = begin; i < end; ++i) {
      PollInterrupt();
      batch.costs[i] = find(i, route);
      batch.offsets[i + 1] = std::ssize(route);
      chunk.insert(chunk.end(), route.begin(), route.end());
    }
    chunks[begin / per_task] = chunk;
  });
  std::partial_sum(batch.offsets.begin(), batch.offsets.end(), batch.offsets.begin());
  batch.points.resize(batch.offsets.back());
  ParallelFor(count, per_task, [&](size_t begin, size_t /*end*/) {
    std::ranges::transform(chunks[begin / per_task], batch.points.begin() + batch.offsets[begin],
                           place);
  });
  return batch;
}

void RequireWalkable(const Terrain& terrain, std::span<const Vec2> points, std::string_view name,
                     FunctionRef<bool(size_t)> is_walkable) {
  RequireFinite(points, name);
  for (size_t i = 0; i < points.size(); ++i) {
    if (is_walkable(i)) continue;
    const char* cause = terrain.frame().CellAt(points[i]) < 0 ? "is outside the terrain"
                        : terrain.Contains(points[i])         ? "is in a gap narrower than a cell"
                                                              : "is inside a wall";
    Refuse(name, points.size() > 1 ? "[" + ToText(i) + "]" : "", " at ", points[i], " ", cause);
  }
}

}  // namespace

TerrainSearch::TerrainSearch(std::shared_ptr<const Terrain> terrain)
    : router_(GridGraph(*terrain)), navigator_(std::move(terrain)) {}

std::vector<int32_t> TerrainSearch::CellsOf(std::span<const Vec2> points,
                                            std::string_view name) const {
  std::vector<int32_t> cells(points.size());
  RequireWalkable(terrain(), points, name, [&](size_t i) {
    cells[i] = terrain().OpenCellAt(points[i]);
    return cells[i] >= 0;
  });
  return cells;
}

int32_t TerrainSearch::CellOf(Vec2 point, std::string_view name) const {
  const int32_t cell = terrain().OpenCellAt(point);
  return cell >= 0 ? cell : CellsOf({&point, 1}, name)[0];
}

double TerrainSearch::ExactRoute(int32_t start, int32_t goal, bool indexed,
                                 std::vector<int32_t>& cells) const {
  return (indexed ? router_.Route(start, goal, cells)
                  : FindRoute(router_.graph(), start, goal, cells))
      .cost;
}

RouteBatch TerrainSearch::ExactRoutes(std::span<const Vec2> starts, std::span<const Vec2> goals,
                                      bool indexed) const {
  const size_t count = PairCount(starts.size(), goals.size());
  const std::vector<int32_t> from = CellsOf(starts, "start");
  const std::vector<int32_t> to = CellsOf(goals, "goal");
  if (indexed) router_.Prepare();
  const GridFrame frame = terrain().frame();
  return Collect<int32_t>(
      count, terrain(),
      [&](size_t i, std::vector<int32_t>& cells) {
        return ExactRoute(OneOrNth(from, i), OneOrNth(to, i), indexed, cells);
      },
      [frame](int32_t cell) { return frame.Center(cell); });
}

RouteBatch TerrainSearch::SmoothRoutes(std::span<const Vec2> starts, std::span<const Vec2> goals,
                                       double radius) const {
  const size_t count = PairCount(starts.size(), goals.size());
  RequireWalkable(terrain(), starts, "start",
                  [&](size_t i) { return terrain().Contains(starts[i]); });
  RequireWalkable(terrain(), goals, "goal", [&](size_t i) { return terrain().Contains(goals[i]); });
  navigator_.Prepare(radius);
  return Collect<Vec2>(
      count, terrain(),
      [&](size_t i, std::vector<Vec2>& points) {
        const Vec2 start = OneOrNth(starts, i);
        if (!navigator_.PlanRoute(start, OneOrNth(goals, i), radius, points).found)
          return kUnreachable;
        points.insert(points.begin(), start);
        const GridGraph& graph = router_.graph();
        if (!graph.uniform()) return CostAlong(terrain(), points);
        double length = 0;
        for (size_t leg = 1; leg < points.size(); ++leg)
          length += Distance(points[leg - 1], points[leg]);
        return length * graph.min_cost();
      },
      [](Vec2 point) { return point; });
}

std::vector<int32_t> TerrainSearch::RegionsAt(size_t count, FunctionRef<Vec2(size_t)> point,
                                              double radius) const {
  RequireNonNegative(radius, "radius");
  const auto region = [&](Vec2 at) {
    return radius > 0 ? navigator_.Region(at, radius) : router_.Region(terrain().OpenCellAt(at));
  };
  region(terrain().frame().origin);  // Any set-up runs here, where it can use every thread.
  std::vector<int32_t> regions(count);
  ParallelFor(count, 8192, [&](size_t begin, size_t end) {
    PollInterrupt();
    for (size_t i = begin; i < end; ++i) regions[i] = region(point(i));
  });
  return regions;
}

std::vector<int32_t> TerrainSearch::Regions(std::span<const Vec2> points, double radius) const {
  RequireFinite(points, "points");
  return RegionsAt(points.size(), [&](size_t i) { return points[i]; }, radius);
}

std::vector<int32_t> TerrainSearch::RegionGrid(double radius) const {
  const GridFrame& frame = terrain().frame();
  if (radius == 0 && !terrain().has_outline()) {
    std::vector<int32_t> regions(frame.cell_count());
    router_.FillRegions(regions);
    return regions;
  }
  return RegionsAt(
      frame.cell_count(), [&](size_t i) { return frame.Center(static_cast<int32_t>(i)); }, radius);
}

}  // namespace agmen
