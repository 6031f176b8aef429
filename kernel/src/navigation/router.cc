#include "agmen/navigation/router.h"

#include "agmen/core/parallel.h"
#include "navigation/lazy.h"
#include "navigation/subgoal_graph.h"

namespace agmen {
namespace {

constexpr uint32_t kWorkPerCell = 12;
/// Even ground has many equal routes, which rounding would make a search try in turn.
constexpr double kTieBreak = 1e-6;

void KeepTurns(std::vector<int32_t>& cells) {
  size_t count = 1;
  for (size_t i = 1; i < cells.size(); ++i) {
    const bool turns = i + 1 == cells.size() || cells[i + 1] - cells[i] != cells[i] - cells[i - 1];
    if (turns) cells[count++] = cells[i];
  }
  cells.resize(count);
}

}  // namespace

struct Router::Indexes {
  Lazy<Regions> regions;
  Lazy<SubgoalGraph> subgoals;

  const SubgoalGraph& Subgoals(const GridGraph& graph) const {
    return subgoals.Get(graph, regions.Get(graph));
  }
};

Router::Router(GridGraph graph) : graph_(std::move(graph)), indexes_(std::make_unique<Indexes>()) {}
Router::~Router() = default;

void Router::Prepare() const { indexes_->Subgoals(graph_); }

int32_t Router::Region(int32_t cell) const {
  if (cell < 0 || cell >= std::ssize(graph_.cost()) || !graph_.open(cell)) return -1;
  const int32_t width = graph_.frame().width;
  return indexes_->regions.Get(graph_).At(cell % width, cell / width);
}

void Router::FillRegions(std::span<int32_t> regions) const {
  const Regions& runs = indexes_->regions.Get(graph_);
  const size_t width = graph_.frame().width;
  ParallelFor(graph_.frame().height, ChunkCount(65536, width), [&](size_t begin, size_t end) {
    for (size_t y = begin; y < end; ++y)
      runs.FillRow(static_cast<int32_t>(y), graph_.cost().subspan(y * width, width),
                   &regions[y * width]);
  });
}

SearchResult Router::Turns(int32_t start, int32_t goal, double slack,
                           std::vector<int32_t>& turns) const {
  turns.clear();
  const int32_t region = Region(start);
  if (region < 0 || region != Region(goal)) return {kUnreachable, 1};
  const SubgoalGraph& subgoals = indexes_->Subgoals(graph_);
  if (subgoals.usable()) return subgoals.Search(start, goal, slack, turns);
  const SearchResult result = FindRoute(graph_, start, goal, turns);
  KeepTurns(turns);
  return {result.cost, result.work * kWorkPerCell};
}

SearchResult Router::Route(int32_t start, int32_t goal, std::vector<int32_t>& cells) const {
  thread_local std::vector<int32_t> turns;
  const SearchResult result = Turns(start, goal, graph_.uniform() ? kTieBreak : 0, turns);
  cells.clear();
  if (!result.found()) return result;
  cells.push_back(start);
  const int32_t width = graph_.frame().width;
  for (const int32_t turn : turns) {
    const int32_t from = cells.back();
    const int32_t dx = turn % width - from % width;
    const int32_t dy = turn / width - from / width;
    const size_t first = cells.size() - 1;
    const int32_t steps = std::max(std::abs(dx), std::abs(dy));
    cells.resize(cells.size() + steps);
    for (int32_t i = 1; i <= steps; ++i) {
      cells[first + i] = from + std::clamp(dy, -i, i) * width + std::clamp(dx, -i, i);
    }
  }
  return result;
}

}  // namespace agmen
