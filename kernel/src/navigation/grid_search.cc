#include "agmen/navigation/grid_search.h"

#include <array>
#include <cmath>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/navigation/flow_field.h"
#include "navigation/best_first.h"
#include "space/key_sort.h"

namespace agmen {
namespace {

/// A search of a whole grid. It drops routes dearer than `limit`, and ends once `done(cell)`.
template <class Estimate, class Done>
struct GridSearch {
  struct Visit {
    bool IsEnd() const { return grid.done(cell); }
    uint32_t Price() {
      const uint32_t moves = grid.graph.moves()[cell];
      uint32_t better = 0;
#pragma GCC unroll 8
      for (int step = 0; step < 8; ++step) {
        const int32_t next = grid.graph.StepOrStay(cell, step, moves >> step & 1);
        costs[step] = so_far + grid.graph.length(step) * grid.graph.cost()[next] +
                      (grid.toll.empty() ? 0 : grid.toll[next]);
        better |= uint32_t{grid.search.Improves(next, costs[step])} << step;
      }
      return better & moves;
    }
    void Open(int step) const {
      const int32_t next = cell + grid.graph.offset(step);
      if (costs[step] <= grid.limit) grid.search.Open(next, cell, costs[step], grid.estimate(next));
    }

    const GridSearch& grid;
    int32_t cell;
    double so_far;
    std::array<double, 8> costs{};
  };

  int32_t From(int32_t start) const {
    search.Open(start, -1, 0, estimate(start));
    uint32_t visits = 0;
    return search.Explore([&](int32_t cell) {
      if (++visits % 65536 == 0) PollInterrupt();
      return Visit{*this, cell, search.cost(cell)};
    });
  }

  const GridGraph& graph;
  BestFirst& search;
  std::span<const float> toll;
  double limit;
  Estimate estimate;
  Done done;
};

template <class Estimate, class Done>
GridSearch(const GridGraph&, BestFirst&, std::span<const float>, double, Estimate, Done)
    -> GridSearch<Estimate, Done>;

double Guess(Heuristic heuristic, int32_t dx, int32_t dy) {
  if (heuristic == Heuristic::kOctile) return OctileLength(dx, dy);
  if (heuristic == Heuristic::kManhattan) return std::abs(dx) + std::abs(dy);
  return Length(Vec2{static_cast<double>(dx), static_cast<double>(dy)});
}

// A distance field takes this many cells in the time that A* takes one.
constexpr uint32_t kFloodedPerVisit = 8;

// The visits after which A* has taken a third of what a distance field would, for a route this
// long.
uint32_t Patience(const GridGraph& graph, double length) {
  const auto cells = static_cast<double>(graph.cost().size());
  const double flooded = cells / 32 + std::min(2.5 * length * length, cells / 2);
  return 256 + static_cast<uint32_t>(flooded / kFloodedPerVisit / 3);
}

SearchResult RouteDownAField(const GridGraph& graph, int32_t start, int32_t goal,
                             std::vector<int32_t>& cells) {
  thread_local Buffer<double> scratch;
  const std::span<double> distance = Room(scratch, graph.cost().size());
  const size_t flooded = DistanceField(graph, {&goal, 1}, distance, start);
  if (distance[start] != kUnreachable) cells.push_back(start);
  while (!cells.empty() && cells.back() != goal) {
    const int32_t next = Downhill(graph, distance, cells.back());
    Require(next != cells.back(), "the route costs too much to tell its cheapest steps apart");
    cells.push_back(next);
  }
  return {distance[start], static_cast<uint32_t>(flooded / kFloodedPerVisit)};
}

}  // namespace

SearchResult FindRoute(const GridGraph& graph, int32_t start, int32_t goal,
                       std::vector<int32_t>& cells, const SearchOptions& options) {
  const size_t count = graph.cost().size();
  Require(options.toll.empty() || options.toll.size() == count, "toll needs one value per cell");
  cells.clear();
  if (!graph.HasOpen(start) || !graph.HasOpen(goal)) return {kUnreachable, 0};

  const int32_t width = graph.frame().width;
  const auto length_from = [=, heuristic = options.heuristic](int32_t cell) {
    return Guess(heuristic, cell % width - goal % width, cell / width - goal / width);
  };
  const double rate = graph.frame().cell_size * graph.min_cost();
  const bool may_flood = options.toll.empty() && options.heuristic != Heuristic::kManhattan;
  const uint32_t patience = may_flood ? Patience(graph, length_from(start)) : 0;
  uint32_t visits = 0;
  BestFirst& search = NewSearch(count);
  const int32_t last = GridSearch{
      graph,
      search,
      options.toll,
      std::numeric_limits<double>::max(),
      [=](int32_t cell) { return rate * length_from(cell); },
      [&](int32_t cell) {
        return ++visits == patience || cell == goal;
      }}.From(start);
  if (last < 0) return {kUnreachable, visits};
  if (last != goal) {
    const SearchResult result = RouteDownAField(graph, start, goal, cells);
    return {result.cost, result.work + visits};
  }
  search.Trace(last, cells);
  return {search.cost(last), visits};
}

std::span<const ReachedCell> CellsWithin(const GridGraph& graph, int32_t start, double limit) {
  thread_local std::vector<ReachedCell> thread_reached;
  std::vector<ReachedCell>& reached = thread_reached;
  reached.clear();
  if (!graph.HasOpen(start)) return {};
  BestFirst& search = NewSearch(graph.cost().size());
  const auto list = [&](int32_t cell) {
    reached.push_back({cell, search.cost(cell)});
    return false;
  };
  GridSearch{graph, search, std::span<const float>(), limit, [](int32_t /*cell*/) { return 0.0; },
             list}
      .From(start);
  // A cell that was opened again is listed twice, and only one entry has its final cost.
  std::erase_if(reached, [&](ReachedCell entry) { return entry.cost != search.cost(entry.cell); });
  return reached;
}

}  // namespace agmen
