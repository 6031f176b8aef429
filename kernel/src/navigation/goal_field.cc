#include "agmen/navigation/goal_field.h"

#include <algorithm>
#include <cmath>

#include "agmen/core/parallel.h"
#include "agmen/space/walls.h"
#include "navigation/body_grid.h"
#include "navigation/fast_marching.h"

namespace agmen {
namespace {

/// In cells: the most that the square of exact times round the goal may reach.
constexpr int32_t kMaxSeedReach = 24;

/// Visits the cells of the grid up to `reach` from `center` along both axes.
template <class Visit>
void ForEachInSquare(const GridFrame& frame, int32_t center, int32_t reach, const Visit& visit) {
  const int32_t x = center % frame.width;
  const int32_t y = center / frame.width;
  for (int32_t row = std::max(y - reach, 0); row <= std::min(y + reach, frame.height - 1); ++row) {
    for (int32_t column = std::max(x - reach, 0); column <= std::min(x + reach, frame.width - 1);
         ++column) {
      visit(row * frame.width + column, std::max(std::abs(column - x), std::abs(row - y)));
    }
  }
}

/// How far from a cell the ground is open and of one cost.
int32_t EvenReach(const GridGraph& graph, int32_t center) {
  int32_t reach = kMaxSeedReach;
  ForEachInSquare(graph.frame(), center, reach, [&](int32_t cell, int32_t ring) {
    if (graph.cost()[cell] != graph.cost()[center]) reach = std::min(reach, ring - 1);
  });
  return reach;
}

/// For a closed cell beside open ones, the step to the most advanced of them, so that a body
/// pressed to a wall keeps going. Much lower times are on the far side of a gap too narrow to pass.
int OnwardEscape(const BodyGrid& body, const double* time, int32_t cell) {
  constexpr double kSameSide = 3.5;  // Cells.
  int best = body.Escape(cell);
  if (best == BodyGrid::kNoEscape) return best;
  const GridGraph& graph = body.graph();
  const int32_t nearest = cell + graph.offset(best);
  if (time[nearest] == kUnreachable) return best;
  const double floor = time[nearest] - kSameSide * graph.cost()[nearest] / graph.min_cost();
  const Vec2 center = graph.frame().Center(cell);
  for (int step = 0; step < 8; ++step) {
    const int32_t next = graph.frame().CellAt(
        center + Vec2{1.0 * kStepX[step], 1.0 * kStepY[step]} * graph.frame().cell_size);
    if (next >= 0 && time[next] > floor && time[next] < time[cell + graph.offset(best)])
      best = step;
  }
  return best;
}

}  // namespace

const std::array<Vec2f, 256> GoalField::kHeadings = [] {
  std::array<Vec2f, 256> headings{};
  for (int i = 0; i < 4 * kQuadrantHeadings; ++i) {
    const int quadrant = i / kQuadrantHeadings;
    const int y = i % kQuadrantHeadings;
    const int x = kQuadrantHeadings - 1 - y;
    headings[kFirstHeading + i] = Normalized(Vec2f{static_cast<float>(quadrant % 2 == 0 ? x : -x),
                                                   static_cast<float>(quadrant / 2 == 0 ? y : -y)});
  }
  return headings;
}();

// Every direction leads into neighbours with lower times, so following them cannot loop.
inline uint8_t GoalField::CodeAt(const BodyGrid& body, const double* time, int32_t cell) {
  const GridGraph& graph = body.graph();
  if (time[cell] == kUnreachable) return OnwardEscape(body, time, cell);
  static_assert(BodyGrid::kNoEscape == kStraight);
  std::array<double, 4> drop{};
  for (int step = 0; step < 4; ++step) {
    drop[step] = std::max(time[cell] - time[Beside(graph, cell, step)], 0.0);
  }
  const int along_x = drop[2] > drop[0] ? 2 : 0;
  const int along_y = drop[3] > drop[1] ? 3 : 1;
  const double total = drop[along_x] + drop[along_y];
  if (total == 0) return kStraight;
  const auto half_steps = static_cast<int>(drop[along_y] / total * 2 * (kQuadrantHeadings - 1));
  const int heading = (half_steps + 1) / 2;

  const int moves = graph.moves()[cell];
  const auto snags = [&](int forward, int side) {
    const int diagonal = 4 + ((forward + 1) % 4 == side ? forward : side);
    // A body no wider than a cell slides along a flat wall unharmed.
    return (moves & 1 << diagonal) == 0 && (body.span() > 1 || (moves & 1 << side) != 0);
  };
  if (moves != 0xff) {
    const int forward = drop[along_y] > drop[along_x] ? along_y : along_x;
    const bool on_axis = heading == 0 || heading == kQuadrantHeadings - 1;
    if (on_axis ? snags(forward, (forward + 1) % 4) || snags(forward, (forward + 3) % 4)
                : snags(along_x, along_y)) {
      return forward;
    }
  }
  return kFirstHeading + (along_x / 2 + along_y / 2 * 2) * kQuadrantHeadings + heading;
}

GoalField::GoalField(const BodyGrid& body, const Walls& walls, Vec2 goal) {
  const int32_t anchor = body.Anchor(goal);
  if (anchor < 0) return;
  const GridGraph& graph = body.graph();
  const GridFrame& frame = graph.frame();
  origin_ = frame.origin;
  cells_per_unit_ = 1 / frame.cell_size;
  width_ = frame.width;
  height_ = frame.height;
  const auto cells_to_goal = [&](int32_t cell) {
    return Distance(frame.Center(cell), goal) * cells_per_unit_;
  };

  std::vector<ReachedCell> seeds;
  const int32_t reach = EvenReach(graph, anchor);
  ForEachInSquare(frame, anchor, reach, [&](int32_t cell, int32_t /*ring*/) {
    seeds.push_back({cell, cells_to_goal(cell) * graph.cost()[anchor] / graph.min_cost()});
  });
  const double* time = MarchFrom(graph, seeds).data();

  codes_.resize(frame.cell_count());
  ParallelFor(codes_.size(), 32768, [&](size_t begin, size_t end) {
    for (size_t cell = begin; cell < end; ++cell) {
      codes_[cell] = CodeAt(body, time, static_cast<int32_t>(cell));
    }
  });
  for (const ReachedCell& seed : seeds) codes_[seed.cell] = kStraight;
  if (frame.CellAt(goal) == anchor) return;
  // The goal is beside a wall, where the field would turn a body back.
  const double near = cells_to_goal(anchor) + 1;
  ForEachInSquare(
      frame, anchor, static_cast<int32_t>(2 * near), [&](int32_t cell, int32_t /*ring*/) {
        if (cells_to_goal(cell) <= near && walls.IsLineClear(goal, frame.Center(cell), 0)) {
          codes_[cell] = kStraight;
        }
      });
}

}  // namespace agmen
