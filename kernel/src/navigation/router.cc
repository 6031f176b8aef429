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

/// Whether one run of diagonal steps and one of straight steps, in either order, lead to the goal.
/// On even ground no route is cheaper. `cells` then holds it.
bool WalkDirectly(const GridGraph& graph, int32_t start, int32_t goal,
                  std::vector<int32_t>& cells) {
  constexpr std::array<int, 9> kStepByHeading{6, 3, 7, 2, 0, 0, 5, 1, 4};
  const auto step_towards = [&](int32_t x, int32_t y) {
    return kStepByHeading[3 * std::clamp(y, -1, 1) + std::clamp(x, -1, 1) + 4];
  };
  const int32_t width = graph.frame().width;
  const int32_t dx = goal % width - start % width;
  const int32_t dy = goal / width - start / width;
  struct Run {
    int step;
    int32_t count;
  };
  const Run diagonal{step_towards(dx, dy), std::min(std::abs(dx), std::abs(dy))};
  const Run straight{std::abs(dx) > std::abs(dy) ? step_towards(dx, 0) : step_towards(0, dy),
                     std::abs(std::abs(dx) - std::abs(dy))};
  cells.resize(1 + diagonal.count + straight.count);
  const auto walk = [&](Run first, Run second) {
    int32_t cell = start;
    int32_t* next = cells.data();
    for (const Run run : {first, second}) {
      const int32_t offset = graph.offset(run.step);
      for (int32_t left = run.count; left > 0; --left, cell += offset) {
        if ((graph.moves()[cell] >> run.step & 1) == 0) return false;
        *next++ = cell;
      }
    }
    *next = cell;
    return true;
  };
  return walk(diagonal, straight) || walk(straight, diagonal);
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
  if (!graph_.HasOpen(cell)) return -1;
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
  const int32_t width = graph_.frame().width;
  if (graph_.uniform() && graph_.HasOpen(start) && graph_.HasOpen(goal) &&
      WalkDirectly(graph_, start, goal, cells)) {
    const double length = OctileLength(goal % width - start % width, goal / width - start / width);
    return {length * graph_.min_cost() * graph_.frame().cell_size,
            static_cast<uint32_t>(cells.size() / 4)};
  }
  thread_local std::vector<int32_t> turns;
  const SearchResult result = Turns(start, goal, graph_.uniform() ? kTieBreak : 0, turns);
  cells.clear();
  if (!result.found()) return result;
  cells.push_back(start);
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
