#include "agmen/navigation/spread.h"

#include <algorithm>
#include <vector>

#include "agmen/core/error.h"
#include "agmen/core/interrupt.h"
#include "agmen/core/parallel.h"
#include "agmen/navigation/grid_search.h"

namespace agmen {
namespace {

/// The most cells that the sources of one task may reach, unless one source alone reaches more.
constexpr double kCellsPerTask = 16384;
constexpr size_t kTasksPerRound = 64;

struct Share {
  int32_t cell;
  float value;
};

}  // namespace

void SpreadInfluence(const GridGraph& graph, std::span<const int32_t> sources,
                     std::span<const float> strengths, const SpreadOptions& options,
                     std::span<float> grid) {
  Require(grid.size() == graph.cost().size(), "the grid must have one value per cell");
  Require(strengths.size() == 1 || strengths.size() == sources.size(),
          "strength must be one value or one for each source");
  RequireFinite(strengths, "strength");
  RequirePositive(options.radius, "radius");
  const double across = 1 + 2 * options.radius / (graph.frame().cell_size * graph.min_cost());
  const double reach = std::min(across * across, static_cast<double>(grid.size()));
  const auto per_task = static_cast<size_t>(1 + kCellsPerTask / reach);
  const size_t per_round = per_task * (reach > kCellsPerTask ? ThreadCount() : kTasksPerRound);

  thread_local std::vector<std::vector<Share>> reused;
  std::vector<std::vector<Share>>& shares = reused;
  shares.resize(std::max(shares.size(), per_round / per_task));
  for (size_t first = 0; first < sources.size(); first += per_round) {
    PollInterrupt();
    const size_t count = std::min(per_round, sources.size() - first);
    ParallelFor(count, per_task, [&](size_t begin, size_t end) {
      std::vector<Share>& found = shares[begin / per_task];
      found.clear();
      for (size_t i = first + begin; i < first + end; ++i) {
        const float strength = strengths[strengths.size() == 1 ? 0 : i];
        for (const ReachedCell& reached : CellsWithin(graph, sources[i], options.radius)) {
          found.push_back({reached.cell, strength * options.weight(reached.cost)});
        }
      }
    });
    for (size_t task = 0; task < ChunkCount(count, per_task); ++task) {
      for (const auto [cell, value] : shares[task]) {
        grid[cell] = options.strongest ? std::max(grid[cell], value) : grid[cell] + value;
      }
    }
  }
}

}  // namespace agmen
