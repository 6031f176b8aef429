#include "agmen/navigation/grid_search.h"

#include <bit>
#include <cmath>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "navigation/best_first.h"

namespace agmen {
namespace {

bool IsOpen(const GridGraph& graph, int32_t cell) {
  return cell >= 0 && cell < std::ssize(graph.cost()) && graph.open(cell);
}

/// Expands cells until `done(cell, cost)`, and returns that cell or -1. `estimate(cell, x, y)` is
/// the heuristic. Routes dearer than `limit` are dropped.
template <class Estimate, class Done>
int32_t Explore(const GridGraph& graph, BestFirst& search, int32_t start,
                std::span<const float> toll, double limit, const Estimate& estimate,
                const Done& done) {
  const int32_t width = graph.frame().width;
  search.Open(start, -1, 0, estimate(start, start % width, start / width));
  for (uint32_t round = 1;; ++round) {
    const int32_t cell = search.Next();
    if (cell < 0 || done(cell, search.cost(cell))) return cell;
    if (round % 65536 == 0) PollInterrupt();
    const double here = search.cost(cell);
    for (uint32_t moves = graph.moves()[cell]; moves != 0; moves &= moves - 1) {
      const int step = std::countr_zero(moves);
      const int32_t next = cell + graph.offset(step);
      const double cost = here + graph.StepCost(cell, step) + (toll.empty() ? 0 : toll[next]);
      if (!search.Improves(next, cost) || !(cost <= limit)) continue;
      search.Open(next, cell, cost,
                  estimate(next, cell % width + kStepX[step], cell / width + kStepY[step]));
    }
  }
}

double Guess(Heuristic heuristic, int32_t dx, int32_t dy) {
  if (heuristic == Heuristic::kOctile) return OctileLength(dx, dy);
  if (heuristic == Heuristic::kManhattan) return std::abs(dx) + std::abs(dy);
  return Length(Vec2{static_cast<double>(dx), static_cast<double>(dy)});
}

}  // namespace

SearchResult FindRoute(const GridGraph& graph, int32_t start, int32_t goal,
                       std::vector<int32_t>& cells, const SearchOptions& options) {
  const size_t count = graph.cost().size();
  const std::span<const double> field = options.distance_to_goal;
  Require(options.toll.empty() || options.toll.size() == count, "toll needs one value per cell");
  Require(field.empty() || field.size() == count, "distance_to_goal needs one value per cell");
  cells.clear();
  SearchResult result{kUnreachable, 0};
  if (!IsOpen(graph, start)) return result;
  if (field.empty() ? !IsOpen(graph, goal) : field[start] == kUnreachable) return result;

  BestFirst& search = NewSearch(count);
  const auto run = [&](const auto& estimate, const auto& is_goal) {
    return Explore(graph, search, start, options.toll, std::numeric_limits<double>::max(), estimate,
                   [&](int32_t cell, double /*cost*/) {
                     ++result.work;
                     return is_goal(cell);
                   });
  };
  int32_t last = -1;
  if (field.empty()) {
    const double rate = graph.frame().cell_size * graph.min_cost();
    const int32_t goal_x = goal % graph.frame().width;
    const int32_t goal_y = goal / graph.frame().width;
    last = run([&](int32_t /*cell*/, int32_t x,
                   int32_t y) { return rate * Guess(options.heuristic, x - goal_x, y - goal_y); },
               [&](int32_t cell) { return cell == goal; });
  } else {
    last = run([&](int32_t cell, int32_t /*x*/, int32_t /*y*/) { return field[cell]; },
               [&](int32_t cell) { return field[cell] == 0; });
  }
  search.Trace(last, cells);
  if (last >= 0) result.cost = search.cost(last);
  return result;
}

std::span<const ReachedCell> CellsWithin(const GridGraph& graph, int32_t start, double limit) {
  thread_local std::vector<ReachedCell> reached;
  reached.clear();
  if (!IsOpen(graph, start)) return {};
  BestFirst& search = NewSearch(graph.cost().size());
  Explore(
      graph, search, start, {}, limit, [](int32_t, int32_t, int32_t) { return 0.0; },
      [&](int32_t cell, double cost) {
        reached.push_back({cell, cost});
        return false;
      });
  // A cell that was opened again is listed twice, and only one entry has its final cost.
  std::erase_if(reached, [&](ReachedCell entry) { return entry.cost != search.cost(entry.cell); });
  return reached;
}

}  // namespace agmen
